// What the calls of the C API do besides their instruction, and the Ascend 950's strided copies.
#include "../instruction.h"
#include "ascendlab/c_api/copies.h"
#include "ascendlab/cores.h"
#include "ascendlab/sync.h"

namespace ascendlab::c_api {
namespace {

constexpr uint64_t kMostPasses = 2097151;

void check_ub_stride(const Call& call, const char* field, uint64_t stride) {
    if (stride % kBlock != 0)
        Fault("c-api/stride", call).text("field", field).number("stride", stride).stop();
}

// The library counts gaps, which cannot be negative. So it gets bursts that lie over each other one at a
// time.
template <typename Copy>
void copy_overlapping(const Call& call, const Bursts& bursts, uint64_t dst_stride, pipe_t pipe, Copy copy) {
    if (dst_stride < bursts.bytes)
        Fault("c-api/stride-as-gap", call)
            .number("stride", dst_stride)
            .number("bytes", bursts.bytes)
            .report();
    for (int64_t burst = 0; burst < bursts.count; ++burst) {
        copy(burst * bursts.gm_stride, burst * bursts.ub_stride);
        if (dst_stride < bursts.bytes) barrier(call, pipe);  // It has been reported, and is no race too.
    }
}

Local after(Local tensor, uint64_t bytes) { return tensor.address += bytes, tensor; }
Global after(Global tensor, uint64_t bytes) { return tensor.address += bytes, tensor; }

}  // namespace

Running::Running(const Call& call, Then then) : call(call), then_(then) {
    CApiState& state = running_core(call).c_api;
    state.is_used = state.is_running = true;
}

Running::~Running() {
    core->c_api.is_running = false;
    if (then_ == Then::Waits) barrier(call, PIPE_ALL);
}

void Running::refuse_type(DType type, uint32_t types) const {
    TypeSet allowed{};
    for (int each = 1; each < 32; ++each) {
        if ((types >> each & 1) != 0) allowed = allowed | TypeSet{static_cast<DType>(each)};
    }
    const std::string names = allowed.names();
    Fault("unsupported/type", call).text("type", type_name(type)).text("allowed", names.c_str()).stop();
}

RunningOnLanes::RunningOnLanes(const Call& call, const Walk& walk, Then then, bool obeys_mask)
    : Running(call, then),
      walk(walk),
      lanes(walk.counts ? counted(walk.amount) : repeated(0, walk.amount, false)) {
    const SiteId left_by = core->c_api.mask_left_by;
    if (!walk.counts && obeys_mask && left_by != 0 && !core->mask_counts && core->mask[1] == 0)
        Fault("c-api/mask-left", call).place("counted", left_by).number("count", core->mask[0]).report();
}

RunningOnLanes::~RunningOnLanes() {
    if (!walk.counts) return;
    set_mask_registers(0, walk.amount);
    core->mask_counts = false;
    core->c_api.mask_left_by = site_id(call);
}

void initialise(const Call& call) {
    running_core(call).c_api.is_used = true;
    core->c_api.mask_left_by = 0;
    reset_core_state();
}

void set_mask(const Call& call, uint64_t high, uint64_t low) {
    running_core(call).c_api.mask_left_by = 0;
    set_mask_registers(high, low);
}

bool mask_counts(const Call& call) { return running_core(call).mask_counts; }

uint64_t& kept_lanes(const Call& call) { return running_core(call).c_api.kept_lanes; }

uint64_t counted_lanes(const Call& call) { return running_core(call).mask_counts ? core->mask[0] : 0; }

uint64_t* address_register(const Call& call, int number) {
    return running_core(call).c_api.address_registers[number % 8];
}

// A vector core's pointer must work in plain C++ too. A cube core has several memories, and only calls reach
// them.
uint64_t buffer_address(const Call& call, uint64_t offset) {
    if (running_core(call).kind == CoreKind::Cube) return offset;
    const LocalMemory& ub = core->memory(Hardware::UB);
    if (offset < ub.arrays_end)
        Fault("c-api/address-in-array", call)
            .number("offset", offset)
            .number("bytes", ub.arrays_end)
            .report();
    return reinterpret_cast<uint64_t>(ub.data) + offset;
}

Local in_l1(const Call& call, uint64_t pointer, DType type) {
    const uint64_t offset =
        pointer - reinterpret_cast<uint64_t>(running_core(call).memory(Hardware::UB).data);
    return local_from(call, Hardware::L1, offset < core->memory(Hardware::L1).size ? offset : pointer, type);
}

DType type_held_at(const void* address) {
    const Allocation* allocation = allocation_near(reinterpret_cast<uint64_t>(address));
    return allocation != nullptr ? allocation->likely_type() : DType::Other;
}

void check_whole_blocks(const Call& call, uint32_t bytes) {
    if (bytes % kBlock != 0) Fault("c-api/part-block", call).number("bytes", bytes).report();
}

void refuse_padding(const Call& call, int elements) {
    if (elements != 0)
        Fault("not-emulated/form", call)
            .text("form", translatable("padding in a copy out to global memory"))
            .stop();
}

void set_loop_sizes(const Call& call, bool outwards, uint64_t inner, uint64_t outer) {
    Core& running = running_core(call);
    for (const auto& [field, size] : {std::pair{"loop1_size", inner}, {"loop2_size", outer}}) {
        if (size > kMostPasses)
            Fault("field/copy", call)
                .text("field", field)
                .number("given", size)
                .number("most", kMostPasses)
                .stop();
    }
    CopyLoops& loops = outwards ? running.loops_out : running.loops_in;
    loops.sizes[0] = inner;
    loops.sizes[1] = outer;
    loops.set_at = inner == 1 && outer == 1 ? 0 : site_id(call);
}

void set_loop_strides(const Call& call, bool outwards, int loop, uint64_t src, uint64_t dst) {
    Core& running = running_core(call);
    check_ub_stride(call, outwards ? "src_stride" : "dst_stride", outwards ? src : dst);
    CopyLoops& loops = outwards ? running.loops_out : running.loops_in;
    loops.src_strides[loop] = src;
    loops.dst_strides[loop] = dst;
}

DimensionRegisters& dimension_registers(const Call& call) { return running_core(call).c_api.dimensions; }

void copy_in(const Call& call, const Local& to, const Global& from, const Bursts& bursts,
             const Padding& given) {
    const uint64_t element = std::max(1U, bits_in(to.type) / 8), size = bursts.bytes;
    const bool several = bursts.count > 1, asked = given.left != 0 || given.right != 0;
    Padding padding = given;
    padding.value = running_core(call).pad_value;
    padding.compact = !asked && (several ? bursts.ub_stride == size : padding.is_pad);
    if (padding.is_pad && !asked && !padding.compact)
        padding.right = (round_up(size, kBlock) - size) / element;
    if (several && !padding.compact) check_ub_stride(call, "dst_stride", bursts.ub_stride);
    const uint64_t footprint = round_up(size + (padding.left + padding.right) * element, kBlock);
    if (several && !padding.compact && bursts.ub_stride < footprint) {
        return copy_overlapping(
            call, bursts, bursts.ub_stride, PIPE_MTE2, [&](uint64_t in_gm, uint64_t in_ub) {
                copy_in(call, after(to, in_ub), after(from, in_gm), {1, bursts.bytes, 0, 0}, given);
            });
    }
    const int64_t gap = several && !padding.compact ? (bursts.ub_stride - footprint) / kBlock : 0;
    // Here the call itself says whether the padding is the register's value.
    const bool has_value = std::exchange(core->has_pad_value, false);
    padding.is_pad &= has_value;
    copy_padded(call, to, from,
                {bursts.count, bursts.bytes, several ? int64_t(bursts.gm_stride - size) : 0, gap, 0},
                padding);
    core->has_pad_value = has_value;
}

void copy_out(const Call& call, const Global& to, const Local& from, const Bursts& bursts) {
    const uint64_t size = bursts.bytes;
    if (bursts.count <= 1) return copy_padded(call, to, from, {bursts.count, bursts.bytes, 0, 0, 0});
    const bool compact = bursts.ub_stride == size;
    if (!compact) check_ub_stride(call, "src_stride", bursts.ub_stride);
    if (bursts.gm_stride < size || bursts.ub_stride < size) {
        return copy_overlapping(
            call, bursts, bursts.gm_stride, PIPE_MTE3, [&](uint64_t in_gm, uint64_t in_ub) {
                copy_out(call, after(to, in_gm), after(from, in_ub), {1, bursts.bytes, 0, 0});
            });
    }
    const int64_t gap = compact ? 0 : (bursts.ub_stride - round_up(size, kBlock)) / kBlock;
    copy_padded(call, to, from, {bursts.count, bursts.bytes, gap, int64_t(bursts.gm_stride - size), 0},
                compact);
}

}  // namespace ascendlab::c_api
