#pragma once

#include <chrono>

namespace pping {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

/// A moment by the capture's clock, which may step either way.
using Timestamp = std::chrono::sys_time<Duration>;

/// Readers accept times from 1970 up to this one, in 2116, so no sum or difference overflows.
inline constexpr Timestamp end_of_time{Duration{std::int64_t{1} << 62}};

constexpr bool is_plausible(Timestamp time) { return time >= Timestamp{} && time < end_of_time; }

constexpr double to_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

}  // namespace pping
