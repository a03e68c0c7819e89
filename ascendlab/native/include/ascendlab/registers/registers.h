// The registers of a vector function, and the library's instructions on them, with their types erased.
// `AscendC::Reg` and the C API are both thin layers over this.
//
// An address is a `__ubuf__` pointer cast to a number. A scalar is the `bits_of` a value of the lanes' type.
// A lane that a mask leaves out becomes 0, unless the call `merges`. Any destination may be a source too.
#pragma once

#include "ascendlab/compare_select.h"
#include "ascendlab/elementwise.h"
#include "ascendlab/opcodes.h"
#include "ascendlab/reductions.h"

namespace ascendlab::reg {

constexpr uint32_t kRegisterBytes = 256;

struct Register {
    uint8_t data[kRegisterBytes];
    uint8_t tags[kRegisterBytes];  // As memory's: 0 where the data is defined.
    const uint8_t* recorded;       // Where a replay's log has the value.
    uint32_t newest_load;          // Of those that the value depends on.
};
// Makes every lane undefined.
void declare_register(const Call&, Register*, int count);

// One register, or two that hold the low and the high halves of 64 lanes of 8 bytes.
struct Vector {
    Register* registers;
    DType type;
    uint8_t lane_bytes;
    uint8_t count;
};

template <typename T, int Count = 1>
struct Registers {
    using ActualT = T;
    Registers(ASCENDLAB_SITE) { declare_register({"RegTensor", site}, reg, Count); }
    ASCENDLAB_INLINE Vector view() const {
        return {const_cast<Register*>(reg), dtype_of<T>(), sizeof(T), Count};
    }
    Register reg[Count];
};

// A bit for each byte of a register. A lane is on if the bit of its first byte is.
struct Mask {
    Mask() {}
    uint8_t on[kRegisterBytes];
    uint8_t tags[kRegisterBytes];
    uint32_t newest_load = 0;
    uint16_t made_at = 0;    // 0 until something sets it.
    uint8_t lane_bytes = 0;  // What it was made for, if by a pattern or a count.
    bool ends_a_count = false;
};

struct AddressRegister {
    uint32_t bytes = 0;
};

// Stands for the 32 bytes that an unaligned load has read ahead, or that an unaligned store holds back.
struct UnalignedRegister {
    int32_t blocks[2] = {-1, -1};  // Of UB: a load may go on in either.
};

// Masks. `lane_bytes` is 4 for a pair of registers.

enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
Mask pattern_mask(const Call&, uint32_t lane_bytes, MaskPattern);
// Takes a register's lanes off `count`.
Mask counted_mask(const Call&, uint32_t lane_bytes, uint32_t& count);
// From what SetVectorMask set.
Mask core_mask(const Call&, uint32_t lane_bytes);
// From a bit for each lane, in the `part`th stretch of that many bits.
void mask_from_register(const Call&, Mask& dst, Vector src, uint32_t part);
enum class MaskLogic : uint8_t { Move, Not, And, Or, Xor, Select };
// Pass `first` twice where there is one source. A null mask is all ones.
void combine_masks(const Call&, MaskLogic, Mask& dst, const Mask& first, const Mask& second, const Mask*);
void interleave_masks(const Call&, bool undoes, uint32_t lane_bytes, Mask& dst0, Mask& dst1,
                      const Mask& first, const Mask& second);
void pack_mask(const Call&, bool undoes, bool upper_half, Mask& dst, const Mask& src);

// Loads and stores.

struct LoadForm {
    enum Kind : uint8_t {
        Whole,
        Broadcast,     // One unit to every lane.
        Twice,         // Each unit of half a register, twice.
        EveryOther,    // The even units of two registers' worth.
        Widened,       // Each unit, and then one of zeros.
        WidenedFour,   // Each unit, and then three of zeros.
        Block,         // 32 bytes to every block.
        UnitToBlock,   // Each of 8 units fills a block.
        Deinterleaved  // Even units to the first register, odd units to the second.
    } kind = Whole;
    uint8_t unit = 1;  // In bytes.
};
struct StoreForm {
    enum Kind : uint8_t {
        Whole,
        First,      // One unit, whatever the mask.
        LowHalves,  // Of each unit, side by side.
        LowQuarters,
        Interleaved  // The units of two registers in turn, whatever the mask.
    } kind = Whole;
    uint8_t unit = 0;  // In bytes; 0 for the lane's.
};
void load_register(const Call&, LoadForm, Vector dst, uint64_t address, Register* second = nullptr);
void store_register(const Call&, StoreForm, uint64_t address, Vector src, const Mask&,
                    const Register* second = nullptr);
// Eight blocks, `stride` blocks apart.
void load_blocks(const Call&, Vector dst, uint64_t address, uint32_t stride, const Mask&);
void store_blocks(const Call&, uint64_t address, Vector src, uint32_t stride, const Mask&);

// With a null UnalignedRegister, a load or store stands alone. `step` is how far the address then moves.
void prepare_unaligned_load(const Call&, UnalignedRegister&, uint64_t address);
void load_unaligned(const Call&, Vector dst, UnalignedRegister*, uint64_t address, uint64_t step);
void store_unaligned(const Call&, uint64_t address, Vector src, UnalignedRegister*, uint64_t bytes);
// Stores what the last `squeeze` kept, as far past `address` as the register AR says.
void store_squeezed(const Call&, uint64_t address, Vector src, UnalignedRegister&, bool advances);
// `end` is where the stores ended, or 0 if the caller cannot say.
void finish_unaligned_stores(const Call&, UnalignedRegister&, uint64_t end);
// AR. These two work outside a vector function too.
uint64_t squeezed_bytes(const Call&);
void clear_squeezed_bytes(const Call&);

enum class MaskForm : uint8_t { Whole, Twice, EveryOther };  // A store has no Twice.
void load_mask(const Call&, MaskForm, Mask& dst, uint64_t address);
void store_mask(const Call&, MaskForm, uint64_t address, const Mask& src);
// A bit for each lane, which makes 32 / lane_bytes bytes.
void store_mask_unaligned(const Call&, uint64_t address, const Mask& src, uint32_t lane_bytes,
                          UnalignedRegister&);

// Indices count elements of `element_bytes` from `address`; those of `gather_whole_blocks` count bytes.
void gather_elements(const Call&, Vector dst, uint64_t address, uint32_t element_bytes, Vector indices,
                     const Mask&);
void gather_whole_blocks(const Call&, Vector dst, uint64_t address, Vector indices, const Mask&);
void scatter_elements(const Call&, uint64_t address, Vector src, Vector indices, const Mask&);

enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
void memory_barrier(const Call&, MemType earlier, MemType later);

// Arithmetic. The opcodes are those of ascendlab/spec/register_instructions.py.

struct LaneMode {
    bool merges = false;
    bool keeps_subnormals = false;  // Exp, the logarithms, Sqrt and Div otherwise flush them to 0.
};
// `second` is null for an Op that takes `scalar` instead, or has one source. A shift's scalar is an int16_t.
void compute_register(const Call&, Op, Vector dst, Vector first, const Vector* second, uint64_t scalar,
                      const Mask&, LaneMode = {});
void multiply_long(const Call&, Vector low, Vector high, Vector first, Vector second, const Mask&);
void add_with_carry(const Call&, bool subtracts, Mask& carry, Vector dst, Vector first, Vector second,
                    const Mask* carry_in, const Mask&);
void compare_lanes(const Call&, AscendC::CMPMODE, Mask& dst, Vector first, const Vector* second,
                   uint64_t scalar, const Mask&);
void select_lanes(const Call&, Vector dst, Vector where_on, Vector where_off, const Mask&);
// A null mask is all ones. `move_lanes` always merges.
void move_lanes(const Call&, Vector dst, Vector src, const Mask*);
void fill_lanes(const Call&, Vector dst, uint64_t scalar, const Mask*, bool merges = false);
void spread_lane(const Call&, Vector dst, Vector src, bool takes_last, const Mask&, bool merges = false);
// `least` is in the first lane, or in the last if it `descends`.
void number_lanes(const Call&, Vector dst, uint64_t least, bool descends);

// Casts. Of two types, the narrower has several lanes to each of the other's, and `place` chooses one.

struct CastMode {
    int place = -1;      // -1 if not given.
    int saturates = -1;  // The same. It counts only while bit 60 of the control register is 0.
    AscendC::RoundMode rounding = AscendC::RoundMode::UNKNOWN;
    bool merges = false;
};
void cast_lanes(const Call&, Vector dst, Vector src, const Mask&, CastMode);
void round_lanes(const Call&, Vector dst, Vector src, const Mask&, AscendC::RoundMode);
void exp_of_difference(const Call&, Vector dst, Vector first, Vector second, const Mask&, int place);
void multiply_and_cast(const Call&, Vector dst, Vector src, float scalar, const Mask&, int place);

// Across lanes.

// Group::Repeat is the whole register.
void reduce_lanes(const Call&, AscendC::ReduceType, Group, Vector dst, Vector src, const Mask&);
void interleave_lanes(const Call&, bool undoes, Vector dst0, Vector dst1, Vector first, Vector second);
void pack_lanes(const Call&, bool upper_half, Vector dst, Vector src);
void unpack_lanes(const Call&, bool upper_half, Vector dst, Vector src);
void squeeze_lanes(const Call&, Vector dst, Vector src, const Mask&, bool for_store);
// Each lane gets the number of lanes before it that are on.
void count_lanes_before(const Call&, Vector dst, const Mask&);
void permute_lanes(const Call&, Vector dst, Vector src, Vector indices);
void add_to_histogram(const Call&, Vector dst, Vector src, const Mask&, bool upper_half, bool accumulates);

void dump_register(const Call&, Vector, uint32_t label, uint32_t count);

}  // namespace ascendlab::reg
