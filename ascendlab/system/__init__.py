"""What ascendlab needs of the operating system: processes, their output and their limits."""
