"""The published rows as kernels, and the fit of the timing model to them."""
