"""The manual's tables that follow from those in `ascendlab/spec`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ascendlab.spec.architectures import A2, ARCHITECTURES
from ascendlab.spec.chips import CHIPS, GIB, KIB, MIB
from ascendlab.spec.conversions import CONVERSIONS
from ascendlab.spec.instruction_row import ANY, LACKS, Instruction
from ascendlab.spec.instructions import GROUPS, INSTRUCTIONS
from ascendlab.spec.limits import LIMITS


def _table(rows: Sequence[Mapping[str, object]]) -> str:
    """A column that is empty in every row is left out."""
    titles = [title for title in rows[0] if any(row[title] for row in rows)]
    cells = [titles, *([str(row[title]).replace("|", r"\|") for title in titles] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |" for line in cells)
    return "\n".join([head, "|---" * len(titles) + "|", *body])


def _code(names: Iterable[str]) -> str:
    return " ".join(f"`{name}`" for name in names)


def _calls(row: Instruction) -> str:
    return _code(name.removeprefix("::") for name in row.call_names) + (f" ({row.form})" if row.form else "")


def _types(columns: Mapping[str, str]) -> str:
    words = {ANY: "yes", LACKS: "absent"}
    usual = A2.choose(columns)
    differing = [each for each in ARCHITECTURES if each.choose(columns) != usual]
    parts = [] if usual == ANY else [f"{A2.title}: absent" if usual == LACKS else usual]
    parts += (f"{each.title}: {words.get(each.choose(columns), each.choose(columns))}" for each in differing)
    return "; ".join(parts)


def _cost(row: Instruction) -> str:
    cost = row.cost
    if cost.is_queue_call:
        return "`queue_call_cycles`"
    parts = []
    if cost.passes > 1 or cost.half_passes:
        for_half = f" ({cost.half_passes} for half)" if cost.half_passes else ""
        parts.append(f"{cost.passes} pass{'es' * (cost.passes > 1)}{for_half}")
    if cost.repeat_cycles > 1 or cost.half_cycles:
        for_half = f" ({cost.half_cycles:.3g} for half)" if cost.half_cycles else ""
        parts.append(f"{cost.repeat_cycles:.3g} cycle{'s' * (cost.repeat_cycles > 1)} a repeat{for_half}")
    if cost.short_steps:
        parts.append(f"{cost.short_steps} short step{'s' * (cost.short_steps > 1)}")
    if cost.row_cycles:
        parts.append(f"{cost.row_cycles} cycles a row")
    return "; ".join(parts)


def _instruction(row: Instruction) -> dict[str, str]:
    special = f". {row.special_types[0]}: {_types(row.special_types[1])}" if row.special_types else ""
    return {
        "Calls": _calls(row),
        "Operands": ", ".join(
            f"`{name}`" + (f" ({unit})" if unit else "") for name, unit in row.operand_list
        ),
        "Result": f"`{row.arithmetic.formula}`" if row.arithmetic else "",
        "Pipe": row.pipe,
        "Types": _types(row.types) + special,
        "Destination": row.overlap.value,
        "Cost": _cost(row),
    }


def _group(title: str, rows: Sequence[Instruction]) -> str:
    """What all of its rows share is said once, above the table."""
    cells = [_instruction(row) for row in rows]
    shared = {name: cells[0][name] for name in ("Pipe", "Destination") if len({c[name] for c in cells}) == 1}
    lead = " ".join(f"{name}: {text}." for name, text in shared.items() if text)
    table = _table([row | dict.fromkeys(shared, "") for row in cells])
    return "\n\n".join(filter(None, [f"### {title}", lead, table]))


def _conversions() -> str:
    return _table(
        [
            {"From": source, "To": target}
            | {each.title: each.choose(modes) or "absent" for each in ARCHITECTURES}
            for (source, target), modes in CONVERSIONS.items()
        ]
    )


def _chips() -> str:
    return _table(
        [
            {
                "Chip": f"`{chip.name}`",
                "Architecture": f"{chip.architecture.title} (`dav-{chip.arch}`)",
                "Cube, vector units": f"{chip.cube_cores}, {chip.vector_cores}",
                "MHz": chip.clock_mhz,
                "UB (KiB)": chip.ub_bytes // KIB,
                "L1 (KiB)": chip.l1_bytes // KIB,
                "L0A, L0B, L0C (KiB)": f"{chip.l0a_bytes // KIB}, {chip.l0b_bytes // KIB}, {chip.l0c_bytes // KIB}",
                "L2 (MiB)": chip.l2_bytes // MIB,
                "Memory (GiB)": f"{chip.memory_bytes / GIB:.3g}",
            }
            for chip in CHIPS
        ]
    )


def _limits() -> str:
    return _table(
        [
            {
                "Calls": _code(limit.calls.split()),
                "Parameter": f"`{limit.parameter}`",
                "Values": f"{limit.allowed[0]} to {limit.allowed[-1]}"
                if isinstance(limit.allowed, range)
                else ", ".join(map(str, limit.allowed)),
            }
            for limit in LIMITS
        ]
    )


def _lacking() -> str:
    """What only the Ascend 950 has is left out, since it would fill every other row."""
    rows = [row for row in INSTRUCTIONS if not row.needs_vector_functions]
    return _table(
        [
            {
                "Chips": each.title,
                "Lack": "; ".join(_calls(row) for row in rows if each.choose(row.types) == LACKS),
            }
            for each in ARCHITECTURES
        ]
    )


def _pages() -> str:
    """The project's README lists them, and a learner's workbook does not have that."""
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    rows = (line for line in readme.splitlines() if line.startswith("| [") and "](docs/" in line)
    return "\n".join(["| Page | Topic |", "|---|---|", *(row.replace("](docs/", "](") for row in rows)])


def sections() -> dict[str, dict[str, str]]:
    """By page below `docs`, the text that goes between each `<!-- NAME -->` and `<!-- /NAME -->`."""
    instructions = "\n\n".join(_group(title, rows) for title, rows in GROUPS.items())
    return {
        "README.md": {"pages": _pages()},
        "instructions.md": {
            "chips": _chips(),
            "instructions": instructions,
            "limits": _limits(),
            "conversions": _conversions(),
        },
        "ascend-c.md": {"lacking": _lacking()},
    }
