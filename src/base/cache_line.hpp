#pragma once

#include <cstddef>
#include <cstdint>

namespace pping {

inline constexpr std::size_t cache_line = 64;

/// Starts loading an object that is about to be used. A null pointer does no harm.
template <class T>
void prefetch(const T* object) {
    const auto start = reinterpret_cast<std::uintptr_t>(object);
#pragma GCC unroll 8
    for (std::size_t at = 0; at < sizeof(T); at += cache_line) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing may be added to a null pointer
        __builtin_prefetch(reinterpret_cast<const void*>(start + at));
    }
    // GCC takes a prefetch for having no effect, and would delete a loop that does nothing else.
    asm volatile("");
}

}  // namespace pping
