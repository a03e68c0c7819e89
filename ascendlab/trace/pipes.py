"""How every summary, table and figure shows the pipes."""

PIPE_COLOURS = {
    "S": "#8a94a0",
    "MTE2": "#3b8fd9",
    "MTE1": "#56c1d6",
    "V": "#22a884",
    "M": "#9b7ede",
    "FIX": "#d982b5",
    "MTE3": "#e8933a",
}
"""In the order in which data passes through the pipes."""

PIPE_ORDER = tuple(PIPE_COLOURS)
