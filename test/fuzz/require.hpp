#pragma once

#include <cstdio>
#include <cstdlib>

namespace pping {

/// Ends the process, so that libFuzzer saves the input, unless `promise` holds.
inline void require(bool holds, const char* promise) {
    if (holds) return;
    std::fprintf(stderr, "broken promise: %s\n", promise);
    std::abort();
}

}  // namespace pping
