"""Makes a whole kernel of an entry's few lines, by adding the tensors that they name."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from ascendlab.compiler.text import mask
from ascendlab.reference.entries import MAIN_HEADER, Entry, last_name

_BARRIER = "PipeBarrier<PIPE_ALL>();"
_MARKS = ("top| ", "host| ", "vf| ")
_UB_BYTES = 1024  # Of each tensor but the scratch space.
_MATMUL = '#include "lib/matmul_intf.h"'


class Given(NamedTuple):
    """What an example may use without declaring it."""

    code: str = ""
    parameter: str = ""
    argument: str = ""
    """In Python."""
    is_for_cube: bool = False

    def passed_as(self, name: str) -> str:
        """A vector function gets pointers and the kernel's parameters from the kernel, and declares all else."""
        pointer = re.match(rf"(__ubuf__ \w+)\*? {name}\b", self.code)
        return f"{pointer[1]}* {name}" if pointer else self.parameter


def _in_ub(name: str, element: str, filling: str = "", shown: str = "") -> Given:
    length = _UB_BYTES // 4 * (32 if name == "tmp" else 1)
    declaration = f"LocalTensor<{element}> {name} = ub.GetWithOffset<{element}>({length}, OFFSET);"
    return Given(f"{declaration}\n{filling}{f'  // {shown}, ...' * bool(shown)}".strip())


def _rising(name: str, element: str, first: float, step: float) -> Given:
    numbers = (
        f"{one}f" if element == "float" else f"{element}({one:g})" for one in (float(first), float(step))
    )
    shown = ", ".join(f"{first + step * at:g}" for at in range(4))
    return _in_ub(name, element, f"Arange({name}, {', '.join(numbers)}, 256);", shown)


def _in_gm(name: str, element: str, array: str) -> dict[str, Given]:
    pointer = _POINTERS.get(name, name)
    code = f"GlobalTensor<{element}> {name}Gm;\n{name}Gm.SetGlobalBuffer((__gm__ {element}*){pointer});"
    return {pointer: Given(parameter=f"GM_ADDR {pointer}", argument=array), f"{name}Gm": Given(code)}


def _in_cube(name: str, element: str, position: str, address: int = 0, *then: str) -> Given:
    declaration = f"LocalTensor<{element}> {name}(TPosition::{position}, {address}, 256);"
    return Given("\n".join([declaration, *then, *[_BARRIER] * bool(then)]), is_for_cube=True)


