// The registers and the units of the C API's cube calls.
#include "../cube/unit.h"
#include "ascendlab/c_api/cube_library.h"

namespace ascendlab::c_api {

void copy_to_bias_table(const Call& call, uint64_t address, const Local& src, bool widens, uint64_t bursts,
                        uint64_t length, uint64_t source_gap, uint64_t gap) {
    const DType given = src.type == DType::BFloat16 ? src.type : DType::Half;
    const uint64_t unit = architecture().bias_table_unit;
    load_table(call, local_from(call, Hardware::BIAS, address, widens ? DType::Float : src.type),
               widens ? as_type(src, given) : src,
               TableCopy{bursts, length * unit, source_gap * kBlock, gap * unit});
}

void copy_to_fixpipe_buffer(const Call& call, const Local& dst, const Local& src, uint64_t bursts,
                            uint64_t length, uint64_t source_gap, uint64_t gap) {
    const uint64_t unit = architecture().extends_cube_api ? 64 : 128;
    load_table(call, dst, src, TableCopy{bursts, length * unit, source_gap * kBlock, gap * unit});
}

void copy_to_table(const Call& call, const Local& dst, const Local& src, uint64_t bytes) {
    load_table(call, dst, src, TableCopy{1, round_up(bytes / kBlock * kBlock, 64), 0, 0});
}

void set_scale_address(const Call& call, uint64_t units, bool clear_unit_flags) {
    if (skips(call, CoreKind::Cube)) return;
    const Local scales = local_from(call, Hardware::FIXBUF, units * 128, DType::UInt64);
    set_fixpipe_scales(call, &scales, clear_unit_flags);
}

void copy_result(const Call& call, Outlet outlet, const Local& src, const FixpipeJob& job, bool does_more) {
    if (skips(call, CoreKind::Cube)) return;
    if (does_more)
        refuse_cube_form(call, "not-emulated/form",
                         translatable("a copy out of L0C that does more than scale and apply a plain ReLU"));
    if (job.layout != AscendC::CO2Layout::NZ && cube_registers(call).matrices == 0) {
        Fault("c-api/register-not-set", call)
            .text("setter", architecture().extends_cube_api ? "asc_set_l0c2gm_nz2nd(1, 0, 0)"
                                                            : "asc_set_l0c_copy_params(1, 0, 0)")
            .stop();
    }
    fixpipe_by_registers(call, outlet, src, job);
}

void set_nz_register(const Call& call, uint64_t bits) { cube_registers(call).nz_copy = bits; }
void set_row_step(const Call& call, uint64_t rows) { cube_registers(call).source_row_step = rows; }

NdMatrices nz_matrices(const Call& call, DType type, uint64_t rows, uint64_t columns, uint64_t pitch,
                       uint64_t matrix_pitch, bool small_c0) {
    if (skips(call, CoreKind::Cube)) return {};
    refuse_small_c0(call, small_c0);
    const uint64_t bits = cube_registers(call).nz_copy, element = ceil_div(bits_in(type), 8);
    const auto field = [&](int index) { return bits >> 16 * index & 0xFFFF; };
    if (bits == 0) Fault("c-api/register-not-set", call).text("setter", "asc_set_gm2l1_nz_para").stop();
    if (pitch % element != 0 || matrix_pitch % element != 0)
        Fault("copy/part-element", call)
            .number("bytes", pitch % element != 0 ? pitch : matrix_pitch)
            .number("element", element)
            .stop();
    return {field(0),        rows,     columns,  matrix_pitch / element,
            pitch / element, field(2), field(1), field(3) * kBlock / element};
}

// No page or source of the vendor's gives the unit of its strides.
void copy_burst_to_l1(const Call& call, const Local& dst, const Global& src, uint64_t bursts, uint64_t blocks,
                      int padding) {
    if (bursts > 1 || padding != 0)
        refuse_cube_form(
            call, "not-emulated/form",
            translatable(
                "`asc_copy_gm2l1` with padding or several bursts; `asc_copy_gm2l1_align` takes several"));
    copy_count(call, dst, src, bursts * blocks * kBlock, 8);
}

void copy_bytes_to_l1(const Call& call, const Local& dst, const Global& src, uint32_t bursts, uint32_t bytes,
                      const Padding& padding, uint64_t source_pitch, uint64_t pitch) {
    if (skips(call, CoreKind::Cube)) return;
    const uint64_t padded =
        round_up(bytes + (padding.left + padding.right) * ceil_div(bits_in(dst.type), 8), kBlock);
    if (padding.is_pad || (bursts > 1 && (source_pitch < bytes || pitch < padded || pitch % kBlock != 0)))
        refuse_cube_form(
            call, "not-emulated/form",
            translatable(
                "`asc_copy_gm2l1_align` with a chosen padding, or with bursts that overlap or are packed"));
    const bool has_gaps = bursts > 1;
    copy_padded(call, dst, src,
                AscendC::DataCopyExtParams(bursts, bytes, has_gaps ? source_pitch - bytes : 0,
                                           has_gaps ? (pitch - padded) / kBlock : 0, 0),
                padding);
}

}  // namespace ascendlab::c_api
