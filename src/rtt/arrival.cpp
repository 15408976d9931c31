#include "rtt/arrival.hpp"

namespace pping {
namespace {

enum class IdAge : std::uint8_t { unknown, newer, same, older };

/// Hosts count their IPv4 IDs up, draw them at random or leave them 0; only some of that helps.
IdAge age_of_id(const TcpView& sender, const Segment& segment) {
    if (segment.ip_id == 0 || sender.ids_constant) return IdAge::unknown;
    const auto step = static_cast<std::int16_t>(segment.ip_id - sender.ip_id);
    if (step == 0) return IdAge::same;
    if (!sender.ids_rise) return IdAge::unknown;
    return step < 0 && step > -16384 ? IdAge::older : IdAge::newer;
}

bool fills_hole(const TcpView& sender, const TcpView& receiver, const Segment& segment) {
    return sender.has_hole && segment.length() > 0 && !after(segment.end(), sender.hole_end) &&
           after(segment.end(), receiver.ack);
}

/// The original passed only just now, so mistaking a retransmission for it would cost nothing.
bool follows_original_at_once(Host& sender, const Segment& segment, const StampPool& pool) {
    if (sender.stamps.empty()) return segment.time - sender.last_packet <= together;
    const Stamp& newest = sender.stamps.newest(pool);
    return sender.stamps.oldest().age(segment.time) <= together ||
           (newest.end == segment.end() && newest.age(segment.time) <= together);
}

/// On a fine clock, a retransmission has a later TSval than its original. That can still be the
/// highest TSval so far, but then later bytes have been stamped with it.
bool has_original_tsval(Host& sender, const Segment& segment, const StampPool& pool) {
    if (!segment.has_timestamps || !sender.tcp.fine_clock) return false;
    if (sender.stamps.empty()) return true;
    const Stamp& newest = sender.stamps.newest(pool);
    if (newest.tsval != segment.tsval) return true;
    if (newest.is(Stamp::resent)) return newest.end == segment.end();
    return newest.is(Stamp::bare) ? after(segment.end(), newest.end)
                                  : !before(segment.end(), newest.end);
}

}  // namespace

Arrival classify_repeat(Host& sender, const TcpView& receiver, const Segment& segment,
                        const StampPool& pool) {
    TcpView& tcp = sender.tcp;
    const bool bare = segment.length() == 0;
    const Arrival sent_again = bare ? Arrival::repeated_ack : Arrival::retransmission;
    const IdAge id = age_of_id(tcp, segment);
    if (id == IdAge::newer) return sent_again;

    // After a timeout, a new route or a wrapped ID counter can make a retransmission look like a
    // copy. So those signs count then only where copies are known to occur.
    const bool recent = segment.time - sender.last_packet < shortest_timeout;
    const bool signs_hold = recent || tcp.seen_twice;
    if ((segment.ttl < tcp.ttl && (signs_hold || bare)) ||
        (id == IdAge::same && (signs_hold || tcp.ids_rise))) {
        tcp.seen_twice = true;
        return Arrival::copy;
    }
    if ((segment.has_timestamps && before(segment.tsval, tcp.tsval)) ||
        (id == IdAge::older && signs_hold)) {
        return fills_hole(tcp, receiver, segment) ? Arrival::overtaken : Arrival::copy;
    }

    bool is_copy = false;
    if (bare) {
        is_copy = recent && (segment.ack != tcp.ack || digest_of(segment) == tcp.digest);
    } else if (segment.has(tcp_flag::syn)) {
        const bool acknowledged = receiver.has_acked && after(receiver.ack, segment.seq);
        is_copy = recent && (acknowledged || segment.ip_id == tcp.ip_id);
    } else {
        is_copy = !fills_hole(tcp, receiver, segment) &&
                  (follows_original_at_once(sender, segment, pool) ||
                   has_original_tsval(sender, segment, pool));
    }
    return is_copy ? Arrival::copy : sent_again;
}

}  // namespace pping
