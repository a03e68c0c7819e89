// The caller's side of the Matmul API: its checks, its order of tiles, and its messages to the cube core.
#include <cstring>

#include "../scheduler.h"
#include "matmul_engine.h"
#include "relay.h"
#include "staging.h"

namespace ascendlab {
namespace {

using cube::padded;
using cube::pieces;

struct Session {
    MatmulEngine engine;
    Core* cube = nullptr;  // Null on a vector core that passes over the calls.
    SiteId registered_at = 0;
    uint32_t l1_bytes = 0;  // What the caller's TSCM leaves.
    int64_t next = 0, handed_over = 0;
    uint32_t sub_block = 0;
    Tile tile{};
    bool has_tile = false, tile_taken = false, runs_ahead = false;
    Signal reply;
    std::vector<uint8_t> staged_result;
};

std::map<const MatmulObject*, Session> sessions;
constexpr uint32_t kStagesOfSetUp = 4, kStagesOfAMessage = 2;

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
    session.l1_bytes = memory_size(Hardware::L1) - caller->tscm_bytes;
    if (caller == session.cube) {
        work();
        session.reply = caller->kind == CoreKind::Both ? caller->signal(site, PIPE_FIX) : Signal{};
        return;
    }
    spend_stages(call, session.engine.kind, kStagesOfAMessage);
    const Signal message = caller->publish(site, PIPE_MTE3);
    switch_to(session.cube);
    core->receive(site, PIPE_S, message);
    spend_stages(call, session.engine.kind, kStagesOfAMessage);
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

void require_position(const Call& call, const MatmulOperand& operand, AnyTensor tensor,
                      bool is_matrix = false) {
    const Hardware declared = memory_of(operand.position),
                   given = tensor.global ? Hardware::GM : memory_of(tensor.local->position);
    if (tensor.local && tensor.local->made_at == 0) Fault("tensor/unset", call).number("argument", 0).stop();
    if (given == Hardware::L1 && is_matrix && declared == given && operand.format == CubeFormat::NZ &&
        !operand.is_sparse)
        return;
    if (given != Hardware::GM && given != Hardware::UB)
        refuse_cube_form(
            call, "not-emulated/form",
            translatable(
                "a Matmul operand in L1 or L0C, other than a dense A or B that is declared as NZ in L1"));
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
        const MatmulSource& source = engine.sources[side];
        if (source.tensor.origin == nullptr && source.in_l1.made_at == 0 && !engine.kind.readers[side])
            Fault("matmul/no-input", call).text("matrix", side ? "B" : "A").stop();
    }
    if (engine.kind.b.is_sparse &&
        (engine.kind.b.type != DType::Int8 || !engine.sources[1].transposed ||
         engine.sources[static_cast<int>(MatmulInput::Indices)].tensor.origin == nullptr))
        Fault("matmul/sparse", call).stop();
    const MatmulSettings& shape = engine.settings;
    const std::pair<const char*, int64_t> sizes[] = {
        {"singleCoreM", shape.m}, {"singleCoreN", shape.n}, {"singleCoreK", shape.k}, {"M", shape.all_m},
        {"N", shape.all_n},       {"Ka", shape.all_ka},     {"Kb", shape.all_kb}};
    for (const auto& [field, size] : sizes) {
        if (size <= 0) Fault("matmul/empty-shape", call).text("field", field).number("given", size).stop();
    }
}

// Under a splitting policy both vector cores ask for each tile, and each gets one half of it.
void keep_own_half(Session& session) {
    const MatmulTiles policy = session.engine.kind.tiles;
    if (policy != MatmulTiles::HalfOfRows && policy != MatmulTiles::HalfOfColumns) return;
    Tile& tile = session.tile;
    const bool by_rows = policy == MatmulTiles::HalfOfRows;
    int64_t &start = by_rows ? tile.row : tile.column, &length = by_rows ? tile.rows : tile.columns;
    const int64_t half = std::min(length, padded(pieces(length, 2), by_rows ? 1 : kSide));
    if (session.sub_block != 0) start += half;
    length = session.sub_block == 0 ? half : length - half;
}

// The tiles go along M first, `stepN` abreast, or else along N, `stepM` abreast.
bool next_tile(Session& session) {
    const cube::TCubeTiling& t = session.engine.tiling;
    const MatmulSettings& shape = session.engine.settings;
    const int64_t down = pieces(shape.m, t.baseM), across = pieces(shape.n, t.baseN);
    // With partial output, each step along K is a result of its own.
    const int64_t depth = session.engine.kind.config.isPartialOutput ? t.baseK : shape.k,
                  deep = pieces(shape.k, depth);
    const int64_t index = session.next / deep, k = session.next % deep * depth;
    if (index >= down * across) return false;
    ++session.next;
    const bool along_m = t.iterateOrder == 0;
    const int64_t length = along_m ? down : across, lanes = along_m ? across : down,
                  step = along_m ? t.stepN : t.stepM;
    const int64_t first = index / (length * step) * step, abreast = std::min(step, lanes - first),
                  rest = index - first * length;
    const int64_t along = rest / abreast, lane = first + rest % abreast;
    const int64_t row = (along_m ? along : lane) * t.baseM, column = (along_m ? lane : along) * t.baseN;
    session.tile = {row,
                    column,
                    std::min<int64_t>(t.baseM, shape.m - row),
                    std::min<int64_t>(t.baseN, shape.n - column),
                    k,
                    std::min(k + depth, shape.k)};
    keep_own_half(session);
    return true;
}

// A triangular policy passes over the tiles on one side of the diagonal. They are still counted.
bool is_passed_over(const Session& session) {
    const MatmulEngine& engine = session.engine;
    if (session.tile.rows == 0 || session.tile.columns == 0) return true;
    const int64_t below = session.tile.row / engine.tiling.baseM - session.tile.column / engine.tiling.baseN;
    return engine.kind.tiles == MatmulTiles::Upper ? below > 0
                                                   : engine.kind.tiles == MatmulTiles::Lower && below < 0;
}

bool compute_tile(const Call& call, Session& session, bool accumulate, const Local* own = nullptr) {
    const bool is_first = session.next == 0;
    if (!next_tile(session)) return false;
    if (is_first) {
        session.engine.open(call, session.l1_bytes);
        session.engine.forget_inputs();
    }
    if (!is_passed_over(session)) session.engine.multiply(call, session.tile, accumulate, own);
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
    if (kind.c.format == CubeFormat::COLUMN_MAJOR)
        return packed ? std::pair(int64_t{0}, tile.rows) : std::pair(tile.column * rows + tile.row, rows);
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
    if (!is_passed_over(session))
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
    const bool is_split =
        engine.kind.tiles == MatmulTiles::HalfOfRows || engine.kind.tiles == MatmulTiles::HalfOfColumns;
    if (is_split && output.tensor.global) Fault("matmul/halves-to-gm", call).stop();
    if (output.tensor.global) return;
    if (engine.kind.c.format == CubeFormat::COLUMN_MAJOR || (is_split && !output.packed))
        refuse_cube_form(
            call, "not-emulated/form",
            translatable("a Matmul result in UB that is column-major, or split and not written in sequence"));
    const int64_t elements = output.packed
                                 ? result_elements(engine.kind, engine.tiling.baseM, engine.tiling.baseN)
                                 : result_elements(engine.kind, engine.settings.m, engine.settings.n);
    session.staged_result.resize(elements * bits_in(engine.kind.c.type) / 8 + kResultFractal);
}

// Copies an operand from UB to where the cube core can read it.
Global stage_operand(const Call& call, MatmulSource& source, const Local& tensor) {
    const SiteId site = site_id(call);
    for (pipe_t writer : {PIPE_V, PIPE_MTE2}) core->wait(site, PIPE_MTE3, core->signal(site, writer));
    const Global staged = stage(call, tensor, 0, round_up(tensor.size, kBlock), source.staged);
    core->scalar_waits_for(site, PIPE_MTE3);
    return staged;
}

// The vendor's code compares these with 2, so any other number means one buffer.
void settle_buffer_counts(const Call& call, cube::TCubeTiling& t) {
    const std::pair<const char*, int32_t*> counts[] = {
        {"dbL0A", &t.dbL0A}, {"dbL0B", &t.dbL0B}, {"dbL0C", &t.dbL0C}};
    for (const auto& [field, count] : counts) {
        if (*count == 1 || *count == 2) continue;
        if (t.baseM != 0)
            Fault("matmul/buffer-count", call).text("field", field).number("given", *count).report();
        *count = 1;
    }
}

Global workspace_of(const Call& call, const MatmulObject& object) {
    if (object.workspace.origin == nullptr) Fault("matmul/no-workspace", call).stop();
    return object.workspace;
}

// How the matrices of a batch lie, in elements. In BSNGD and SBNGD they are side by side.
struct BatchLayout {
    BatchLayout(LayoutMode mode, int64_t b, int64_t heads, int64_t rows, int64_t columns)
        : abreast(mode == LayoutMode::BSNGD   ? heads
                  : mode == LayoutMode::SBNGD ? b * heads
                                              : 1),
          rows(rows),
          columns(columns) {}
    int64_t pitch() const { return abreast * columns; }
    int64_t start(int64_t matrix) const {
        return matrix / abreast * rows * pitch() + matrix % abreast * columns;
    }
    int64_t abreast, rows, columns;
};

BatchLayout result_layout(const MatmulEngine& engine, bool packed) {
    const cube::TCubeTiling& t = engine.tiling;
    const MatmulOperand& c = engine.kind.c;
    return {packed ? LayoutMode::NORMAL : c.layout, std::max(t.CLayoutInfoB, 1),
            std::max(t.CLayoutInfoN * t.CLayoutInfoG, 1), engine.settings.m,
            padded(engine.settings.n, c.format == CubeFormat::ND_ALIGN ? row_lanes(c.type) : 1)};
}

int64_t batch_size(const Call& call, const MatmulBatch& batch) {
    const int64_t count = std::max(batch.a_count, batch.b_count);
    if (batch.a_count <= 0 || batch.b_count <= 0 || count % batch.a_count != 0 || count % batch.b_count != 0)
        Fault("matmul/batch-counts", call).number("a", batch.a_count).number("b", batch.b_count).stop();
    return count;
}

// Multiplies `rounds` batches, one after another, into GM. Gives the worst tag among the results.
UndefinedTag multiply_batches(const Call& call, Session& session, const MatmulOutput& output,
                              const MatmulBatch& batch, int64_t rounds) {
    MatmulEngine& engine = session.engine;
    const MatmulKind& kind = engine.kind;
    for (const MatmulOperand& operand : {kind.a, kind.b}) {
        if (operand.format != CubeFormat::ND || operand.position != TPosition::GM ||
            kind.c.format == CubeFormat::NZ || kind.c.format == CubeFormat::COLUMN_MAJOR)
            refuse_cube_form(call, "not-emulated/form",
                             translatable("`IterateBatch` on operands that are not ND and in GM"));
    }
    const cube::TCubeTiling& t = engine.tiling;
    const MatmulSettings before = engine.settings;
    MatmulSettings& shape = engine.settings;
    MatmulSource* sources = engine.sources;
    const bool a_turned = sources[0].transposed, b_turned = sources[1].transposed;
    const BatchLayout a(kind.a.layout, std::max(t.ALayoutInfoB, 1),
                        std::max(t.ALayoutInfoN * t.ALayoutInfoG, 1), a_turned ? shape.k : shape.m,
                        a_turned ? shape.m : shape.k);
    const BatchLayout b(kind.b.layout, std::max(t.BLayoutInfoB, 1),
                        std::max(t.BLayoutInfoN * t.BLayoutInfoG, 1), b_turned ? shape.n : shape.k,
                        b_turned ? shape.k : shape.n);
    const BatchLayout c = result_layout(engine, output.packed);
    (a_turned ? shape.all_m : shape.all_ka) = a.pitch();
    (b_turned ? shape.all_kb : shape.all_n) = b.pitch();
    shape.c_pitch = c.pitch();
    const int64_t count = batch_size(call, batch);
    const Global starts[] = {sources[0].tensor, sources[1].tensor, sources[2].tensor};
    UndefinedTag tag = 0;
    on_cube(call, session, [&] {
        for (int64_t product = 0; product < rounds * count; ++product) {
            const int64_t round = product / count, i = product % count;
            const auto place = [&](const BatchLayout& layout, int64_t matrices, int64_t stride) {
                const int64_t matrix = i / (count / matrices);
                return layout.start(round * matrices) + (stride ? matrix * stride : layout.start(matrix));
            };
            const int64_t offsets[] = {place(a, batch.a_count, batch.a_stride),
                                       place(b, batch.b_count, batch.b_stride),
                                       (round * count + i * kind.config.isBiasBatch) * shape.n};
            for (int input = 0; input < 2 + shape.has_bias; ++input)
                sources[input].tensor.address =
                    starts[input].address + offsets[input] * bits_in(starts[input].type) / 8;
            for (session.next = 0; compute_tile(call, session, false);) {
                send_tile(call, session, {output.tensor, output.atomic, false, false},
                          place(c, count, batch.c_stride));
                if (output.tensor.global->origin == &staging_origin)
                    tag = std::max(tag, engine.result_tag(session.tile));
            }
        }
    });
    for (int input = 0; input < 3; ++input) sources[input].tensor = starts[input];
    shape = before;
    return tag;
}

}  // namespace

