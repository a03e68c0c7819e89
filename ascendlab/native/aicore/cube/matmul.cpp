// The caller's side of the Matmul API: its checks, its order of tiles, and its messages to the cube core.
#include <cstring>

#include "../scheduler.h"
#include "matmul_engine.h"
#include "staging.h"

namespace ascendlab {
namespace {

using cube::padded;
using cube::pieces;

struct Session {
    MatmulEngine engine;
    Core* cube = nullptr;  // Null on a vector core that passes over the calls.
    SiteId registered_at = 0;
    int64_t next = 0;
    Tile tile{};
    bool has_tile = false, tile_taken = false, runs_ahead = false;
    Signal reply;
    std::vector<uint8_t> staged_result;
};

std::map<const MatmulObject*, Session> sessions;

Session& session_of(const Call& call, MatmulObject& object) {
    running_core(call);
    const auto found = sessions.find(&object);
    if (!object.registered || found == sessions.end()) Fault("matmul/not-registered", call).stop();
    return found->second;
}

// Runs `work` on the cube core, after what the caller has copied out so far.
template <typename Work>
void on_cube(const Call& call, Session& session, Work work) {
    Core* caller = core;
    const SiteId site = site_id(call);
    if (caller == session.cube) {
        work();
        session.reply = caller->kind == CoreKind::Both ? caller->signal(site, PIPE_FIX) : Signal{};
        return;
    }
    const Signal message = caller->publish(site, PIPE_MTE3);
    switch_to(session.cube);
    core->receive(site, PIPE_S, message);
    work();
    session.reply = core->publish(site, PIPE_FIX);
    switch_to(caller);
}

void await_reply(const Call& call, Session& session) {
    if (session.reply.token == 0) return;
    core->receive(site_id(call), PIPE_S, session.reply);
    session.reply = {};
    // Lets the block's other vector core have its turn at the cube core.
    if (core != session.cube) yield_core();
}

void require_position(const Call& call, const MatmulOperand& operand, AnyTensor tensor) {
    const Hardware declared = memory_of(operand.position),
                   given = tensor.global ? Hardware::GM : memory_of(tensor.local->position);
    if (tensor.local && tensor.local->made_at == 0) Fault("tensor/unset", call).number("argument", 0).stop();
    if (given != Hardware::GM && given != Hardware::UB)
        refuse_cube_form(call, "not-emulated/form", translatable("a Matmul operand in L1 or L0C"));
    if (given == Hardware::UB && (declared != given || core->kind == CoreKind::Cube)) {
        Fault(declared != given ? "matmul/position" : "matmul/no-ub", call)
            .number("argument", 0)
            .text("declared", memory_name(declared))
            .stop();
    }
}

void check_ready(const Call& call, Session& session) {
    const MatmulEngine& engine = session.engine;
    for (int side = 0; side < 2; ++side) {
        if (engine.sources[side].tensor.origin == nullptr)
            Fault("matmul/no-input", call).text("matrix", side ? "B" : "A").stop();
    }
    const MatmulSettings& shape = engine.settings;
    const std::pair<const char*, int64_t> sizes[] = {
        {"singleCoreM", shape.m}, {"singleCoreN", shape.n}, {"singleCoreK", shape.k}, {"M", shape.all_m},
        {"N", shape.all_n},       {"Ka", shape.all_ka},     {"Kb", shape.all_kb}};
    for (const auto& [field, size] : sizes) {
        if (size <= 0) Fault("matmul/empty-shape", call).text("field", field).number("given", size).stop();
    }
}

// The tiles go along M first, `stepN` abreast, or else along N, `stepM` abreast.
bool next_tile(Session& session) {
    const cube::TCubeTiling& t = session.engine.tiling;
    const MatmulSettings& shape = session.engine.settings;
    const int64_t down = pieces(shape.m, t.baseM), across = pieces(shape.n, t.baseN), index = session.next;
    if (index >= down * across) return false;
    ++session.next;
    const bool along_m = t.iterateOrder == 0;
    const int64_t length = along_m ? down : across, lanes = along_m ? across : down,
                  step = along_m ? t.stepN : t.stepM;
    const int64_t first = index / (length * step) * step, abreast = std::min(step, lanes - first),
                  rest = index - first * length;
    const int64_t along = rest / abreast, lane = first + rest % abreast;
    const int64_t row = (along_m ? along : lane) * t.baseM, column = (along_m ? lane : along) * t.baseN;
    session.tile = {row, column, std::min<int64_t>(t.baseM, shape.m - row),
                    std::min<int64_t>(t.baseN, shape.n - column)};
    return true;
}

bool compute_tile(const Call& call, Session& session, bool accumulate) {
    const bool is_first = session.next == 0;
    if (!next_tile(session)) return false;
    if (is_first) {
        session.engine.open(call);
        session.engine.forget_inputs();
    }
    session.engine.multiply(call, session.tile, accumulate);
    session.has_tile = true;
    session.tile_taken = false;
    return true;
}

// Where the session's tile starts in a matrix of `rows` by `pitch`, and the pitch that Fixpipe needs for it.
std::pair<int64_t, int64_t> place_of(const Session& session, int64_t rows, int64_t pitch, bool packed) {
    const MatmulKind& kind = session.engine.kind;
    const Tile& tile = session.tile;
    if (kind.c.format == CubeFormat::NZ) {
        const int64_t width = bits_in(kind.c.type) == 8 ? 32 : kind.config.isEnableChannelSplit ? 8 : kSide;
        return packed ? std::pair(int64_t{0}, padded(tile.rows, kSide))
                      : std::pair(tile.column * rows + tile.row * width, rows);
    }
    pitch = padded(packed ? tile.columns : pitch,
                   kind.c.format == CubeFormat::ND_ALIGN ? row_lanes(kind.c.type) : 1);
    return {packed ? 0 : tile.row * pitch + tile.column, pitch};
}

// On the cube core. A result for UB waits in GM for the vector core to fetch it.
void send_tile(const Call& call, Session& session, const MatmulOutput& output, int64_t skipped = 0) {
    MatmulEngine& engine = session.engine;
    const MatmulSettings& shape = engine.settings;
    const bool to_gm = output.tensor.global.is_given;
    const auto [offset, pitch] =
        to_gm ? place_of(session, shape.all_m, shape.c_pitch ? shape.c_pitch : shape.all_n, output.packed)
              : place_of(session, padded(shape.m, kSide), shape.n, output.packed);
    Global target = to_gm ? *output.tensor.global
                          : Global{session.staged_result.data(), &staging_origin, 0, 0, engine.kind.c.type};
    target.address += (offset + skipped) * bits_in(target.type) / 8;
    const Atomic asked = output.atomic == 0 ? core->atomic : static_cast<Atomic>(output.atomic);
    engine.copy_out(call, session.tile, {target, pitch, to_gm ? asked : Atomic::None});
    session.tile_taken = true;
}

// The elements in a result of this shape, as it lies in UB.
int64_t result_elements(const MatmulKind& kind, int64_t rows, int64_t columns) {
    if (kind.c.format == CubeFormat::NZ) return padded(rows, kSide) * padded(columns, kSide);
    return rows * padded(columns, kind.c.format == CubeFormat::ND_ALIGN ? row_lanes(kind.c.type) : 1);
}

// On the vector core: copies `runs` stretches of the staged result, all in elements, to the same places in
// UB.
void fetch_result(const Call& call, Session& session, const Local& to, int64_t offset, int64_t runs,
                  int64_t run, int64_t pitch, UndefinedTag tag) {
    const SiteId site = site_id(call);
    const uint64_t size = bits_in(to.type) / 8, extent = (offset + (runs - 1) * pitch + run) * size;
    await_reply(call, session);
    for (pipe_t user : {PIPE_V, PIPE_MTE3, PIPE_MTE2}) core->wait(site, PIPE_MTE2, core->signal(site, user));
    {
        Instruction instruction(call, Op::DataCopyIn);
        instruction.describe(to.type, runs, run * size);
        const Operand dst = instruction.operand(to, {Role::Destination, 0, extent, uint32_t(pitch * size)});
        const Region src = instruction.region({session.staged_result.data(), &staging_origin, 0, 0, to.type},
                                              {Role::First, 0, extent, uint32_t(pitch * size)});
        for (uint64_t at = offset * size; runs-- > 0; at += pitch * size) {
            std::memcpy(instruction.write(dst, at, run * size), src.data + at, run * size);
            std::memset(dst.undefined_tags(at), tag, run * size);
        }
    }
    const Signal arrived = core->signal(site, PIPE_MTE2);
    for (pipe_t user : {PIPE_V, PIPE_MTE3}) core->wait(site, user, arrived);
}

void prepare_output(const Call& call, Session& session, const MatmulOutput& output) {
    const MatmulEngine& engine = session.engine;
    require_position(call, engine.kind.c, output.tensor);
    if (!check_range(call, "enAtomic", output.atomic, 0, 3)) stop_core();
    if (output.tensor.global) return;
    const int64_t elements = output.packed
                                 ? result_elements(engine.kind, engine.tiling.baseM, engine.tiling.baseN)
                                 : result_elements(engine.kind, engine.settings.m, engine.settings.n);
    session.staged_result.resize(elements * bits_in(engine.kind.c.type) / 8 + kResultFractal);
}

// Copies an operand from UB to where the cube core can read it.
Global stage(const Call& call, MatmulSource& source, const Local& tensor) {
    const uint32_t bytes = round_up(tensor.size, kBlock);
    // As on a device, a tensor that is too short is read on into whatever follows it.
    source.staged.assign(memory_size(Hardware::UB), 0);
    const SiteId site = site_id(call);
    for (pipe_t writer : {PIPE_V, PIPE_MTE2}) core->wait(site, PIPE_MTE3, core->signal(site, writer));
    const Global staged{source.staged.data(), &staging_origin, 0, 0, tensor.type};
    {
        Instruction instruction(call, Op::DataCopyOut);
        instruction.describe(tensor.type, 1, bytes);
        const Operand src = instruction.operand(tensor, {Role::First, 0, bytes, bytes});
        std::memcpy(instruction.region(staged, {Role::Destination, 0, bytes, bytes}).data,
                    instruction.read(src, 0, bytes), bytes);
    }
    core->scalar_waits_for(site, PIPE_MTE3);
    return staged;
}

}  // namespace

bool matmul_server_returns(const Call& call) {
    if (running_core(call).kind == CoreKind::Both) return false;
    if (request.cubes_per_block == 0 || request.vectors_per_block == 0)
        Fault(request.cubes_per_block == 0 ? "matmul/no-cube-core" : "matmul/no-vector-core", call).stop();
    return core->kind == CoreKind::Cube;
}

void matmul_register(const Call& call, MatmulObject& object, const MatmulKind& kind,
                     const cube::TCubeTiling* given) {
    const bool on_vector = running_core(call).kind == CoreKind::Vector;
    if (!chip_has(Op::Fixpipe))
        refuse_cube_form(call, "not-emulated/form", translatable("the Matmul API on this chip"));
    if (on_vector && request.cubes_per_block == 0) Fault("matmul/no-cube-core", call).stop();
    if (kind.config.isPartialOutput || kind.config.intraBlockPartSum ||
        (kind.config.enableMixDualMaster && kind.serves_vectors))
        refuse_cube_form(
            call, "not-emulated/form",
            translatable("Matmul with `isPartialOutput`, `intraBlockPartSum` or `enableMixDualMaster`"));
    for (const MatmulOperand& operand : {kind.a, kind.b, kind.c}) {
        if (operand.format > CubeFormat::NZ && operand.format != CubeFormat::ND_ALIGN &&
            operand.format != CubeFormat::VECTOR)
            refuse_cube_form(call, "not-emulated/form",
                             translatable("a Matmul operand in the format ZN, ZZ, NN or SCALAR"));
    }
    const TypeSet inputs{DType::Half, DType::BFloat16, DType::Float, DType::Int8, DType::Int4};
    const DType sum = is_floating(kind.a.type) ? DType::Float : DType::Int32;
    if (kind.a.type != kind.b.type || !inputs.has(kind.a.type))
        Fault("matmul/types", call)
            .text("a", type_name(kind.a.type))
            .text("b", type_name(kind.b.type))
            .text("c", type_name(sum))
            .stop();

    Session& session = sessions[&object] = {};
    object.registered = true;
    session.registered_at = site_id(call);
    session.cube = !on_vector ? core : kind.serves_vectors ? block_cores()[0] : nullptr;
    session.engine.kind = kind;
    cube::TCubeTiling& t = session.engine.tiling;
    if (given != nullptr) t = *given;
#define ASCENDLAB_FIELD(name) t.name = kind.fixed.name > 0 ? kind.fixed.name : t.name;
    ASCENDLAB_CUBE_TILING_FIELDS(ASCENDLAB_FIELD)
#undef ASCENDLAB_FIELD
    if (kind.config.iterateOrder != IterateOrder::UNDEF)
        t.iterateOrder = static_cast<int>(kind.config.iterateOrder);
    const auto whole = [&](int32_t size, int32_t share) { return given != nullptr ? size : share; };
    session.engine.settings = {t.singleCoreM,
                               t.singleCoreN,
                               t.singleCoreK,
                               whole(t.M, t.singleCoreM),
                               whole(t.N, t.singleCoreN),
                               whole(t.Ka, t.singleCoreK),
                               whole(t.Kb, t.singleCoreK)};
    // With no tiling at all, Init may still bring one.
    object.registered = given != nullptr || t.baseM != 0;
    if (!object.registered) return;
    const cube::Operands operands{bits_in(kind.a.type), false, true};
    // A constant tiling allows for a bias by default, and the vendor's samples fill L1 with tiles all the
    // same.
    const bool bias_is_optional = kind.fixed.isBias > 0 && (given == nullptr || !given->isBias);
    if (bias_is_optional && cube::TileBytes(t, operands).l1(t) > memory_size(Hardware::L1)) t.isBias = 0;
    check_tiling(call, t, operands);
    const int64_t callers = request.blocks * (on_vector ? request.vectors_per_block : 1);
    if (session.cube != nullptr && callers < t.usedCoreNum) {
        Fault("matmul/too-few-cores", call)
            .number("used", t.usedCoreNum)
            .number("callers", callers)
            .number("needed", pieces(t.usedCoreNum, callers / request.blocks))
            .report();
    }
}

MatmulSettings& matmul_settings(const Call& call, MatmulObject& object) {
    return session_of(call, object).engine.settings;
}

void matmul_set_input(const Call& call, MatmulObject& object, MatmulInput input, AnyTensor tensor,
                      bool transposed) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    MatmulEngine& engine = session.engine;
    const MatmulOperand& operand = input == MatmulInput::A   ? engine.kind.a
                                   : input == MatmulInput::B ? engine.kind.b
                                                             : engine.kind.bias;
    require_position(call, operand, tensor);
    if (tensor.global && tensor.global->origin == nullptr &&
        (input != MatmulInput::Bias || engine.tiling.isBias))
        Fault("global/unset", call).number("argument", 0).stop();
    if (transposed && !operand.transposable)
        Fault("matmul/not-transposable", call).number("argument", 0).report();
    if (input == MatmulInput::Bias) {
        if (!engine.tiling.isBias || !engine.kind.config.enableSetBias)
            return Fault("matmul/bias-disabled", call).place("registered", session.registered_at).report();
        const bool floating = is_floating(engine.kind.a.type);
        if (!(floating ? kFloats : TypeSet{DType::Int32}).has(operand.type))
            Fault("cube/bias-type", call)
                .number("argument", 0)
                .text("type", type_name(operand.type))
                .text("c", floating ? "float" : "int32_t")
                .stop();
        engine.settings.has_bias = true;
    }
    if (input == MatmulInput::Scales) engine.settings.has_scales = true;
    if (input == MatmulInput::A || input == MatmulInput::B) session.next = 0;
    MatmulSource& source = engine.sources[static_cast<int>(input)];
    source.transposed = transposed;
    source.staged.clear();
    source.tensor = tensor.global ? *tensor.global : stage(call, source, *tensor.local);
}

