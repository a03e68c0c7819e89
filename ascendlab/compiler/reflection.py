"""Adds the code through which Python learns a kernel's parameters and calls it; see `ascendlab/reflect.h`."""

import re
from collections.abc import Iterator
from functools import cached_property

from ascendlab.compiler.kernel_scan import KernelDefinition
from ascendlab.compiler.linkage import address_of
from ascendlab.compiler.preprocessed import Preprocessed, closing, mask, split_commas

_NOT_A_FIELD = re.compile(r"\s*(?:static|using|typedef|friend|template|struct|class|enum|union|constexpr)\b")
_DECLARATOR = re.compile(
    r"(?P<type>[\w\s:<>,*]*?)\b(?P<name>[^\W\d]\w*)\s*(?:\[[^\]]*\]\s*)*(?:=.*|\{\s*\}\s*)?", re.DOTALL
)
_TAGGED = re.compile(
    r"(?<!enum )\b(?:struct|class)\s+(?:\w+\s*\(+[^{};]*\)\s*)?(\w+)\s*(?:final\s*)?(?::[^;{}]*)?\{"
)
_ALIAS = re.compile(r"\busing\s+(\w+)\b[^=;]*=([^;]+);|\btypedef\b([^;{}]+)\b(\w+)\s*;")


def _tagged(text: str) -> dict[str, int]:
    """The opening brace of the first struct of each name."""
    return {one[1]: one.end() - 1 for one in reversed(list(_TAGGED.finditer(text)))}


def _members(body: str) -> Iterator[str]:
    """The declarations in a struct's body, with what is inside inner braces left out."""
    pending, at = "", 0
    while stop := re.compile(r"[;{]").search(body, at):
        pending, at = pending + body[at : stop.start()], stop.end()
        if stop[0] == ";":
            yield re.sub(r"\b(?:public|private|protected)\s*:", "", pending)
            pending = ""
        else:
            at = closing(body, stop.start()) + 1 or len(body)
            pending = "" if "(" in pending.partition("=")[0] else pending + "{}"  # A method needs no `;`.


def _fields(body: str) -> Iterator[tuple[str, str]]:
    for member in _members(body):
        if _NOT_A_FIELD.match(member):
            continue
        for index, (start, end) in enumerate(
            split_commas(member, 0, len(member), in_types="=" not in member)
        ):
            field = _DECLARATOR.fullmatch(member, start, end)
            if not field or (index == 0 and not field["type"].strip()) or field["name"] == "operator":
                break
            if re.search(r"(?<!:):(?!:)", field["type"]):  # A bit field has no address.
                break
            yield field["type"], field["name"]


class Reflection:
    def __init__(self, source: Preprocessed) -> None:
        self._source = source
        self._visited: dict[str, bool] = {}

    @cached_property
    def _own_structs(self) -> dict[str, int]:
        return _tagged(self._source.code)

    @cached_property
    def _all_structs(self) -> dict[str, int]:
        return _tagged(self._source.text)

    @cached_property
    def _typedefs(self) -> dict[str, re.Match[str]]:
        """The head of each `typedef struct {...} Name;`."""
        code, heads = self._source.code, dict[str, re.Match[str]]()
        for head in re.finditer(r"\btypedef\s+struct\s*(\w*)\s*\{", code):
            if name := re.compile(r"\s*(\w+)\s*;").match(code, self._source.closing(head.end() - 1) + 1):
                heads.setdefault(name[1], head)
        return heads

    @cached_property
    def _aliases(self) -> dict[str, str]:
        found = reversed(_ALIAS.findall(self._source.code))
        return {new or typedef: meaning or old for new, meaning, old, typedef in found}

    def _definition(self, name: str) -> tuple[int, str] | None:
        """The opening brace of the struct `name`, and the name that it has for itself."""
        if opening := self._own_structs.get(name) or (name[0].isupper() and self._all_structs.get(name)):
            return opening, name
        if head := self._typedefs.get(name):
            tag = head[1] or f"AscendLab{name}"
            self._source.replace(*head.span(1), f" {tag}")
            return head.end() - 1, tag
        return None

    def expose(self, type_text: str) -> bool:
        """Let each struct that `type_text` mentions describe its fields. True if there is one."""
        return any([self._expose_name(name) for name in re.findall(r"[^\W\d]\w*", type_text)])  # noqa: C419

    def _expose_name(self, name: str) -> bool:
        if name in self._visited or re.fullmatch(
            r"u?int\d+_t|const|float|half|bfloat16_t|int|bool|void", name
        ):
            return self._visited.get(name, False)
        self._visited[name] = True
        if not (found := self._definition(name)):
            self._visited[name] = self.expose(self._aliases.get(name, ""))
            return self._visited[name]
        opening, tag = found
        masked = self._source.code if self._source.code[opening : opening + 1] == "{" else self._source.text
        end = closing(masked, opening)
        calls = ""
        for type_text, field in _fields(mask(self._source.text[opening + 1 : end])):
            self.expose(type_text)
            facts = f'ascendlab_depth.value, "{field}", __builtin_offsetof({tag}, {field})'
            calls += f"::ascendlab::describe<decltype({tag}::{field})>({facts}); "
        self._source.insert(
            end, f" friend void describe_fields(::ascendlab::Depth ascendlab_depth, {tag}*) {{ {calls}}} "
        )
        return True

    def add_entry(self, kernel: KernelDefinition, symbol: str, template_arguments: str | None) -> None:
        """A C function that calls the kernel, placed right after it so that it sees the same names."""
        self.expose(" ".join([template_arguments or "", *(type_text for type_text, _ in kernel.parameters)]))
        instance = (
            address_of(kernel)
            if template_arguments is None
            else f"&{kernel.scope}{kernel.name}<{template_arguments}>"
        )
        described = "".join(
            f'if (!packed) ::ascendlab::describe<{struct}>(0, "{name}", 0); '
            for name, struct in self._pointees(kernel)
        )
        entry = f' extern "C" void {symbol}(char* packed) {{ ::ascendlab::enter({instance}, packed); {described}}}'
        self._source.insert(kernel.body[1] + 1, entry)

    def _pointees(self, kernel: KernelDefinition) -> Iterator[tuple[str, str]]:
        """The struct that the kernel reads through each `GM_ADDR`, where its own body shows that."""
        body = self._source.code[kernel.body[0] : kernel.body[1]]
        for _, name in kernel.parameters:
            use = name and re.search(
                rf"(?:tiling_data\s*<\s*([\w:]+)\s*>|[(<]\s*(?:const\s+)?([\w:]+)\s*\*\s*[)>])[\s(]*{name}\b",
                body,
            )
            if not use:
                continue
            struct = use[1] or use[2]
            alias = re.search(rf"\busing\s+{struct}\b[^=;]*=\s*([\w:]+)\s*;", body)
            struct = alias[1] if alias else struct
            if (
                not kernel.is_template
                and not re.search(rf"\b(?:struct|using)\s+{struct}\b", body)
                and self.expose(struct)
            ):
                yield name, struct
