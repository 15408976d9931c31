#pragma once

#include <cstddef>

namespace pping {

inline constexpr std::size_t cache_line = 64;

/// Starts loading an object that is about to be used.
template <class T>
void prefetch(const T& object) {
    const auto* bytes = reinterpret_cast<const char*>(&object);
#pragma GCC unroll 8
    for (std::size_t at = 0; at < sizeof(T); at += cache_line) __builtin_prefetch(bytes + at);
    // GCC takes a prefetch for having no effect, and would delete a loop that does nothing else.
    asm volatile("");
}

}  // namespace pping
