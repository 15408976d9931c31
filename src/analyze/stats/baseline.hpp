#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/time.hpp"

namespace pping {

/// The least RTT of some long time. It keeps one figure for each third of that time, so a value is
/// forgotten after that time and at most a third more.
class Baseline {
public:
    static constexpr std::size_t parts = 4;

    /// Longer RTTs count as this long, which keeps what a sample reads in two cache lines.
    static constexpr Duration longest{std::numeric_limits<std::uint32_t>::max() - 1};

    bool is_known() const { return least() <= longest; }
    Duration least() const {
        // In pairs: a list of all four would be copied and looped over for each sample.
        const std::uint32_t newer = std::min(by_part_[0], by_part_[1]);
        const std::uint32_t older = std::min(by_part_[2], by_part_[3]);
        return Duration{std::min(newer, older)};
    }

    /// In thirds.
    std::size_t age_of_least() const {
        return static_cast<std::size_t>(std::ranges::min_element(by_part_) - by_part_.begin());
    }

    /// `age` must be below `parts`.
    void add(Duration rtt, std::size_t age = 0) {
        by_part_[age] =
            std::min(by_part_[age], static_cast<std::uint32_t>(std::min(rtt, longest).count()));
    }

    /// So many thirds of the time have begun.
    void age(std::size_t thirds) {
        thirds = std::min(thirds, parts);
        std::ranges::rotate(by_part_, by_part_.end() - thirds);
        std::fill_n(by_part_.begin(), thirds, unknown);
    }

private:
    static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

    std::array<std::uint32_t, parts> by_part_{unknown, unknown, unknown,
                                              unknown};  // the newest first
};

}  // namespace pping
