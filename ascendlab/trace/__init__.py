"""What a launch leaves behind: its events, and what can be read from them."""
