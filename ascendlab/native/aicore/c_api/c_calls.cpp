// What the calls of the C API do besides their instruction, and the Ascend 950's strided copies.
#include <cstring>

#include "../instruction.h"
#include "ascendlab/c_api/copies.h"
#include "ascendlab/cores.h"
#include "ascendlab/sync.h"

namespace ascendlab::c_api {
namespace {

constexpr int64_t kMostBursts = 4095, kLongestBurst = 2097151;

void check_field(const Call& call, const char* field, int64_t value, int64_t most,
                 const char* code = "field/copy") {
    if (value < 0 || value > most)
        Fault(code, call).text("field", field).number("given", value).number("most", most).report();
}

void check_ub_stride(const Call& call, const char* field, uint64_t stride) {
    if (stride % kBlock != 0)
        Fault("c-api/stride", call).text("field", field).number("stride", stride).stop();
}

// False if there is nothing to copy.
bool check_bursts(const Call& call, const Bursts& bursts, const CApiState::Loops& loops,
                  const char* ub_field) {
    if (skips(call, CoreKind::Vector)) return false;
    check_field(call, "n_burst", bursts.count, kMostBursts);
    check_field(call, "len_burst", bursts.bytes, kLongestBurst);
    check_not_wrapped(call, "len_burst", bursts.bytes, 16);
    if (bursts.count <= 0 || bursts.bytes == 0 || loops.sizes[0] == 0 || loops.sizes[1] == 0) return false;
    if (bursts.count == 1) return true;
    check_not_wrapped(call, "src_stride", bursts.gm_stride, 16);
    if (bursts.ub_stride < uint64_t(bursts.bytes))
        Fault("c-api/stride-as-gap", call)
            .text("field", ub_field)
            .number("stride", bursts.ub_stride)
            .number("bytes", bursts.bytes)
            .report();
    if (bursts.ub_stride != uint64_t(bursts.bytes)) check_ub_stride(call, ub_field, bursts.ub_stride);
    return true;
}

// Visits the bursts in order, with their offsets in GM and in UB, and whether each is the last of its loop.
template <typename Visit>
void each_burst(const Bursts& bursts, const CApiState::Loops& loops, Visit visit) {
    for (uint64_t pass = 0; pass < loops.sizes[0] * loops.sizes[1]; ++pass) {
        const uint64_t inner = pass % loops.sizes[0], outer = pass / loops.sizes[0];
        for (int64_t burst = 0; burst < bursts.count; ++burst) {
            visit(outer * loops.gm_strides[1] + inner * loops.gm_strides[0] + burst * bursts.gm_stride,
                  outer * loops.ub_strides[1] + inner * loops.ub_strides[0] + burst * bursts.ub_stride,
                  burst + 1 == bursts.count);
        }
    }
}

uint64_t last_start(uint64_t count, uint64_t stride, const uint64_t (&sizes)[2],
                    const uint64_t (&strides)[2]) {
    return (count - 1) * stride + (sizes[0] - 1) * strides[0] + (sizes[1] - 1) * strides[1];
}

uint32_t pitch(const Bursts& bursts, uint64_t stride) { return bursts.count > 1 ? stride : bursts.bytes; }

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
    CApiState& state = running_core(call).c_api;
    check_field(call, "loop1_size", inner, kLongestBurst);
    check_field(call, "loop2_size", outer, kLongestBurst);
    uint64_t* sizes = (outwards ? state.loops_out : state.loops_in).sizes;
    sizes[0] = inner & kLongestBurst;
    sizes[1] = outer & kLongestBurst;
}

void set_loop_strides(const Call& call, bool outwards, int loop, uint64_t src, uint64_t dst) {
    CApiState& state = running_core(call).c_api;
    CApiState::Loops& loops = outwards ? state.loops_out : state.loops_in;
    loops.gm_strides[loop] = outwards ? dst : src;
    loops.ub_strides[loop] = outwards ? src : dst;
    check_ub_stride(call, outwards ? "src_stride" : "dst_stride", loops.ub_strides[loop]);
}

// Bursts that follow one another in UB are packed, and only the last is padded to a whole block.
void copy_in(const Call& call, const Local& to, const Global& from, const Bursts& bursts,
             const Padding& padding) {
    const CApiState::Loops& loops = running_core(call).c_api.loops_in;
    if (!check_bursts(call, bursts, loops, "dst_stride")) return;
    const uint64_t element = std::max(1U, bits_in(to.type) / 8), size = bursts.bytes,
                   left = padding.left * element;
    check_field(call, "left_padding_num", padding.left, kBlock / element, "field/padding");
    check_field(call, "right_padding_num", padding.right, kBlock / element, "field/padding");
    const bool asked = padding.left != 0 || padding.right != 0, packs = !asked && bursts.ub_stride == size;
    const uint64_t filled = left + size + padding.right * element;

    Instruction instruction(call, Op::DataCopyPadIn);
    instruction.describe(to.type, bursts.count * loops.sizes[0] * loops.sizes[1], size);
    const uint64_t ub_end =
        last_start(bursts.count, bursts.ub_stride, loops.sizes, loops.ub_strides) + filled;
    const uint64_t gm_end = last_start(bursts.count, bursts.gm_stride, loops.sizes, loops.gm_strides) + size;
    const Operand dst = instruction.operand(
        to, {Role::Destination, 0, round_up(ub_end, kBlock), pitch(bursts, bursts.ub_stride)});
    const Region src = instruction.region(from, {Role::First, 1, gm_end, pitch(bursts, bursts.gm_stride)});
    const bool is_chosen = padding.is_pad ? core->has_pad_value : asked;
    const UndefinedTag tag = is_chosen ? 0 : undefined_tag(UndefinedOrigin::CopyPadding, instruction.site);
    each_burst(bursts, loops, [&](uint64_t in, uint64_t out, bool is_last) {
        const uint64_t footprint = packs && !is_last ? size : round_up(out + filled, kBlock) - out;
        const bool is_plain = footprint == size && in + size <= src.available;
        instruction.write(dst, out, footprint, is_plain ? src.data + in : nullptr);
        instruction.fetch(src, in, size, dst.data(out + left), dst.undefined_tags(out + left));
        uint64_t filler = core->pad_value;
        if (!padding.is_pad) std::memcpy(&filler, dst.data(out + left), element);
        for (const auto& [begin, end] : {std::pair{uint64_t{0}, left}, {left + size, footprint}}) {
            for (uint64_t byte = begin; byte < end; ++byte)
                *dst.data(out + byte) = filler >> byte % element * 8;
            std::memset(dst.undefined_tags(out + begin), tag, end - begin);
        }
    });
}

void copy_out(const Call& call, const Global& to, const Local& from, const Bursts& bursts) {
    const CApiState::Loops& loops = running_core(call).c_api.loops_out;
    if (!check_bursts(call, bursts, loops, "src_stride")) return;
    const uint64_t size = bursts.bytes;
    Instruction instruction(call, Op::DataCopyPadOut);
    instruction.describe(from.type, bursts.count * loops.sizes[0] * loops.sizes[1], size);
    const uint64_t ub_end = last_start(bursts.count, bursts.ub_stride, loops.sizes, loops.ub_strides) + size;
    const uint64_t gm_end = last_start(bursts.count, bursts.gm_stride, loops.sizes, loops.gm_strides) + size;
    const Operand src = instruction.operand(from, {Role::First, 1, ub_end, pitch(bursts, bursts.ub_stride)});
    const Region dst =
        instruction.region(to, {Role::Destination, 0, gm_end, pitch(bursts, bursts.gm_stride)});
    each_burst(bursts, loops, [&](uint64_t out, uint64_t in, bool) {
        instruction.store(dst, out, size, instruction.read(src, in, size), src.undefined_tags(in));
    });
}

}  // namespace ascendlab::c_api
