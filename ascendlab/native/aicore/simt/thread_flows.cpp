#include "thread_flows.h"

#include <cfenv>

namespace ascendlab::simt {

constexpr size_t kMostReads = 256;  // The latest are kept.

void ThreadFlows::settle(uint32_t thread) {
    Reads& own = threads_[thread];
    own.had_exception |= std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) != 0;
    std::feclearexcept(FE_ALL_EXCEPT);
    if (pending_.address == nullptr) return;
    Origins origins;
    for (size_t i = own.registers.size() - std::min(own.registers.size(), kMostReads);
         i < own.registers.size(); ++i)
        origins.emplace_back(own.registers[i], DType::Other).all(1);
    const DType type = pending_.type;
    const bool may_have_made_it = own.had_exception && (type == DType::Other || is_floating(type));
    begin_flows();
    record_result(std::exchange(pending_.address, nullptr), type, pending_.before.size() * 8 / bits_in(type),
                  origins, may_have_made_it ? Way::ScalarException : Way::Scalar);
    end_flows(pending_.site, Op::SetValue, {});
    own.were_used = true;
}

void ThreadFlows::access(uint32_t thread, const Stream& stream, const uint8_t* address, uint32_t size,
                         bool reads, bool stores) {
    // Copying a struct announces its store, then its load, and makes both afterwards. So a store that has
    // changed nothing yet waits for one more step.
    const bool is_copy =
        !stores && pending_.address != nullptr && size == pending_.before.size() &&
        !std::exchange(pending_.has_waited, true) && address != pending_.address &&
        pending_.before.compare(0, size, reinterpret_cast<const char*>(pending_.address), size) == 0;
    if (!is_copy) settle(thread);
    Reads& own = threads_[thread];
    if (reads) {
        if (std::exchange(own.were_used, false)) own.registers.clear();
        begin_flows();
        own.registers.push_back(record_scalar_read(address, stream.type(), size));
        end_flows(stream.site, Op::GetValue, {});
    }
    if (stores)
        pending_ = {address, {reinterpret_cast<const char*>(address), size}, stream.type(), stream.site};
}

void ThreadFlows::share(uint32_t first, uint32_t lanes) {
    Reads all;
    for (uint32_t left = lanes; left != 0; left &= left - 1) {
        const Reads& lane = threads_[first + __builtin_ctz(left)];
        all.registers.insert(all.registers.end(), lane.registers.begin(), lane.registers.end());
        all.had_exception |= lane.had_exception;
    }
    std::sort(all.registers.begin(), all.registers.end());
    all.registers.erase(std::unique(all.registers.begin(), all.registers.end()), all.registers.end());
    for (; lanes != 0; lanes &= lanes - 1) threads_[first + __builtin_ctz(lanes)] = all;
}

}  // namespace ascendlab::simt
