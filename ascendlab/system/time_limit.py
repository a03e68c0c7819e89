"""How long a kernel or a program may run, and the setting by which the one who started it can give it longer."""

import os
from dataclasses import dataclass

from ascendlab.errors import ArgumentError
from ascendlab.language import tr

VARIABLE = "ASCENDLAB_TIMEOUT"
_SETTING_VARIABLE = "ASCENDLAB_TIMEOUT_SETTING"
_DEFAULT_SECONDS = 20.0
MOST_SECONDS = 86400


@dataclass(frozen=True)
class TimeLimit:
    chosen: float | None = None
    """By default ASCENDLAB_TIMEOUT, or else 20 seconds."""
    setting: str | None = None
    """As a learner would type it, with `{seconds}` in it; empty if there is none. By default, that variable."""

    @property
    def is_default(self) -> bool:
        """Then its only purpose is to stop an endless loop, so a block that keeps producing output may go on."""
        return self.chosen is None and not os.environ.get(VARIABLE)

    @property
    def seconds(self) -> float:
        text = os.environ.get(VARIABLE) or _DEFAULT_SECONDS if self.chosen is None else self.chosen
        try:
            if 0 < (seconds := float(text)) <= MOST_SECONDS:
                return seconds
        except ValueError:
            pass
        raise ArgumentError(
            tr(
                "A time limit is a number of seconds above 0 and at most {most}, not {text!r}.",
                most=MOST_SECONDS,
                text=text,
            )
        )

    def _setting(self) -> str:
        return (
            os.environ.get(_SETTING_VARIABLE, f"{VARIABLE}={{seconds}}")
            if self.setting is None
            else self.setting
        )

    @property
    def advice(self) -> str:
        """For a finding's help."""
        longer = self._setting().replace("{seconds}", f"{min(10 * self.seconds, MOST_SECONDS):g}")
        if not longer:
            return tr("check that each loop can reach its bound")
        return tr(
            "check that each loop can reach its bound; if it only needs longer, use `{longer}`", longer=longer
        )

    def environment(self) -> dict[str, str]:
        """The variables that make it the default limit of a process."""
        return {VARIABLE: str(self.seconds), _SETTING_VARIABLE: self._setting()}