bool matmul_iterate(const Call& call, MatmulObject& object, bool accumulate, bool waits) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return false;
    check_ready(call, session);
    session.runs_ahead = !waits;
    bool computed = false;
    on_cube(call, session, [&] { computed = compute_tile(call, session, accumulate); });
    return computed;
}

void matmul_get_tile(const Call& call, MatmulObject& object, const MatmulOutput& given) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    // One asynchronous Iterate stands for all the tiles, which are then handed to UB one by one.
    MatmulOutput output = given;
    output.packed |= session.runs_ahead && output.tensor.local.is_given;
    prepare_output(call, session, output);
    UndefinedTag tag = 0;
    on_cube(call, session, [&] {
        if (session.runs_ahead && session.tile_taken) session.has_tile = compute_tile(call, session, false);
        if (!session.has_tile) Fault("matmul/no-tile", call).stop();
        send_tile(call, session, output);
        if (output.tensor.local) tag = session.engine.result_tag(session.tile);
    });
    if (output.tensor.global) return output.waits ? await_reply(call, session) : void();

    const MatmulKind& kind = session.engine.kind;
    const Tile tile = session.tile;
    const Local& to = *output.tensor.local;
    if (output.packed)
        return fetch_result(call, session, to, 0, 1, result_elements(kind, tile.rows, tile.columns), 0, tag);
    const auto [offset, pitch] =
        place_of(session, padded(session.engine.settings.m, kSide), session.engine.settings.n, false);
    if (kind.c.format == CubeFormat::NZ)
        fetch_result(call, session, to, offset, pieces(tile.columns, kSide), tile.rows * kSide, pitch * kSide,
                     tag);
    else
        fetch_result(call, session, to, offset, tile.rows, tile.columns, pitch, tag);
}

