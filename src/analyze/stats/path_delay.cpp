#include "analyze/stats/path_delay.hpp"

#include <algorithm>

namespace pping {
namespace {

// ACK timers, with some slack: Linux's and today's Windows', and the longest in common use.
constexpr Duration usual_ack_timer = 50ms;
constexpr Duration longest_ack_timer = 220ms;

/// Linux acknowledges the first 16 at once, whatever its timer.
constexpr std::uint8_t answers_to_study = 20;
constexpr std::uint8_t answers_for_baseline = 8;

Duration tolerance_of(Duration rtt) { return std::max<Duration>(1ms, rtt / 10); }

std::uint32_t saturated(Duration duration) {
    return static_cast<std::uint32_t>(std::min(duration, Baseline::longest).count());
}

/// A host may turn to its 200 ms timer at any time, when its application stops replying.
bool looks_like_long_timer(Duration excess) {
    return excess > 190ms && excess <= longest_ack_timer;
}

}  // namespace

[[gnu::flatten]] Duration PathDelay::judge(const Sample& sample) {
    const Duration rtt = sample.rtt;
    const auto [excess, is_lower_bound] = excess_of(sample.stage, rtt);
    const Duration tolerance = tolerance_of(rtt - excess);
    const auto least_with = [&, own = excess](std::size_t earlier) {
        Duration least = own;
        for (std::size_t i = 0; i < std::min<std::size_t>(earlier, earlier_count_); ++i)
            least = std::min(least, Duration{earlier_[i]});
        return least;
    };

    Duration added = no_evidence;
    if (sample.ack_timing == AckTiming::prompt) {
        // A SYN-ACK never waits. Any other answer could have, for a busy reader or TCP_QUICKACK.
        const bool is_syn_ack = sample.stage == Stage::handshake && sample.src_role == Role::server;
        added = least_with(is_syn_ack ? 0 : 2);
        lone_in_a_row_ = 0;
        has_answered_promptly_ = true;
        present_rtt_ = saturated(rtt - excess + added);
    } else {
        if (lone_studied_ < answers_to_study && excess <= longest_ack_timer) {
            ++lone_studied_;
            longest_wait_ms_ = std::max(longest_wait_ms_, static_cast<std::uint8_t>(excess / 1ms));
        }
        lone_in_a_row_ = static_cast<std::uint8_t>(std::min(lone_in_a_row_ + 1, 4));
        if (lone_in_a_row_ == 4) added = judge_lone_answer(least_with(3), tolerance);
        if (present_rtt_ == 0 || rtt < present_rtt()) present_rtt_ = saturated(rtt);
    }
    earlier_ = {saturated(excess), earlier_[0], earlier_[1]};
    earlier_count_ = static_cast<std::uint8_t>(std::min(earlier_count_ + 1, 3));

    const bool proves_nothing = is_lower_bound && added <= tolerance;
    return proves_nothing || rtt - excess >= Baseline::longest ? no_evidence : added;
}

void PathDelay::start_anew() {
    baselines_ = {};
    earlier_count_ = 0;
    has_two_distances_ = false;
}

/// Handshakes and data each have a baseline. Where one is far above the other, either a proxy
/// answers one of them, or all of its samples so far have met a queue. The lower one's samples
/// tell.
PathDelay::Excess PathDelay::excess_of(Stage stage, Duration rtt) {
    const auto own_index = static_cast<std::size_t>(stage);
    baselines_[own_index].add(rtt);
    const Duration own = baselines_[own_index].least();
    const Baseline& other = baselines_[own_index ^ 1U];
    is_raised_[own_index] = rtt - own > tolerance_of(own);
    if (!other.is_known()) return {rtt - own, false};
    if (own - other.least() <= tolerance_of(other.least())) {
        if (other.least() - own > tolerance_of(own) && !is_raised_[own_index])
            has_two_distances_ = true;
        return {rtt - std::min(own, other.least()), false};
    }
    if (has_two_distances_) return {rtt - own, false};
    return is_raised_[own_index ^ 1U] ? Excess{rtt - other.least(), false}
                                      : Excess{rtt - own, true};
}

/// `excess` is the least of four answers in a row that may each have waited for the ACK timer.
Duration PathDelay::judge_lone_answer(Duration excess, Duration tolerance) const {
    const Duration timer = lone_studied_ < answers_to_study
                               ? longest_ack_timer
                               : std::max<Duration>(usual_ack_timer, 1ms * longest_wait_ms_ + 5ms);
    if (excess <= tolerance) return excess;
    // A few lone answers say too little of the path for a slow one to prove a queue.
    const bool is_path_known = has_answered_promptly_ || lone_studied_ >= answers_for_baseline;
    if (is_path_known && excess > timer && !looks_like_long_timer(excess)) return excess;
    return no_evidence;
}

}  // namespace pping
