"""Single-operator models: their file format, the IR operators behind them, and how a call finds one."""