// The cores of a mixed kernel send each other messages through the system's workspace.
static void check_system_workspace(const Call& call, uint64_t address) {
    constexpr uint64_t kMessageBytes = 848000, kBytesForEachVectorCore = 192 << 10;
    const Allocation* allocation = allocation_near(address);
    if (address != 0 && allocation == nullptr && !request.is_operator) return;  // CANN may have supplied one.
    const uint64_t size =
        allocation ? allocation->size - std::min(allocation->size, address - allocation->begin) : 0;
    const uint64_t reached =
        kMessageBytes + (2 * std::min(request.blocks, resident_blocks()) - 1) * kBytesForEachVectorCore;
    if (size >= architecture().system_workspace_bytes) return;
    Fault("matmul/small-system-workspace", call)
        .number("size", size)
        .number("needed", architecture().system_workspace_bytes)
        .number("is_inferred", size > reached)
        .report();
}

bool matmul_server_returns(const Call& call, const void* workspace) {
    if (running_core(call).kind == CoreKind::Both) return false;
    if (request.cubes_per_block == 0 || request.vectors_per_block == 0)
        Fault(request.cubes_per_block == 0 ? "matmul/no-cube-core" : "matmul/no-vector-core", call).stop();
    check_system_workspace(call, reinterpret_cast<uint64_t>(workspace));
    return core->kind == CoreKind::Cube;
}

