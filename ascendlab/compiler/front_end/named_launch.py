"""The C function `aclrtlaunch_<kernel>`, through which a host file launches a kernel that it does not see."""

from collections.abc import Sequence

from ascendlab.compiler.front_end.facts import Value

_AS_BITS = ("half", "bfloat16_t")  # A host's compiler lacks these.


def _host_type(value: Value) -> str:
    if value.pointer:
        return "void*"
    return "uint16_t" if value.type in _AS_BITS else value.type or "const void*"  # A struct goes by address.


def prototype(name: str, layout: Sequence[Value]) -> str:
    parameters = "".join(f", {_host_type(value)} argument{index}" for index, value in enumerate(layout, 1))
    return f"uint32_t aclrtlaunch_{name}(uint32_t blockDim, void* stream{parameters})"


def definition(name: str, layout: Sequence[Value], address: str, site: str) -> str:
    """`ACLRT_LAUNCH_KERNEL` first tells its line. A plain call is placed at `site`, the kernel's own."""
    arguments = "".join(f", argument{index}" for index in range(1, len(layout) + 1))
    exported, line = 'extern "C" [[gnu::weak, gnu::visibility("default")]]', f"ascendlab_site_of_{name}"
    return (
        f"static thread_local ::ascendlab::Site {line} = {site}; "
        f"{exported} void ascendlab_place_{name}(const char* file, int line) "
        f"{{ {line} = ::ascendlab::Site::here(file, line); }} "
        f"{exported} {prototype(name, layout)} {{ ::ascendlab::call_from_host({address}{arguments}); "
        f"return ::ascendlab::submit(::std::exchange({line}, {site}), blockDim, 0, stream); }}"
    )
