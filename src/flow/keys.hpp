#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "flow/address.hpp"

namespace pping {

/// One direction of a connection: its innermost addresses and ports. VLAN and tunnel ids are left
/// out, because the two directions often differ in them.
struct FlowKey {
    AddressBytes src{};
    AddressBytes dst{};
    std::uint16_t src_port = 0;
    std::uint16_t dst_port = 0;
    Family family = Family::ipv4;
    std::array<std::uint8_t, 3> zero{};

    Address src_address() const { return {src, family}; }
    Address dst_address() const { return {dst, family}; }
    FlowKey reversed() const { return {dst, src, dst_port, src_port, family, {}}; }

    /// The key itself for side 0, and its reverse for side 1. Indexing instead of branching: which
    /// end sends next is a coin toss to the CPU.
    FlowKey from(unsigned side) const {
        FlowKey key = *this;
        key.set_ends(*this, side);
        return key;
    }

    /// Takes the addresses and ports of `other.from(side)`. `other` must be another object.
    void set_ends(const FlowKey& other, unsigned side) {
        const std::array addresses{&other.src, &other.dst};
        const std::array ports{other.src_port, other.dst_port};
        src = *addresses[side];
        dst = *addresses[side ^ 1];
        src_port = ports[side];
        dst_port = ports[side ^ 1];
    }

    bool operator==(const FlowKey& other) const {
        return std::memcmp(this, &other, sizeof other) == 0;
    }

    template <class Visitor>
    constexpr bool reflect(Visitor&& visit) const {
        return visit("src", src) && visit("dst", dst) && visit("src_port", src_port) &&
               visit("dst_port", dst_port) && visit("family", family) && visit("zero", zero);
    }
};

/// One TSval of one direction.
struct TsKey {
    FlowKey flow;
    std::uint32_t tsval = 0;
    std::uint32_t zero = 0;

    bool operator==(const TsKey&) const = default;
};

// Keys are hashed and compared as bytes, so every byte must belong to a field.
static_assert(sizeof(FlowKey) == 40 && std::has_unique_object_representations_v<FlowKey>);
static_assert(sizeof(TsKey) == 48 && std::has_unique_object_representations_v<TsKey>);

}  // namespace pping
