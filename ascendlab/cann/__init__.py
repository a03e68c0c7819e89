"""A real CANN toolkit: finding it, its libraries and its commands."""
