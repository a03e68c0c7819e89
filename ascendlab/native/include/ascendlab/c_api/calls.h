// What the calls of the C API share: their operands from pointers, their types, and their lanes.
#pragma once

#include "ascendlab/lanes.h"
#include "ascendlab/pointers.h"
#include "ascendlab/wide.h"

#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV

constexpr uint16_t ASC_C_API_DATABLOCK_NUM = 8, ASC_C_API_ONE_DATABLOCK_SIZE = 32;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4, ASC_VDEQ_SIZE = 16;

namespace ascendlab::c_api {

// The vendor declares each type's form by itself, so a scalar is converted and not deduced.
template <typename T>
using Scalar = std::enable_if_t<true, T>;

// A bit for each DType.
template <typename... T>
constexpr uint32_t kTypes = ((1U << static_cast<int>(dtype_of<T>())) | ...);
constexpr uint32_t kAnyType = ~0U, kFloats = kTypes<half, float>;
constexpr uint32_t kSigned = kFloats | kTypes<int16_t, int32_t>, kIntegers16 = kTypes<int16_t, uint16_t>;
constexpr uint32_t kIntegers = kIntegers16 | kTypes<int32_t, uint32_t>,
                   kUnsigned = kTypes<uint16_t, uint32_t>;
constexpr uint32_t kOf16Or32Bits = kFloats | kIntegers | kTypes<bfloat16_t>;

// A `_sync` form waits for every pipe before it returns.
enum class Then : bool { GoesOn, Waits };

// The count of a call, or its repeats and the strides of its operands in their order.
struct Walk {
    bool counts;
    int64_t amount;
    uint16_t block_strides[3] = {1, 1, 1};
    uint16_t repeat_strides[3] = {8, 8, 8};
};

// Lives for as long as one call of a vector core runs.
class Running {
public:
    Running(const Call&, Then = Then::GoesOn);
    Running(const Running&) = delete;
    ~Running();

    template <typename T>
    Local in_ub(__ubuf__ T* pointer) const {
        return local_from(call, AscendC::Hardware::UB, (uint64_t)pointer, dtype_of<T>());
    }
    template <typename T>
    void require(uint32_t types) const {
        if ((types & kTypes<T>) == 0) refuse_type(dtype_of<T>(), types);
    }

    const Call call;

private:
    void refuse_type(DType, uint32_t types) const;
    Then then_;
};

// The same for a call that works on lanes. One with a count leaves that count in the mask register.
class RunningOnLanes : public Running {
public:
    RunningOnLanes(const Call&, const Walk&, Then = Then::GoesOn, bool obeys_mask = true);
    ~RunningOnLanes();

    template <typename T>
    Strided operand(int index, __ubuf__ T* pointer) const {
        return {in_ub(pointer), walk.block_strides[index], walk.repeat_strides[index]};
    }

    const Walk walk;
    const Lanes lanes;
};

void initialise(const Call&);
void set_mask(const Call&, uint64_t high, uint64_t low);

}  // namespace ascendlab::c_api

#define ASCENDLAB_LIST(...) __VA_ARGS__
#define ASCENDLAB_REPEAT ascendlab::Wide<uint8_t> repeat
#define ASCENDLAB_UNARY_STRIDES                                                                         \
    ASCENDLAB_REPEAT, uint16_t dst_block_stride, uint16_t src_block_stride, uint16_t dst_repeat_stride, \
        uint16_t src_repeat_stride
#define ASCENDLAB_UNARY_WALK                                                                          \
    {                                                                                                 \
        false, repeat, {dst_block_stride, src_block_stride}, { dst_repeat_stride, src_repeat_stride } \
    }
#define ASCENDLAB_BINARY_STRIDES                                                                      \
    ASCENDLAB_REPEAT, uint8_t dst_block_stride, uint8_t src0_block_stride, uint8_t src1_block_stride, \
        uint8_t dst_repeat_stride, uint8_t src0_repeat_stride, uint8_t src1_repeat_stride
#define ASCENDLAB_BINARY_WALK                                                      \
    {                                                                              \
        false, repeat, {dst_block_stride, src0_block_stride, src1_block_stride}, { \
            dst_repeat_stride, src0_repeat_stride, src1_repeat_stride              \
        }                                                                          \
    }

// One form of a call. `head` and `parameters` stand in brackets, and the statements see `running`.
#define ASCENDLAB_C_FORM(head, name, parameters, Scope, setting, ...)          \
    ASCENDLAB_LIST head void name(ASCENDLAB_LIST parameters, ASCENDLAB_SITE) { \
        using namespace ascendlab::c_api;                                      \
        const Scope running({#name, site}, ASCENDLAB_LIST setting);            \
        __VA_ARGS__;                                                           \
    }
// A call and its `_sync` form.
#define ASCENDLAB_C_CALL(head, name, parameters, ...)                              \
    ASCENDLAB_C_FORM(head, name, parameters, Running, (Then::GoesOn), __VA_ARGS__) \
    ASCENDLAB_C_FORM(head, name##_sync, parameters, Running, (Then::Waits), __VA_ARGS__)
// The three forms of most vector calls: with a count, with repeats and strides, and `_sync` with a count.
#define ASCENDLAB_C_VECTOR_CALL(head, name, operands, Shape, ...)                                            \
    ASCENDLAB_C_FORM(head, name, (ASCENDLAB_LIST operands, uint32_t count), RunningOnLanes, ({true, count}), \
                     __VA_ARGS__)                                                                            \
    ASCENDLAB_C_FORM(head, name, (ASCENDLAB_LIST operands, ASCENDLAB_##Shape##_STRIDES), RunningOnLanes,     \
                     (ASCENDLAB_##Shape##_WALK), __VA_ARGS__)                                                \
    ASCENDLAB_C_FORM(head, name##_sync, (ASCENDLAB_LIST operands, uint32_t count), RunningOnLanes,           \
                     ({true, count}, Then::Waits), __VA_ARGS__)
#define ASCENDLAB_OF_T (template <typename T>)
#define ASCENDLAB_OF_T_U (template <typename T, typename U>)
