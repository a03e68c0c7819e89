#include "matmul_engine.h"

#include <cstring>

namespace ascendlab {
namespace {

using cube::padded;
using cube::pieces;

// What the Matmul objects on one cube core share.
struct Workshop {
    struct LastUse {
        Local tensor;
        pipe_t pipe;
        Signal signal;
    };
    uint32_t owner = ~0U;
    std::vector<LastUse> last_uses;
    uint32_t input_turn = 0, result_turn = 0;
    bool l1_is_shared = false;
    MatmulEngine *last_in_l1 = nullptr, *last_in_l0c = nullptr;
};

Workshop& workshop() {
    static std::map<const Core*, Workshop> all;
    Workshop& mine = all[core];
    if (mine.owner != core->index) (mine = {}).owner = core->index;
    return mine;
}

// Runs `work` on `pipe`, with the flags that order it against other pipes' uses of these buffers.
template <typename Work>
void ordered(const Call& call, pipe_t pipe, std::initializer_list<Local> buffers, Work work,
             bool has_unit_flag = false) {
    std::vector<Workshop::LastUse>& uses = workshop().last_uses;
    const SiteId site = site_id(call);
    for (const Local& buffer : buffers) {
        for (size_t i = 0; i < uses.size(); ++i) {
            const Workshop::LastUse& use = uses[i];
            const Local& other = use.tensor;
            if (other.position != buffer.position || other.begin >= buffer.end || buffer.begin >= other.end)
                continue;
            const bool known = core->clocks[pipe].own.at[use.pipe] >= use.signal.clock.own.at[use.pipe];
            if (!known && (use.pipe != pipe || pipe == PIPE_MTE2))
                core->wait(site, pipe, use.signal,
                           has_unit_flag && buffer.position == TPosition::CO1 ? kUnitFlag : 0);
            if (other.begin >= buffer.begin && other.end <= buffer.end) uses.erase(uses.begin() + i--);
        }
    }
    work();
    const Signal done = core->signal(site, pipe);
    for (const Local& buffer : buffers) {
        if (buffer.size > 0) uses.push_back({buffer, pipe, done});
    }
}

Local buffer(const Call& call, TPosition position, DType type, int64_t address, int64_t bytes) {
    const uint32_t begin = address, end = address + bytes;
    return {begin, end - begin, begin, end, -1, site_id(call), 0, position, type};
}

Local shifted(Local tensor, int64_t bytes) {
    tensor.address += bytes;
    return tensor;
}

Global shifted(Global tensor, int64_t elements) {
    tensor.address += elements * bits_in(tensor.type) / 8;
    return tensor;
}

QuantMode_t quant_mode(const Call& call, DType from, DType to, const MatmulSettings& settings) {
    const bool is_scaled = settings.has_scale || settings.has_scales;
    const bool is_wide = from == to || (from == DType::Float && bits_in(to) == 16);
    if (is_wide && !(is_scaled && from == DType::Float && architecture().extends_cube_api))
        return from == to ? NoQuant : to == DType::Half ? F322F16 : F322BF16;
    if (!is_scaled)
        Fault("matmul/no-scale", call).text("source", type_name(from)).text("target", type_name(to)).stop();
    const bool from_float = from == DType::Float;
    const QuantMode_t scalar = to == DType::Float      ? QF322F32_PRE
                               : to == DType::Half     ? (from_float ? QF322F16_PRE : DEQF16)
                               : to == DType::BFloat16 ? (from_float ? QF322BF16_PRE : QS322BF16_PRE)
                               : from_float            ? QF322B8_PRE
                                                       : REQ8;
    return static_cast<QuantMode_t>(scalar + settings.has_scales);
}

// The MDL template fetches several steps of K in one copy; the others fetch one tile at a time.
bool fetches_in_bulk(const MatmulKind& kind) {
    return kind.config.doMultiDataLoad || kind.config.doSpecialMDL;
}

// The scalar unit's work in the vendor's library, in stages of about equal length. With a constant tiling,
// the compiler has done the work of one stage in each step and each fetch.
constexpr uint32_t kStagesOfAStep = 3, kStagesOfAFetch = 1, kStagesOfATile = 2;

}  // namespace

void spend_stages(const Call& call, const MatmulKind& kind, uint32_t stages) {
    if (kind.fixed.baseM > 0) --stages;
    if (stages == 0) return;
    Event& event = new_event(site_id(call), PIPE_S, EventKind::Work);
    event.opcode = Op::MatmulControl;
    event.count = stages;
}

void check_tiling(const Call& call, const cube::TCubeTiling& t, const MatmulKind& kind,
                  const cube::Operands& operands) {
    const auto require = [&](bool holds, const char* code, const char* field, int64_t given, int64_t wanted) {
        if (!holds)
            Fault(code, call).text("field", field).number("given", given).number("wanted", wanted).stop();
    };
    if (t.baseM == 0 && t.baseN == 0 && t.singleCoreM == 0) Fault("matmul/empty-tiling", call).stop();
#define POSITIVE(field) require(t.field > 0, "matmul/not-positive", #field, t.field, 1)
    POSITIVE(baseM), POSITIVE(baseN), POSITIVE(baseK), POSITIVE(stepM), POSITIVE(stepN), POSITIVE(stepKa),
        POSITIVE(stepKb), POSITIVE(depthA1), POSITIVE(depthB1);
#undef POSITIVE
    require(t.baseM % 16 == 0, "matmul/base-unit", "baseM", t.baseM, 16);
    require(t.baseN % 16 == 0, "matmul/base-unit", "baseN", t.baseN, 16);
    const int64_t k_unit = operands.is_sparse ? operands.k_unit() : operands.lanes();
    require(t.baseK % k_unit == 0, "matmul/base-unit", "baseK", t.baseK, k_unit);
    require(t.iterateOrder == 0 || t.iterateOrder == 1, "matmul/order", "iterateOrder", t.iterateOrder, 1);
    if (fetches_in_bulk(kind)) {
        const int64_t a_step = int64_t{t.stepM} * t.stepKa, b_step = int64_t{t.stepN} * t.stepKb;
        require(t.depthA1 >= a_step, "matmul/depth", "depthA1", t.depthA1, a_step);
        require(t.depthB1 >= b_step, "matmul/depth", "depthB1", t.depthB1, b_step);
    }

    const cube::TileBytes tile(t, operands);
    const auto fits = [&](Hardware memory, const char* sides, int64_t rows, int64_t columns, int64_t bytes,
                          int64_t copies) {
        if (bytes >= 0 && bytes <= memory_size(memory) / copies) return;
        Fault("matmul/tile-too-large", call)
            .text("memory", memory_name(memory))
            .text("sides", sides)
            .number("rows", rows)
            .number("columns", columns)
            .number("bytes", bytes)
            .number("copies", copies)
            .number("capacity", memory_size(memory))
            .stop();
    };
    fits(Hardware::L0A, "`baseM` x `baseK`", t.baseM, t.baseK, tile.a, t.dbL0A);
    fits(Hardware::L0B, "`baseK` x `baseN`", t.baseK, t.baseN, tile.b, t.dbL0B);
    fits(Hardware::L0C, "`baseM` x `baseN`", t.baseM, t.baseN, tile.c, t.dbL0C);
    fits(Hardware::BIAS, "1 x `baseN`", 1, t.baseN, tile.bias, 1);
    if (tile.l1(t) > memory_size(Hardware::L1)) {
        Fault("matmul/l1-overflow", call)
            .number("a_tiles", t.depthA1)
            .number("a_bytes", tile.a)
            .number("b_tiles", t.depthB1)
            .number("b_bytes", tile.b)
            .number("bytes", tile.l1(t))
            .number("capacity", memory_size(Hardware::L1))
            .stop();
    }
}

cube::Operands MatmulEngine::operands() const {
    return {bits_in(kind.a.type), sources[0].transposed, sources[1].transposed, settings.has_scales,
            kind.b.is_sparse};
}

void MatmulEngine::forget_inputs() {
    for (Cache& cache : caches_)
        std::fill(cache.held.begin(), cache.held.end(), std::pair<int64_t, int64_t>(-1, -1));
}

// Lays out L1. This waits for the first product, because transposing changes the size of a tile.
void MatmulEngine::open(const Call& call, uint32_t l1_bytes) {
    check_tiling(call, tiling, kind, operands());
    const cube::TileBytes tile(tiling, operands());
    // A float tile whose K runs down its rows is padded to whole fractals in L1, though not in L0B.
    const int64_t b_bytes =
        sources[1].transposed ? tile.b : tile.b / tiling.baseK * padded(tiling.baseK, kSide);
    const int64_t sizes[] = {sources[0].in_l1.made_at ? 0 : tile.a, sources[1].in_l1.made_at ? 0 : b_bytes},
                  steps[] = {tiling.stepKa, tiling.stepKb};
    int64_t depths[] = {tiling.depthA1, std::max<int64_t>(1, tiling.depthB1 * tile.b / b_bytes)};
    const auto total = [&] { return depths[0] * sizes[0] + depths[1] * sizes[1] + tile.bias + tile.scales; };
    // What TSCM has taken leaves room for fewer tiles.
    while (total() > l1_bytes && depths[0] + depths[1] > 2) --depths[depths[1] > depths[0]];
    const int64_t needed = total();
    if (needed > l1_bytes)
        Fault("matmul/no-room-beside-tscm", call).number("bytes", needed).number("left", l1_bytes).stop();
    if (!caches_[0].held.empty() && needed == l1_end_ - caches_[0].address && l1_end_ <= l1_bytes) return;
    LocalMemory& l1 = core->memory(Hardware::L1);
    const bool has_room = l1.claimed + needed <= l1_bytes;
    workshop().l1_is_shared |= !has_room;
    uint32_t address = has_room ? l1.claimed : l1_bytes - needed;
    l1_end_ = address + needed;
    if (has_room) l1.claimed += needed;
    for (int side = 0; side < 2; ++side) {
        const int64_t step = fetches_in_bulk(kind) ? std::min(steps[side], depths[side]) : 1;
        caches_[side] = {address,
                         static_cast<uint32_t>(step * sizes[side]),
                         step * tiling.baseK,
                         {static_cast<size_t>(depths[side] / step), {-1, -1}}};
        address += depths[side] * sizes[side];
    }
    rows_address_ = address;
}

// Brings to L1, unless it is there, the piece that holds `count` rows of A or columns of B at depth `k`.
MatmulEngine::Piece MatmulEngine::fetch(const Call& call, MatmulInput input, int64_t first, int64_t count,
                                        int64_t k) {
    const bool is_a = input == MatmulInput::A;
    Cache& cache = caches_[!is_a];
    const MatmulSource& source = sources[!is_a];
    const bool k_down = is_a == source.transposed;
    const int64_t unit = k_down ? operands().square() : kSide;
    if (source.in_l1.made_at != 0) {
        const int64_t height = padded(k_down ? settings.k : is_a ? settings.m : settings.n, unit);
        const int64_t blocks = k_down ? first / row_lanes(kind.a.type) * height : first;
        return {shifted(source.in_l1, blocks * kBlock), height, k, k_down};
    }
    const int64_t start = k / cache.depth * cache.depth, depth = std::min(cache.depth, settings.k - start);
    size_t slot =
        std::find(cache.held.begin(), cache.held.end(), std::pair(first, start)) - cache.held.begin();
    const bool missing = slot == cache.held.size();
    if (missing) cache.held[slot = cache.next++ % cache.held.size()] = {first, start};
    const bool is_sparse = !is_a && kind.b.is_sparse;
    const Piece piece{
        buffer(call, TPosition::A1, kind.a.type, cache.address + slot * cache.slot_bytes, cache.slot_bytes),
        padded(k_down ? depth : count, unit), k - start, k_down, is_sparse ? cache.slot_bytes / 2 : 0};
    if (!missing) return piece;
    spend_stages(call, kind, kStagesOfAFetch);
    ordered(call, PIPE_MTE2, {piece.tensor},
            [&] { copy_in(call, input, piece, first, count, start, depth); });
    return piece;
}

// As it begins on one piece, the MDL template asks for the next, if that does not evict the one in use.
void MatmulEngine::fetch_ahead(const Call& call, MatmulInput input, int64_t first, int64_t count, int64_t k,
                               int64_t k_end) {
    const Cache& cache = caches_[input != MatmulInput::A];
    if (fetches_in_bulk(kind) && k % cache.depth == 0 && k + cache.depth < k_end && cache.held.size() > 1 &&
        cache.held[cache.next % cache.held.size()] != std::pair(first, k))
        fetch(call, input, first, count, k + cache.depth);
}

void MatmulEngine::copy_in(const Call& call, MatmulInput input, const Piece& piece, int64_t first,
                           int64_t count, int64_t k, int64_t depth) {
    const bool is_a = input == MatmulInput::A, k_down = piece.k_down;
    const MatmulSource& source = sources[!is_a];
    if (const TileReader read = kind.readers[!is_a]) {
        const AscendC::LocalTensor<int8_t> place(piece.tensor);
        const uint64_t info = settings.user_info, data = settings.user_data;
        if (is_a)
            return read(place, source.tensor.address, first / tiling.baseM, k / tiling.baseK, count, depth,
                        info, data);
        return read(place, source.tensor.address, k / tiling.baseK, first / tiling.baseN, depth, count, info,
                    data);
    }
    // A tensor that came from UB holds just this core's share.
    const bool own = !source.staged.empty();
    int64_t k_size = own ? settings.k : is_a ? settings.all_ka : settings.all_kb;
    const int64_t other_size = is_a ? (own ? settings.m : settings.all_m) : own ? settings.n : settings.all_n;
    const int64_t lanes = row_lanes(kind.a.type), height = piece.height;
    if (piece.indices != 0) {
        k /= 2, depth = pieces(depth, 2), k_size = pieces(k_size, 2);
        // The indices are NZ, with 8 bytes for each row of one of B's fractals.
        const int64_t all_rows = padded(other_size, kSide);
        copy_blocks(call, shifted(piece.tensor, piece.indices),
                    shifted(sources[static_cast<int>(MatmulInput::Indices)].tensor,
                            (k / lanes * all_rows + first) * 8),
                    {pieces(depth, lanes), height / 4, (all_rows - height) / 4, 0});
    }
    const int64_t rows = k_down ? depth : count, columns = k_down ? count : depth;
    const int64_t row = k_down ? k : first, column = k_down ? first : k;
    if ((is_a ? kind.a : kind.b).format == CubeFormat::NZ) {
        const int64_t all_rows = padded(k_down ? k_size : other_size, kSide);
        return copy_blocks(call, piece.tensor, shifted(source.tensor, column * all_rows + row * lanes),
                           {pieces(columns, lanes), rows, all_rows - rows, height - rows});
    }
    const uint64_t bits = bits_in(kind.a.type), pitch = padded(k_down ? other_size : k_size, own ? lanes : 1);
    copy_to_nz(call, piece.tensor, shifted(source.tensor, row * pitch + column),
               {1, uint64_t(rows), ceil_div(columns * bits, 8), 0, pitch * bits / 8,
                uint64_t(height) * kBlock, kBlock, 0});
}

// Moves `count` rows of A or columns of B, `depth` deep, from their piece in L1 to L0A or L0B.
void MatmulEngine::load(const Call& call, const Local& dst, const Piece& piece, int64_t count,
                        int64_t depth) {
    const bool is_a = dst.position == TPosition::A2;
    const int64_t lanes = row_lanes(dst.type), k1 = pieces(depth, lanes), groups = pieces(count, lanes);
    const Local from =
        shifted(piece.tensor, piece.k_down ? 0 : piece.k_offset / lanes * piece.height * kBlock);
    const int64_t across = pieces(count, kSide);
    if (piece.indices != 0) {
        const uint16_t start = piece.k_offset / lanes / 2 * across;
        return load_sparse(call, dst, piece.tensor, shifted(piece.tensor, piece.indices),
                           {start, pieces(k1, 2) * across, 1, 0, 0, false, 0});
    }
    if (chip_has(Op::LoadGrid) && !(piece.k_down && lanes < kSide)) {
        // Where int8_t rows end in the middle of a square, each band overwrites the padding of the one
        // before.
        const int64_t height = piece.height / kSide, parts = lanes / kSide;
        return load_fractals(call, Op::LoadGrid, dst, from,
                             piece.k_down ? FractalLoad{piece.k_offset / kSide,
                                                        {groups, height, parts},
                                                        {k1, parts, is_a ? across : groups * parts},
                                                        true}
                                          : FractalLoad{0, {across, 1, 1}, {k1, height, across}});
    }
    if (!is_a && !piece.k_down) {
        // One load does it, unless the piece has other tiles' columns too.
        const int64_t bands = piece.height == across * kSide ? k1 : 1;
        for (int64_t i = 0; i < k1; i += bands)
            load_2d(call, shifted(dst, i * across * kFractal), shifted(from, i * piece.height * kBlock),
                    {0, bands * across, 1, 0, 0, false, 0});
        return;
    }
    if (piece.k_down && lanes > kSide) {
        const uint16_t down = piece.height / lanes, start = piece.k_offset / lanes, parts = lanes / kSide;
        for (int64_t i = 0; i < (is_a ? groups : k1); ++i) {
            if (is_a)
                load_squares(call, shifted(dst, i * parts * k1 * kFractal), from,
                             AscendC::LoadData2dTransposeParams{uint16_t(i * down + start), k1, 1, 0,
                                                                uint16_t(k1 - 1)});
            else
                load_squares(call, shifted(dst, i * parts * groups * kFractal), from,
                             AscendC::LoadData2dTransposeParams{uint16_t(start + i), groups, down,
                                                                uint16_t(parts - 1), 0});
        }
        return;
    }
    ImageWindow window;
    window.channelSize = window.kExtension = (piece.k_down ? groups : k1) * lanes;
    window.mExtension = piece.k_down ? depth : count;
    window.mStartPt = piece.k_down ? piece.k_offset : 0;
    window.enTranspose = piece.k_down;
    set_image(call, 1, piece.height, window.padList, false);
    set_image_repeat(call, {});
    load_3d(call, dst, from, window);
}

// Brings the bias, or the scales, of the tile's columns to L1.
Local MatmulEngine::fetch_row(const Call& call, MatmulInput input, const Tile& tile) {
    const Global& source = sources[static_cast<int>(input)].tensor;
    const cube::TileBytes bytes(tiling, operands());
    const Local place =
        input == MatmulInput::Bias
            ? buffer(call, TPosition::A1, source.type, rows_address_, bytes.bias)
            : buffer(call, TPosition::A1, source.type, rows_address_ + bytes.bias, bytes.scales);
    ordered(call, PIPE_MTE2, {place}, [&] {
        copy_to_nz(call, place, shifted(source, tile.column),
                   {1, 1, uint64_t(tile.columns) * bits_in(source.type) / 8, 0, 0, kBlock, kBlock, 0});
    });
    return place;
}

// Several objects may each have a tile waiting in L0C. Whoever loses the place keeps a copy, and puts it
// back.
void MatmulEngine::take_l0c() {
    MatmulEngine*& last = workshop().last_in_l0c;
    if (last == this) return;
    settle_l0c();
    LocalMemory& l0c = core->memory(Hardware::L0C);
    if (last != nullptr) {
        const Local& theirs = last->result_;
        last->parked_.assign(l0c.data + theirs.begin, l0c.data + theirs.end);
        last->parked_.insert(last->parked_.end(), l0c.undefined_tags + theirs.begin,
                             l0c.undefined_tags + theirs.end);
    }
    if (const size_t size = parked_.size() / 2) {
        std::memcpy(l0c.data + result_.begin, &parked_[0], size);
        std::memcpy(l0c.undefined_tags + result_.begin, &parked_[size], size);
    }
    last = this;
}

void MatmulEngine::multiply(const Call& call, const Tile& tile, bool accumulate, const Local* own) {
    Workshop& shop = workshop();
    if (shop.l1_is_shared && shop.last_in_l1 != this) forget_inputs();
    shop.last_in_l1 = this;
    if (own == nullptr) take_l0c();
    const cube::TileBytes bytes(tiling, operands());
    const DType type = kind.a.type, sum = is_floating(type) ? DType::Float : DType::Int32;
    accumulate &= own != nullptr || result_.size > 0;
    if (own != nullptr)
        result_ = *own;
    else if (!accumulate)
        result_ = buffer(call, TPosition::CO1, sum, shop.result_turn++ % tiling.dbL0C * bytes.c, bytes.c);

    const bool biased = settings.has_bias && !accumulate && tile.k_begin == 0;
    const Local table = buffer(call, TPosition::C2, sum, 0, biased ? memory_size(Hardware::BIAS) : 0);
    if (biased) {
        const Local row = fetch_row(call, MatmulInput::Bias, tile);
        ordered(call, PIPE_MTE1, {table, row}, [&] {
            load_table(call, table, row,
                       TableCopy{1, round_up(tile.columns * bits_in(row.type) / 8, 64), 0, 0});
        });
    }
    set_hf32(call, settings.hf32);
    set_hf32_rounding(call, settings.hf32_ties_away);
    for (int64_t k = tile.k_begin; k < tile.k_end; k += tiling.baseK, ++shop.input_turn) {
        const int64_t depth = std::min<int64_t>(tiling.baseK, settings.k - k);
        const Local a = buffer(call, TPosition::A2, type, shop.input_turn % tiling.dbL0A * bytes.a, bytes.a);
        const Local b =
            buffer(call, TPosition::B2, kind.b.type, shop.input_turn % tiling.dbL0B * bytes.b, bytes.b);
        const Piece left = fetch(call, MatmulInput::A, tile.row, tile.rows, k);
        const Piece right = fetch(call, MatmulInput::B, tile.column, tile.columns, k);
        fetch_ahead(call, MatmulInput::A, tile.row, tile.rows, k, tile.k_end);
        fetch_ahead(call, MatmulInput::B, tile.column, tile.columns, k, tile.k_end);
        spend_stages(call, kind, kStagesOfAStep);
        ordered(call, PIPE_MTE1, {a, b, left.tensor, right.tensor}, [&] {
            load(call, a, left, tile.rows, depth);
            load(call, b, right, tile.columns, depth);
        });
        // With m = 1 the cube unit would read A as a plain row.
        const int64_t columns =
            right.k_down && bits_in(type) < 16 ? padded(tile.columns, row_lanes(type)) : tile.columns;
        AscendC::MmadParams params(std::max<int64_t>(tile.rows, 2), columns, depth, 0, biased && k == 0,
                                   k == tile.k_begin && !biased && !accumulate);
        params.kDirectionAlign = left.k_down;
        ordered(
            call, PIPE_M, {a, b, own ? Local{} : result_, k == 0 ? table : Local{}},
            [&] {
                if (kind.b.is_sparse)
                    sparse_mmad(call, result_, a, b, params);
                else
                    mmad(call, result_, a, b, nullptr, params);
                if (pieces(params.m, kSide) * pieces(params.n, kSide) < 10) barrier(call, PIPE_M);
            },
            kind.config.enUnitFlag);
    }
}

UndefinedTag MatmulEngine::result_tag(const Tile& tile) const {
    const UndefinedTag* tags = core->memory(Hardware::L0C).undefined_tags + result_.begin;
    const UndefinedTag worst = highest_tag(tags, padded(tile.rows, kSide) * padded(tile.columns, kSide) * 4);
    return (worst & kComputed) != 0 ? worst : 0;
}

void MatmulEngine::call_writer(const Tile& tile, const TileTarget& target, const FixpipeJob& usual,
                               const Local& scales) {
    AscendC::DataCopyOutParams params;
    params.quantMode = usual.quant;
    params.cBurstNum = pieces(tile.columns, kSide);
    params.burstLen = tile.rows * kResultRow / kBlock;
    const bool in_blocks = kind.c.format == CubeFormat::NZ && !architecture().extends_cube_api;
    params.dstStride = usual.stride / (in_blocks ? row_lanes(kind.c.type) : 1);
    params.oriNSize = kind.c.format == CubeFormat::NZ ? 0 : tile.columns;
    params.quantScalar = settings.scale;
    params.curM = tile.row / tiling.baseM;
    params.curN = tile.column / tiling.baseN;
    if (scales.size > 0)
        params.cbufWorkspaceAddr =
            reinterpret_cast<uint64_t>(core->memory(Hardware::L1).data + scales.address);
    kind.write_c(target.tensor.address, AscendC::LocalTensor<int8_t>(result_), &params, settings.user_info,
                 settings.user_data);
}

void MatmulEngine::copy_out(const Call& call, const Tile& tile, const TileTarget& target) {
    spend_stages(call, kind, kStagesOfATile);
    take_l0c();
    const bool as_nz = kind.c.format == CubeFormat::NZ, splits = as_nz && kind.config.isEnableChannelSplit;
    const int64_t bits = bits_in(kind.c.type), group = splits || bits == 8 ? kBlock : kSide * bits / 8;
    const int64_t columns =
        kind.c.format == CubeFormat::ND_ALIGN ? padded(tile.columns, row_lanes(kind.c.type)) : tile.columns;
    const FixpipeJob job{as_nz                                       ? AscendC::CO2Layout::NZ
                         : kind.c.format == CubeFormat::COLUMN_MAJOR ? AscendC::CO2Layout::COLUMN_MAJOR
                                                                     : AscendC::CO2Layout::ROW_MAJOR,
                         uint64_t(tile.rows),
                         uint64_t(columns),
                         round_up(tile.rows, kSide),
                         uint64_t(target.pitch * (as_nz ? group * 8 / bits : 1)),
                         quant_mode(call, result_.type, kind.c.type, settings),
                         settings.scale,
                         kind.config.enableRelu,
                         0,
                         splits};
    const Local scales = settings.has_scales ? fetch_row(call, MatmulInput::Scales, tile) : Local{};
    const auto before = std::tuple(core->atomic, core->atomic_type, core->atomic_set_at);
    std::tie(core->atomic, core->atomic_type, core->atomic_set_at) =
        std::tuple(target.atomic, kind.c.type, site_id(call));
    ordered(
        call, PIPE_FIX, {result_, scales},
        [&] {
            if (kind.write_c != nullptr) return call_writer(tile, target, job, scales);
            fixpipe(call, target.tensor, result_, settings.has_scales ? &scales : nullptr, job);
        },
        kind.config.enUnitFlag);
    std::tie(core->atomic, core->atomic_type, core->atomic_set_at) = before;
}

}  // namespace ascendlab
