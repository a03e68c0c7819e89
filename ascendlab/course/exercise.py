"""An exercise is a folder of plain files. docs/exercises.md describes them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import tomli
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ascendlab.compiler.sources import TILE_HEADERS
from ascendlab.errors import ArgumentError
from ascendlab.language import listed, tr
from ascendlab.ops.example_kernels import KERNEL_FOLDER
from ascendlab.spec.chips import DEFAULT_CHIP

SETTINGS, STATEMENT, HINTS = "exercise.toml", "statement.md", "hints.md"
REFERENCE, KEPT_BACK, DRIVER, GIVEN = "reference.py", "kept_back.py", "driver.cpp", "given"
NAME = re.compile(r"[^\W_][\w-]{0,59}")
Kind = Literal["kernel", "function", "program", "operator"]
_KINDS: tuple[Kind, ...] = ("kernel", "function", "program", "operator")
_ANSWER_SUFFIXES = (".asc", ".cpp", ".py")
_SOURCE_SUFFIXES = (".h", ".hpp", ".inc", ".asc", ".cpp", ".cc", ".json", ".ini")
_VERSION = 1
_LARGEST_FILE = 1 << 20


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    version: int
    number: str = Field("", pattern=r"^(\d{1,4}\.\d{1,4})?$")
    level: Literal["fill-in", "repair", "blank", "budget"]
    kernel: str = ""
    function: str = ""
    program: str = ""
    operator: str = ""
    soc: str = DEFAULT_CHIP.name
    starter_fails: str = ""
    uses: list[str] = []
    without: list[str] = []
    on_device: bool = False
    reads: list[str] = []
    as_given: list[str] = []
    tile_headers: bool = False


class Answer(NamedTuple):
    text: str
    fails: str
    """The reason that the check must give, if the file's name has one."""


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ArgumentError(tr("{path} is larger than the 1 MiB that it may be.", path=path))
        return path.read_text(encoding="utf-8-sig").strip("\n")
    except FileNotFoundError:
        raise ArgumentError(tr("There is no file {path}.", path=path)) from None
    except UnicodeDecodeError:
        raise ArgumentError(tr("{path} is not UTF-8 text. Save it again as UTF-8.", path=path)) from None


def visible_files(folder: Path) -> list[Path]:
    """Those in it and below it, without Jupyter's checkpoints and the like."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
    ]


@dataclass(frozen=True)
class Exercise:
    folder: Path
    settings: Settings
    kind: Kind

    @property
    def name(self) -> str:
        return self.folder.name.lower()

    @property
    def lesson(self) -> str:
        """Empty for one that belongs to no lesson."""
        return self.settings.number.partition(".")[0]

    @property
    def target(self) -> str:
        """The name of the kernel, function or operator that an answer defines."""
        return str(getattr(self.settings, self.kind))

    @property
    def language(self) -> str:
        return "python" if self.kind == "function" else "cpp"

    @property
    def prose(self) -> tuple[str, ...]:
        """The title, the statement and the hints, as they are shown and translated."""
        title, _, statement = read_text(self.folder / STATEMENT).lstrip().partition("\n")
        if not title.startswith("#"):
            raise ArgumentError(
                tr("{path} must start with a title, as in `# Softplus`.", path=self.folder / STATEMENT)
            )
        hints = read_text(self.folder / HINTS) if (self.folder / HINTS).exists() else ""
        parts = (part.strip() for part in re.split(r"(?m)^-{3,}[ \t]*$", hints))
        return title.lstrip("#").strip(), statement.strip(), *filter(None, parts)

    def file_of(self, role: Literal["starter", "solution"]) -> Path:
        """It need not exist."""
        paths = [self.folder / f"{role}{suffix}" for suffix in _ANSWER_SUFFIXES]
        if len(present := [path for path in paths if path.exists()]) > 1:
            raise ArgumentError(tr("Keep only one of {paths}.", paths=listed(present)))
        return present[0] if present else paths[{"kernel": 0, "function": 2}.get(self.kind, 1)]

    @property
    def starter(self) -> str:
        return read_text(self.file_of("starter"))

    @property
    def has_solution(self) -> bool:
        return self.file_of("solution").exists()

    @property
    def solution(self) -> str:
        if not self.has_solution:
            raise ArgumentError(
                tr("The solution of `{name}` was not handed out. Ask your instructor.", name=self.name)
            )
        return read_text(self.file_of("solution"))

    def answers(self, verdict: Literal["right", "wrong"]) -> dict[str, Answer]:
        """The known ones, by the name of their file: `wrong/REASON--WHAT.asc`, or just `wrong/WHAT.asc`."""
        return {
            path.relative_to(self.folder).as_posix(): Answer(
                read_text(path), path.name.partition("--")[0] if "--" in path.name else ""
            )
            for path in visible_files(self.folder / verdict)
            if path.suffix.lower() in (*_ANSWER_SUFFIXES, ".txt")
        }

    @property
    def given(self) -> dict[str, str]:
        """The sources that an answer is built with, and cannot replace."""
        folder = self.folder / GIVEN
        sources = (path for path in visible_files(folder) if path.suffix.lower() in _SOURCE_SUFFIXES)
        named = {path.relative_to(folder).as_posix(): path for path in sources}
        if self.settings.tile_headers:
            beside_kernel = "op_kernel/" if self.kind == "operator" else ""
            named = {beside_kernel + name: KERNEL_FOLDER / name for name in TILE_HEADERS} | named
        return {name: f"{read_text(path)}\n" for name, path in named.items()}


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise ArgumentError(
            tr(
                "{name!r} cannot name an exercise. Use up to 60 letters, digits, `-` and `_`, and start with a "
                "letter or a digit.",
                name=name,
            )
        )


def _settings(path: Path) -> Settings:
    try:
        fields = tomli.loads(read_text(path))
        if isinstance(version := fields.get("version"), int) and version > _VERSION:
            raise ArgumentError(
                tr("{path} is for a newer ascendlab: its version is {version}.", path=path, version=version)
            )
        return Settings.model_validate(fields)
    except tomli.TOMLDecodeError as error:
        problem = str(error)
    except ValidationError as error:
        problem = "; ".join(f"`{one['loc'][0]}`: {one['msg']}" for one in error.errors())
    raise ArgumentError(tr("{path} cannot be used: {problem}.", path=path, problem=problem))


def read_exercise(folder: Path) -> Exercise:
    check_name(folder.name)
    settings = _settings(folder / SETTINGS)
    kinds = [kind for kind in _KINDS if getattr(settings, kind)]
    if len(kinds) != 1:
        names = listed((f"`{kind}`" for kind in _KINDS), "or")
        raise ArgumentError(
            tr("{path} must set exactly one of {names}.", path=folder / SETTINGS, names=names)
        )
    fitting = {"function": ("on_device", "reads", "as_given"), "program": ("on_device",)}.get(kinds[0], ())
    for rule in ("on_device", "reads", "as_given"):
        if getattr(settings, rule) and rule not in fitting:
            raise ArgumentError(
                tr(
                    "{path} sets `{rule}`, which is not for a `{kind}`.",
                    path=folder / SETTINGS,
                    rule=rule,
                    kind=kinds[0],
                )
            )
    return Exercise(folder, settings, kinds[0])
