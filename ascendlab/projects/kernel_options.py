"""The compile options that a project's CMake files give its kernels, for each operator and chip family."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ascendlab.compiler.settings import would_change_results
from ascendlab.emulator.custom_ops.definition import KernelOptions
from ascendlab.errors import ArgumentError
from ascendlab.language import tr
from ascendlab.projects.cmake_settings import NOT_RUN, OptionsCall
from ascendlab.projects.generating import family_of
from ascendlab.projects.prototype import Warn

_WITH_VALUE = ("-D", "-U", "-I", "-isystem", "-include", "-mllvm", "-Xaicore", "-Xclang")
_BETWEEN_OPTIONS = re.compile(r'\s+(?=--?[A-Za-z][^"]*(?:"[^"]*"[^"]*)*$)|(?<=^-[DUI])\s+')  # Outside quotes.
_SETTING = re.compile(r"-g(gdb)?[0-3]?|-O[0-3sgz]?|-std=\S+")
# These tune the device's compiler or its tools, and change no result. The emulator always runs its own checks.
_NO_EFFECT = re.compile(
    r"-(W|w$|f|m|X|-?sanitizer|-?cce-|-oom|-save-temp|-op_|-impl-mode|-input-param-file|-kernel-json-file)"
)
_TEMPLATE_INPUT = re.compile(r"""--kernel-template-input=(?:\\?["'](.*?)\\?["']|([^;]*(?:;\w+=[^;]*)*))""")


def pairs(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, whether that is attached or follows."""
    remaining = iter(words)
    for word in remaining:
        if word in _WITH_VALUE:
            yield word, next(remaining, "")
        elif word[:2] in _WITH_VALUE:
            yield word[:2], word[2:]
        else:
            yield word, ""


def words_of(items: Sequence[str]) -> list[str]:
    """An item of a CMake list may hold several options, as in "-g -O0" and "SHELL:-include x.h"."""
    words = []
    for item in items:
        if item.startswith("SHELL:"):
            try:
                words += shlex.split(item.removeprefix("SHELL:"))
            except ValueError:
                raise ArgumentError(
                    tr("A quote in the option {option} is not closed.", option=item)
                ) from None
        else:
            words += filter(None, _BETWEEN_OPTIONS.split(item.strip()))
    return words


@dataclass
class _Given:
    flags: list[str] = field(default_factory=list)
    paths: list[tuple[str, Path]] = field(default_factory=list)
    """-I or -include, with its value."""
    keys: tuple[int, ...] | None = None
    template_values: dict[str, tuple[str, ...]] = field(default_factory=dict)


def _keys(option: str) -> tuple[int, ...]:
    if not re.fullmatch(r"--tiling_key=\d+(,\d+)*", option):
        raise ArgumentError(tr("Write --tiling_key=1,2, with no spaces, and not {option}.", option=option))
    return tuple(map(int, option.partition("=")[2].split(",")))


def _parse(call: OptionsCall, is_own: Callable[[Path], bool], warn: Warn) -> _Given:
    given, text = _Given(), call.options.replace("\\;", ";")
    if match := _TEMPLATE_INPUT.search(text):
        named = (pair.partition("=") for pair in (match[1] or match[2] or "").split(";") if pair)
        given.template_values = {name: tuple(values.split(",")) for name, _, values in named}
    for option, value in pairs(words_of(_TEMPLATE_INPUT.sub("", text).split(";"))):
        if NOT_RUN in option + value:
            message = tr(
                "The kernel's compile option {option} is left out, because it comes from `execute_process`, "
                "which is not run when the CMake files are only read.",
                option=(option + value).replace(NOT_RUN, "..."),
            )
            warn(message)
        elif option in ("-D", "-U") and not re.match(r"[A-Za-z_]", value):
            raise ArgumentError(
                tr(
                    "The kernel's compile option {option} names no macro. Is a CMake variable unset?",
                    option=option + value,
                )
            )
        elif option in ("-I", "-isystem", "-include"):
            if is_own(path := Path(os.path.normpath(call.folder / value))):
                given.paths.append(("-include" if option == "-include" else "-I", path))
            elif option == "-include":
                warn(
                    tr(
                        "The kernel's compile option {option} is not emulated, and has no effect.",
                        option=f"-include {value}",
                    )
                )
        elif option in ("-D", "-U") or _SETTING.fullmatch(option):
            given.flags.append(option + value)
        elif option.startswith("--tiling_key"):
            given.keys = _keys(option)
        elif would_change_results(option) or not _NO_EFFECT.match(option):
            warn(
                tr("The kernel's compile option {option} is not emulated, and has no effect.", option=option)
            )
    return given


class OptionTable:
    """As in CANN, a later call for the same operator and chip replaces an earlier one."""

    def __init__(
        self,
        calls: Sequence[OptionsCall] = (),
        is_own: Callable[[Path], bool] = Path.exists,
        warn: Warn = print,
    ) -> None:
        self._table: dict[tuple[str, str], _Given] = {}
        for call in calls:
            given = _parse(call, is_own, warn)
            operator = "ALL" if call.operator.upper() == "ALL" else call.operator
            for family in [family_of(unit, lambda _: None) for unit in call.units] or [""]:
                earlier = self._table.get((operator, family), _Given())
                # CANN keeps the choice of keys apart from the compiler's own options.
                chooses = given.keys or given.template_values
                compiling = earlier if chooses and not (given.flags or given.paths) else given
                choosing = given if chooses else earlier
                self._table[operator, family] = _Given(
                    compiling.flags, compiling.paths, choosing.keys, choosing.template_values
                )

    @property
    def operators(self) -> set[str]:
        return {operator for operator, _ in self._table} - {"ALL"}

    def paths(self, option: str) -> list[Path]:
        found = (path for given in self._table.values() for kind, path in given.paths if kind == option)
        return list(dict.fromkeys(found))

    def options(self, operator: str, family: str, name: Callable[[Path], str]) -> KernelOptions:
        """Those for ALL come first, so that the operator's own win. `name` gives a path's name in the package."""
        keys = ((who, where) for who in ("ALL", operator) for where in ("", family))
        chosen = [self._table[key] for key in keys if key in self._table]
        flags = [flag for given in chosen for flag in given.flags]
        macros = {re.split(r"[=(]", flag[2:])[0]: flag for flag in flags if flag[:2] in ("-D", "-U")}
        return KernelOptions(
            flags=(*filter(_SETTING.fullmatch, flags), *macros.values()),
            include_dirs=tuple(
                name(path) for given in chosen[::-1] for kind, path in given.paths if kind == "-I"
            ),
            includes=tuple(
                name(path) for given in chosen for kind, path in given.paths if kind == "-include"
            ),
            keys=next((given.keys for given in chosen[::-1] if given.keys), None),
            template_values={
                key: values for given in chosen for key, values in given.template_values.items()
            },
        )
