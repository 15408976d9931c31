#pragma once

// How a segment changes what is known of its sender's TCP.

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/serial_number.hpp"
#include "rtt/stamp_rules.hpp"

namespace pping {

inline bool leaves_hole(const TcpView& sender, const Segment& segment) {
    return after(segment.seq, sender.next_seq) && sender.seen && !sender.length_unknown;
}

inline void track_ip_id(TcpView& sender, const Segment& segment, std::uint32_t full_segment) {
    if (sender.seen) {
        const auto step = static_cast<std::uint16_t>(segment.ip_id - sender.ip_id);
        sender.ids_constant = step == 0;
        sender.ids_rise = step > 0 && step <= 1024;
        const int run = std::clamp(sender.id_run + (step == 1 ? 1 : -1), 0, 3);
        // An offloaded packet takes one ID for each segment that it will be cut into.
        sender.id_run = segment.payload > full_segment ? 0 : run & 3;
    }
    sender.ip_id = segment.ip_id;
}

inline void track_tsval(Host& host, const Segment& segment, News news) {
    TcpView& sender = host.tcp;
    sender.uses_timestamps = segment.has_timestamps;
    if (!news.tsval) return;
    if (!sender.fine_clock && sender.has_tsval) {
        const std::uint32_t whole_ticks = segment.tsval - sender.tsval - 1;
        sender.fine_clock =
            whole_ticks > 0 && segment.time - host.last_packet < fine_tick * whole_ticks;
    }
    sender.has_tsval = true;
    sender.tsval = segment.tsval;
}

inline void track_ack(TcpView& sender, TcpView& receiver, const Segment& segment, News news,
                      Arrival arrival) {
    const bool duplicate_ack = arrival == Arrival::repeated_ack && segment.ack == sender.ack &&
                               digest_of(segment) == sender.digest &&
                               before(segment.ack, receiver.next_seq);
    sender.reported_hole =
        segment.sack_digest != 0 || duplicate_ack || (sender.reported_hole && !news.ack);
    sender.zero_window = segment.window == 0;
    sender.digest = digest_of(segment);
    if (!news.ack) return;
    sender.has_acked = true;
    sender.ack = segment.ack;
    if (receiver.has_hole && !before(segment.ack, receiver.hole_end)) receiver.has_hole = false;
}

inline void track(Connection& connection, const Segment& segment, News news, Arrival arrival) {
    Host& host = connection.hosts[segment.sender];
    TcpView& sender = host.tcp;
    track_ip_id(sender, segment, connection.full_segment());
    track_tsval(host, segment, news);
    track_ack(sender, connection.hosts[segment.sender ^ 1U].tcp, segment, news, arrival);
    if (news.seq) {
        sender.next_seq = segment.end();
        sender.length_unknown = segment.first_fragment;
    }
    sender.ttl = segment.ttl;
    sender.gap_unknown = !news.any();
    sender.sent_fin |= segment.has(tcp_flag::fin);
}

}  // namespace pping
