"""The vendor's commands, as the emulated tree's `bin/` gives them."""
