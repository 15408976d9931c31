#pragma once

// The binary log's format: a stream of records, each a type byte and a fixed-width body, in the
// writer's byte order. docs/formats.md describes it for other programs.

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "rtt/sample.hpp"

namespace pping::binary_log {

enum class Type : std::uint8_t {
    sample = 1,
    node = 2,       // a string, for the samples that follow
    interface = 3,  // an InterfaceName, likewise
    header = 0x89,  // first in a file, and again wherever logs were joined with cat
};

inline constexpr std::uint32_t version = 1;

struct FileHeader {
    std::array<char, 7> magic{'P', 'P', 'I', 'N', 'G', '\r', '\n'};
    std::array<std::uint8_t, 4> byte_order =
        std::bit_cast<std::array<std::uint8_t, 4>>(0x01020304U);
    std::uint32_t version = binary_log::version;

    template <class Visitor>
    constexpr bool reflect(Visitor&& visit) const {
        return visit("magic", magic) && visit("byte_order", byte_order) &&
               visit("version", version);
    }
};

struct InterfaceName {
    InterfaceId id = 0;
    std::string name;

    template <class Visitor>
    constexpr bool reflect(Visitor&& visit) const {
        return visit("id", id) && visit("name", name);
    }
};

inline constexpr std::size_t sample_size = sizeof(Type) + sizeof(Sample);

}  // namespace pping::binary_log
