#pragma once

// What a segment is to those that its sender sent before: news, a repeat, or the same packet seen
// again. A copy can come long after the first sight, so its content decides.

#include <cstdint>

#include "base/branchless.hpp"
#include "packet/segment.hpp"
#include "rtt/connection.hpp"
#include "rtt/serial_number.hpp"

namespace pping {

/// Packets this close passed together: no timer or pause lies between them.
inline constexpr Duration together = 1ms;

/// No TCP's retransmission timer is shorter.
inline constexpr Duration shortest_timeout = 200ms;

enum class Arrival : std::uint8_t {
    fresh,
    retransmission,
    repeated_ack,  // a packet of its own with nothing new: a duplicate ACK or window update
    overtaken,     // the first sight of bytes that later ones passed
    copy,
};

/// The ways in which a segment goes beyond everything its sender sent before.
struct News {
    bool seq;
    bool ack;
    bool tsval;

    News(const TcpView& sender, const Segment& segment)
        : seq(either(!sender.seen(), after(segment.end(), sender.next_seq))),
          ack(both(segment.has(tcp_flag::ack),
                   either(!sender.has_acked(), after(segment.ack, sender.ack)))),
          tsval(both(segment.has_timestamps,
                     either(!sender.has_tsval(), after(segment.tsval, sender.tsval)))) {}

    bool any() const { return either(either(seq, ack), tsval); }
};

inline std::uint16_t digest_of(const Segment& segment) {
    return segment.window ^ segment.sack_digest;
}

/// For a segment that brings no news.
Arrival classify_repeat(Host& sender, const TcpView& receiver, const Segment& segment,
                        const StampPool& pool);

inline Arrival classify(Host& sender, const TcpView& receiver, const Segment& segment, News news,
                        const StampPool& pool) {
    if (!news.any()) return classify_repeat(sender, receiver, segment, pool);
    const bool repeats_bytes =
        before(segment.seq, sender.tcp.next_seq) && segment.length() > 0 && sender.tcp.seen();
    return repeats_bytes ? Arrival::retransmission : Arrival::fresh;
}

}  // namespace pping
