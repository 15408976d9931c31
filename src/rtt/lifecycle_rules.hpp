#pragma once

// When a connection begins and ends, and when a segment cannot belong to it.

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/passage.hpp"
#include "rtt/serial_number.hpp"

namespace pping {

inline constexpr std::uint32_t nearby = 1U << 24;
inline constexpr std::uint32_t largest_window = 1U << 30;  // RFC 7323, 2.3

inline bool is_in_reach(const Passage& passage, std::uint32_t reach) {
    const auto& [connection, sender, receiver, segment] = passage;
    return (within(segment.seq, sender.tcp.next_seq, reach) || !sender.tcp.seen()) &&
           (within(segment.ack, receiver.tcp.next_seq, reach) || !receiver.tcp.seen() ||
            !segment.has(tcp_flag::ack));
}

/// Numbers far from the known ones mean another connection on the same ports, whose SYN was
/// missed. Only a connection in full flow can have a whole window between them.
inline bool is_stranger(const Passage& passage) {
    if (is_in_reach(passage, nearby)) return false;
    const Connection& connection = passage.connection;
    const bool in_full_flow =
        connection.has_data && passage.segment.time - connection.last_packet() < 1s;
    return !in_full_flow || !is_in_reach(passage, largest_window);
}

/// One host's packets keep their order, so this shows steps too small for CaptureClock to see.
inline bool shows_clock_step(const Passage& passage) {
    return passage.segment.time < passage.sender.last_packet - together;
}

inline bool starts_new_connection(const Passage& passage) {
    const auto& [connection, sender, receiver, syn] = passage;
    if (!connection.opened) return true;
    if (syn.has(tcp_flag::ack)) {
        return syn.ack != connection.initial_seq + 1 && syn.ack != receiver.tcp.next_seq;
    }
    const bool simultaneous_open = connection.phase == Phase::unanswered && !sender.tcp.seen() &&
                                   syn.sender == connection.server;
    if (syn.seq != connection.initial_seq) return !simultaneous_open;
    // Some clients try again with the same number after a refusal.
    return connection.phase == Phase::closed &&
           syn.time - connection.last_packet() >= shortest_timeout;
}

/// New bytes under a TSval that is far lower than the last: the old one came from a SYN proxy,
/// was a placeholder 0, or is so old that the clock has wrapped.
inline bool restarts_tsval_clock(const TcpView& sender, const Segment& segment) {
    return before(segment.tsval, sender.tsval) && segment.has_timestamps && sender.has_tsval() &&
           !within(segment.tsval, sender.tsval, nearby) && !segment.has(tcp_flag::syn) &&
           (after(segment.end(), sender.next_seq) || after(segment.ack, sender.ack));
}

inline bool both_fins_acknowledged(const TcpView& one, const TcpView& other) {
    return one.sent_fin() && other.sent_fin() && !before(one.ack, other.next_seq) &&
           !before(other.ack, one.next_seq);
}

/// The next segment in order on an established connection, to which no rule of this file applies.
inline bool is_routine(const Passage& passage) {
    using namespace tcp_flag;
    const auto& [connection, sender, receiver, segment] = passage;
    return (segment.flags & (syn | fin | rst | ack)) == ack &&
           connection.phase == Phase::established && segment.seq == sender.tcp.next_seq &&
           sender.tcp.has_acked() && !sender.tcp.sent_fin() && receiver.tcp.has_acked() &&
           within(segment.ack, receiver.tcp.next_seq, nearby) &&
           !before(segment.tsval, sender.tcp.tsval) && segment.sack_digest == 0 &&
           !segment.first_fragment && !shows_clock_step(passage);
}

}  // namespace pping
