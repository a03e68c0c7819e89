"""What to say when a call does not compile: which argument is wrong, the call's real forms, and the usual slips."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ascendlab.compiler.front_end.facts import Argument, CompilerError, Form, Parameter
from ascendlab.language import listed, tr, translatable

_MOST_FORMS = 3
_TENSORS = ("LocalTensor", "GlobalTensor")
_NUMBER = re.compile(
    r"(?:u?int\d+_t|size_t|unsigned|signed|int|long|short|char|bool|float|double|half|bfloat16_t)\b"
)
_REGISTER = re.compile(
    r"(?:RegTensor|Registers)<(?P<a>[\w ]+).*>|vector_(?P<b>u?int\d+_t|half|float|bfloat16_t)"
)
_INTO_UB = re.compile(r"__ubuf__ ([\w ]+?) ?\*")
_REACHES_UB = re.compile(r"Load|Store|DataCopy|Gather|Scatter|asc_(?:load|store|gather|scatter)")
_BY_ADDING = translatable("use `Adds` with the negated scalar")
_BY_MULTIPLYING = translatable("use `Muls` with the scalar's reciprocal")
_BY_COMPARING = translatable("use `Compare`, then `Select`")
_FOR_A_SCALAR = {"Sub": _BY_ADDING, "Div": _BY_MULTIPLYING}
_WITH_A_SCALAR = ("Adds", "Subs", "Muls", "Divs", "Maxs", "Mins", "Ands", "Ors")
_INSTEAD = {
    "Subs": _BY_ADDING,
    "Divs": _BY_MULTIPLYING,
    "Neg": translatable("use `Muls` with -1"),
    "Clamp": translatable("use `Maxs`, then `Mins`"),
    "Where": _BY_COMPARING,
    "IsNan": _BY_COMPARING,
}


class CallAdvice(NamedTuple):
    notes: list[str]
    help: str
    token: str
    """The argument to underline."""


def instead_of(name: str) -> str:
    """What to write for a name that only the Ascend 950 has."""
    advice = tr(_INSTEAD[name]) if name in _INSTEAD else tr("docs/ascend-c.md says what to write instead")
    return tr("{advice}; or choose that chip, as docs/ascend-950.md shows", advice=advice)


def _plain(type_: str) -> str:
    return re.sub(r"\bconst |\w+::| ?&+$", "", type_).strip()


def _shape(type_: str) -> str:
    """The kind of value: a class's name, "number" or "pointer". Empty if it is unknown or may be anything."""
    name = _plain(type_)
    if name.endswith(("*", "]")):
        return "pointer"
    if _NUMBER.match(name):
        return "number"
    # A class of ours in place of the vendor's type, such as for a mask, is made from several kinds of value.
    is_open = re.match(r"(?:const )?ascendlab::", type_) or re.fullmatch(r"[A-Z]\d?|Source", name)
    return "" if is_open else name.partition("<")[0]


def _element(type_: str) -> str:
    name = _plain(type_)
    inner = re.fullmatch(r"\w+<(.*)>", name)
    return inner[1] if inner else name


def _fits(argument: Argument, parameter: Parameter) -> bool:
    given, wanted = _shape(argument.type), _shape(parameter.type)
    return given == wanted or not given or (not wanted and given not in _TENSORS)


def _misfits(arguments: Sequence[Argument], form: Form) -> list[int]:
    """The positions that are wrong, or have no partner."""
    needed = sum(not parameter.optional for parameter in form.parameters)
    pairs = enumerate(zip(arguments, form.parameters, strict=False))
    wrong = [index for index, pair in pairs if not _fits(*pair)]
    return [*wrong, *range(len(form.parameters), len(arguments)), *range(len(arguments), needed)]


def _spelled(form: Form) -> str:
    names = ((one.name or _plain(one.type), one.optional) for one in form.parameters)
    return f"`({', '.join(f'[{name}]' if optional else name for name, optional in names)})`"


def _ends(types: Sequence[str]) -> tuple[str, ...]:
    """Where a copy goes to, and where it comes from."""
    return tuple(_shape(one) for one in types[:2])


