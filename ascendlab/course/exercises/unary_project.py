"""The files of a project whose operator has one input `x` and one output `y`, and cases for it."""

import re
from collections.abc import Sequence
from textwrap import indent

from ascendlab.emulator.custom_ops.names import snake_case
from ascendlab.emulator.custom_ops.tiling import Tiling
from ascendlab.language import tr
from ascendlab.spec.chips import DEFAULT_CHIP

LENGTHS = ("uint32_t, totalLength", "uint32_t, blockLength", "uint32_t, tileLength")
SHAPES = ((1,), (7,), (3, 37), (8, 2048), (5, 3, 1001), (1_500_007,))

SHARE_OUT = """\
const uint32_t total = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
const uint32_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
const uint32_t tile = 2048;
const uint32_t tiles = (total + tile - 1) / tile;
const uint32_t block = (tiles + cores - 1) / cores * tile;
context->SetBlockDim((total + block - 1) / block);
tiling.set_totalLength(total);
tiling.set_blockLength(block);
tiling.set_tileLength(tile);"""
_SAVE = """\
tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());"""


def _lines(text: str, depth: int) -> str:
    return indent(f"{text}\n", "    " * depth) if text else ""


def tiling_header(name: str, fields: Sequence[str] = LENGTHS) -> dict[str, str]:
    declared = "\n".join(f"TILING_DATA_FIELD_DEF({field});" for field in fields)
    return {
        f"op_host/{snake_case(name)}_tiling.h": f"""\
#include "register/tilingdata_base.h"

namespace optiling {{
BEGIN_TILING_DATA_DEF({name}TilingData)
{declared}
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS({name}, {name}TilingData)
}}
"""
    }


def tiling_struct(name: str, fields: Sequence[str] = LENGTHS) -> dict[str, str]:
    """In place of `tiling_header`, as CANN 9's msopgen writes it. The other files then need `plain`."""
    declared = "".join(f"    {field.replace(',', '')};\n" for field in fields)
    text = f"#pragma once\n#include <cstdint>\n\nstruct {name}TilingData {{\n{declared}}};\n"
    return {f"op_kernel/{snake_case(name)}_tiling.h": text}


def host_file(
    name: str, tiling: str = SHARE_OUT, dtype: str = "DT_FLOAT", attributes: str = "", *, plain: bool = False
) -> dict[str, str]:
    if plain:
        filling = re.sub(r"tiling\.set_(\w+)\((.*)\);", r"tiling->\1 = \2;", tiling)
        tiling = f"{name}TilingData* tiling = context->GetTilingData<{name}TilingData>();\n{filling}"
    else:
        tiling = f"{name}TilingData tiling;\n{tiling}\n{_SAVE}"
    folder = "../op_kernel/" * plain
    tensor = f".ParamType(REQUIRED).DataType({{ge::{dtype}}}).Format({{ge::FORMAT_ND}});"
    return {
        f"op_host/{snake_case(name)}.cpp": f"""\
#include "{folder}{snake_case(name)}_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {{
static ge::graphStatus TilingFunc(gert::TilingContext* context)
{{
{_lines(tiling, 1)}\
    return ge::GRAPH_SUCCESS;
}}
}}

namespace ops {{
static ge::graphStatus InferShape(gert::InferShapeContext* context)
{{
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}}

class {name} : public OpDef {{
public:
    explicit {name}(const char* name) : OpDef(name)
    {{
        this->Input("x"){tensor}
        this->Output("y"){tensor}
{_lines(attributes, 2)}\
        this->SetInferShape(InferShape);
        this->AICore().SetTiling(optiling::TilingFunc).AddConfig("{DEFAULT_CHIP.family}");
    }}
}};
OP_ADD({name});
}}
"""
    }


def kernel_file(name: str, body: str, *, plain: bool = False) -> dict[str, str]:
    header = f'#include "{snake_case(name)}_tiling.h"\n' * plain
    register = f"    REGISTER_TILING_DEFAULT({name}TilingData);\n" * plain
    return {
        f"op_kernel/{snake_case(name)}.cpp": f"""\
#include "kernel_operator.h"
{header}using namespace AscendC;

extern "C" __global__ __aicore__ void {snake_case(name)}(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)
{{
{register}    GET_TILING_DATA(tilingData, tiling);
{_lines(body, 1)}\
}}
"""
    }


def tile_loop(compute: str, element: str = "float", buffers: str = "") -> str:
    """A kernel's body, in which `compute` fills `count` elements of `yTile` from `xTile`."""
    return f"""\
const uint32_t start = GetBlockIdx() * tilingData.blockLength;
const uint32_t left = tilingData.totalLength - start;
const uint32_t end = start + (left < tilingData.blockLength ? left : tilingData.blockLength);
GlobalTensor<{element}> xGm, yGm;
xGm.SetGlobalBuffer((__gm__ {element}*)x, tilingData.totalLength);
yGm.SetGlobalBuffer((__gm__ {element}*)y, tilingData.totalLength);
TPipe pipe;
TQue<TPosition::VECIN, 1> xQueue;
TQue<TPosition::VECOUT, 1> yQueue;
pipe.InitBuffer(xQueue, 2, tilingData.tileLength * sizeof({element}));
pipe.InitBuffer(yQueue, 2, tilingData.tileLength * sizeof({element}));
{_lines(buffers, 0)}\
for (uint32_t offset = start; offset < end; offset += tilingData.tileLength) {{
    const uint32_t count = end - offset < tilingData.tileLength ? end - offset : tilingData.tileLength;
    const DataCopyExtParams bytes{{1, uint32_t(count * sizeof({element})), 0, 0, 0}};
    LocalTensor<{element}> xTile = xQueue.AllocTensor<{element}>();
    DataCopyPad(xTile, xGm[offset], bytes, DataCopyPadExtParams<{element}>{{false, 0, 0, 0}});
    xQueue.EnQue(xTile);
    xTile = xQueue.DeQue<{element}>();
    LocalTensor<{element}> yTile = yQueue.AllocTensor<{element}>();
{_lines(compute, 1)}\
    yQueue.EnQue(yTile);
    xQueue.FreeTensor(xTile);
    yTile = yQueue.DeQue<{element}>();
    DataCopyPad(yGm[offset], yTile, bytes);
    yQueue.FreeTensor(yTile);
}}"""


def uses_the_chip(tiling: Tiling) -> str:
    """For the largest of `SHAPES`."""
    cores = DEFAULT_CHIP.vector_cores
    if cores // 2 <= tiling.blocks <= cores:
        return ""
    return tr(
        "the block count is {blocks}. A job of this size should use {least} to {most} cores.",
        blocks=tiling.blocks,
        least=cores // 2,
        most=cores,
    )