void matmul_register(const Call& call, MatmulObject& object, const MatmulKind& kind,
                     const cube::TCubeTiling* given) {
    const bool on_vector = running_core(call).kind == CoreKind::Vector;
    if (!chip_has(Op::Fixpipe))
        refuse_cube_form(call, "not-emulated/form", translatable("the Matmul API on this chip"));
    if (on_vector && request.cubes_per_block == 0) Fault("matmul/no-cube-core", call).stop();
    if (kind.config.intraBlockPartSum || (kind.config.enableMixDualMaster && kind.serves_vectors))
        refuse_cube_form(call, "not-emulated/form",
                         translatable("Matmul with `intraBlockPartSum` or `enableMixDualMaster`"));
    if (kind.tiles == MatmulTiles::Unknown)
        refuse_cube_form(call, "not-emulated/form", translatable("a Matmul policy of the kernel's own"));
    for (const MatmulOperand& operand : {kind.a, kind.b, kind.c}) {
        if (operand.format == CubeFormat::COLUMN_MAJOR && !architecture().extends_cube_api)
            refuse_cube_form(call, "cube/ascend950-form", "CubeFormat::COLUMN_MAJOR");
        if (operand.format > CubeFormat::NZ && operand.format != CubeFormat::COLUMN_MAJOR &&
            operand.format != CubeFormat::ND_ALIGN && operand.format != CubeFormat::VECTOR)
            refuse_cube_form(call, "not-emulated/form",
                             translatable("a Matmul operand in the format ZN, ZZ, NN or SCALAR"));
    }
    if (kind.b.is_sparse) require_on_chip(call, Op::MmadWithSparse, "cube/no-sparse");
    if (kind.a.type == DType::Int4 && !types_of(Op::Mmad).has(kind.a.type))
        Fault("cube/no-int4", call).stop();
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
    session.sub_block = core->sub_block;
    session.engine.kind = kind;
    spend_stages(call, kind, kStagesOfSetUp);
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
    settle_buffer_counts(call, t);
    const cube::Operands operands{bits_in(kind.a.type), false, true, false, kind.b.is_sparse};
    // A constant tiling allows for a bias by default, and the vendor's samples fill L1 with tiles all the
    // same.
    const bool bias_is_optional = kind.fixed.isBias > 0 && (given == nullptr || !given->isBias);
    if (bias_is_optional && cube::TileBytes(t, operands).l1(t) > memory_size(Hardware::L1)) t.isBias = 0;
    check_tiling(call, t, kind, operands);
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
    const bool is_matrix = input == MatmulInput::A || input == MatmulInput::B;
    require_position(call, operand, tensor, is_matrix);
    if (tensor.global && tensor.global->origin == nullptr &&
        (is_matrix ? !engine.kind.readers[input == MatmulInput::B]
                   : input != MatmulInput::Bias || engine.tiling.isBias))
        Fault("global/unset", call).number("argument", 0).stop();
    if (transposed && !operand.transposable)
        Fault("matmul/not-transposable", call).number("argument", 0).report();
    if (input == MatmulInput::Bias) {
        if (!engine.tiling.isBias || !engine.kind.config.enableSetBias)
            return Fault("matmul/bias-disabled", call).place("registered", session.registered_at).report();
        const bool floating = is_floating(engine.kind.a.type);
        const bool widens = floating && operand.type == DType::BFloat16 && architecture().extends_cube_api;
        if (!widens && !(floating ? kFloats : TypeSet{DType::Int32}).has(operand.type))
            Fault("cube/bias-type", call)
                .number("argument", 0)
                .text("type", type_name(operand.type))
                .text("c", floating ? "float" : "int32_t")
                .stop();
        engine.settings.has_bias = true;
    }
    if (input == MatmulInput::Scales) engine.settings.has_scales = true;
    if (is_matrix) session.next = session.handed_over = 0;
    MatmulSource& source = engine.sources[static_cast<int>(input)];
    source.transposed = transposed != (is_matrix && operand.format == CubeFormat::COLUMN_MAJOR);
    source.staged.clear();
    source.in_l1 = {};
    if (tensor.global)
        source.tensor = *tensor.global;
    else if (memory_of(tensor.local->position) == Hardware::UB)
        source.tensor = stage_operand(call, source, *tensor.local);
    else
        source.in_l1 = core == session.cube ? *tensor.local : for_cube(*tensor.local);
}