def _conflict(arguments: Sequence[Argument], form: Form) -> Iterator[tuple[int, int]]:
    """Positions that share a template parameter and differ in it."""
    first_use: dict[str, int] = {}
    for index, (argument, parameter) in enumerate(zip(arguments, form.parameters, strict=False)):
        if argument.type and re.fullmatch(r"[A-Z]\d?", name := _element(parameter.type)):
            first = first_use.setdefault(name, index)
            if _canonical(_element(arguments[first].type)) != _canonical(_element(argument.type)):
                yield first, index


def _canonical(name: str) -> str:
    names = {
        "signed char": "int8_t",
        "short": "int16_t",
        "int": "int32_t",
        "long": "int64_t",
        "char": "int8_t",
    }
    base = name.removeprefix("unsigned ")
    return "u" * (base != name) + names.get(base, base)


def _wrong_argument(arguments: Sequence[Argument], form: Form, index: int) -> str:
    if index >= len(arguments):
        return tr("the argument `{parameter}` is missing", parameter=form.parameters[index].name)
    if index >= len(form.parameters):
        return tr("argument {number} is one too many", number=index + 1)
    return tr(
        "argument {number} is a `{given}`, but `{parameter}` must be a `{wanted}`",
        number=index + 1,
        given=_plain(arguments[index].type),
        parameter=form.parameters[index].name or index + 1,
        wanted=_plain(form.parameters[index].type),
    )


def _usual_slip(name: str, shapes: Sequence[str]) -> str:
    if name in ("Max", "Min") and len(shapes) == 2 and not set(shapes) & set(_TENSORS):
        return tr("`{name}` is for tensors; for two scalars, use `{other}`", name=name, other=name.lower())
    if name in ("Add", "Sub", "Mul", "Div", "Max", "Min") and "number" in shapes[1:3] and len(shapes) > 3:
        advice = tr(_FOR_A_SCALAR[name]) if name in _FOR_A_SCALAR else tr("use `{other}`", other=f"{name}s")
        return tr("`{name}` takes two tensors; for a scalar, {advice}", name=name, advice=advice)
    if name in _WITH_A_SCALAR and shapes[1:3] == ["number"] * 2 and len(shapes) > 3:
        return tr("one source of `{name}` must be a tensor; to fill a tensor, use `Duplicate`", name=name)
    if name.startswith("DataCopy") and shapes[:2] == ["GlobalTensor"] * 2:
        return tr(
            "no copy goes from global memory to global memory: copy into a `LocalTensor`, and out again"
        )
    if name == "DataCopyPad" and shapes[:2] == ["GlobalTensor", "LocalTensor"] and len(shapes) == 4:
        return tr("a copy out to global memory takes no padding argument: remove it")
    if name == "DataCopyPad" and shapes[:2] == ["LocalTensor", "GlobalTensor"] and len(shapes) == 3:
        return tr(
            "a copy in from global memory needs a padding argument, such as `DataCopyPadExtParams<T>{}`"
        )
    return ""


def _type_conflict(arguments: Sequence[Argument], first: int, other: int) -> CallAdvice:
    note = tr(
        "argument {number} has the element type `{given}`, but argument {first} has `{wanted}`",
        number=other + 1,
        given=_element(arguments[other].type),
        first=first + 1,
        wanted=_element(arguments[first].type),
    )
    if _shape(arguments[other].type) in _TENSORS:
        help = tr(
            "the tensors must have one element type, so `Cast` one first. A branch for another type is compiled "
            "too, unless it is under `if constexpr` and inside a template"
        )
        return CallAdvice([note], help, arguments[other].text)
    return CallAdvice([note], "", arguments[other].text)


