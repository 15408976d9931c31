#include "support/tcp_frame.hpp"

namespace pping::testing {
namespace {

void put(std::vector<std::uint8_t>& bytes, int size, std::uint32_t value) {
    while (size-- > 0) bytes.push_back(static_cast<std::uint8_t>(value >> (8 * size)));
}

void start_with_ip(std::vector<std::uint8_t>& bytes, const TcpFrame& frame, unsigned tcp_size) {
    const bool is_ipv4 = frame.flow.family == Family::ipv4;
    bytes = {2, 0, 0, 0, 9, 1, 2, 0, 0, 0, 9, 2};
    put(bytes, 2, is_ipv4 ? 0x0800 : 0x86DD);
    if (is_ipv4) {
        put(bytes, 4, 0x45000000 + 20 + tcp_size + frame.payload);
        put(bytes, 2, frame.ip_id);
        put(bytes, 2, frame.first_fragment ? 0x2000 : 0);
        put(bytes, 1, frame.ttl);
        put(bytes, 3, 6 << 16);
    } else {
        put(bytes, 4, 0x60000000);
        put(bytes, 2, tcp_size + frame.payload + (frame.first_fragment ? 8 : 0));
        put(bytes, 1, frame.first_fragment ? 44 : 6);
        put(bytes, 1, frame.ttl);
    }
    for (const AddressBytes& address : {frame.flow.src, frame.flow.dst}) {
        for (std::size_t i = 0; i < (is_ipv4 ? 4U : 16U); ++i) put(bytes, 1, address[i]);
    }
    if (frame.first_fragment && !is_ipv4) {
        put(bytes, 4, 0x06000001);
        put(bytes, 4, frame.ip_id);
    }
}

}  // namespace

Frame TcpFrame::build(Timestamp time, std::vector<std::uint8_t>& bytes) const {
    const unsigned tcp_size = 20U + (has_timestamps ? 12 : 0) + (sack ? 12 : 0);
    start_with_ip(bytes, *this, tcp_size);
    put(bytes, 2, flow.src_port);
    put(bytes, 2, flow.dst_port);
    put(bytes, 4, seq);
    put(bytes, 4, ack);
    put(bytes, 1, tcp_size << 2);
    put(bytes, 1, flags);
    put(bytes, 2, window);
    put(bytes, 4, 0);
    if (has_timestamps) {
        for (const std::uint32_t word : {0x0101080AU, tsval, tsecr}) put(bytes, 4, word);
    }
    if (sack) {
        for (const std::uint32_t word : {0x0101050AU, sack->first, sack->second})
            put(bytes, 4, word);
    }
    return {time, bytes, static_cast<std::uint32_t>(bytes.size() + payload), link_type::ethernet,
            0};
}

FlowKey client_to_server(Family family, std::uint16_t client_port) {
    const bool is_ipv4 = family == Family::ipv4;
    return {parse_address(is_ipv4 ? "198.18.1.1" : "2001:db8:1::1")->bytes,
            parse_address(is_ipv4 ? "198.18.2.1" : "2001:db8:2::1")->bytes, client_port, 443,
            family};
}

}  // namespace pping::testing
