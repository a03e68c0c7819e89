"""What ascendlab adds to Jupyter."""
