#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/cache_line.hpp"
#include "flow/keys.hpp"
#include "rtt/ledger.hpp"
#include "rtt/sample.hpp"
#include "rtt/stamp_queue.hpp"
#include "schedule/scheduler.hpp"

namespace pping {

/// What a host's packets have shown of its TCP.
struct TcpView {
    std::uint32_t next_seq = 0;  // the highest sequence number sent, plus one
    std::uint32_t ack = 0;       // the highest sent
    std::uint32_t tsval = 0;     // the highest sent
    std::uint32_t hole_end = 0;  // with `has_hole`: bytes before this number are yet to pass
    std::uint16_t ip_id = 0;     // of the latest packet
    std::uint16_t digest = 0;    // of the latest packet's window and SACK block
    std::uint8_t ttl = 0;        // of the latest packet

    bool seen : 1 = false;
    bool has_acked : 1 = false;
    bool has_tsval : 1 = false;
    bool uses_timestamps : 1 = false;  // the latest packet had the option
    bool fine_clock : 1 = false;       // its TSval ticks faster than TCP retransmits
    bool data_stamped : 1 = false;     // a segment with the highest TSval has been stamped
    bool has_hole : 1 = false;
    bool hole_unmarked : 1 = false;  // no stamp has been made since the hole
    bool reported_hole : 1 = false;  // its latest ACK said that it lacks something
    bool zero_window : 1 = false;
    bool length_unknown : 1 = false;  // the latest segment was a first fragment
    bool gap_unknown : 1 = false;     // `last_packet` does not bound how long it has been idle
    bool sent_fin : 1 = false;
    bool seen_twice : 1 = false;    // some packet of it was certainly a copy
    bool ids_rise : 1 = false;      // its IPv4 IDs tell old packets from new ones
    bool ids_constant : 1 = false;  // they tell nothing
    std::uint8_t id_run : 2 = 0;    // up for each ID that is the last plus one, else down
};

/// One end of a connection.
struct Host {
    Timestamp last_packet;
    TcpView tcp;
    StampQueue stamps;  // of what it sent
    Ledger ledger;
};

/// A connection is unanswered until both ends are seen and the handshake, if any, is complete.
enum class Phase : std::uint8_t { unanswered, established, closed };

/// Four cache lines, so that a million fit in 256 MB.
struct alignas(cache_line) Connection : Scheduler::Event {
    explicit Connection(const FlowKey& connection) : key(connection) {}

    FlowKey key;
    /// [0] is `key.src`.
    std::array<Host, 2> hosts;
    std::uint32_t initial_seq = 0;  // of the SYN, with `opened`
    std::uint16_t clock_epoch = 0;  // in which its times were noted
    std::uint8_t mss_in_256s = 1460 / 256;

    Phase phase : 2 = Phase::unanswered;
    bool opened : 1 = false;    // its SYN or SYN-ACK was seen
    bool has_data : 1 = false;  // some other packet was
    bool trim_booked : 1 = false;
    bool by_timestamps : 1 = false;  // how the latest sample was matched
    std::uint8_t server : 1 = 0;

    /// No single segment carries more than this.
    std::uint32_t full_segment() const { return (mss_in_256s + 1U) * 256; }

    FlowKey flow_from(unsigned host) const { return host == 0 ? key : key.reversed(); }
    Timestamp last_packet() const { return std::max(hosts[0].last_packet, hosts[1].last_packet); }
};

static_assert(sizeof(Connection) == 4 * cache_line);

}  // namespace pping