_POINTERS = {"a": "matrixA", "b": "matrixB", "c": "matrixC"}
_TO_FRACTALS = "Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0)"
_MATRIX_TYPE = "MatmulType<TPosition::GM, CubeFormat::ND, {}>"
_GIVENS = {
    **_in_gm("x", "float", "np.arange(256, dtype=np.float32)"),
    **_in_gm("z", "float", "np.zeros(256, np.float32)"),
    **_in_gm("flags", "int32_t", "np.zeros(4096, np.int32)"),
    **_in_gm("a", "half", "np.arange(256, dtype=np.float16)"),
    **_in_gm("b", "half", "2 * np.eye(16, dtype=np.float16)"),
    **_in_gm("c", "float", "np.zeros((16, 16), np.float32)"),
    **_in_gm("narrow", "int8_t", "np.zeros(256, np.int8)"),
    **_in_gm("threes", "int8_t", "np.full(1024, 3, np.int8)"),
    **_in_gm("scales", "uint64_t", "np.full(16, 1 << 46 | 0x3F000000, np.uint64)"),
    "table": Given(parameter="GM_ADDR table", argument="np.array([24, 1, 40, 0], np.uint64)"),
    "plan": Given(
        parameter="TCubeTiling plan", argument="kernels.matmul_tiling(m=16, n=16, k=16, bias=BIAS)"
    ),
    "bytePlan": Given(
        parameter="TCubeTiling bytePlan",
        argument='kernels.matmul_tiling(m=16, n=16, k=64, dtype="int8", transpose_b=True)',
    ),
    "pipe": Given("TPipe pipe;"),
    "Input": Given(f"using Input = {_MATRIX_TYPE.format('half')};"),
    "Output": Given(f"using Output = {_MATRIX_TYPE.format('float')};"),
    "mm": Given(
        "Matmul<Input, Input, Output> mm;\nREGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &plan);\n"
        "mm.SetTensorA(aGm);\nmm.SetTensorB(bGm);"
    ),
    "queue": Given("TQue<TPosition::VECIN, 1> queue;\npipe.InitBuffer(queue, 2, 256);"),
    "ub": Given("TBuf<TPosition::VECCALC> ub;\npipe.InitBuffer(ub, 16384);"),
    "a": _rising("a", "float", 1, 1),
    "b": _rising("b", "float", 10, 10),
    "s": _rising("s", "float", -1.5, 0.75),
    "u": _rising("u", "float", -0.5, 0.25),
    "ha": _rising("ha", "half", 1, 1),
    "ia": _rising("ia", "int16_t", 1, 1),
    "ib": _rising("ib", "int16_t", 4, 1),
    "wa": _rising("wa", "int32_t", 1, 1),
    "ones": _in_ub("ones", "float", "Duplicate(ones, 1.0f, 256);"),
    "zeros": _in_ub("zeros", "float", "Duplicate(zeros, 0.0f, 256);"),
    **{name: _in_ub(name, "float") for name in "cde"},
    **{
        name: _in_ub(name, element)
        for name, element in [("hc", "half"), ("ic", "int16_t"), ("wc", "int32_t"), ("bc", "int8_t")]
    },
    "bits": _in_ub("bits", "uint8_t"),
    "tmp": _in_ub("tmp", "uint8_t"),
    "a1": _in_cube("a1", "half", "A1", 0, f"DataCopy(a1, aGm, {_TO_FRACTALS});"),
    "b1": _in_cube("b1", "half", "B1", 512, f"DataCopy(b1, bGm, {_TO_FRACTALS});"),
    "a2": _in_cube("a2", "half", "A2"),
    "b2": _in_cube("b2", "half", "B2"),
    "left": _in_cube(
        "left", "half", "A2", 0, "LoadData(left, a1, LoadData2DParams(0, 1, 1, 0, 0, false, 0));"
    ),
    "right": _in_cube(
        "right", "half", "B2", 0, "LoadData(right, b1, LoadData2DParams(0, 1, 1, 0, 0, true, 0));"
    ),
    "sums": _in_cube("sums", "float", "CO1"),
    "made": _in_cube(
        "made", "float", "CO1", 0, "Mmad(made, left, right, MmadParams(16, 16, 16, 0, false, true));"
    ),
}
_GIVENS |= {
    f"p{name}": Given(f"__ubuf__ {tensor[1]}* p{name} = (__ubuf__ {tensor[1]}*){name}.GetPhyAddr();")
    for name, given in _GIVENS.items()
    if (tensor := re.search(r"GetWithOffset<(\w+)>", given.code))
}


@dataclass(frozen=True)
class Example:
    headers: str
    kernel: str
    """With all that follows the headers. A program has a `main` too."""
    launch: str
    """Python; empty for a program."""
    chip: str
    """Empty if the default one has the call."""
    is_simt: bool

    @property
    def cell(self) -> str:
        return f"%%ascendc{f' --backend cpu --soc {self.chip}' * bool(self.chip)}\n{self.headers}\n\n{self.kernel}"


def _givens_of(entry: Entry) -> dict[str, Given]:
    parameters = (line.split(" = ", 1) for line in entry.parameters)
    return {
        **(_GIVENS if MAIN_HEADER in entry.headers else {}),
        **{re.findall(r"\w+", one)[-1]: Given(parameter=one, argument=value) for one, value in parameters},
        **{name: Given(code) for name, code in entry.givens.items()},
    }


def _needed(code: str, givens: dict[str, Given]) -> list[str]:
    """In the order in which they must be declared."""
    found, pending = set[str](), [code]
    while pending:
        named = set(re.findall(r"(?<![\w.])\w+", mask(pending.pop()))) & givens.keys()
        pending += (givens[name].code for name in named - found)
        found |= named
    written = set(filter(None, code.splitlines()))
    return [name for name in givens if name in found and givens[name].code not in written]


