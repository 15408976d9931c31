#pragma once

// Which stamp a segment answers, and whether the time between them is a round trip.
// docs/samples.md gives the reasons at length.

#include <algorithm>
#include <optional>

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/counters.hpp"
#include "rtt/passage.hpp"
#include "rtt/serial_number.hpp"

namespace pping {

/// What a segment means to the oldest outstanding stamp.
enum class Reply : std::uint8_t {
    not_yet,
    passed,   // it can no longer be answered
    covers,   // the answer to one of the unstamped packets that it stands in for
    ends_at,  // its answer, by sequence number
    echoes,   // its answer, by timestamp
};

inline bool matches_by_echo(const Stamp& stamp, const Segment& segment) {
    // Some stacks leave the echo in their SYN-ACK zero.
    const bool blank = segment.has(tcp_flag::syn) && segment.tsecr == 0 && stamp.tsval != 0;
    return stamp.is(Stamp::has_tsval) && segment.has_timestamps && !blank;
}

inline Reply reply_to_bare(const Stamp& stamp, const Segment& segment) {
    if (!segment.has_timestamps) return Reply::passed;
    if (segment.tsecr == stamp.tsval) return Reply::echoes;
    if (after(segment.tsecr, stamp.tsval)) {
        return stamp.is(Stamp::stands_in) ? Reply::covers : Reply::passed;
    }
    return after(segment.ack, stamp.end) ? Reply::passed : Reply::not_yet;
}

inline Reply reply_to(const Stamp& stamp, const Segment& segment) {
    if (stamp.is(Stamp::bare)) return reply_to_bare(stamp, segment);
    const bool by_echo = matches_by_echo(stamp, segment);
    if (before(segment.ack, stamp.end)) {
        return by_echo && after(segment.tsecr, stamp.tsval) ? Reply::passed : Reply::not_yet;
    }
    if (by_echo && segment.tsecr == stamp.tsval) return Reply::echoes;
    if (stamp.is(Stamp::resent)) return Reply::passed;
    if (!by_echo && (segment.ack == stamp.end || stamp.is(Stamp::handshake))) return Reply::ends_at;
    return stamp.is(Stamp::stands_in) ? Reply::covers : Reply::passed;
}

struct Match {
    Stamp stamp;  // only with a reply
    Reply reply = Reply::passed;
    bool crossed_hole = false;  // the ACK reached the stamp across bytes that came late
    bool covers_later = false;  // it also covers data that did not pass together with the stamp

    explicit operator bool() const { return reply != Reply::passed; }
};

/// Removes every stamp that the segment settles, and gives the latest one that it answers.
inline Match settle(StampQueue& stamps, const Segment& segment, StampPool& pool) {
    Match match;
    bool crossed_hole = false;
    while (!stamps.empty()) {
        const Stamp& stamp = stamps.oldest();
        const Reply reply = reply_to(stamp, segment);
        if (reply == Reply::not_yet) break;
        crossed_hole |= stamp.is(Stamp::after_hole);
        if (reply != Reply::passed && (reply != Reply::covers || match.reply != Reply::echoes)) {
            match.stamp = stamp;
            match.reply = reply;
            match.crossed_hole = crossed_hole;
            match.covers_later = false;
        } else if (match.reply != Reply::echoes) {
            match.reply = Reply::passed;
        } else if (!stamp.is(Stamp::bare)) {
            match.covers_later |=
                stamp.is(Stamp::spread) ||
                match.stamp.age(segment.time) - stamp.age(segment.time) > together;
        }
        stamps.pop(pool);
    }
    return match;
}

/// A wait this short does not spoil a sample.
inline Duration tolerance(Duration rtt) { return std::max(together, rtt / 10); }

/// The peer cannot have held its answer for longer than the gap since its previous packet.
inline bool peer_was_busy(const Host& peer, const Segment& answer, Duration rtt) {
    return peer.tcp.seen() && !peer.tcp.gap_unknown() &&
           answer.time - peer.last_packet <= tolerance(rtt);
}

inline bool waited_for_hole(const Match& match, const TcpView& peer) {
    return !match.stamp.is(Stamp::resent) && (match.crossed_hole || peer.reported_hole);
}

/// Signs that the real answer was lost and this packet only repeats it: a packet of the peer is
/// missing, or something out of order called this one forth.
inline bool may_follow_lost_ack(const Match& match, const TcpView& peer, const Segment& answer) {
    const bool bytes_missing =
        peer.seen() && !peer.length_unknown() && after(answer.seq, peer.next_seq);
    const auto id_step = static_cast<std::uint16_t>(answer.ip_id - peer.ip_id);
    const bool id_missing = peer.ids.counts_by_one() && id_step >= 2 && id_step <= 16;
    const bool called_forth = answer.sack_digest != 0 && !match.stamp.is(Stamp::resent);
    return bytes_missing || id_missing || called_forth;
}

/// Why the match is no sample, if it is none. `peer` does not include the answer yet.
inline std::optional<SetAside> objection(const Match& match, const Host& peer,
                                         const Segment& answer, Arrival arrival, Duration max_age) {
    const Stamp& stamp = match.stamp;
    const Duration rtt = stamp.age(answer.time);
    if (rtt < 0ns || rtt > max_age) return SetAside::too_old;
    if (arrival == Arrival::retransmission) return SetAside::retransmission;
    if (stamp.is(Stamp::bare)) {
        if (stamp.is(Stamp::outlived) || !peer_was_busy(peer, answer, rtt))
            return SetAside::idle_peer;
        return std::nullopt;
    }
    if (waited_for_hole(match, peer.tcp)) return SetAside::retransmission;
    if (stamp.is(Stamp::outlived) && answer.ack != stamp.end) return SetAside::idle_peer;
    if (may_follow_lost_ack(match, peer.tcp, answer) && !peer_was_busy(peer, answer, rtt)) {
        const bool near_least =
            peer.ledger.has_least() && rtt - peer.ledger.least() <= tolerance(rtt);
        if (!near_least) return SetAside::retransmission;
    }
    return std::nullopt;
}

/// A receiver acknowledges at once when it holds more than one full segment (RFC 5681, 4.2).
inline Pace pace_of(const Match& match, const Passage& answer) {
    const TcpView& peer = answer.sender.tcp;
    const bool several_together =
        peer.has_acked() && answer.segment.ack - peer.ack > answer.connection.full_segment() &&
        !match.stamp.is(Stamp::spread) && !match.covers_later;
    const bool prompt =
        match.stamp.is(Stamp::handshake) || match.stamp.is(Stamp::bare) || several_together;
    return prompt ? Pace::prompt : Pace::may_have_waited;
}

}  // namespace pping
