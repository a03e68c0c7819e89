"""The timing model: from a trace to the start and end of each event. docs/timing.md describes it."""
