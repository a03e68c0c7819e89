// A second thread works on large products while the kernel goes on. Each sum keeps its order, so the result
// is the same whichever thread makes it.
#include "products.h"

#include <pthread.h>
#include <sched.h>

#include <csignal>
#include <cstring>
#include <mutex>

#include "../debugger.h"

#if defined(__FMA__) || defined(__AVX512F__)
#include <immintrin.h>
#endif

namespace ascendlab {
namespace {

constexpr size_t kMostWaiting = 16, kMostGroups = 256, kMostDepth = 4096, kHelperStack = 1 << 20;
constexpr uint64_t kWorthAThread = 1 << 22;  // Multiplications, which take several times a thread's start.

struct Rounding {
    uint32_t dropped_bits;  // Of a float's 23 fraction bits, by HF32.
    bool ties_away;
};

// The rows that are summed together are as many as the host's registers hold.
#if defined(__AVX512F__)
constexpr size_t kHostVector = 64, kRowsAtOnce = 8;
#elif defined(__AVX__)
constexpr size_t kHostVector = 32, kRowsAtOnce = 6;
#else
constexpr size_t kHostVector = 16, kRowsAtOnce = 4;
#endif
using Floats [[gnu::vector_size(kHostVector)]] = float;
using Integers [[gnu::vector_size(kHostVector)]] = int32_t;

inline Integers multiply_add(int32_t a, Integers b, Integers sum) { return sum + a * b; }
inline Floats multiply_add(float a, Floats b, Floats sum) {
#if defined(__AVX512F__)
    return _mm512_fmadd_ps(_mm512_set1_ps(a), b, sum);
#elif defined(__FMA__)
    return _mm256_fmadd_ps(_mm256_set1_ps(a), b, sum);
#else
    return sum + a * b;
#endif
}

// Adds to `Rows` rows of one result fractal, whose sums stay in the host's registers. `panel` is k by 16.
template <typename Vector, size_t Rows, size_t Lanes, typename Number>
void accumulate(size_t k, const Number* a, size_t band_step, const Number* panel, uint8_t* c) {
    constexpr size_t kVectors = kResultRow / kHostVector;
    Vector sums[Rows][kVectors];
#pragma GCC unroll 16
    for (size_t i = 0; i < Rows * kVectors; ++i)
        std::memcpy(&sums[i / kVectors][i % kVectors], c + i * kHostVector, kHostVector);
    const auto add = [&](size_t depth) {
#pragma GCC unroll 16
        for (size_t i = 0; i < Rows * kVectors; ++i) {
            Vector b;
            std::memcpy(&b, panel + depth * kSide + i % kVectors * (kSide / kVectors), sizeof b);
            Vector& sum = sums[i / kVectors][i % kVectors];
            sum = multiply_add(a[i / kVectors * Lanes + depth], b, sum);
        }
    };
    for (; k >= Lanes; k -= Lanes, a += band_step, panel += Lanes * kSide) {
#pragma GCC unroll 2
        for (size_t depth = 0; depth < Lanes; ++depth) add(depth);
    }
    for (size_t depth = 0; depth < k; ++depth) add(depth);
#pragma GCC unroll 16
    for (size_t i = 0; i < Rows * kVectors; ++i)
        std::memcpy(c + i * kHostVector, &sums[i / kVectors][i % kVectors], kHostVector);
}

// The rows that are left of one fractal, in the fewest parts of equal height.
template <typename Vector, size_t Lanes, size_t Left = kSide, typename Number>
void add_to_fractal(size_t k, const Number* a, size_t band_step, const Number* panel, uint8_t* c) {
    constexpr size_t kRows = ceil_div(Left, ceil_div(Left, kRowsAtOnce));
    accumulate<Vector, kRows, Lanes>(k, a, band_step, panel, c);
    if constexpr (Left > kRows)
        add_to_fractal<Vector, Lanes, Left - kRows>(k, a + kRows * Lanes, band_step, panel,
                                                    c + kRows * kResultRow);
}

void widen(DType type, const uint8_t* from, float* to, size_t count, Rounding rounding) {
    load(type, from, to, count);
    if (type != DType::Float || rounding.dropped_bits == 0) return;
    const uint32_t dropped = (1U << rounding.dropped_bits) - 1;
    for (size_t i = 0; i < count; ++i) {
        const auto bits = __builtin_bit_cast(uint32_t, to[i]);
        const uint32_t nudge = dropped / 2 + (rounding.ties_away | (bits >> rounding.dropped_bits & 1));
        to[i] = to[i] != to[i] ? to[i] : __builtin_bit_cast(float, (bits + nudge) & ~dropped);
    }
}

void widen(DType type, const uint8_t* from, int32_t* to, size_t count, Rounding rounding) {
    float run[kChunk];
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t size = std::min(kChunk, count - done);
        widen(type, from + done * bits_in(type) / 8, run, size, rounding);
        std::copy(run, run + size, to + done);
    }
}

// One Mmad, with copies of its operands.
struct Product {
    // Adds to 16 columns of C.
    template <typename Vector, size_t Lanes, typename Number>
    void add_to_group(size_t group, const Number* left) const {
        constexpr size_t kElements = kSide * Lanes;
        alignas(64) Number unpacked[kElements], panel[kMostDepth * kSide];
        for (size_t band = 0; band < shape.k1; ++band) {
            widen(b_type, &b[(band * shape.n1 + group) * kFractal], unpacked, kElements, rounding);
            transpose(32, reinterpret_cast<uint8_t*>(unpacked), Lanes * 4,
                      reinterpret_cast<uint8_t*>(panel + band * kElements), kResultRow, kSide, Lanes);
        }
        if (shape.is_row)
            return accumulate<Vector, 1, Lanes>(shape.k, left, Lanes, panel, c + shape.c(0, group) * 4);
        for (size_t top = 0; top < shape.rows(); top += kSide)
            add_to_fractal<Vector, Lanes>(shape.k, left + top * shape.row_step * Lanes,
                                          shape.band_step * kElements, panel, c + shape.c(top, group) * 4);
    }
    void add_to_group(size_t group) const {
        switch (shape.lanes) {
            case 8: return add_to_group<Floats, 8>(group, floats.data());
            case 16: return add_to_group<Floats, 16>(group, floats.data());
            case 32: return add_to_group<Integers, 32>(group, integers.data());
            default: return add_to_group<Integers, 64>(group, integers.data());
        }
    }

