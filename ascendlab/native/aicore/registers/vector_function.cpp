// A vector function's life, and what all of its instructions share.
#include "ascendlab/registers/vector_function.h"

#include "function.h"

namespace ascendlab {

using reg::function;

namespace {

std::vector<uint64_t> next_pointers;

uint32_t capped(uint64_t count) { return std::min<uint64_t>(count, UINT32_MAX); }

// An event has room for one result and two sources. Further buffers go in events that take no time.
void trace_function() {
    std::vector<reg::Touched> sides[2];
    for (const reg::Touched& one : function.touched) sides[one.is_written].push_back(one);
    const size_t events = std::max<size_t>({1, sides[true].size(), ceil_div(sides[false].size(), 2)});
    for (size_t i = 0; i < events; ++i) {
        Event& event = new_event(function.site, PIPE_V, EventKind::Work);
        event.opcode = i == 0 ? Op::VectorFunction : Op::VectorFunctionBuffers;
        event.type = function.type;
        for (size_t slot = 0; slot < 3; ++slot) {
            const std::vector<reg::Touched>& side = sides[slot == 0];
            const size_t index = slot == 0 ? i : 2 * i + slot - 1;
            if (index >= side.size()) continue;
            event.memories[slot] = Hardware::UB;
            event.ranges[slot] = {side[index].begin, side[index].end - side[index].begin, 0};
        }
        if (i > 0) continue;
        event.count = capped(function.instructions);
        event.size = capped(function.elements);
        event.ranges[0].pitch = capped(function.arithmetic);
        event.ranges[1].pitch = capped(std::max(function.reads + function.writes, 2 * function.writes));
        event.ranges[2].pitch = capped(function.barriers);
    }
}

}  // namespace

bool prepare_vector_function(const uint64_t* pointers, int count) {
    if (core != nullptr && core->kind == CoreKind::Cube) return false;
    next_pointers.assign(pointers, pointers + count);
    if (std::count(pointers, pointers + count, ~0ULL) > 0) next_pointers.clear();
    return true;
}

void begin_vector_function(const Call& call) {
    const Core& running = running_core(call);
    if (function.is_running()) return static_cast<void>(++function.depth);
    if (running.kind == CoreKind::Cube) Fault("unsupported/core-kind", call).text("needed", "vector").stop();
    function.depth = 1;
    function.core_index = running.index;
    function.site = site_id(call);
    function.pointers.swap(next_pointers), next_pointers.clear();
    function.touched.clear(), function.held_back.clear(), function.recorded.clear();
    function.first_access = function.accesses + 1;
    function.squeezed = -1;
    function.instructions = function.arithmetic = function.reads = function.writes = 0;
    function.barriers = function.elements = 0;
    function.type = DType::Other;
    // Its loops and addresses are the vector unit's work, and cost the scalar unit nothing.
    function.outer_operations = std::exchange(loop_progress.operations, 0);
    access_within_function = reg::auxiliary_access;
    pointers_of_function = function.pointers.empty() ? nullptr : &function.pointers;
}

void end_vector_function() {
    if (has_pending_store) finish_pending_store();
    if (--function.depth > 0) return;
    access_within_function = nullptr, pointers_of_function = nullptr;
    for (const reg::HeldBack& held : function.held_back)
        Fault("register/never-flushed", held.site).number("bytes", held.end % kBlock).report();
    loop_progress.operations = function.outer_operations;
    core->issue(function.site, PIPE_V);
    trace_function();
}

namespace reg {

void declare_register(const Call& call, Register* registers, int count) {
    const UndefinedTag tag = undefined_tag(UndefinedOrigin::UnsetRegister, site_id(call));
    static const uint8_t kNeverRecorded[kPairBytes] = {};
    for (Register* one = registers; one < registers + count; ++one) {
        std::memset(one->data, 0x5C, kRegisterBytes);  // As unwritten memory.
        std::memset(one->tags, tag, kRegisterBytes);
        one->recorded = kNeverRecorded;
        one->newest_load = 0;
    }
}

RegisterInstruction::RegisterInstruction(const Call& call, Op op, Slots slots) : site(site_id(call)), op(op) {
    running_core(call);
    if (!function.is_running()) fault("register/outside-function").stop();
    ++function.instructions;
    function.arithmetic += slots.arithmetic;
    function.reads += slots.reads;
    function.writes += slots.writes;
    if (records_flows) begin_flows();
}

void RegisterInstruction::require_type(DType type, TypeSet allowed) const {
    if (allowed.has(type)) return;
    if (type == DType::Other || type == DType::Int4)
        fault("not-emulated/form").text("form", translatable("arithmetic on registers of this type")).stop();
    const std::string names = allowed.names();
    fault("unsupported/type").text("type", type_name(type)).text("allowed", names.c_str()).stop();
}

Source RegisterInstruction::read(Vector vector) {
    const Register& low = vector.registers[0];
    newest_load = std::max(newest_load, low.newest_load);
    Source source{low.data, low.tags, low.recorded, vector.type, vector.lane_bytes, lanes_in(vector)};
    if (vector.count == 1) return source;
    auto& [data, tags] = pairs_[pairs_read_++ % kMostPairs];
    for (uint32_t word = 0; word < kPairBytes / 4; ++word) {
        std::memcpy(data + 4 * word, vector.registers[word % 2].data + word / 2 * 4, 4);
        std::memcpy(tags + 4 * word, vector.registers[word % 2].tags + word / 2 * 4, 4);
    }
    source.data = data, source.tags = tags;
    return source;
}

Selection RegisterInstruction::select(const Mask* mask, uint32_t lanes) {
    if (mask == nullptr) return {};
    if (mask->made_at == 0) fault("register/mask-unset").stop();
    newest_load = std::max(newest_load, mask->newest_load);
    const uint32_t step = kRegisterBytes / lanes;
    uint64_t all = ~0ULL, undefined = 0;
    for (uint32_t i = 0; i < kRegisterBytes / 8; ++i) {
        all &= reinterpret_cast<const uint64_t*>(mask->on)[i];
        undefined |= reinterpret_cast<const uint64_t*>(mask->tags)[i];
    }
    const uint64_t firsts = step == 1   ? 0x0101010101010101
                            : step == 2 ? 0x0001000100010001
                            : step == 4 ? 0x100000001
                                        : 1;
    return {mask, step, (all & firsts) == firsts && undefined == 0};
}

void RegisterInstruction::propagate_tags(Result& result, const Selection& on,
                                         std::initializer_list<const Source*> sources,
                                         UndefinedTag scalar) const {
    bool any = scalar != 0;
    for (const Source* source : sources) any |= source != nullptr && source->has_undefined();
    for (uint32_t lane = 0; any && lane < result.lanes; ++lane) {
        if (!on[lane]) continue;
        UndefinedTag tag = scalar;
        for (const Source* source : sources) tag = source ? std::max(tag, source->tag(lane)) : tag;
        result.tag(lane, computed_from(tag, site));
    }
}

void RegisterInstruction::write(Result& result, const Selection& on, bool merges) {
    const uint8_t* kept = nullptr;
    if (!on.is_whole) {
        const Source old = merges ? read(result.dst) : Source{};
        kept = old.recorded;
        with_unit(result.lane_bytes, [&](auto zero) {
            using T = decltype(zero);
            T *data = result.as<T>(), *tags = reinterpret_cast<T*>(result.tags);
            for (uint32_t lane = 0; lane < result.lanes; ++lane) {
                if (!on[lane]) {
                    data[lane] = merges ? old.as<T>()[lane] : 0;
                    tags[lane] = merges ? reinterpret_cast<const T*>(old.tags)[lane] : 0;
                }
                if (on.tag(lane) != 0) result.tag(lane, on.tag(lane));
            }
        });
    }
    Register* registers = result.dst.registers;
    if (result.dst.count == 1) {
        std::memcpy(registers->data, result.data, kRegisterBytes);
        std::memcpy(registers->tags, result.tags, kRegisterBytes);
    } else {
        for (uint32_t word = 0; word < kPairBytes / 4; ++word) {
            std::memcpy(registers[word % 2].data + word / 2 * 4, result.data + 4 * word, 4);
            std::memcpy(registers[word % 2].tags + word / 2 * 4, result.tags + 4 * word, 4);
        }
    }
    registers[0].newest_load = registers[result.dst.count - 1].newest_load = newest_load;
    if (records_flows) record(result, on, kept);
}

// C++ copies registers freely, so the log knows each value by a copy that stays where it is.
void RegisterInstruction::record(const Result& result, const Selection& on, const uint8_t* kept) {
    uint8_t* copy = function.recorded.emplace_back().data();
    const uint32_t size = result.lane_bytes;
    const DType type = result.dst.type;
    std::memcpy(copy, result.data, result.lanes * size);
    result.dst.registers->recorded = copy;
    record_operand(copy, kPairBytes, results_++ + (op == Op::RegAddWithCarry), true);
    if (!on.is_whole || result.lane_by_lane.empty()) {
        if (kept != nullptr)
            record_copy(copy, kept, result.lanes * size, Way::Moved);
        else
            record_result(copy, type, result.lanes, {});
    }
    for (uint32_t first = 0, end; !result.lane_by_lane.empty() && first < result.lanes; first = end + 1) {
        for (end = first; end < result.lanes && on[end];) ++end;
        Origins origins = result.lane_by_lane;
        for (Origin& from : origins)
            from.data = static_cast<const uint8_t*>(from.data) + first * from.lane_pitch;
        record_result(copy + first * size, type, end - first, origins);
    }
    for (const Result::Part& part : result.parts) {
        if (!on[part.offset / size]) continue;
        if (part.copy_of != nullptr)
            record_copy(copy + part.offset, part.copy_of, part.bytes, Way::Moved);
        else
            record_result(copy + part.offset, type, 1, part.origins);
    }
}

}  // namespace reg
}  // namespace ascendlab
