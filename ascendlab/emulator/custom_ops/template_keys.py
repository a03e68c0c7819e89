"""Template tiling keys: from a key to the kernel's template arguments, and back."""

import itertools
from collections.abc import Iterator

from ascendlab.emulator.custom_ops.definition import AiCoreKernel, Template, TemplateParameter
from ascendlab.spec import dtypes

Selection = tuple[TemplateParameter, ...]


def template_arguments(template: Template, key: int) -> dict[str, int]:
    """A UINT is stored as its position among the declared values; past their end it comes out as -1."""
    arguments = {}
    for parameter in template.parameters:
        key, code = divmod(key, 1 << parameter.bits)
        if parameter.kind == "uint":
            code = parameter.values[code] if code < len(parameter.values) else -1
        arguments[parameter.name] = code
    return arguments


def selection_of(template: Template, key: int) -> Selection | None:
    arguments = template_arguments(template, key)
    for selection in template.selections:
        if all(arguments[one.name] in one.values for one in selection if one.name in arguments):
            return selection
    return None


def is_selected(template: Template, key: int) -> bool:
    fits = key >> sum(parameter.bits for parameter in template.parameters) == 0
    return fits and selection_of(template, key) is not None


def option_that_omits(kernel: AiCoreKernel, family: str, key: int) -> str | None:
    """The compile option, if any, that leaves this key out of the build."""
    options = kernel.options_on(family)
    if options.keys is not None and key not in options.keys:
        return "--tiling_key"
    if kernel.template:
        kinds = {parameter.name: parameter.kind for parameter in kernel.template.parameters}
        for name, value in template_arguments(kernel.template, key).items():
            spellings = {
                str(value),
                dtypes.from_code(value).cpp if kinds[name] == "type" else str(bool(value)).lower(),
            }
            if spellings.isdisjoint(options.template_values.get(name, spellings)):
                return "--kernel-template-input"
    return None


def selected_keys(template: Template) -> Iterator[int]:
    for selection in template.selections:
        chosen = {one.name: one.values for one in selection}
        shift, choices = 0, []
        for parameter in template.parameters:
            codes = chosen.get(parameter.name, parameter.values)
            if parameter.kind == "uint":
                codes = tuple(code for code, value in enumerate(parameter.values) if value in codes)
            choices.append([code << shift for code in codes])
            shift += parameter.bits
        yield from map(sum, itertools.product(*choices))
