"""The two jobs of the front end: to precompile a source's headers, and to read the rest."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from clang.cindex import Cursor, TranslationUnit

from ascendlab.compiler.front_end import (
    arrays,
    clang_errors,
    kernels,
    loops,
    named_launch,
    narrowing,
    preparing,
    program_rules,
    rewrite,
    syntax,
    threads,
    twins,
    vector_function_rules,
)
from ascendlab.compiler.front_end.facts import Build, Facts, KernelFacts, Linkage
from ascendlab.compiler.front_end.functions import Function, Functions, Loop
from ascendlab.compiler.front_end.keywords import FOR_CLANG
from ascendlab.compiler.front_end.syntax import Tree, kind
from ascendlab.compiler.preprocessed import Edit, Part, Preprocessed, edited

_FOR_SERIALIZATION = 0x10
_INSTANCE = "ascendlab_instance_"
# The vendor's compiler is clang 15, which lacks the last two of these errors.
ARGUMENTS = (
    *("-nostdinc", "-ferror-limit=0", "-fspell-checking", "-Xclang", "-fno-validate-pch"),
    *FOR_CLANG,
    *("-Wno-enum-constexpr-conversion", "-Wno-c++11-narrowing-const-reference"),
)


def precompile(header: str, options: Sequence[str]) -> list[str]:
    """Writes `<header>.pch`, with no bodies of functions, and lists the files that had errors."""
    flags = TranslationUnit.PARSE_INCOMPLETE | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | _FOR_SERIALIZATION
    unit = syntax.parse(header, None, ["-xc++-header", *ARGUMENTS, *options], flags)
    unit.save(Path(f"{header}.pch"))
    return sorted({str(one.location.file) for one in filter(clang_errors.is_error, unit.diagnostics)})


class _Reading:
    def __init__(self, tree: Tree, launched_at: Collection[int], build: Build) -> None:
        self.tree, self._launched_at, self._build = tree, launched_at, build
        self.declarations = list(tree.declarations())
        self.marked_functions = [
            (node, in_template, syntax.marks(node))
            for node, in_template in self.declarations
            if kind(node) in (*syntax.FUNCTIONS, "FUNCTION_TEMPLATE")
        ]
        # The instances of a template follow it, and have its place.
        written: dict[int, Cursor] = {}
        for node, _, marks in self.marked_functions:
            if "global" in marks:
                written.setdefault(node.location.offset, node)
        self.kernel_declarations = list(written.values())
        self.kernels = [(node, body) for node in self.kernel_declarations if (body := syntax.body_of(node))]

    def instantiations(self, instances: Mapping[str, str]) -> Iterator[Edit]:
        for index, (node, _) in enumerate(self.kernels):
            if kind(node) == "FUNCTION_TEMPLATE" and node.spelling in instances:
                address = rewrite.address_of(
                    node, kernels.facts_of(self.tree, node), instances[node.spelling]
                )
                yield rewrite.after(self.tree, node, f"auto {_INSTANCE}{index} = {address};")

    @cached_property
    def instances(self) -> dict[int, Cursor]:
        """Those that `instantiations` asked for, by the kernel's index."""
        found = {}
        for node, _ in self.declarations:
            if kind(node) == "VAR_DECL" and node.spelling.startswith(_INSTANCE):
                names = (one for one in syntax.descendants(node) if kind(one) == "DECL_REF_EXPR")
                target = next((one.referenced for one in names), None)
                if target is not None and kind(target) == "FUNCTION_DECL":
                    found[int(node.spelling.removeprefix(_INSTANCE))] = target
        return found

    @cached_property
    def functions(self) -> Functions:
        functions = Functions(self.tree, self._launched_at, self._build)
        for node, in_template, _ in self.marked_functions:
            if not in_template and node.is_definition():
                functions.get(node)
        for node in self.instances.values():
            functions.get(node)
        functions.read_all()
        return functions

    @cached_property
    def _kernels_by_place(self) -> dict[int, list[Function]]:
        found = defaultdict[int, list[Function]](list)
        for function in self.functions.all:
            found[function.node.location.offset] += [function] * function.is_kernel
        return found

    @cached_property
    def _all_device_code(self) -> tuple[Functions, list[Function]]:
        """With templates as they were written."""
        reader = Functions(self.tree, (), self._build)
        return reader, [
            reader.get(node) for node, _, marks in self.marked_functions if marks and "global" not in marks
        ]

    def instances_of(self, kernel: Cursor) -> list[Function]:
        return self._kernels_by_place.get(kernel.location.offset, [])

    def run_by(self, kernel: Cursor) -> list[Function]:
        """A template has one rewritten body, so all its instances count. If none is known, any code may be its."""
        if instances := self.instances_of(kernel):
            return [function for one in instances for function in one.reached()]
        reader, helpers = self._all_device_code
        own = reader.get(kernel)
        reader.read_all()
        return [own, *helpers]


