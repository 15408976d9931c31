#include "analyze/stats/host_table.hpp"

#include <algorithm>
#include <utility>

namespace pping {

void HostTable::prepare(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        hashes_[i] = hosts_.hash(keys_[i]);
        hosts_.prefetch_slot(hashes_[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
        likely_[i] = hosts_.guess_address(hashes_[i]);
        prefetch_bytes<1>(likely_[i]);
        if (parts_[i] == Part::path) prefetch_bytes<1, cache_line>(likely_[i]);
    }
}

Host* HostTable::admit(std::size_t index, Claim claim, Duration now) {
    if (claim == Claim::weak && hosts_.size() >= limit_ / 2) return nullptr;
    if (hosts_.full()) {
        const auto worth = [](const auto* entry) {
            return std::pair{entry->value.is_named, entry->deadline};
        };
        auto* victim = &hosts_.pick(eviction_hand_++);
        for (int i = 1; i < 8; ++i)
            victim = std::ranges::min(victim, &hosts_.pick(eviction_hand_++), {}, worth);
        std::ranges::replace(likely_, victim, nullptr);
        hosts_.erase(*victim);
    }
    const Duration stay = claim == Claim::firm ? memory_ : std::min<Duration>(memory_, 1min);
    auto* entry = hosts_.insert(keys_[index], hashes_[index], now + stay);
    return entry ? &entry->value : nullptr;
}

}  // namespace pping
