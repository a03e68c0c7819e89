"""Whether the kernel can work with what its tiling function decided."""

from collections.abc import Iterator
from dataclasses import replace

from ascendlab.emulator.aicore.request import MOST_BLOCKS
from ascendlab.emulator.custom_ops.definition import AiCoreKernel, Line, Template
from ascendlab.emulator.custom_ops.host_findings import HostRun
from ascendlab.emulator.custom_ops.source_text import place
from ascendlab.emulator.custom_ops.template_keys import is_selected, option_that_omits, template_arguments
from ascendlab.emulator.custom_ops.tiling import Tiling, saved_layout
from ascendlab.findings import Finding, Place
from ascendlab.language import listed, tr


def _kernel_line(run: HostRun, line: Line, label: str) -> Place:
    return place(run.root / line.file, line.line, label=label)


def _check_blocks(run: HostRun, tiling: Tiling) -> Iterator[Finding]:
    if 0 < tiling.blocks <= MOST_BLOCKS:
        return
    if call := run.last("set_blocks"):
        message = tr(
            "The tiling function asks for {blocks} blocks, and a launch takes 1 to {most}.",
            blocks=tiling.blocks,
            most=MOST_BLOCKS,
        )
        help = tr("check how that number is worked out")
    else:
        message = tr("The tiling function returns without saying how many blocks to launch.")
        help = tr("call `context->SetBlockDim(n)` before returning")
    at = run.place(call, "SetBlockDim") or run.return_statement()
    yield Finding("tiling-failed", "error", message, at, notes=run.call, help=help)


def _key_mismatch(run: HostRun, message: str, help: str, related: tuple[Place, ...] = ()) -> Finding:
    return Finding(
        "host-kernel-mismatch",
        "error",
        message,
        run.place(run.last("set_key")) or run.return_statement(),
        related,
        notes=(
            tr("CANN compiles the kernel once for each key that it names, and launches the one chosen"),
            *run.call,
        ),
        on_npu=tr("expect the call to fail, because no kernel was compiled for this key"),
        help=help,
    )


def _chosen(run: HostRun, key: int) -> str:
    if run.last("set_key"):
        return tr("chose tiling key {key}", key=key)
    return tr("sets no tiling key, which leaves it 0")


def _undeclared_argument(run: HostRun, name: str, value: int) -> Finding:
    return _key_mismatch(
        run,
        tr(
            "The tiling function passes {value} for the template parameter `{name}`, "
            "which does not declare it.",
            value=value,
            name=name,
        ),
        tr(
            "add {value} to `ASCENDC_TPL_UINT_DECL({name}, ...)` and to a selection",
            value=value,
            name=name,
        ),
    )


def _not_selected(run: HostRun, template: Template, key: int) -> Finding:
    arguments = ", ".join(f"{name} = {value}" for name, value in template_arguments(template, key).items())
    return _key_mismatch(
        run,
        tr(
            "The tiling function {chosen} ({arguments}), which `ASCENDC_TPL_SEL` does not list.",
            chosen=_chosen(run, key),
            arguments=arguments,
        ),
        tr("add this combination to `ASCENDC_TPL_SEL`, or choose a listed one with `ASCENDC_TPL_SEL_PARAM`"),
    )


