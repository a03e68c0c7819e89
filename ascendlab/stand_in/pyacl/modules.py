"""Fills `acl`, `acl.rt`, `acl.op` and `acl.util`. A function of the table of prototypes gets its name by rule."""

import ctypes
import re
from collections.abc import Callable
from typing import Any

from ascendlab.acl.hosted import emulator_behind
from ascendlab.acl.switch import current
from ascendlab.emulator.runtime.sites import python_site
from ascendlab.language import translatable
from ascendlab.spec import abi
from ascendlab.stand_in.pyacl import util
from ascendlab.stand_in.pyacl.calls import check_type, from_prototype
from ascendlab.stand_in.vendor_modules import defined_in, provide

_HEADERS = ("acl/acl_base.h", "acl/acl_rt.h", "acl/acl_op.h")
_RENAMED = {
    "aclrtGetSocName": "acl.get_soc_name",
    "aclrtGetVersion": "acl.get_version",
    "aclsysGetVersionStr": "acl.get_version_str",
    "aclrtGetCurrentContext": "acl.rt.get_context",
    "aclrtSetCurrentContext": "acl.rt.set_context",
    "aclrtSetOpExecuteTimeOut": "acl.rt.set_op_execute_timeout",
    "aclrtUnSubscribeReport": "acl.rt.unsubscribe_report",
    "aclopExecWithHandle": "acl.op.execute_with_handle",
}
# They take a struct, a function or a compiled kernel.
_ONLY_IN_C = re.compile(r"aclmdlRI|aclrtBinary|aclrtLaunch|HostFunc|ErrorVerbose|VersionNum")
_OTHER_MODULES = ("blas", "fv", "himpi", "mdl", "media", "prof")
_WHAT_IS_EMULATED = translatable("Of pyACL's modules, ascendlab has `acl.rt`, `acl.op` and `acl.util`.")


def python_name(c_name: str) -> str:
    module, words = re.match(r"acl([a-z]*)(.*)", c_name).groups()  # type: ignore[union-attr]
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", words).lower()
    return _RENAMED.get(c_name) or ".".join(filter(None, ["acl", module, name]))


def _init(config_path: str = "", /) -> int:
    check_type("acl.init", "configPath", config_path, str)
    return int(current().c.aclInit(config_path or None))


def _app_log(level: int, message: str, /) -> None:
    check_type("acl.app_log", "message", message, str)
    if log := emulator_behind(current()).plog:
        log.write_for_program(level, python_site("app_log").place(), message)


def _get_version_str(package: str, /) -> tuple[str, int]:
    check_type("acl.get_version_str", "pkgName", package, str)
    text = ctypes.create_string_buffer(abi.CONSTANTS["ACL_PKG_VERSION_MAX_SIZE"])
    status = current().c.aclsysGetVersionStr(package, text)
    return text.value.decode(), status


def _launch_callback(function: Callable[[Any], object], arguments: Any, blocks: int, stream: int, /) -> int:
    check_type("acl.rt.launch_callback", "stream", stream, int)
    # The emulator calls it before this returns, so it need not be kept.
    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: function(arguments))
    return int(current().c.aclrtLaunchCallback(ctypes.cast(callback, ctypes.c_void_p), None, blocks, stream))


def _set_attr_list_list_int(attr: int, name: str, values: list[Any], /) -> int:
    check_type("acl.op.set_attr_list_list_int", "values", values, list)
    rows = [(ctypes.c_int64 * len(row))(*row) for row in values]
    addresses = list(map(ctypes.addressof, rows))
    lengths = list(map(len, rows))
    return int(current().c.aclopSetAttrListListInt(attr, name, len(rows), lengths, addresses))


def _taking_arrays(setter: Callable[..., int]) -> Callable[..., int]:
    """The setters of lists take NumPy arrays too."""
    return lambda *given: setter(*(one.ravel().tolist() if hasattr(one, "ravel") else one for one in given))


def functions() -> dict[str, Callable[..., Any]]:
    """By their full names, but for those of `acl.util`."""
    made = {
        python_name(name): from_prototype(python_name(name), function)
        for name, function in abi.FUNCTIONS.items()
        if function.header in _HEADERS and not _ONLY_IN_C.search(name)
    }
    for kind in ("bool", "float", "int"):
        made[f"acl.op.set_attr_list_{kind}"] = _taking_arrays(made[f"acl.op.set_attr_list_{kind}"])
    return made | {
        "acl.init": _init,
        "acl.app_log": _app_log,
        "acl.get_version_str": _get_version_str,
        "acl.rt.launch_callback": _launch_callback,
        "acl.op.set_attr_list_list_int": _set_attr_list_list_int,
    }


def install() -> None:
    members: dict[str, dict[str, Any]] = {"acl": {}, "acl.rt": {}, "acl.op": {}, "acl.util": defined_in(util)}
    for name, function in functions().items():
        module, _, last = name.rpartition(".")
        members[module][last] = function
    provide("acl", members.pop("acl"), dict.fromkeys(_OTHER_MODULES, _WHAT_IS_EMULATED))
    for name, functions_of_module in members.items():
        provide(name, functions_of_module)
