#pragma once

#include <string_view>

#include "base/byte_reader.hpp"

namespace pping {

inline Bytes as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace pping
