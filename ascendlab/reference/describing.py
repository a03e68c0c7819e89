"""An entry as a learner reads it: in a terminal, or beside the cursor."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from ascendlab.compiler.api_hints import instead_of
from ascendlab.language import listed, tr
from ascendlab.reference.entries import MAIN_HEADER, Entry, entries, last_name, struct_named
from ascendlab.reference.examples import example_of
from ascendlab.reference.forms import forms_of, spelled
from ascendlab.spec.chips import DEFAULT_CHIP, Chip, chosen_chip
from ascendlab.spec.conversions import CONVERSIONS
from ascendlab.spec.instruction_row import ANY, LACKS
from ascendlab.spec.instructions import INSTRUCTIONS


def _section(title: str, lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    return f"{title}\n{textwrap.indent(text, '    ')}" if text else ""


def _meanings(meanings: dict[str, str]) -> Iterator[str]:
    return (
        tr("{names}: {meaning}", names=names, meaning=tr(text)) for names, text in meanings.items() if text
    )


def _types(types: str) -> str:
    return {ANY: tr("any"), LACKS: tr("this chip lacks it")}.get(types) or listed(types.split(), "")


def _on_chip(name: str, chip: Chip) -> Iterator[str]:
    choose = chip.architecture.choose
    for row in (row for row in INSTRUCTIONS if name in (one.removeprefix("::") for one in row.call_names)):
        types = _types(choose(row.types))
        if row.name == "Cast":
            pairs = [pair for pair, modes in CONVERSIONS.items() if choose(modes)]
            for source in dict.fromkeys(source for source, _ in pairs):
                yield f"{source} → {listed((target for start, target in pairs if start == source), '')}"
        elif row.form or row.pipe != "S" or choose(row.types) != ANY:
            whose = f"{tr(row.form)} ({row.pipe})" if row.form else tr("on pipe {pipe}", pipe=row.pipe)
            yield tr("{names}: {meaning}", names=whose, meaning=types)
        if row.special_types:
            yield tr(
                "{names}: {meaning}",
                names=tr(row.special_types[0]),
                meaning=_types(choose(row.special_types[1])),
            )


def _struct(name: str, entry: Entry) -> str:
    return _section(tr("The fields of `{struct}`:", struct=name), _meanings(entry.meanings))


def _example(name: str, entry: Entry) -> Iterator[str]:
    example = example_of(entry, name)
    yield _section(tr("Example. After `=>` stands what a line prints."), [example.cell])
    imports = ["import numpy as np"] * ("np." in example.launch)
    imports += ["from ascendlab import kernels"] * ("kernels." in example.launch)
    yield _section(tr("Run it in the next cell:"), [*imports, example.launch])


def _chip_for(entry: Entry, name: str, chip: Chip) -> Chip:
    """The given chip if it has the call, and otherwise the entry's."""
    own = chosen_chip(entry.chip) if entry.chip else DEFAULT_CHIP
    if own.architecture == chip.architecture or not entry.code or entry.forms:
        return chip
    return chip if forms_of(name, chip, entry.headers) or not forms_of(name, own, entry.headers) else own


def _chosen(name: str, chip: Chip, source: str) -> list[Entry]:
    """Of the entries with one name, those for this chip, and for the headers that `source` includes."""
    found = entries()[name]
    found = [one for one in found if any(header in source for header in one.headers)] or found
    for_chip = [one for one in found if one.is_for(chip)]
    return for_chip or [one for one in found if not one.chip] or found


def _describe(name: str, entry: Entry, asked: Chip) -> str:
    parts = [f"{name}\n{tr(entry.summary)}"]
    if not entry.code:
        return "\n\n".join([*parts, _struct(name, entry)])
    if (chip := _chip_for(entry, name, asked)) != asked:
        parts.append(
            tr("The {chip} lacks it. What follows is for the {other}.", chip=asked.name, other=chip.name)
        )
        if entry.chip and "::" not in name and entry.headers == (MAIN_HEADER,):
            parts.append(tr("On the {chip}: {advice}.", chip=asked.name, advice=instead_of(name)))
    forms = forms_of(name, chip, entry.headers)
    written = [form for form in entry.forms if re.search(rf"\b{last_name(name)}\b", form)]
    parts.append(_section(tr("Forms:"), dict.fromkeys(written or (spelled(name, form) for form in forms))))
    parameters = [one for form in forms for one in form.parameters or ()]
    names = [one.name for one in parameters] + re.findall(r"(\w+)[,)]", " ".join(written))
    parts.append(_section(tr("Parameters:"), _meanings({one: entry.meaning_of(one) for one in names})))
    structs = dict.fromkeys(re.split("[<&*]", one.type)[0] for one in parameters)
    shown = {struct: one for one in reversed(structs) if (struct := struct_named(one))}
    parts += (_struct(one, struct) for struct, one in reversed(shown.items()))
    parts.append(_section(tr("Element types on the {chip}:", chip=chip.name), _on_chip(name, chip)))
    return "\n\n".join(filter(None, [*parts, *_example(name, entry)]))


def describe_all(names: Iterable[str], chip: Chip, source: str = "") -> str:
    """Each name is one of `entries()`. Those that share an entry are described once."""
    named = {entry: name for name in names for entry in _chosen(name, chip, source)}
    return "\n\n".join(_describe(name, entry, chip) for entry, name in named.items())


def describe(name: str, chip: Chip) -> str:
    return describe_all([name], chip)
