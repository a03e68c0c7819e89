"""A host function and a device function may have the same name and parameters. C++ takes that for a redefinition."""

import re
from collections.abc import Iterator, Sequence

from ascendlab.compiler.front_end.clang_errors import is_error
from ascendlab.compiler.front_end.syntax import Tree
from ascendlab.compiler.preprocessed import Edit
from ascendlab.compiler.text import closing

_CLASH = re.compile(r"redefinition of|functions that differ only in|(?:inline|static) declaration of")
_FOR_DEVICE = re.compile(r"\b__(?:aicore|global|sim[dt]_vf|(?:sim[dt]_)?callee)__\b")
_FUNCTION_NAME = re.compile(r"\w+(?=\s*\()")
_PART = re.compile(r"[({;]")
_INITIALIZERS_GO_ON = re.compile(r"\s*[,{]")


def _device_functions(code: str) -> Iterator[range]:
    """From the text, since clang drops the second of two definitions."""
    for keyword in _FOR_DEVICE.finditer(code):
        end = keyword.end()
        while (part := _PART.search(code, end)) and part[0] != ";":
            end = max(closing(code, part.start()), part.start()) + 1
            if part[0] == "{" and not _INITIALIZERS_GO_ON.match(code, end):
                break
        yield range(keyword.start(), end)


def kept_apart(tree: Tree, earlier: Sequence[Edit]) -> list[Edit]:
    """Gives each such name an ending in all of the host's code."""
    code = tree.source.own_code
    clashes = [one for one in tree.unit.diagnostics if is_error(one) and _CLASH.match(one.spelling)]
    device, names = list(_device_functions(code)) if clashes else [], set[str]()
    for clash in clashes:
        places = [at for one in (clash, *clash.children) if (at := tree.own_offset(one.location)) is not None]
        sides = {any(at in function for function in device) for at in places}
        if len(sides) == 2 and (name := _FUNCTION_NAME.match(code, places[0])):
            names.add(name[0])
    taken = [*device, *(range(one.start, one.end) for one in earlier)]
    return [
        Edit(use.end(), use.end(), "_on_host")
        for name in sorted(names)
        for use in re.finditer(rf"(?<!std::)\b{name}\b", code)
        if not any(use.start() in span for span in taken)
    ]
