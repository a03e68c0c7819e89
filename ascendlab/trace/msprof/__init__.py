"""Estimates in the files that the vendor's profiler writes. Each row and each trace says that it is one."""
