#pragma once

// Conditions without branches. Packets of many connections come interleaved, so to the CPU most
// properties of the next one are a coin toss, and a wrong guess costs as much as 50 instructions.

#include <concepts>

namespace pping {

constexpr bool both(bool a, bool b) { return (unsigned{a} & unsigned{b}) != 0; }
constexpr bool either(bool a, bool b) { return (unsigned{a} | unsigned{b}) != 0; }

template <std::unsigned_integral T>
constexpr T choose(bool condition, T yes, T no) {
    return static_cast<T>(no ^ ((yes ^ no) & -T{condition}));
}

}  // namespace pping