def _describe_kernels(
    reading: _Reading,
    instances: Mapping[str, str] | None,
    linkage: Linkage,
    build: Build,
) -> tuple[list[KernelFacts], list[Edit]]:
    tree, described, edits = reading.tree, [], list[Edit]()
    uses = Counter(node.spelling for node, _ in reading.kernels)
    for index, (node, body) in enumerate(reading.kernels):
        described.append(facts := kernels.facts_of(tree, node))
        facts.has_threads = build.simt
        edits += rewrite.wrap_body(tree, node, body, kernels.cores(tree, node, reading.run_by(node)), build)
        if instances is not None and uses[facts.name] == 1 and facts.is_template == (facts.name in instances):
            called = reading.instances.get(index) if facts.is_template else node
            facts.symbol, facts.layout = (
                f"ascendlab_entry_{index}",
                [] if called is None else kernels.layout(called),
            )
            address = rewrite.address_of(node, facts, instances.get(facts.name))
            edits.append(rewrite.after(tree, node, rewrite.python_entry(facts.symbol, address)))
        edits += rewrite.apply_marks(tree, node, body)
        edits.append(rewrite.at_top(tree, body, arrays.reservation(tree, reading.instances_of(node))))
        if linkage.workspace_position:
            edits += rewrite.enter_workspace(tree, node, body, linkage.workspace_position)
        if linkage.launched_by_name and uses[facts.name] == 1 and not facts.is_template:
            layout, site = kernels.layout(node), preparing.site(tree.source, tree.offset(node.location) or 0)
            facts.launch_prototype = named_launch.prototype(facts.name, layout)
            entry = named_launch.definition(facts.name, layout, rewrite.address_of(node, facts), site)
            edits.append(rewrite.after(tree, node, entry))
    for callee, targets in {tree.span(one[0]): one for one in reading.functions.launches}.values():
        if targets and "aicpu" in syntax.marks(targets[0]):
            edits += rewrite.launch_on_ai_cpu(tree, callee, targets[0].spelling, build)
    for node in reading.kernel_declarations:
        edits += rewrite.overload_c_function(tree, node)
    return described, edits


def _count_passes(tree: Tree, functions: Functions) -> Iterator[Edit]:
    """The instances of a template share one text, so it gets the most that any of them needs."""
    largest: dict[tuple[int, int], tuple[Loop, int, int]] = {}
    for loop, operations, depth in loops.measured(functions.all):
        _, most, deepest = largest.get(span := tree.span(loop.node), (loop, 0, 0))
        largest[span] = loop, max(operations, most), max(depth, deepest)
    for loop, operations, depth in largest.values():
        yield from rewrite.count_passes(tree, loop.node, loop.body, operations, depth)


def read(
    parts: list[Part],
    header: str,
    options: Sequence[str],
    instances: Mapping[str, str] | None,
    linkage: Linkage,
    build: Build,
) -> Facts:
    """`instances` is None for a program. For a library, it has the arguments of each template that is wanted."""
    source, arguments = Preprocessed(parts), ["-xc++", *ARGUMENTS, *options]
    launches = list(preparing.find_launches(source, simt=build.simt))
    edits = [*preparing.old_keywords(source), *(edit for one in launches for edit in one.edits)]
    for_clang = [*edits, *source.edits_for_clang, *preparing.without_c_linkage(source)]
    for_clang += (edit for one in launches for edit in one.edits_for_clang)
    launched_at = {one.callee_end for one in launches}
    reading = _Reading(Tree(source, for_clang, arguments, header), launched_at, build)
    if renamed := twins.kept_apart(reading.tree, edits):
        edits, for_clang = [*renamed, *edits], [*renamed, *for_clang]
        reading = _Reading(Tree(source, for_clang, arguments, header), launched_at, build)
    more = list(reading.instantiations(instances or {}))
    # An array that clang refuses can hide a template that has more of them.
    while more := [*more, *(set(arrays.made_static(reading.tree, simt=build.simt)) - set(for_clang))]:
        for_clang, more = [*for_clang, *more], []
        reading = _Reading(Tree(source, for_clang, arguments, header), launched_at, build)

    tree, functions = reading.tree, reading.functions
    described, kernel_edits = _describe_kernels(reading, instances, linkage, build)
    counters = list(_count_passes(tree, functions)) if build.optimised else []
    formats = {tree.span(one): one for function in functions.all for one in function.formats}
    printing = (edit for one in formats.values() for edit in rewrite.trace_printing(tree, one))
    narrows = build.optimised and any(one.narrows for one in functions.all)
    narrowed = narrowing.counts(
        tree, (one.node for one in functions.all if narrows and one.on_device and not one.in_threads)
    )
    watched = (edit for one in narrowed for edit in rewrite.watch_narrowing(tree, *one))
    on_device = (node for node, _, marks in reading.marked_functions if marks - {"host"})
    device = clang_errors.DeviceCode(tree, on_device)
    refusals = [
        *program_rules.refusals(tree, (node for node, _ in reading.declarations), functions),
        *vector_function_rules.refusals(tree, functions.all, launches, build),
        *clang_errors.warnings(tree, device),
    ]
    errors = clang_errors.errors(tree, device, simt=build.simt)
    # An error can cost a function its body.
    if (instances is not None or linkage.whole_program) and not errors:
        refusals += program_rules.undefined(tree, functions)
    threaded = threads.edits(tree, functions.all, build) if build.has_vector_functions else []
    scopes = rewrite.enter_vector_functions(tree, reading.marked_functions)
    edits += (*kernel_edits, *scopes, *arrays.edits(tree, functions.all))
    rewritten = clang_errors.undeclared_templates(tree)
    rewritten += edited(source.text, [*edits, *counters, *printing, *watched, *threaded])
    if described and instances is None:
        rewritten += rewrite.built_for_symbol(build)
    follows_pointers = bool(errors) or any(one.follows_pointers or one.in_threads for one in functions.all)
    return Facts(described, refusals, errors, rewritten, follows_pointers)
