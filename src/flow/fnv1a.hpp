#pragma once

#include <cstddef>
#include <cstdint>

#include "flow/keys.hpp"

namespace pping {

/// 64-bit FNV-1a. Its low bits mix poorly, so tables index with the high ones.
class Fnv1a {
public:
    static constexpr std::uint64_t standard_basis = 0xCBF29CE484222325;

    /// Tables start from a random basis, so that nobody can prepare colliding flows in advance.
    static std::uint64_t random_basis();

    constexpr explicit Fnv1a(std::uint64_t basis) : state_(basis) {}

    /// Adds `Count` bytes and then `Zeros` zero bytes. A zero byte only multiplies by the prime,
    /// so the whole run joins the last byte's multiplication.
    template <std::size_t Count, std::size_t Zeros = 0>
    Fnv1a& add(const void* start) {
        const auto* bytes = static_cast<const std::uint8_t*>(start);
#pragma GCC unroll 64
        for (std::size_t i = 0; i + 1 < Count; ++i) state_ = (state_ ^ bytes[i]) * prime;
        constexpr std::uint64_t last_factor = prime_to_the(Zeros + 1);
        state_ = (state_ ^ bytes[Count - 1]) * last_factor;
        return *this;
    }

    constexpr std::uint64_t value() const { return state_; }

private:
    static constexpr std::uint64_t prime = 0x100000001B3;

    static constexpr std::uint64_t prime_to_the(std::size_t exponent) {
        std::uint64_t power = 1;
        while (exponent-- > 0) power *= prime;
        return power;
    }

    std::uint64_t state_;
};

/// FNV-1a of the key's 40 bytes: 13 multiplications for IPv4, 37 for IPv6.
inline std::uint64_t hash_of(const FlowKey& key, std::uint64_t basis) {
    Fnv1a hash{basis};
    if (key.family == Family::ipv4) {
        hash.add<4, 12>(&key.src).add<4, 12>(&key.dst);
    } else {
        hash.add<16>(&key.src).add<16>(&key.dst);
    }
    return hash.add<2>(&key.src_port).add<2>(&key.dst_port).add<1, 3>(&key.family).value();
}

/// FNV-1a of the key's 48 bytes.
inline std::uint64_t hash_of(const TsKey& key, std::uint64_t basis) {
    return Fnv1a{hash_of(key.flow, basis)}.add<4, 4>(&key.tsval).value();
}

}  // namespace pping