def _register_slip(name: str, arguments: Sequence[Argument]) -> CallAdvice | None:
    """clang tries the forms for masks too, and its reason is then seldom the learner's."""
    types = [_plain(one.type) for one in arguments]
    if re.fullmatch(r"UpdateMask|asc_update_mask_b\d+", name) and len(arguments) == 1:
        return CallAdvice(
            [tr("`{name}` takes the lanes of its mask off the count that it is given", name=name)],
            tr("keep the count in a `uint32_t` variable that is not `const`, and pass that"),
            arguments[0].text,
        )
    registers = {
        at: found["a"] or found["b"] for at, one in enumerate(types) if (found := _REGISTER.fullmatch(one))
    }
    in_memory = [at for at, one in enumerate(types) if _shape(one) in ("pointer", *_TENSORS)]
    if not registers or not in_memory:
        return None
    (register, held), memory = next(iter(registers.items())), in_memory[0]
    token, pointer = arguments[memory].text, _INTO_UB.fullmatch(types[memory])
    if not _REACHES_UB.match(name):
        return CallAdvice(
            [],
            tr(
                "`{name}` computes in registers: load `{data}` into one first, and store the result afterwards",
                name=name,
                data=token,
            ),
            token,
        )
    if _shape(types[memory]) == "LocalTensor":
        return CallAdvice(
            [],
            tr(
                "pass the vector function a pointer, as in `(__ubuf__ {type}*){data}.GetPhyAddr()`",
                type=_element(types[memory]),
                data=token,
            ),
            token,
        )
    is_store = "store" in name.lower()
    if (is_store and register < memory) or ("load" in name.lower() and memory < register):
        return CallAdvice(
            [], tr("the destination comes first: a load's register, or a store's pointer"), token
        )
    if pointer and _canonical(pointer[1]) != _canonical(held):
        note = tr("the register holds `{held}`, but the pointer is to `{type}`", held=held, type=pointer[1])
        return CallAdvice(
            [note],
            tr("load and store a register of the pointer's type, and convert it to or from the other"),
            token,
        )
    if name == "StoreAlign" and len(arguments) == 2:
        return CallAdvice([tr("the argument `{parameter}` is missing", parameter="mask")], "", "")
    return None


def call_advice(name: str, error: CompilerError) -> CallAdvice:
    """For a call of `name` that matches none of its forms."""
    if of_registers := _register_slip(name, error.arguments or ()):
        return of_registers
    # The forms that are declared only to be refused have no names.
    forms = [
        one
        for one in error.forms
        if not one.is_ours or any(each.name for each in one.parameters[1:] or one.parameters)
    ]
    arguments, notes = error.arguments, list[str]()
    ends = _ends([one.type for one in arguments or ()])
    same_way = [one for one in forms if _ends([each.type for each in one.parameters]) == ends]
    if is_copy := bool("Copy" in name and same_way and set(ends) <= set(_TENSORS)):
        forms = same_way
    advice = CallAdvice(notes, _usual_slip(name, [_shape(one.type) for one in arguments or ()]), "")
    if arguments is not None and forms:
        forms.sort(
            key=lambda form: (len(_misfits(arguments, form)), len(form.parameters), "infer" in form.reason)
        )
        reason = forms[0].reason.partition(": ")[2]
        if "conflicting types" in reason and (conflict := next(_conflict(arguments, forms[0]), None)):
            return _type_conflict(arguments, *conflict)
        wrong = _misfits(arguments, forms[0])
        if named := re.search(r"(\d+)\w\w argument", reason):
            wrong = [index for index in wrong if index == int(named[1]) - 1]
        # A reason that names a helper of our headers would tell a learner nothing.
        plain_reason = "" if "substitution failure" in reason and "ascendlab::" in reason else reason
        notes.append(_wrong_argument(arguments, forms[0], wrong[0]) if wrong else plain_reason)
        advice = advice._replace(
            token="".join(one.text for one in arguments[wrong[0] :][:1]) if wrong else ""
        )
    elif conflicting := next((one.reason for one in forms if "conflicting types" in one.reason), ""):
        notes.append(conflicting.partition(": ")[2])
    if spelled := listed(list(dict.fromkeys(_spelled(one) for one in forms if one.parameters))[:_MOST_FORMS]):
        notes.append(
            tr(
                "for a copy from a `{source}` to a `{target}`, the forms include {forms}",
                source=ends[1],
                target=ends[0],
                forms=spelled,
            )
            if is_copy
            else tr("the forms of `{name}` include {forms}", name=name, forms=spelled)
        )
    return advice
