#include "clock.h"

#include "generated/enums.h"

namespace ascendlab {

Remote merged(const Remote& first, const Remote& second) {
    if (first == nullptr) return second;
    auto result = std::make_shared<RemoteTimes>();
    auto a = first->begin(), b = second->begin();
    bool adds_to_first = false, adds_to_second = false;
    while (a != first->end() || b != second->end()) {
        if (b == second->end() || (a != first->end() && a->first < b->first)) {
            result->push_back(*a++);
            adds_to_second = true;
        } else if (a == first->end() || b->first < a->first) {
            result->push_back(*b++);
            adds_to_first = true;
        } else {
            PipeTimes& times = result->emplace_back(*a).second;
            times.join(b->second);
            adds_to_first |= !std::equal(times.at, times.at + kPipes, (a++)->second.at);
            adds_to_second |= !std::equal(times.at, times.at + kPipes, (b++)->second.at);
        }
    }
    // Reusing an input lets later joins see at a glance that there is nothing new.
    return !adds_to_second ? second : !adds_to_first ? first : result;
}

const PipeTimes* Clock::of_core(uint32_t index) const {
    if (remote == nullptr) return nullptr;
    const auto found =
        std::lower_bound(remote->begin(), remote->end(), index,
                         [](const auto& entry, uint32_t wanted) { return entry.first < wanted; });
    return found != remote->end() && found->first == index ? &found->second : nullptr;
}

const char* pipe_name(int pipe) { return kPipeNames[pipe]; }

}  // namespace ascendlab
