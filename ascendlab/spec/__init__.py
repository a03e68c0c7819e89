"""The machine as data: chips, element types, instructions and C prototypes."""
