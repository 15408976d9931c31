#pragma once

#include <cstdint>
#include <vector>

#include "input/packet/packet.hpp"
#include "input/packet/protocol.hpp"
#include "record/counters.hpp"

namespace pping {

/// Counts the packets that hold no TCP by ethertype, IP protocol or UDP port. The commonest shows
/// the user a tunnel that the parser does not know.
class SkippedTraffic {
public:
    /// `last` is the protocol at which the parser stopped, and `ip_number` the last that IP named.
    void add(Protocol last, std::uint8_t ip_number, const Packet& packet) {
        const FlowKey& key = packet.connection;
        if (registry_of(last) == Registry::ethertype) {
            count(Kind::ethertype, number_of(number_of(last) <= longest_llc_frame ? to_llc : last));
        } else if (packet.is_ip && key.transport == Transport::udp) {
            // Either may be the service's. The lower one goes first, and so wins a tie.
            count(Kind::udp_port, key.src_port);
            if (key.dst_port != key.src_port) count(Kind::udp_port, key.dst_port);
        } else if (packet.is_ip && key.transport != no_transport) {
            count(Kind::ip_protocol, ip_number);
        }
    }

    const CommonestSkipped& commonest() const { return commonest_; }

private:
    using Kind = CommonestSkipped::Kind;

    void count(Kind kind, std::uint16_t number) {
        if (counts_.empty()) counts_.resize(std::size_t{3} << 16);
        const std::uint32_t packets = ++counts_[static_cast<std::size_t>(kind) << 16 | number];
        if (packets > commonest_.packets) commonest_ = {kind, number, packets};
    }

    std::vector<std::uint32_t> counts_;  // by kind and number, once there is any
    CommonestSkipped commonest_;
};

}  // namespace pping
