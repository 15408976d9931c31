#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string_view>

namespace pping {

/// A count for each of the N values of an enum.
template <class Enum, std::size_t N>
struct Tally {
    using Names = std::array<std::string_view, N>;

    std::array<std::uint64_t, N> counts{};

    std::uint64_t& operator[](Enum which) { return counts[static_cast<std::size_t>(which)]; }
    std::uint64_t operator[](Enum which) const { return counts[static_cast<std::size_t>(which)]; }

    std::uint64_t total() const {
        return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
    }

    Tally& operator+=(const Tally& other) {
        for (std::size_t i = 0; i < N; ++i) counts[i] += other.counts[i];
        return *this;
    }
};

}  // namespace pping
