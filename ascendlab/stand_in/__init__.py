"""The emulated CANN tree: a folder shaped like the toolkit's, with its headers, libraries and commands."""