def _set_up(needed: list[Given]) -> list[str]:
    lines, offset = [], 0
    for code in (given.code for given in needed):
        lines += code.replace("OFFSET", str(offset)).splitlines()
        offset += _UB_BYTES * ("OFFSET" in code)
    return [
        *lines,
        *[_BARRIER] * any(line.startswith(("Arange", "Duplicate")) for line in lines),
        *[""] * bool(lines),
    ]


def _block(head: str, lines: list[str]) -> str:
    return "\n".join([f"{head} {{", *(f"    {line}".rstrip() for line in lines), "}"])


def _main(host: list[str]) -> str:
    launch = ["example<<<1, nullptr, nullptr>>>(tiling);", "aclrtSynchronizeDevice();"]
    return _block("int main()", [*host, "aclInit(nullptr);", "aclrtSetDevice(0);", *launch, "aclFinalize();"])


def _setting(entry: Entry, name: str) -> str:
    """What `Launch:` has in the brackets after this word."""
    return next((one[len(name) + 1 : -1] for one in entry.launch if one.startswith(f"{name}(")), "")


def _vector_function(entry: Entry, inner: list[str], givens: dict[str, Given]) -> tuple[str, str]:
    """The function around these lines, and the kernel's call of it."""
    passed = {name: one.passed_as(name) for name, one in givens.items() if one.passed_as(name)}
    inside = {name: Given() if name in passed else one for name, one in givens.items()}
    needed = _needed("\n".join(inner), inside)
    arguments = [name for name in needed if name in passed]
    threads = _setting(entry, "threads")
    keyword = "__simt_vf__" if threads else "__simd_vf__"
    head = f"{keyword} inline void compute({', '.join(passed[name] for name in arguments)})"
    function = _block(head, [*_set_up([inside[name] for name in needed]), *inner])
    return function, f"asc_vf_call<compute>({', '.join([f'dim3({threads})'] * bool(threads) + arguments)});"


def example_of(entry: Entry, name: str) -> Example:
    name = name if name in entry.names else entry.names[0]
    lines = [line.replace("$", name if name.startswith("Std::") else last_name(name)) for line in entry.code]
    top, host, inner = (
        [line.removeprefix(mark) for line in lines if line.startswith(mark)] for mark in _MARKS
    )
    body = [line for line in lines if not line.startswith(_MARKS)]
    known, function, has_tensors = _givens_of(entry), "", MAIN_HEADER in entry.headers
    if inner:
        function, call = _vector_function(entry, inner, known)
        before = takewhile(lambda line: not line.startswith("vf| "), lines)
        at = sum(not line.startswith(_MARKS) for line in before)
        body[at:at] = [call, _BARRIER if has_tensors else "asc_sync();"]
    needed = [known[one] for one in _needed("\n".join(body), known)]
    givens = [given for given in needed if given.parameter]
    uses_matmul = any("TCubeTiling" in given.parameter for given in givens)
    on_cube = uses_matmul or any(given.is_for_cube for given in needed)
    grid = "" if inner else _setting(entry, "simt")
    usual = "" if grid else "__cube__" if on_cube else "__vector__" if inner else "__aicore__"
    cores = next((one for one in entry.launch if one.startswith("__")), usual)
    headers = [*(f'#include "{one}"' for one in entry.headers), *(one for one in top if one.startswith("#"))]
    headers += ["#define ASCENDC_CUBE_ONLY"] * (uses_matmul and cores == "__cube__") + [_MATMUL] * uses_matmul
    headers += ['#include "acl/acl.h"', '#include "tiling/tiling_api.h"'] * bool(host)
    parameters = [given.parameter for given in givens] + [line.removesuffix(";") for line in host[:1]]
    head = f"{f'__global__ {cores}'.strip()} void example({', '.join(parameters)})"
    above = "\n".join(line for line in top if not line.startswith("#"))
    parts = [above, function, _block(head, [*_set_up(needed), *body]), _main(host) if host else ""]
    arguments = ", ".join(given.argument for given in givens)
    arguments = arguments.replace(", bias=BIAS", ", bias=True" * any("SetBias" in line for line in body))
    return Example(
        "\n".join([*headers, *["using namespace AscendC;"] * has_tensors]),
        "\n\n".join(filter(None, parts)),
        "" if host else f"example[{grid or next(filter(str.isdigit, entry.launch), 1)}]({arguments})",
        entry.chip,
        bool(grid),
    )
