"""What ascendlab adds to IPython. Every kernel of this environment loads it, so it imports little until asked."""

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any

from ascendlab.errors import AscendLabError
from ascendlab.jupyter import split_magic


def _module(name: str) -> Any:
    return importlib.import_module(f"{__package__}.{name}")


def _magic_first(lines: list[str]) -> list[str]:
    """IPython reads a magic only on the first line. Every line below it keeps its number."""
    magic = split_magic("".join(lines))
    return f"%%{magic.name} {magic.options}{magic.source}".splitlines(keepends=True) if magic else lines


def _for_our_cells(name: str, usual: Callable[..., Any]) -> Callable[..., Any]:
    """The function of that name in `assistance` answers a request about C++."""

    def answer(code: str, cursor_pos: int | None = None, *others: Any, **named: Any) -> Any:
        cursor = len(code) if cursor_pos is None else cursor_pos
        reply = split_magic(code) and getattr(_module("assistance"), name)(code, cursor)
        return reply or usual(code, cursor_pos, *others, **named)

    return answer


def load_ipython_extension(shell: Any) -> None:
    magics = cache(lambda: _module("magics").Magics(shell))

    def ascendc(line: str, cell: str) -> None:
        """Compile the cell as Ascend C. Each kernel becomes a Python name; a cell with a `main` runs as a program.

        %%ascendc [-I DIR] [-D NAME=VALUE] [--timeout SECONDS] [--backend cpu|npu] [--soc CHIP]

        With --backend or --soc, the program, or every launch of the cell's kernels, goes to that device.
        """
        magics().ascendc(line, cell)

    def check(line: str, cell: str) -> None:
        """Grade the cell as the answer to an exercise: %%check NAME"""
        magics().check(line, cell)

    def after_cell(result: Any) -> None:
        from IPython.core.error import UsageError

        error = result and (result.error_before_exec or result.error_in_exec)
        if isinstance(error, (SyntaxError, UsageError)):
            magics().explain_unread(result.info.raw_cell, error)

    def show_exception(shell: Any, kind: type, error: BaseException, traceback: Any, **options: Any) -> None:
        _module("tracebacks").shorten(error)
        shell.showtraceback((kind, error, traceback), **options)

    shell.register_magic_function(ascendc, "cell")
    shell.register_magic_function(check, "cell")
    shell.input_transformers_cleanup.insert(0, _magic_first)
    shell.events.register("post_run_cell", after_cell)
    if not shell.custom_exceptions:  # IPython has room for one handler.
        shell.set_custom_exc((KeyboardInterrupt, AscendLabError), show_exception)
    if kernel := getattr(shell, "kernel", None):
        kernel.do_complete = _for_our_cells("complete", kernel.do_complete)
        kernel.do_inspect = _for_our_cells("inspect", kernel.do_inspect)
