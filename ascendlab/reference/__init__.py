"""What each emulated Ascend C call does: its forms, its parameters, its types and an example."""
