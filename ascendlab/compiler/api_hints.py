"""What to say when a call of the Ascend C API does not compile: its real forms, and the usual slips."""

import re

from ascendlab.compiler.preprocessed import closing, split_commas
from ascendlab.language import listed, tr, translatable

_MOST_FORMS = 3
_CALL = re.compile(r"no matching function for call to '(?P<name>[A-Z]\w*)'")
_SCALAR_FOR_TENSOR = re.compile(
    r"(?:mismatched types|could not match) '[^']*LocalTensor<\w+>' (?:and|against) '[^<']+'"
    r"|'[^<']+' is not derived from '[^']*LocalTensor<"
)
_TWO_ARGUMENTS = re.compile(r"\b2 were provided|call to '\w+\((?![^']*Tensor)[^,']*,[^,']*\)'")
_TWO_TYPES = re.compile(
    r"LocalTensor<(half|float)>.*LocalTensor<(?!\1)(?:half|float)>.*\)'"
)  # Only g++ says.
_BY_ADDING = translatable("use `Adds` with the negated scalar")
_BY_MULTIPLYING = translatable("use `Muls` with the scalar's reciprocal")
_BY_COMPARING = translatable("use `Compare`, then `Select`")
_FOR_A_SCALAR = {"Sub": _BY_ADDING, "Div": _BY_MULTIPLYING}
_INSTEAD = {
    "Subs": _BY_ADDING,
    "Divs": _BY_MULTIPLYING,
    "Neg": translatable("use `Muls` with -1"),
    "Clamp": translatable("use `Maxs`, then `Mins`"),
    "Where": _BY_COMPARING,
    "IsNan": _BY_COMPARING,
}


def instead_of(name: str) -> str:
    """What to write for a name that only the Ascend 950 has."""
    return tr(_INSTEAD[name]) if name in _INSTEAD else tr("docs/ascend-c.md says what to write instead")


def _parameter_names(declarations: str, opening: int) -> list[str]:
    """Empty if one has no name, which is how the forms that are only refused are declared."""
    spans = split_commas(declarations, opening + 1, closing(declarations, opening), in_types=True)
    names = []
    for parameter in (declarations[start:end].strip() for start, end in spans):
        declared, optional, _ = parameter.partition("=")
        if "ascendlab::Site" in declared:
            continue
        name = re.search(
            r"(?:[\w>][ &*]+([a-z]\w*)|const (\w*(?:Tiling|Params))&)\s*(?:\[\w*\])?\s*$", declared
        )
        if name:
            names.append(f"[{name[1] or name[2]}]" if optional else name[1] or name[2])
        elif not optional:
            return []
    return names


def _forms(name: str, declarations: str) -> list[list[str]]:
    openings = re.finditer(rf"\bvoid {name}\(", declarations)
    return list(filter(None, (_parameter_names(declarations, opening.end() - 1) for opening in openings)))


def forms_note(message: str, declarations: str) -> str:
    """The shortest forms of the call that `message` is about. `declarations` is the preprocessed source."""
    if not (call := _CALL.search(message)):
        return ""
    forms = _forms(call["name"], declarations)
    spelled = list(dict.fromkeys(f"`({', '.join(names)})`" for names in sorted(forms, key=len)))
    if not spelled:
        return ""
    return tr("the forms of `{name}` include {forms}", name=call["name"], forms=listed(spelled[:_MOST_FORMS]))


def _takes_only_tensors(name: str, declarations: str) -> bool:
    """Whether it is ours, and no form of it has a scalar of the element type."""
    heads = re.findall(rf"\bvoid {name}\(([^{{;]*)", declarations)
    scalar = r"(?:^|,)\s*(?:const )?(?:[A-Z]|Source)\b"
    return any("ascendlab::Site" in head for head in heads) and not any(
        re.search(scalar, head) for head in heads
    )


def call_hint(message: str, details: str, declarations: str) -> str:
    """`details` is what the compiler says about each candidate."""
    if not (call := _CALL.search(message)):
        return ""
    name = call["name"]
    if name in ("Max", "Min") and _TWO_ARGUMENTS.search(details):
        return tr("`{name}` is for tensors; for two scalars, use `{other}`", name=name, other=name.lower())
    if name in ("Add", "Sub", "Mul", "Div", "Max", "Min") and _SCALAR_FOR_TENSOR.search(details):
        advice = tr(_FOR_A_SCALAR[name]) if name in _FOR_A_SCALAR else tr("use `{other}`", other=f"{name}s")
        return tr("`{name}` takes two tensors; for a scalar, {advice}", name=name, advice=advice)
    if "deduced conflicting types" in details and (
        _takes_only_tensors(name, declarations) or _TWO_TYPES.search(details)
    ):
        return tr(
            "the tensors must have one element type, so `Cast` one first. A branch for another type is compiled "
            "too, unless it is under `if constexpr` and inside a template"
        )
    return ""
