"""The words for each rule of the device's compiler that the front end finds broken."""

from collections.abc import Iterable
from typing import NamedTuple

from ascendlab.compiler.front_end.facts import Refusal
from ascendlab.compiler.sources import SourceLines
from ascendlab.findings import Finding, Severity
from ascendlab.language import tr, translatable
from ascendlab.spec.chips import Chip


class _Wording(NamedTuple):
    kind: str
    message: str
    help: str
    related: str = ""
    severity: Severity = "error"


_DEFINED_HERE = translatable("declared here without `__aicore__`")
_DECLARED_HERE = translatable("declared here")
CHOOSE_950 = translatable(
    'choose that chip: `ascendlab.use("cpu", soc="Ascend950PR_9599")` in Python, `--soc Ascend950PR_9599` for our '
    "commands, or `--npu-arch=dav-3510` for `bisheng`"
)
_ADD_KEYWORD = translatable("write `__aicore__ inline` in front of `{name}`")
_THROUGH_SIGNED = translatable("go through `int32_t`, as in `static_cast<float>(static_cast<int32_t>(n))`")
_WORDINGS = {
    "host-function": _Wording(
        "compile-error",
        translatable("`{name}` is a host function, so device code cannot call it"),
        _ADD_KEYWORD,
        _DEFINED_HERE,
    ),
    "host-lambda": _Wording(
        "compile-error",
        translatable("a lambda with no keyword is a host function, so device code cannot call it"),
        translatable("write `__aicore__` after its parameters, as in `[&]() __aicore__ {{ ... }}`"),
        _DEFINED_HERE,
    ),
    "constant-host-function": _Wording(
        "unsupported",
        translatable("`{name}` is a host function, though its result here is constant"),
        translatable("put the result in a `constexpr` variable outside the function, and use that"),
        _DEFINED_HERE,
        "warning",
    ),
    "device-from-host": _Wording(
        "compile-error",
        translatable("`{name}` is device code, so the host function `{caller}` cannot call it"),
        translatable(
            "if `{caller}` runs on the device, mark it `__aicore__ inline`; "
            "if both sides need `{name}`, give the host a copy of its own"
        ),
        translatable("declared here for the device"),
    ),
    "api-from-host": _Wording(
        "compile-error",
        translatable("`{name}` runs on an AI Core, so the host function `{caller}` cannot call it"),
        translatable(
            "write `__aicore__ inline` in front of `{caller}`, or `__global__ __aicore__` if it is the kernel"
        ),
        _DEFINED_HERE,
    ),
    "cpu-debug-only": _Wording(
        "compile-error",
        translatable("`{name}` exists only in CPU debug mode"),
        translatable(
            "use `DumpTensor`, which a device has too; or put the call in `#ifdef ASCENDC_CPU_DEBUG`, "
            "and build with `-DCMAKE_ASC_RUN_MODE=cpu` or `-D ASCENDC_CPU_DEBUG`"
        ),
    ),
    "not-a-kernel": _Wording(
        "compile-error",
        translatable("`{name}` is launched with `<<<>>>`, but it is not a kernel"),
        translatable("write `__global__ __aicore__` in front of `{name}`"),
        translatable("launched here"),
    ),
    "kernel-not-launched": _Wording(
        "compile-error",
        translatable("`{name}` is a kernel, so it cannot be called like a function"),
        translatable("launch it: `{name}<<<blocks, nullptr, stream>>>(...)`"),
        translatable("the kernel"),
    ),
    "kernel-from-device": _Wording(
        "compile-error",
        translatable("`{name}` is a kernel, which only the host can start"),
        translatable("move its body into an `__aicore__ inline` function, and call that"),
        translatable("the kernel"),
    ),
    "kernel-returns": _Wording(
        "compile-error",
        translatable("the kernel `{name}` must return `void`"),
        translatable("write the result to global memory, through a `GM_ADDR` parameter"),
    ),
    "kernel-is-member": _Wording(
        "compile-error",
        translatable("the kernel `{name}` cannot be a member of a class"),
        translatable("define the kernel outside the class, and let it call an `__aicore__ inline` method"),
    ),
    "kernel-on-host": _Wording(
        "compile-error",
        translatable("the kernel `{name}` cannot be `__host__` too"),
        translatable("remove `__host__`"),
    ),
    "kernel-parameter": _Wording(
        "compile-error",
        translatable("a kernel cannot take a `{type}`"),
        translatable("pass numbers and plain structs by value, and data by a `GM_ADDR`"),
    ),
    "kernel-parameter-space": _Wording(
        "compile-error",
        translatable("a kernel cannot take a `{type}`: the host has pointers only to global memory"),
        translatable("make it a `__gm__` pointer, and copy the data in the kernel"),
    ),
    "global-variable": _Wording(
        "unsupported",
        translatable("device code cannot use the global variable `{name}`, which is in the host's memory"),
        translatable("make it `constexpr`, or pass its value as a parameter or in the tiling"),
        _DECLARED_HERE,
    ),
    "standard-library": _Wording(
        "unsupported",
        translatable("`{name}` belongs to the host's libraries, which device code cannot call"),
        translatable(
            "keep data in a `LocalTensor` or an array of fixed size, print with `AscendC::printf`, "
            "and write small helpers as `__aicore__ inline` functions"
        ),
    ),
    "host-maths": _Wording(
        "unsupported",
        translatable("`{name}` belongs to the host's libraries, which device code cannot call"),
        translatable(
            "the scalar unit has only `sqrt`, `abs`, `min` and `max`, without `std::`. For the rest, use a vector "
            "call such as `Exp`, or work the value out in the tiling function"
        ),
    ),
    "maths-in-threads": _Wording(
        "unsupported",
        translatable("`{name}` belongs to the host's libraries, which device code cannot call"),
        translatable(
            "threads have the functions of a float, such as `expf`, `sinf` and `fmaxf`: write the name with its `f`, "
            "and with no `std::` or `__` in front"
        ),
    ),
    "doubtful-maths": _Wording(
        "unsupported",
        translatable("`std::{name}` may be the host's function, which device code cannot call"),
        translatable("write `{name}`, without `std::`"),
        severity="warning",
    ),
    "heap": _Wording(
        "unsupported",
        translatable("device code cannot use `{name}`, because a core has no heap"),
        translatable("take memory from a `TBuf` or a `TQue`, or use an array of fixed size"),
    ),
    "absent-feature": _Wording(
        "unsupported",
        translatable("device code cannot use `{name}`"),
        translatable("a core has no exceptions, and no types at run time; use a return value or a template"),
    ),
    "undefined": _Wording(
        "compile-error",
        translatable("`{name}` is declared and used, but this source does not define it"),
        translatable(
            "give it a body in this source, or in a header that it includes. "
            "To call device code in another source, compile each with `bisheng -dc`"
        ),
        _DECLARED_HERE,
    ),
    "recursion": _Wording(
        "unsupported",
        translatable("`{name}` calls itself, and device code cannot be recursive"),
        translatable("write it as a loop"),
    ),
    "virtual": _Wording(
        "unsupported",
        translatable("`{name}` is virtual, and device code cannot have virtual functions"),
        translatable("remove `virtual`, and choose the class with a template parameter"),
    ),
    "virtual-base": _Wording(
        "unsupported",
        translatable("`{name}` has a virtual base, and device code cannot have one"),
        translatable("remove `virtual`"),
    ),
    "dropped-address-space": _Wording(
        "compile-error",
        translatable("this cast from `{from}` to `{to}` drops `{space}`"),
        translatable("keep the address space: cast to `{space} {to}`"),
    ),
    "wrong-address-space": _Wording(
        "compile-error",
        translatable("a cast cannot turn `{from}` into `{to}`, which points into another memory"),
        translatable("each memory has its own addresses; move the data with `DataCopy`"),
    ),
    "mixed-min": _Wording(
        "compile-error",
        translatable(
            "the call of `{name}` is ambiguous: one argument is `{first}`, and the other `{second}`"
        ),
        translatable("make the types agree, with a `static_cast` on one argument"),
    ),
    "narrow-arithmetic": _Wording(
        "unsupported",
        translatable("the scalar unit cannot compute or compare in `{type}`"),
        translatable("convert to float, compute, and convert back"),
    ),
    "double": _Wording(
        "unsupported",
        translatable("device code cannot use double"),
        translatable("use float"),
    ),
    "double-literal": _Wording(
        "unsupported",
        translatable("a constant here is a double, so this computes in double, which device code cannot"),
        translatable("make the constant a float: write `0.5f` for `0.5`"),
    ),
    "unsigned-cast": _Wording(
        "unsupported",
        translatable("device code cannot cast from `{from}` to `{to}`, because one is unsigned"),
        _THROUGH_SIGNED,
    ),
    # Every report of the refusal is about a written cast, and one of the vendor's samples converts without one.
    "unsigned-conversion": _Wording(
        "unsupported",
        translatable("this converts `{from}` to `{to}`, and the device's compiler refuses that as a cast"),
        _THROUGH_SIGNED,
        severity="warning",
    ),
    "bfloat16-cast": _Wording(
        "unsupported",
        translatable("device code cannot convert bfloat16_t with a C++ cast"),
        translatable("use `ToFloat` and `ToBfloat16`"),
    ),
    "array-initialiser": _Wording(
        "not-emulated",
        translatable("`{name}` is `{space}` and has an initial value, which ascendlab does not emulate"),
        translatable("declare it without one, and fill it in code. Threads need a barrier after that"),
    ),
    "only-950": _Wording(
        "unsupported",
        translatable("only the Ascend 950 has `{name}`, and this is built for another chip"),
        CHOOSE_950,
    ),
    "launch-of-threads": _Wording(
        "compile-error",
        translatable(
            "this launch gives a number of threads, which only a SIMT kernel on the Ascend 950 takes"
        ),
        translatable(
            "write `<<<blocks, 0, stream>>>`. A kernel for the 950's cores starts its threads with `asc_vf_call`"
        ),
    ),
    "launch-of-cores": _Wording(
        "compile-error",
        translatable("this launch gives no number of threads, and a SIMT kernel needs one"),
        translatable("the blocks come first: `<<<blocks, threads, 0, stream>>>`"),
    ),
    "simt-option": _Wording(
        "compile-error",
        translatable("`{name}` is used as in a SIMT kernel, but the source is built without `--enable-simt`"),
        translatable("add `--enable-simt` to the options of `bisheng`, or to `target_compile_options`"),
    ),
    "only-in-threads": _Wording(
        "compile-error",
        translatable("`{name}` exists only in code that threads run"),
        translatable(
            "use it in a `__simt_vf__` or `__simt_callee__` function, and start that with "
            "`asc_vf_call<function>(dim3(threads), ...)`. A core's own number is `GetBlockIdx()`"
        ),
    ),
    "api-from-threads": _Wording(
        "compile-error",
        translatable("`{name}` is a call of a whole core, so a thread cannot make it"),
        translatable(
            "a thread works through pointers, and its block is `blockIdx.x`. Only a `__vector__` kernel, "
            "built without `--enable-simt`, can make such calls, before or after it starts threads with `asc_vf_call`"
        ),
    ),
    "api-from-registers": _Wording(
        "compile-error",
        translatable("`{name}` is a call of a whole core, and `{caller}` runs on the vector unit alone"),
        translatable(
            "make the call before or after `asc_vf_call`. A vector function computes on registers, and orders "
            "its own loads and stores with `LocalMemBar`"
        ),
    ),
    "two-thread-limits": _Wording(
        "compile-error",
        translatable("`{name}` has both `__launch_bounds__` and `__maxnreg__`, and may have only one"),
        translatable("each of them sets the other's limit, so delete one"),
    ),
    "vf-returns": _Wording(
        "compile-error",
        translatable("the `{keyword}` function `{name}` must return `void`"),
        translatable("store the result through a pointer"),
    ),
    "vf-argument": _Wording(
        "compile-error",
        translatable("this is a `{given}` pointer, and the parameter `{name}` needs a `{wanted}` one"),
        translatable("each memory has its own addresses; move the data with `DataCopy`"),
        _DECLARED_HERE,
    ),
    "vf-reference": _Wording(
        "compile-error",
        translatable("a `{keyword}` function cannot take a `{type}`, which is a reference"),
        translatable("pass numbers by value, and a tensor as `(__ubuf__ T*)tensor.GetPhyAddr()`"),
    ),
    "simd-pointer": _Wording(
        "compile-error",
        translatable("a `__simd_vf__` function cannot take a `{type}`: registers load only from UB"),
        translatable("copy the data into UB first, and make the parameter a `__ubuf__` pointer"),
    ),
    "simt-pointer": _Wording(
        "compile-error",
        translatable("a `__simt_vf__` function cannot take a `{type}`"),
        translatable("give each pointer its address space, which is `__gm__` or `__ubuf__`"),
    ),
    "not-a-vf": _Wording(
        "compile-error",
        translatable("`{name}` is started as a vector function, but it is not one"),
        translatable("write `__simd_vf__` in front of `{name}` for registers, or `__simt_vf__` for threads"),
        _DECLARED_HERE,
    ),
    "vf-from-vf": _Wording(
        "compile-error",
        translatable("`{caller}` runs on the vector unit, so it cannot start the vector function `{name}`"),
        translatable(
            "start one after the other from the kernel, or mark `{name}` as `{keyword}` and call it"
        ),
        _DECLARED_HERE,
    ),
    "vf-no-threads": _Wording(
        "compile-error",
        translatable("`{name}` is a `__simt_vf__` function, so it needs a number of threads"),
        translatable("start it with `asc_vf_call<{name}>(dim3(threads), ...)`"),
        _DECLARED_HERE,
    ),
    "vf-threads": _Wording(
        "compile-error",
        translatable("`{name}` is a `__simd_vf__` function, which has no threads"),
        translatable("leave out the `dim3`"),
        _DECLARED_HERE,
    ),
    "not-a-callee": _Wording(
        "compile-error",
        translatable(
            "`{caller}` runs on the vector unit, and may call only `{keyword}` functions, which `{name}` is not"
        ),
        translatable("write `{keyword}` in front of `{name}`"),
        _DECLARED_HERE,
    ),
    "callee-outside": _Wording(
        "compile-error",
        translatable("`{name}` is a `{keyword}` function, so only a vector function can call it"),
        translatable("for the scalar unit, write an `__aicore__ inline` function"),
        _DECLARED_HERE,
    ),
    "not-inline": _Wording(
        "suspicious-code",
        translatable(
            "`{name}` is not `inline`, so the vendor's compiler adds no synchronisation for its calls"
        ),
        _ADD_KEYWORD,
        severity="warning",
    ),
    "no-effect": _Wording(
        "suspicious-code",
        translatable("this statement has no effect"),
        translatable("a call needs its brackets, and a result needs a place to go"),
        severity="warning",
    ),
    "unused-comparison": _Wording(
        "suspicious-code",
        translatable("this statement compares, and has no effect"),
        translatable("to assign, write `=`"),
        severity="warning",
    ),
    "no-return": _Wording(
        "suspicious-code",
        translatable("this function can reach its end without returning a value"),
        translatable("add a `return`. Without one, the program may crash or run code that it should skip"),
        severity="warning",
    ),
    "swallowed-line": _Wording(
        "suspicious-code",
        translatable("this comment swallows the next line"),
        translatable(
            "remove the `\\` at its end. In a file saved as GBK, the last byte of a character can be one: "
            "save it as UTF-8"
        ),
        translatable("this is part of the comment"),
        "warning",
    ),
}


