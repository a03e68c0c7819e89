"""What a learner's `-g`, `-O`, `-std=`, `--run-mode=` and `--enable-simt` options mean here."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ascendlab.compiler.machine import LINE_TABLES

ENABLE_SIMT = "--enable-simt"
WITHOUT_SIMT = f"{ENABLE_SIMT}=false"
"""For `bisheng`. Our own commands add the option when a source needs it."""
_OURS_TO_READ = ("-g", "-O", "-std=", "--run-mode=", ENABLE_SIMT)
# Our headers need C++17, so an older standard gets that too.
_STANDARDS = {"++20": "gnu++20", "++2a": "gnu++20", "++23": "gnu++2b", "++2b": "gnu++2b"}


@dataclass(frozen=True)
class Settings:
    standard: str = "gnu++17"
    debuggable: bool = False
    optimised: bool = True
    """Whether device code is. Host code never is, since it then compiles faster."""
    for_simulator: bool = False
    simt: bool = False

    def flags(self, *, device: bool) -> tuple[str, ...]:
        # With a PLT, gdb's `break` on a template kernel in a library also stops at its stub, on the host.
        information = ("-gdwarf-4", "-g2", "-fno-plt") if self.debuggable else LINE_TABLES
        return f"-std={self.standard}", *information, "-O1" if device and self.optimised else "-O0"


def split_settings(options: Sequence[str | Path]) -> tuple[Settings, list[str | Path]]:
    """The settings, and the other options. As for any compiler, the last of each kind counts."""
    last = {start: one for one in map(str, options) for start in _OURS_TO_READ if one.startswith(start)}
    debuggable = last.get("-g", "-g0") not in ("-g0", "-g1", "-gline-tables-only")
    settings = Settings(
        _STANDARDS.get(last.get("-std=", "")[-4:], Settings.standard),
        debuggable,
        not debuggable or last.get("-O", "-O0") not in ("-O0", "-Og"),
        last.get("--run-mode=") == "--run-mode=sim",
        last.get(ENABLE_SIMT) == ENABLE_SIMT,
    )
    return settings, [one for one in options if not str(one).startswith(_OURS_TO_READ)]


def would_change_results(option: str) -> bool:
    """Of the options that only tune the vendor's compiler, these are the exceptions. We do not follow them."""
    layouts = ("-fpack-struct", "-fshort-enums", "-fshort-wchar", "-funsigned-char")
    return option.startswith(layouts) or option in ("--cce-auto-sync=off", "--cce-auto-sync=false")
