"""Runs a kernel on the emulated AI Core, in a process of its own, and explains what went wrong."""