def _finding(refusal: Refusal, lines: SourceLines, chip: Chip) -> Finding:
    wording = _WORDINGS[refusal.code]
    fields = {"name": "", **refusal.fields}
    severity, on_npu = wording.severity, ""
    if refusal.code in chip.architecture.doubtful_rules.split():
        severity = "warning"
        on_npu = tr(
            "the compiler refuses it for other chips; nothing is published for an {chip}", chip=chip.name
        )
    elif wording.kind != "suspicious-code":
        on_npu = tr("it does not compile") if severity == "error" else tr("it may not compile")
    related = (lines.place(*refusal.related, tr(wording.related)),) if refusal.related else ()
    message, help = tr(wording.message, **fields), tr(wording.help, **fields)
    return Finding(
        wording.kind, severity, message, lines.place(*refusal.spot), related, on_npu=on_npu, help=help
    )


def worded(refusals: Iterable[Refusal], lines: SourceLines, chip: Chip) -> list[Finding]:
    """In the order of the source. Each line has one finding, which is an error if it has any."""
    broken = [one for one in refusals if one.code not in chip.architecture.waived_rules.split()]
    findings = {(one.code, one.spot[:2]): one for one in reversed(broken)}.values()
    by_line: dict[tuple[str | None, int | None], Finding] = {}
    for finding in sorted(
        (_finding(one, lines, chip) for one in reversed(findings)), key=lambda one: one.severity
    ):
        by_line.setdefault((finding.file, finding.line), finding)
    return [by_line[place] for place in sorted(by_line)]
