"""Real Ascend C and AscendCL on a laptop, with mistakes explained at the learner's line."""
