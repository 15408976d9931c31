#pragma once

// When a connection begins and ends, and when a segment cannot belong to it.

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/serial_number.hpp"

namespace pping {

inline constexpr std::uint32_t nearby = 1U << 24;
inline constexpr std::uint32_t largest_window = 1U << 30;  // RFC 7323, 2.3

inline bool is_in_reach(const Connection& connection, const Segment& segment, std::uint32_t reach) {
    const TcpView& sender = connection.hosts[segment.sender].tcp;
    const TcpView& receiver = connection.hosts[segment.sender ^ 1U].tcp;
    return (within(segment.seq, sender.next_seq, reach) || !sender.seen) &&
           (within(segment.ack, receiver.next_seq, reach) || !receiver.seen ||
            !segment.has(tcp_flag::ack));
}

inline bool continues_plainly(const Connection& connection, const Segment& segment) {
    return !segment.has(tcp_flag::syn | tcp_flag::rst) && connection.phase != Phase::closed &&
           is_in_reach(connection, segment, nearby);
}

/// Numbers far from the known ones mean another connection on the same ports, whose SYN was
/// missed. Only a connection in full flow can have a whole window between them.
inline bool is_stranger(const Connection& connection, const Segment& segment) {
    const bool in_full_flow = connection.has_data && segment.time - connection.last_packet() < 1s;
    return !is_in_reach(connection, segment, in_full_flow ? largest_window : nearby);
}

inline bool starts_new_connection(const Connection& connection, const Segment& syn) {
    if (!connection.opened) return true;
    const TcpView& sender = connection.hosts[syn.sender].tcp;
    const TcpView& receiver = connection.hosts[syn.sender ^ 1U].tcp;
    if (syn.has(tcp_flag::ack)) {
        return syn.ack != connection.initial_seq + 1 && syn.ack != receiver.next_seq;
    }
    const bool simultaneous_open =
        connection.phase == Phase::unanswered && !sender.seen && syn.sender == connection.server;
    if (syn.seq != connection.initial_seq) return !simultaneous_open;
    // Some clients try again with the same number after a refusal.
    return connection.phase == Phase::closed &&
           syn.time - connection.last_packet() >= shortest_timeout;
}

/// New bytes under a TSval that is far lower than the last: the old one came from a SYN proxy,
/// was a placeholder 0, or is so old that the clock has wrapped.
inline bool restarts_tsval_clock(const TcpView& sender, const Segment& segment) {
    return before(segment.tsval, sender.tsval) && segment.has_timestamps && sender.has_tsval &&
           !within(segment.tsval, sender.tsval, nearby) && !segment.has(tcp_flag::syn) &&
           (after(segment.end(), sender.next_seq) || after(segment.ack, sender.ack));
}

inline bool both_fins_acknowledged(const TcpView& one, const TcpView& other) {
    return one.sent_fin && other.sent_fin && !before(one.ack, other.next_seq) &&
           !before(other.ack, one.next_seq);
}

}  // namespace pping
