#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/time.hpp"

namespace pping {

/// How long a capture thread lets packets gather in its ring. It wakes to cold caches, so on a busy
/// link a few long turns cost a third less than one for each block.
class RingPace {
public:
    /// With the 80 ms that the kernel may hold a packet, a line is still out within 250 ms.
    static constexpr Duration longest_rest = 80ms;

    RingPace(std::size_t ring_bytes, Duration now)
        : ring_bytes_(static_cast<double>(ring_bytes)), emptied_(now) {}

    void note_frame(std::size_t captured) { taken_ += captured + frame_header; }

    /// The ring has just been emptied. The rest leaves room for a sudden burst.
    Duration rest(Duration now) {
        const auto taken = static_cast<double>(std::exchange(taken_, 0));
        const Duration round = std::max<Duration>(now - std::exchange(emptied_, now), 1us);
        if (taken < least_busy_round) return 0ns;
        const double rate = std::max(burst_factor * taken / to_seconds(round), least_burst_rate);
        return std::min(std::chrono::duration_cast<Duration>(1s * (ring_bytes_ / rate)),
                        longest_rest);
    }

private:
    static constexpr std::size_t frame_header = 96;

    /// Half a block. With less, the kernel's timer hands the blocks over, and that is seldom.
    static constexpr double least_busy_round = 128 << 10;

    static constexpr double burst_factor = 8;
    /// Bytes of the ring in a second, at two million packets.
    static constexpr double least_burst_rate = 400e6;

    double ring_bytes_;
    Duration emptied_;
    std::size_t taken_ = 0;
};

}  // namespace pping