bool matmul_iterate(const Call& call, MatmulObject& object, bool accumulate, bool waits, const Local* own) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return false;
    check_ready(call, session);
    if (own != nullptr && core != session.cube) Fault("matmul/no-l0c", call).number("argument", 1).stop();
    session.runs_ahead = !waits;
    bool computed = false;
    on_cube(call, session, [&] { computed = compute_tile(call, session, accumulate, own); });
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

int64_t matmul_next_tile(const Call& call, MatmulObject& object) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return 0;
    const int64_t start = session.handed_over++ * session.engine.tiling.baseM * session.engine.tiling.baseN;
    Global place = workspace_of(call, object);
    place.address += start * bits_in(place.type) / 8;
    matmul_get_tile(call, object, {AnyTensor(place), 0, true, true});
    return start;
}

void matmul_iterate_batch(const Call& call, MatmulObject& object, const MatmulOutput& output,
                          const MatmulBatch& batch) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    check_ready(call, session);
    prepare_output(call, session, output);
    if (output.tensor.global) {
        multiply_batches(call, session, output, batch, 1);
        return output.waits ? await_reply(call, session) : void();
    }
    const DType type = session.engine.kind.c.type;
    const BatchLayout c = result_layout(session.engine, output.packed);
    const int64_t elements = c.start(batch_size(call, batch) - 1) + (c.rows - 1) * c.pitch() + c.columns;
    session.staged_result.resize(elements * bits_in(type) / 8 + kResultFractal);
    const AnyTensor staged(Global{session.staged_result.data(), &staging_origin, 0, 0, type});
    const UndefinedTag tag =
        multiply_batches(call, session, {staged, 0, output.packed, true},
                         {batch.a_count, batch.b_count, batch.a_stride, batch.b_stride}, 1);
    fetch_result(call, session, *output.tensor.local, 0, 1, elements, 0, tag);
}

