"""Ascend C's additions to C++. They pass through the preprocessor, and each compiler then has its own meaning."""

ADDRESS_SPACES = (
    "__gm__",
    "__ubuf__",
    "__cbuf__",
    "__ca__",
    "__cb__",
    "__cc__",
    "__biasbuf__",
    "__fbuf__",
    "__ssbuf__",
)
"""For clang, the first is address space 1. Up to the last, they have the order of the C++ enum `Hardware`."""

_MARKS = {
    "__global__": "global",
    "__aicore__": "aicore",
    "__aicpu__": "aicpu",
    "__vector__": "cores 0 1",
    "__cube__": "cores 1 0",
    "__host__": "host",
    "__BLOCK_LOCAL__": "block local",
    "__kfc_workspace__": "system workspace",
    "__simd_vf__": "simd vf",
    "__simd_callee__": "simd callee",
    "__simt_vf__": "simt vf",
    "__simt_callee__": "simt callee",
    "__callee__": "callee",
}

KEYWORDS = (*_MARKS, *ADDRESS_SPACES)
FOR_PREPROCESSING = tuple(f"-D{name}={name}" for name in KEYWORDS)
FOR_COMPILING = (
    *(f"-D{name}=" for name in KEYWORDS),
    "-D__mix__(...)=",
    "-D__schedmode__(mode)=",
    "-D__launch_bounds__(...)=",
    "-D__maxnreg__(count)=",
)
FOR_CLANG = (
    *(f'-D{name}=__attribute__((annotate("{mark}")))' for name, mark in _MARKS.items()),
    *(f"-D{name}=__attribute__((address_space({number})))" for number, name in enumerate(ADDRESS_SPACES, 1)),
    '-D__mix__(cube,vector)=__attribute__((annotate("cores " #cube " " #vector)))',
    '-D__schedmode__(mode)=__attribute__((annotate("schedule " #mode)))',
    '-D__launch_bounds__(...)=__attribute__((annotate("most threads " #__VA_ARGS__)))',
    '-D__maxnreg__(count)=__attribute__((annotate("most registers " #count)))',
    '-Dcce_aicore=annotate("aicore")',
)
FOR_CLANG_WITH_THREADS = (
    "-U__gm__",
    "-D__gm__=",
    "-U__ubuf__",
    '-D__ubuf__=__attribute__((annotate("shared")))',
)
"""These follow with `--enable-simt`, where any pointer may point into any memory."""
