"""Helpers for tests that run small kernels. Compile many kernels in one source: a compile costs 50 launches."""

from functools import cache

from ascendlab import acl, kernels

HEADER = '#include "kernel_operator.h"\nusing namespace AscendC;\n'
_CPU_DEBUG = "#ifdef ASCENDC_CPU_DEBUG\n"


@cache
def compiled(source):
    defines = {"ASCENDC_CPU_DEBUG": 1} if source.startswith(_CPU_DEBUG) else {}
    return kernels.compile(HEADER + source, timeout=20, defines=defines)


def in_cpu_debug_mode(source):
    """For kernels that call host functions, which only that mode allows."""
    return f"{_CPU_DEBUG}{source}\n#endif"


def run(source, name, *arguments, blocks=1, **named):
    """Launch one kernel of `source` without showing its findings."""
    with acl.capture_findings():
        return compiled(source)[name][blocks](*arguments, **named)


def summary(launch, *severities):
    """(kind, the text of its line) for each finding of these severities; by default errors and warnings."""
    wanted = severities or ("error", "warning")
    return [(f.kind, f.place.text.strip()) for f in launch.findings if f.severity in wanted]