void matmul_iterate_batches(const Call& call, MatmulObject& object, int64_t rounds, const MatmulBatch& batch,
                            bool packed, bool waits) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return;
    if (!session.engine.kind.config.isNBatch) return Fault("matmul/not-n-batch", call).report();
    check_ready(call, session);
    session.handed_over = 0;
    multiply_batches(call, session, {AnyTensor(workspace_of(call, object)), 0, packed, waits}, batch, rounds);
    if (waits) await_reply(call, session);
}

int64_t matmul_next_batch(const Call& call, MatmulObject& object, const MatmulBatch& batch,
                          const Local* copy) {
    Session& session = session_of(call, object);
    if (session.cube == nullptr) return 0;
    Global from = workspace_of(call, object);
    await_reply(call, session);
    const int64_t count = batch_size(call, batch), bits = bits_in(from.type);
    // The form that returns a tensor steps on by whole matrices, whatever their layout.
    const BatchLayout c = result_layout(session.engine, copy == nullptr);
    const int64_t start = c.start(session.handed_over++ * count);
    if (copy == nullptr) return start;
    from.address += start * bits / 8;
    const bool abreast = c.abreast > 1;
    const int64_t run = count * c.columns * bits / 8 / kBlock,
                  gap = abreast ? c.pitch() * bits / 8 / kBlock - run : 0;
    copy_blocks(call, *copy, from, {c.rows, run, gap, gap});
    core->wait(site_id(call), PIPE_V, core->signal(site_id(call), PIPE_MTE2));
    return start;
}

void matmul_wait(const Call& call, MatmulObject& object) { await_reply(call, session_of(call, object)); }

void matmul_end(const Call& call, MatmulObject& object) {
    Session& session = session_of(call, object);
    session.next = session.handed_over = 0;
    session.has_tile = session.tile_taken = session.runs_ahead = false;
}

}  // namespace ascendlab
