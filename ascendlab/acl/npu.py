"""The backend for real hardware: CANN's own libraries, behind the same binding as the emulator."""

import atexit
import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascendlab.acl import npu_guards
from ascendlab.acl.backend import AclError, Backend
from ascendlab.acl.binding import bind
from ascendlab.cann.libraries import Libraries
from ascendlab.cann.named_chip import chip_named
from ascendlab.cann.toolkit import Cann, NoNpuError
from ascendlab.errors import AscendLabError
from ascendlab.findings.sink import Sink
from ascendlab.language import sentences, tr, translatable
from ascendlab.spec import abi
from ascendlab.spec.chips import DEFAULT_CHIP, Chip
from ascendlab.system import libc

_REPEATED = abi.CONSTANTS["ACL_ERROR_REPEAT_INITIALIZE"]
_MOST_DROPPED = 256
_CHECK_DRIVER = translatable(
    "Check that `npu-smi info` lists the device, that you may open /dev/davinci* (usually as a member of the "
    "group HwHiAiUser; in a container, through --device), and that ASCEND_RT_VISIBLE_DEVICES does not hide it."
)


class NpuBackend(Backend):
    """A process has one, since it can hold only one runtime."""

    name = "npu"
    hardware = True

    def __init__(self, cann: Cann, findings: Sink | None = None) -> None:
        super().__init__(DEFAULT_CHIP, findings or Sink())
        self.cann, self.libraries = cann, Libraries(cann)
        self.loaded_models: set[Path] = set()
        self._queued = False
        """Whether work may have been queued since the whole device was last waited for."""
        self._unreported: AclError | None = None
        self._initialized = False
        """As the user's own calls see it. The runtime itself stays initialised until the process ends."""
        self._process = os.getpid()
        self._start()

    def __repr__(self) -> str:
        return tr("<npu backend: {device}>", device=self.device)

    @property
    def device(self) -> str:
        return tr("{chip}, with CANN {version}", chip=self.chip.name, version=self.cann.version)

    def address_of(self, function: abi.Function) -> int:
        return self.libraries.address_of(function)

    def enter(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """Every call into the toolkit's libraries, or into one that is linked to them, goes through here."""
        if self._process != os.getpid():
            raise AscendLabError(
                tr(
                    "This process was forked from one that uses the NPU, and CANN's runtime does not survive a fork. "
                    'Start workers with multiprocessing.get_context("spawn").'
                )
            )
        return call(*arguments)

    def queue(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """`enter`, for a call that may leave work on a stream."""
        self._queued = True
        return self.enter(call, *arguments)

    def _raw(self, name: str, *arguments: Any) -> Any:
        return self.enter(bind(abi.FUNCTIONS[name], self), *arguments)

    def _bind(self, function: abi.Function) -> Callable[..., Any]:
        name, call = function.name, bind(function, self)
        if name in ("aclInit", "aclFinalize"):
            return self._initialize if name == "aclInit" else self._finalize
        takes_stream = any(parameter.type == "aclrtStream" for parameter in function.parameters)
        enter = self.queue if takes_stream and "Synchronize" not in name else self.enter
        guard = npu_guards.BY_FUNCTION.get(name) if self.hardware else None

        def guarded_call(*arguments: Any) -> Any:
            if guard and len(arguments) == len(function.parameters):
                guard(*arguments)
            result = enter(call, *arguments)
            if "Synchronize" in name:  # The runtime prints a kernel's output now, into C's own buffer.
                libc.fflush(None)
            if name == "aclrtMalloc" and result and self._dropped:  # Memory may be waiting to be freed.
                self._settle()
                self.collect()
                return enter(call, *arguments)
            return result

        return guarded_call

    def _step(self, step: str, name: str, *arguments: Any, allowed: int = 0) -> int:
        status: int = self._raw(name, *arguments)
        if status not in (0, allowed):
            said = (self._raw("aclGetRecentErrMsg") or "").strip()
            returned = tr("{function} returned {status}.", function=name, status=abi.describe_status(status))
            raise NoNpuError(step, sentences(returned, said, tr(_CHECK_DRIVER)))
        return status

    def _start(self) -> None:
        if self.hardware:
            npu_guards.refuse_emulated_packages(self.cann)
        # torch_npu may have initialised the runtime already, and then it is also the one to finalise it.
        is_ours = not self._step(translatable("start the runtime"), "aclInit", None, allowed=_REPEATED)
        count = ctypes.c_uint32()
        self._step(translatable("find a device"), "aclrtGetDeviceCount", count)
        if not count.value:
            raise NoNpuError(
                translatable("find a device"),
                sentences(tr("CANN is installed, and it counts no device."), tr(_CHECK_DRIVER)),
            )
        if self._raw("aclrtGetCurrentContext", ctypes.c_void_p()):
            self._step(translatable("open the device"), "aclrtSetDevice", 0)
        self.chip = chip_named(self._raw("aclrtGetSocName") or "", self.cann)
        self._raw("aclGetRecentErrMsg")
        if is_ours and self.hardware:
            atexit.register(self._stop)

    def _stop(self) -> None:
        if os.getpid() == self._process:
            self._raw("aclrtResetDevice", 0)
            self._raw("aclFinalize")

    def _initialize(self, config: object) -> int:
        if config:
            raise AscendLabError(
                tr(
                    "aclInit is allowed once in a process, and the npu backend has "
                    "already called it, so a configuration file would have no "
                    "effect. Use it in a program of its own, with `ascendlab run`."
                )
            )
        repeated, self._initialized = self._initialized, True
        return _REPEATED * repeated

    def _finalize(self) -> int:
        """Some releases cannot be initialised again, so the real call waits for the end of the process."""
        self._initialized = False
        return 0

    def require(self, chip: Chip | None) -> None:
        if chip and chip.name != self.chip.name:
            raise NoNpuError(
                translatable("match the chip"),
                tr(
                    "an {asked} was asked for, and the device is an {fitted}. Leave out "
                    "`soc=`, --soc and ASCENDLAB_SOC to take the chip that is there.",
                    asked=chip.name,
                    fitted=self.chip.name,
                ),
            )

    def _settle(self) -> None:
        """Wait for the whole device. A failure belongs to the user's work, so it is kept for `synchronize`."""
        self._queued = False
        try:
            if not self.c.aclrtGetCurrentContext(ctypes.c_void_p()):
                self.check(self.c.aclrtSynchronizeDevice())
        except AclError as error:
            self._unreported = self._unreported or error

    def _in_use(self) -> set[int] | None:
        # The runtime does not say what its queues refer to, so nothing is freed until they are empty.
        if (
            self._queued
            and len(self._dropped) < _MOST_DROPPED
            or self.hardware
            and self._process != os.getpid()
        ):
            return None
        if self._queued:
            self._settle()
        return set()

    def synchronize(self, stream: object = None) -> None:
        super().synchronize(stream)
        if self._queued and self._dropped:
            self._settle()
            self.collect()
        error, self._unreported = self._unreported, None
        if error:
            raise error