def _key_problem(run: HostRun, kernel: AiCoreKernel, key: int, family: str) -> Finding | None:
    if undeclared := run.last("undeclared_argument"):
        return _undeclared_argument(run, undeclared["name"], undeclared["value"])
    if option := option_that_omits(kernel, family, key):
        return _key_mismatch(
            run,
            tr(
                "The tiling function {chosen}, which the compile option {option} left out of the build.",
                chosen=_chosen(run, key),
                option=option,
            ),
            tr("change or remove that option in the project's CMake files, and build again"),
        )
    if kernel.template:
        return None if is_selected(kernel.template, key) else _not_selected(run, kernel.template, key)
    if kernel.keys is None or key in (kernel.keys or (0,)):
        return None
    if kernel.keys:
        return _key_mismatch(
            run,
            tr(
                "The tiling function {chosen}, but the kernel handles only {keys}.",
                chosen=_chosen(run, key),
                keys=listed(kernel.keys, ""),
            ),
            tr("add an `if (TILING_KEY_IS({key}))` branch to the kernel, or set a key that it has", key=key),
            tuple(_kernel_line(run, line, "") for line in list(kernel.keys.values())[:4]),
        )
    unused = _key_mismatch(
        run,
        tr("The tiling function {chosen}, but the kernel never tests a key.", chosen=_chosen(run, key)),
        tr("drop `SetTilingKey`, or put the kernel's work inside `if (TILING_KEY_IS({key}))`", key=key),
    )
    return replace(
        unused, severity="warning", on_npu=tr("the call may fail, if the kernel exists for key 0 alone")
    )


def _check_data(run: HostRun, kernel: AiCoreKernel, tiling: Tiling) -> Iterator[Finding]:
    if not kernel.reads_tiling:
        return
    saved, written = run.last("saved"), saved_layout(run)
    read = kernel.layouts_by_key.get(tiling.key, kernel.layout)

    def mismatch(message: str, at: Place | None, help: str) -> Finding:
        assert kernel.reads_tiling
        related = (_kernel_line(run, kernel.reads_tiling, tr("the kernel reads it here")),)
        return Finding("host-kernel-mismatch", "error", message, at, related, help=help)

    if saved and written and written.size > saved["room"]:
        message = tr(
            "`{written}` needs {size} bytes, but `SaveToBuffer` was given room for {room}.",
            written=written.name,
            size=written.size,
            room=saved["room"],
        )
        yield mismatch(
            message, run.place(saved), tr("pass `context->GetRawTilingData()->GetCapacity()` as the room")
        )
    elif written and len(tiling.data) < written.size:
        message = tr(
            "`{written}` has {size} bytes, but only {sent} are sent to the kernel.",
            written=written.name,
            size=written.size,
            sent=len(tiling.data),
        )
        advice = tr("after saving it, call `context->GetRawTilingData()->SetDataSize(tiling.GetDataSize())`")
        yield mismatch(message, run.place(saved), advice)
    elif read and read.size and not saved and not any(tiling.data):
        message = tr(
            "The tiling function returns without saving `{read}`, so the kernel gets none of its fields.",
            read=read.name,
        )
        yield mismatch(
            message, run.return_statement(), tr("call `SaveToBuffer`, then `SetDataSize`, before returning")
        )
    elif not read and not tiling.data:
        message = tr("The tiling function writes no tiling data, but the kernel reads some.")
        yield mismatch(
            message, run.return_statement(), tr("fill in the struct from `context->GetTilingData<T>()`")
        )
    elif read and written and len(run.all("saved")) == 1 and read.fields != written.fields:
        message = tr(
            "The host saves a `{written}`, but the kernel reads it as a `{read}`.",
            written=written.name,
            read=read.name,
        )
        advice = tr("name `{written}` in `REGISTER_TILING_DATA_CLASS`", written=written.name)
        yield replace(mismatch(message, run.place(saved), advice), severity="warning")
    for late in run.events[run.events.index(saved) :] if saved else ():
        if late["event"] == "changed_after_save":
            message = tr(
                "`{field}` is set after `SaveToBuffer`, so the kernel never sees the new value.",
                field=late["field"],
            )
            finding = mismatch(message, run.place(late), tr("move this line above `SaveToBuffer`"))
            yield replace(finding, severity="warning")


def check_tiling(run: HostRun, kernel: AiCoreKernel, tiling: Tiling, family: str) -> list[Finding]:
    key_problem = _key_problem(run, kernel, tiling.key, family)
    return [*_check_blocks(run, tiling), *filter(None, [key_problem]), *_check_data(run, kernel, tiling)]
