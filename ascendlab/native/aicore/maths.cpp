// Most routines are computed in double and rounded once; a device's polynomials differ in the last bits.
#include "ascendlab/maths.h"

#include <cmath>

#include "arithmetic.h"
#include "in_place.h"
#include "routine.h"

namespace ascendlab {
namespace {

[[gnu::always_inline]] inline double logistic(double x) { return 1 / (1 + exponential(-x)); }

// 1 + e^-z, as a device makes it for half: three instructions, each of which rounds.
double divisor_in_half(double z) {
    const auto in_half = [](double value) { return rounded(DType::Half, value).value; };
    return in_half(1 + in_half(std::exp(-in_half(z))));
}

[[gnu::always_inline]] inline double gelu(double x) {
    return x * logistic(1.59576912 * (x + 0.044715 * x * x * x));
}

double quadratic_gelu(double x) {
    const double distance = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
    return x * (0.5 + std::copysign(0.5 - 0.1444 * distance * distance, x));
}

// Reflection for the negative half, the recurrence up to 10, and then the asymptotic series.
double digamma(double x) {
    if (x == 0) return std::copysign(INFINITY, -x);
    if (x < 0) return x == std::floor(x) ? NAN : digamma(1 - x) - M_PI / std::tan(M_PI * x);
    double sum = 0;
    for (; x < 10; ++x) sum -= 1 / x;
    const double r = 1 / (x * x);
    return sum + std::log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
}

int64_t integer_power(int64_t base, int64_t exponent) {
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 != 0 ? base : 1) : 0;
    int64_t result = 1;
    for (; exponent != 0; exponent /= 2, base *= base) result *= exponent % 2 != 0 ? base : 1;
    return result;
}

struct Recipe {
    bool needs_scratch;  // For float. Most routines widen half into scratch space in any case.
    void (*formula)(double* xs, const double* ys, double beta, size_t count);  // In place.
};

#define FORMULA(value)                                                             \
    [](double* xs, const double* ys, [[maybe_unused]] double beta, size_t count) { \
        for (size_t i = 0; i < count; ++i) {                                       \
            [[maybe_unused]] const double x = xs[i], y = ys[i];                    \
            xs[i] = value;                                                         \
        }                                                                          \
    }

Recipe recipe_of(Routine routine, DType type) {
    using R = Routine;
    if (type == DType::Half && routine == R::Sigmoid) return {true, FORMULA(1 / divisor_in_half(x))};
    if (type == DType::Half && (routine == R::Silu || routine == R::Swish))
        return {false, FORMULA(x / divisor_in_half(beta * x))};
    switch (routine) {
        case R::Tanh: return {true, FORMULA(std::tanh(x))};
        case R::Sinh: return {true, FORMULA(std::sinh(x))};
        case R::Cosh: return {true, FORMULA(std::cosh(x))};
        case R::Asinh: return {true, FORMULA(std::asinh(x))};
        case R::Acosh: return {true, FORMULA(std::acosh(x))};
        case R::Atanh: return {true, FORMULA(std::atanh(x))};
        case R::Sin: return {true, FORMULA(std::sin(x))};
        case R::Cos: return {true, FORMULA(std::cos(x))};
        case R::Tan: return {true, FORMULA(std::tan(x))};
        case R::Asin: return {true, FORMULA(std::asin(x))};
        case R::Acos: return {true, FORMULA(std::acos(x))};
        case R::Atan: return {true, FORMULA(std::atan(x))};
        case R::Erf: return {true, FORMULA(std::erf(x))};
        case R::Erfc: return {true, FORMULA(std::erfc(x))};
        case R::Lgamma: return {true, FORMULA(std::lgamma(x))};
        case R::Digamma: return {true, FORMULA(digamma(x))};
        case R::Exp: return {false, FORMULA(exponential(x))};
        case R::Log: return {false, FORMULA(std::log(x))};
        case R::Log2: return {false, FORMULA(std::log2(x))};
        case R::Log10: return {false, FORMULA(std::log10(x))};
        case R::Floor: return {false, FORMULA(std::floor(x))};
        case R::Ceil: return {false, FORMULA(std::ceil(x))};
        case R::Round: return {false, FORMULA(std::nearbyint(x))};
        case R::Trunc: return {false, FORMULA(std::trunc(x))};
        case R::Frac: return {false, FORMULA(x - std::trunc(x))};
        case R::Sign: return {true, FORMULA(1.0 * (x > 0) - (x < 0))};
        case R::Sigmoid: return {true, FORMULA(logistic(x))};
        case R::Silu:
        case R::Swish: return {false, FORMULA(x * logistic(beta * x))};
        case R::Gelu: return {true, FORMULA(gelu(x))};
        case R::FasterGelu: return {true, FORMULA(x * logistic(1.702 * x))};
        case R::FasterGeluV2: return {true, FORMULA(quadratic_gelu(x))};
        case R::ClampMax: return {false, FORMULA(smaller(x, y))};
        case R::ClampMin: return {false, FORMULA(larger(x, y))};
        case R::Power: return {true, FORMULA(std::pow(x, y))};
        case R::Fmod: return {false, FORMULA(std::fmod(x, y))};
        case R::Xor: return {true, nullptr};
        case R::GeGLU: return {false, FORMULA(x * gelu(y))};
        case R::ReGlu: return {false, FORMULA(x * larger(y, 0.0))};
        default: return {false, FORMULA(x * y * logistic(beta * y))};
    }
}

template <typename Formula>
auto for_each(Formula formula) {
    return [formula](auto* x, const auto* y, size_t count) {
        for (size_t i = 0; i < count; ++i) x[i] = formula(x[i], y[i]);
    };
}

template <typename T, typename Formula>
void evaluate(const VectorOperand& dst, const VectorOperand* const (&tensors)[2],
              const uint64_t (&scalars)[2], uint64_t count, Formula formula) {
    T values[2][kChunk];
    for (uint64_t done = 0; done < count; done += kChunk) {
        const uint64_t run = std::min<uint64_t>(kChunk, count - done), at = done * dst.bits / 8;
        for (int i = 0; i < 2; ++i) {
            if (tensors[i] != nullptr)
                load(dst.type, tensors[i]->data(at), values[i], run);
            else
                std::fill_n(values[i], run, load_scalar<T>(dst.type, scalars[i]));
        }
        formula(values[0], values[1], run);
        store(dst.type, values[0], dst.data(at), run);
    }
}

}  // namespace

