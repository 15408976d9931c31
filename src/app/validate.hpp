#pragma once

#include "app/flags.hpp"
#include "app/settings.hpp"

namespace pping {

/// Checks each value and how the flags go together, and fills in defaults. Throws UsageError.
Settings validate(const Flags& flags);

}  // namespace pping