    Shape shape;
    uint8_t* c;
    std::vector<float> floats;  // A, in one of these two.
    std::vector<int32_t> integers;
    std::vector<uint8_t> b;
    DType b_type;
    Rounding rounding;
};

// Products that wait to be added to one tile of L0C. A thread takes 16 columns through all that are there.
class Backlog {
public:
    Product& next(const Shape& shape, const uint8_t* c) {
        const Product& first = products_[0];
        const bool is_alike = c == first.c && shape.m1 == first.shape.m1 && shape.n1 == first.shape.n1;
        if (count_ == kMostWaiting || !is_alike) finish();
        return products_[count_];
    }
    void submit(uint64_t multiplications) {
        std::unique_lock held(mutex_);
        ++count_;
        if (is_helped_ || (unhelped_ += multiplications) < kWorthAThread) return;
        is_helped_ = true, unhelped_ = 0;
        held.unlock();
        start_helper();
    }
    void finish() {
        work(false);
        join_helper();
        std::fill_n(done_, products_[0].shape.n1, 0);
        count_ = unhelped_ = 0;
        is_helped_ = false;
    }

private:
    void work(bool is_helper) {
        std::unique_lock held(mutex_);
        for (size_t idle = 0, group = 0, groups = count_ > 0 ? products_[0].shape.n1 : 0; idle < groups;
             ++idle, group = (group + 1) % groups) {
            if (taken_[group] || done_[group] == count_) continue;
            const size_t first = std::exchange(done_[group], count_), end = count_;
            taken_[group] = true;
            held.unlock();
            for (size_t i = first; i < end; ++i) products_[i].add_to_group(group);
            held.lock();
            taken_[group] = false;
            idle = -1;
        }
        if (is_helper) is_helped_ = false;
    }
    void start_helper() {
        join_helper();
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, kHelperStack);
        sigset_t all, before;  // The watchdog's signals are for the kernel's thread.
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        const auto help = [](void* backlog) -> void* {
            return static_cast<Backlog*>(backlog)->work(true), nullptr;
        };
        has_helper_ = pthread_create(&helper_, &attributes, help, this) == 0;
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
    }
    void join_helper() {
        if (std::exchange(has_helper_, false)) pthread_join(helper_, nullptr);
    }

    Product products_[kMostWaiting] = {};
    std::mutex mutex_;
    size_t count_ = 0, done_[kMostGroups] = {};
    uint64_t unhelped_ = 0;
    bool taken_[kMostGroups] = {}, is_helped_ = false, has_helper_ = false;
    pthread_t helper_;
};

Backlog backlog;

bool has_second_processor() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
}

}  // namespace

void add_product(const Shape& shape, const Operand& c, const Operand& a, const Operand& b,
                 const CubeRegisters& registers) {
    Product& product = backlog.next(shape, c.data());
    product.shape = shape, product.c = c.data(), product.b_type = b.tensor->type;
    product.rounding = {registers.hf32 ? 23 - architecture().hf32_fraction_bits : 0,
                        registers.hf32_ties_away};
    product.b.assign(b.data(), b.data(shape.b_bytes()));
    const auto take_a = [&](auto& numbers) {
        numbers.resize(shape.a_bytes() * 8 / shape.bits);
        widen(a.tensor->type, a.data(), numbers.data(), numbers.size(), product.rounding);
    };
    is_floating(a.tensor->type) ? take_a(product.floats) : take_a(product.integers);
    static const bool can_share = has_second_processor();
    const bool waits = can_share && !in_debugger && !records_flows;
    backlog.submit(waits ? shape.rows() * shape.n * shape.k : 0);
    pending_products = [] { backlog.finish(); };
    if (!waits) settle_l0c();
}

}  // namespace ascendlab
