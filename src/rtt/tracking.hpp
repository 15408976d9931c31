#pragma once

// How a segment changes what is known of its sender's TCP.

#include "base/branchless.hpp"
#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/counters.hpp"
#include "rtt/passage.hpp"
#include "rtt/serial_number.hpp"
#include "rtt/stamp_rules.hpp"

namespace pping {

inline bool leaves_hole(const TcpView& sender, const Segment& segment) {
    return after(segment.seq, sender.next_seq) && sender.seen() && !sender.length_unknown();
}

inline void track_tsval(Host& host, const Segment& segment, News news) {
    TcpView& sender = host.tcp;
    if (both(!sender.fine_clock, news.tsval) && sender.has_tsval()) {
        const std::uint32_t whole_ticks = segment.tsval - sender.tsval - 1;
        sender.fine_clock =
            whole_ticks > 0 && segment.time - host.last_packet < fine_tick * whole_ticks;
    }
    sender.tsval = choose(news.tsval, segment.tsval, sender.tsval);
}

inline void track_holes(TcpView& sender, TcpView& receiver, const Segment& segment, News news,
                        Arrival arrival) {
    const bool duplicate_ack = arrival == Arrival::repeated_ack && segment.ack == sender.ack &&
                               digest_of(segment) == sender.digest &&
                               before(segment.ack, receiver.next_seq);
    if (segment.sack_digest != 0 || duplicate_ack) {
        sender.reported_hole = true;
    } else if (sender.reported_hole && news.ack) {
        sender.reported_hole = false;
    }
    if (receiver.has_hole && news.ack && !before(segment.ack, receiver.hole_end))
        receiver.has_hole = false;
}

inline void track(const Passage& passage, News news, Arrival arrival) {
    const auto& [connection, host, receiver, segment] = passage;
    TcpView& sender = host.tcp;
    track_tsval(host, segment, news);
    track_holes(sender, receiver.tcp, segment, news, arrival);
    if (sender.seen())
        sender.ids.add_step(static_cast<std::uint16_t>(segment.ip_id - sender.ip_id));
    if (connection.note_payload(segment.payload)) sender.ids.expect_jump();
    sender.next_seq = choose(news.seq, segment.end(), sender.next_seq);
    sender.ack = choose(news.ack, segment.ack, sender.ack);
    sender.ip_id = segment.ip_id;
    sender.digest = digest_of(segment);
    sender.ttl = segment.ttl;
    sender.habits.add(segment, news.any());
    host.last_packet = segment.time;
}

/// Follows the connection into its established phase.
inline void note_progress(const Passage& passage, Counters& counters) {
    Connection& connection = passage.connection;
    if (connection.phase != Phase::unanswered || passage.segment.has(tcp_flag::syn)) return;
    if (!connection.has_data) ++counters.flows_with_data;
    connection.has_data = true;
    if (!passage.receiver.tcp.seen()) return;
    connection.phase = Phase::established;
    ++counters.flows_two_way;
}

}  // namespace pping