void matmul_iterate_all(const Call& call, MatmulObject& object, const MatmulOutput& given) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    check_ready(call, session);
    MatmulOutput output = given;
    output.packed &= output.tensor.global.is_given;
    prepare_output(call, session, output);
    const MatmulEngine& engine = session.engine;
    UndefinedTag tag = 0;
    session.next = 0;
    on_cube(call, session, [&] {
        for (int64_t written = 0; compute_tile(call, session, false);) {
            send_tile(call, session, output, written);
            if (output.packed)
                written += result_elements(engine.kind, session.tile.rows, session.tile.columns);
            if (output.tensor.local) tag = std::max(tag, engine.result_tag(session.tile));
        }
    });
    if (output.tensor.local)
        fetch_result(call, session, *output.tensor.local, 0, 1,
                     result_elements(engine.kind, engine.settings.m, engine.settings.n), 0, tag);
    else if (output.waits)
        await_reply(call, session);
}

void matmul_iterate_batch(const Call& call, MatmulObject& object, const MatmulOutput& given, int64_t a_count,
                          int64_t b_count, int64_t a_stride, int64_t b_stride, int64_t c_stride) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    check_ready(call, session);
    prepare_output(call, session, given);
    MatmulEngine& engine = session.engine;
    const MatmulKind& kind = engine.kind;
    for (const MatmulOperand& operand : {kind.a, kind.b, kind.c}) {
        if (operand.format != CubeFormat::ND || operand.position != TPosition::GM)
            refuse_cube_form(call, "not-emulated/form",
                             translatable("`IterateBatch` on operands that are not ND and in GM"));
    }
    const int64_t count = std::max(a_count, b_count);
    if (a_count == 0 || b_count == 0 || count % a_count != 0 || count % b_count != 0)
        Fault("matmul/batch-counts", call).number("a", a_count).number("b", b_count).stop();

    const cube::TCubeTiling& t = engine.tiling;
    const MatmulSettings before = engine.settings;
    MatmulSettings& shape = engine.settings;
    MatmulSource* sources = engine.sources;
    // Sets the row pitch, and gives the stride from matrix to matrix. In BSNGD and SBNGD they lie side by
    // side.
    const auto lay_out = [](LayoutMode layout, int64_t b, int64_t heads, int64_t rows, int64_t columns,
                            int64_t& pitch) {
        const bool abreast = layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD;
        pitch = columns * (abreast ? heads : 1) * (layout == LayoutMode::SBNGD ? b : 1);
        return abreast ? columns : rows * columns;
    };
    const bool a_turned = sources[0].transposed, b_turned = sources[1].transposed;
    const int64_t a_step =
        lay_out(kind.a.layout, t.ALayoutInfoB, t.ALayoutInfoN * t.ALayoutInfoG, a_turned ? shape.k : shape.m,
                a_turned ? shape.m : shape.k, a_turned ? shape.all_m : shape.all_ka);
    const int64_t b_step =
        lay_out(kind.b.layout, t.BLayoutInfoB, t.BLayoutInfoN * t.BLayoutInfoG, b_turned ? shape.n : shape.k,
                b_turned ? shape.k : shape.n, b_turned ? shape.all_kb : shape.all_n);
    const int64_t c_step = lay_out(given.packed ? LayoutMode::NORMAL : kind.c.layout, t.CLayoutInfoB,
                                   t.CLayoutInfoN * t.CLayoutInfoG, shape.m, shape.n, shape.c_pitch);
    const Global starts[] = {sources[0].tensor, sources[1].tensor, sources[2].tensor};
    on_cube(call, session, [&] {
        for (int64_t i = 0; i < count; ++i) {
            const int64_t offsets[] = {i / (count / a_count) * (a_stride ? a_stride : a_step),
                                       i / (count / b_count) * (b_stride ? b_stride : b_step),
                                       shape.has_bias && kind.config.isBiasBatch ? i * shape.n : 0};
            for (int input = 0; input < 3; ++input)
                sources[input].tensor.address =
                    starts[input].address + offsets[input] * bits_in(starts[input].type) / 8;
            for (session.next = 0; compute_tile(call, session, false);)
                send_tile(call, session, {given.tensor, given.atomic, false, false},
                          i * (c_stride ? c_stride : c_step));
        }
    });
    for (int input = 0; input < 3; ++input) sources[input].tensor = starts[input];
    shape = before;
    if (given.waits) await_reply(call, session);
}

void matmul_wait(const Call& call, MatmulObject& object) { await_reply(call, session_of(call, object)); }

void matmul_end(const Call& call, MatmulObject& object) {
    Session& session = session_of(call, object);
    session.next = 0;
    session.has_tile = session.tile_taken = session.runs_ahead = false;
}

}  // namespace ascendlab
