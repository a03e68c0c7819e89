"""The folders, libraries and commands that the vendor's scripts look for in a toolkit, as data."""

from ascendlab.spec.chips import CHIPS
from ascendlab.stand_in.default_opp import LINK_FROM_TREE

_NOT_EMULATED = (
    "asys cannsim msaicerr msdebug mskpp msnpureport msobjdump msopst optype_collector show_kernel_debug_data"
)
COMMANDS = {
    "atc": "ascendlab.projects.atc",
    "bisheng": "ascendlab.stand_in.commands.bisheng",
    "ccec": "ascendlab.stand_in.commands.bisheng",
    "gdb": "ascendlab.stand_in.commands.gdb",
    "msopgen": "ascendlab.stand_in.commands.msopgen",
    "msopprof": "ascendlab.stand_in.commands.msopprof",
    "msprof": "ascendlab.stand_in.commands.msprof",
    "mssanitizer": "ascendlab.stand_in.commands.mssanitizer",
    "npu-smi": "ascendlab.stand_in.commands.npu_smi",
    "op_build": "ascendlab.stand_in.commands.op_build",
    **dict.fromkeys(_NOT_EMULATED.split(), "ascendlab.stand_in.commands.not_emulated"),
}
"""What `bin/` holds, and for each the module whose click `command` it runs."""

CMAKE_MODULES = "compiler/tikcpp/ascendc_kernel_cmake"
CPU_DEBUG = "tools/tikicpulib/lib"
PLATFORM_CONFIG = "compiler/data/platform_config"
KERNEL_RUNTIME = "libascendc_runtime.a"
"""Here a linker script, which names the AI Core's libraries."""

OTHER_NAMES = {
    "libascendcl.so": (
        *("acl_rt", "acl_op_executor", "acl_mdl", "acl_rtc", "runtime", "runtime_camodel"),
        *("ascendc_acl_stub", "cpudebug_acl_stub"),
    ),
    "libopapi_math.so": ("aclnn_math",),
    "libopapi.so": ("aclnn_ops_infer",),
}
EMPTY_LIBRARIES = (
    *("tiling_api", "register", "rt2_registry", "platform", "graph", "graph_base", "exe_graph", "gert"),
    *("metadef", "opp_registry", "ge_common", "ge_common_base", "unified_dlog", "ascendalog", "alog", "slog"),
    *("c_sec", "profapi", "msprofiler", "mmpa", "error_manager", "ascend_dump", "ascend_hal"),
    *("npu_drv", "npu_drv_camodel", "pem_davinci", "_pvmodel", "acl_dvpp", "acl_cblas", "acl_retr"),
    *("cpudebug", "cpudebug_cceprint", "cpudebug_npuchk", "cpudebug_stubreg"),
    *("tikicpulib_cceprint", "tikicpulib_npuchk", "tikicpulib_stubreg", "tikcpp_debug"),
)
"""What we emulate of these is in headers, or in another library. A call that we lack fails to link."""

# Scripts that were written on a board name its processor, so the tree has the folder of each.
HOSTS = ("x86_64-linux", "aarch64-linux")
_SIMULATED = (*(chip.name for chip in CHIPS), *(f"dav_{chip.arch}" for chip in CHIPS))

LINKS = {
    **{
        f"{part}/{name}": name
        for part in (*HOSTS, "runtime", "acllib", "atc", "compiler")
        for name in ("include", "lib64")
    },
    **{f"{host}/{name}": f"compiler/{name}" for host in HOSTS for name in ("tikcpp", "data")},
    **{f"{host}/devlib": "lib64" for host in HOSTS},
    **{f"{host}/{name}": name for host in HOSTS for name in ("asc", "bin")},
    **{f"{host}/simulator": "tools/simulator" for host in HOSTS},
    **{f"{part}/ccec_compiler/bin": "bin" for part in (*HOSTS, "compiler", "tools")},
    **{f"tools/simulator/{name}/lib": "lib64" for name in _SIMULATED},
    **{f"{CPU_DEBUG}/{chip.name}": "lib64" for chip in CHIPS},
    f"{CPU_DEBUG}/include": "include",
    f"{CPU_DEBUG}/cmake": CMAKE_MODULES,
    f"{CMAKE_MODULES}/ASCConfig.cmake": f"{CMAKE_MODULES}/asc-config.cmake",  # Its name in CANN 8.
    "asc/include": "include",
    "compiler/tikcpp/tikcfw": "include",
    "devlib": "lib64",
    "opp": LINK_FROM_TREE,
    "toolkit/tools/opbuild/op_build": "bin/op_build",
    "toolkit/tools/simulator": "tools/simulator",
    "toolkit/tools/tikicpulib": "tools/tikicpulib",
    "tools/opbuild": "toolkit/tools/opbuild",
    "tools/tikcpp": "compiler/tikcpp",
}
"""Each link and where it leads, both from the root."""

_BUILT_IN_API = "built-in/op_impl/ai_core/tbe/op_api"
OPP_LINKS = {
    f"{_BUILT_IN_API}/include": "include",
    **{f"{_BUILT_IN_API}/lib/linux/{host.removesuffix('-linux')}": "lib64" for host in HOSTS},
}
"""From `opp`, which all trees share, to the tree that was used last."""
