"""Custom operator packages: their format, where installed ones are found, and running their host code."""
