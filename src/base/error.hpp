#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

namespace pping {

/// Input or output failed: exit code 1. The text names the thing, the cause and the fix.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The command line is wrong: exit code 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Tells the user something that does not end the run. Safe to call from any thread.
using Notify = std::function<void(std::string_view)>;

inline std::string error_text(int error_number) {
    return std::generic_category().message(error_number);
}

}  // namespace pping