void maths(const Call& call, Routine routine, const Local& to, const Term& first, const Term& second,
           const Local* scratch, int64_t count, float beta) {
    if (skips(call, CoreKind::Vector)) return;
    const Recipe recipe = recipe_of(routine, to.type);
    if (count == kWholeTensor) count = (first.tensor ? first : second).tensor->size * 8ULL / bits_in(to.type);
    RoutineInstruction instruction(call, static_cast<Op>(routine), to.type, count);
    instruction.require_type(to.type);
    if (instruction.elements == 0) return;
    const int scratch_argument = routine == Routine::SwiGLU                   ? 4
                                 : routine == Routine::Power || second.tensor ? 3
                                                                              : 2;
    // A routine that works in registers needs no scratch space, and reads each lane once.
    const bool in_registers = architecture().runs_vector_functions;
    instruction.use_scratch(scratch, scratch_argument,
                            recipe.needs_scratch && !in_registers ? 4 * kBlock : 0);

    const LaneRun all{0, 0, instruction.elements};
    const VectorOperand dst = instruction.operand({to}, Role::Destination, 0);
    VectorOperand sources[2];
    const VectorOperand* tensors[2] = {};
    bool is_overwritten[2] = {};
    for (int i = 0; i < 2; ++i) {
        const Optional<Local>& tensor = (i == 0 ? first : second).tensor;
        if (!tensor && (i == 0 || row_of(instruction.op).takes_scalar || routine == Routine::Power))
            instruction.use_scalar(to.type, (i == 0 ? first : second).bits, 1 + i);
        if (!tensor) continue;
        sources[i] = instruction.operand({*tensor}, i == 0 ? Role::First : Role::Second, 1 + i);
        instruction.read(sources[i], all);
        tensors[i] = &sources[i];
        is_overwritten[i] = tensor->address == dst.address;
    }
    instruction.write(dst, all);
    // An integer power has read all of its exponent before it writes.
    if (routine == Routine::Power && to.type == DType::Int32) is_overwritten[1] = false;
    const auto in_double = [&](auto* x, const auto* y, size_t run) {
        double xs[kChunk], ys[kChunk];
        std::copy_n(x, run, xs), std::copy_n(y, run, ys);
        recipe.formula(xs, ys, beta, run);
        std::copy_n(xs, run, x);
    };
    if ((is_overwritten[0] || is_overwritten[1]) && !in_registers && rereads_source(routine, to.type)) {
        const auto in_place = for_each([&](double x, double y) {
            double result = is_overwritten[0] ? x : y;
            compute_in_place(routine, to.type, result, is_overwritten[0] ? result : x,
                             is_overwritten[1] ? result : y, beta);
            return result;
        });
        if (is_floating(to.type))
            evaluate<float>(dst, tensors, {first.bits, second.bits}, all.count, in_place);
        else
            evaluate<int64_t>(dst, tensors, {first.bits, second.bits}, all.count, in_place);
    } else if (is_floating(to.type) && recipe.formula != nullptr) {
        evaluate<float>(dst, tensors, {first.bits, second.bits}, all.count, in_double);
    } else if (routine == Routine::Xor || routine == Routine::Power) {
        evaluate<int64_t>(dst, tensors, {first.bits, second.bits}, all.count,
                          for_each([&](int64_t x, int64_t y) {
                              return routine == Routine::Xor ? x ^ y : integer_power(x, y);
                          }));
    } else {
        evaluate<int64_t>(dst, tensors, {first.bits, second.bits}, all.count, in_double);
    }
    instruction.propagate_tags(all, dst, {tensors[0], tensors[1]});
}

}  // namespace ascendlab
