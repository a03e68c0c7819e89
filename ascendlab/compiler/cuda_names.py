"""What SIMT calls the things that a learner may know from CUDA."""

import re

from ascendlab.language import tr

_RENAMED = (
    (r"__(shfl(?:_up|_down|_xor)?|all|any|ballot|reduce_(?:add|max|min))_sync", r"asc_\1"),
    (r"atomicXor", "asc_atomic_xor"),
    (r"__(ldcg|ldca|stcg|stwt)", r"asc_\1"),
    (r"(__h(?:add|sub|mul|fma|abs|neg|max|min|b?(?:eq|ne|ge|gt|le|lt)u?))2", r"\1x2"),
    (r"(__(?:popc|clz|ffs|brev))ll", r"\1"),
    (r"__shared__", "__ubuf__"),
    (r"__device__", "__aicore__"),
    (r"__(half2?)", r"\1"),
    (r"__nv_bfloat16", "bfloat16_t"),
    (r"__nv_bfloat162", "bfloat16x2_t"),
)


def advice_for(name: str) -> str:
    """Empty unless it is a name of CUDA's that SIMT has another for."""
    ours = next(
        (found.expand(other) for cudas, other in _RENAMED if (found := re.fullmatch(cudas, name))), ""
    )
    if ours and name.endswith("_sync"):
        return tr("that is CUDA's name; write `{name}`, and leave out the mask of lanes", name=ours)
    return ours and tr("that is CUDA's name; write `{name}`", name=ours)
