"""The two jobs of the front end: to precompile a source's headers, and to read the rest."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from clang.cindex import Cursor, TranslationUnit

from ascendlab.compiler.front_end import clang_errors, kernels, preparing, program_rules, rewrite, syntax
from ascendlab.compiler.front_end.facts import Facts, KernelFacts
from ascendlab.compiler.front_end.functions import Function, Functions
from ascendlab.compiler.front_end.keywords import FOR_CLANG
from ascendlab.compiler.front_end.syntax import Tree, kind
from ascendlab.compiler.preprocessed import Edit, Part, Preprocessed, edited

_FOR_SERIALIZATION = 0x10
_INSTANCE = "ascendlab_instance_"
# The vendor's compiler is clang 15, which lacks the last two of these errors.
_ARGUMENTS = (
    *("-std=gnu++17", "-nostdinc", "-ferror-limit=0", "-fspell-checking", "-Xclang", "-fno-validate-pch"),
    *FOR_CLANG,
    *("-Wno-enum-constexpr-conversion", "-Wno-c++11-narrowing-const-reference"),
)


def precompile(header: str, options: Sequence[str]) -> bool:
    """Writes `<header>.pch`, with no bodies of functions, and tells whether clang could read all of it."""
    flags = TranslationUnit.PARSE_INCOMPLETE | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | _FOR_SERIALIZATION
    unit = syntax.parse(header, None, ["-xc++-header", *_ARGUMENTS, *options], flags)
    unit.save(Path(f"{header}.pch"))
    return not any(map(clang_errors.is_error, unit.diagnostics))


class _Reading:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.declarations = tree, list(tree.declarations())
        self.functions = [
            (node, in_template, syntax.marks(node))
            for node, in_template in self.declarations
            if kind(node) in (*syntax.FUNCTIONS, "FUNCTION_TEMPLATE")
        ]
        # The instances of a template follow it, and have its place.
        written: dict[int, Cursor] = {}
        for node, _, marks in self.functions:
            if "global" in marks:
                written.setdefault(node.location.offset, node)
        self.kernel_declarations = list(written.values())
        self.kernels = [(node, body) for node in self.kernel_declarations if (body := syntax.body_of(node))]

    def instance(self, index: int) -> Cursor | None:
        """The instance of a template kernel that `_instantiations` asked for."""
        variable = next(
            (node for node, _ in self.declarations if node.spelling == f"{_INSTANCE}{index}"), None
        )
        value = None if variable is None else syntax.initializer(variable)
        parts = [] if value is None else syntax.descendants(value)
        target = next((one.referenced for one in parts if kind(one) == "DECL_REF_EXPR"), None)
        return target if target is not None and kind(target) == "FUNCTION_DECL" else None


def _instantiations(reading: _Reading, instances: Mapping[str, str]) -> Iterator[Edit]:
    for index, (node, _) in enumerate(reading.kernels):
        if kind(node) == "FUNCTION_TEMPLATE" and node.spelling in instances:
            address = rewrite.address_of(node, kernels.facts_of(reading.tree, node), instances[node.spelling])
            yield rewrite.after(reading.tree, node, f"auto {_INSTANCE}{index} = {address};")


def _functions_run_by(kernel: Cursor, reading: _Reading, functions: Functions) -> list[Function]:
    """A template has one rewritten body, so all its instances count."""
    own = [one for one in functions.all if one.is_kernel and one.node.location == kernel.location]
    if own:
        return [function for one in own for function in one.reached()]
    # No instance is known, so any device code in the source may be part of it.
    patterns = Functions(reading.tree, ())
    for node, _, marks in reading.functions:
        if marks and (node == kernel or "global" not in marks):
            patterns.get(node)
    patterns.read_all()
    return patterns.all


def read(
    parts: list[Part],
    header: str,
    options: Sequence[str],
    instances: Mapping[str, str] | None,
    launched_by_name: Collection[str],
) -> Facts:
    """`instances` is None for a program. Otherwise each kernel gets an entry for Python, and it gives
    the arguments of each template that is wanted."""
    source, arguments = Preprocessed(parts), ["-xc++", *_ARGUMENTS, *options]
    found = list(preparing.find_launches(source))
    edits = [*preparing.old_keywords(source), *(edit for one in found for edit in one.edits)]
    for_clang = [*edits, *source.edits_for_clang, *(edit for one in found for edit in one.edits_for_clang)]
    for_clang += preparing.without_c_linkage(source)
    reading = _Reading(Tree(source, for_clang, arguments, header))
    if more := list(_instantiations(reading, instances or {})):
        reading = _Reading(Tree(source, [*for_clang, *more], arguments, header))
    tree = reading.tree

    functions = Functions(tree, {one.callee_end for one in found})
    for node, in_template, _ in reading.functions:
        if not in_template and node.is_definition():
            functions.get(node)
    called = [
        reading.instance(index) if kind(node) == "FUNCTION_TEMPLATE" else node
        for index, (node, _) in enumerate(reading.kernels)
    ]
    for node in filter(None, called):
        functions.get(node)
    functions.read_all()

    described: list[KernelFacts] = []
    uses = Counter(node.spelling for node, _ in reading.kernels)
    for index, (node, body) in enumerate(reading.kernels):
        facts = kernels.facts_of(tree, node)
        described.append(facts)
        edits += rewrite.wrap_body(
            tree, node, body, kernels.cores(node, _functions_run_by(node, reading, functions))
        )
        if instances is not None and uses[facts.name] == 1 and facts.is_template == (facts.name in instances):
            facts.symbol = f"ascendlab_entry_{index}"
            facts.layout = [] if (target := called[index]) is None else kernels.layout(target)
            address = rewrite.address_of(node, facts, instances.get(facts.name))
            edits.append(rewrite.after(tree, node, rewrite.python_entry(facts.symbol, address)))
        if facts.name in launched_by_name and not facts.is_template:
            entry = rewrite.named_launch_entry(facts.name, rewrite.address_of(node, facts))
            edits.append(rewrite.after(tree, node, entry))
    edits += (
        edit for node in reading.kernel_declarations for edit in rewrite.overload_c_function(tree, node)
    )
    loops = (body for function in functions.all for body in function.loops)
    edits += dict.fromkeys(edit for body in loops for edit in rewrite.anchor_loop(tree, body))

    device = clang_errors.DeviceCode(tree, (node for node, _, marks in reading.functions if marks - {"host"}))
    refusals = [
        *program_rules.refusals(tree, (node for node, _ in reading.declarations), functions),
        *clang_errors.warnings(tree, device),
    ]
    return Facts(described, refusals, clang_errors.errors(tree, device), edited(source.text, edits))
