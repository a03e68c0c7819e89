"""Turns source into something that runs: the compiler, its cache and the emulated CANN tree."""
