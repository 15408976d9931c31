#include "rtt/matcher.hpp"

#include "rtt/answer_rules.hpp"
#include "rtt/lifecycle_rules.hpp"
#include "rtt/stamp_rules.hpp"
#include "rtt/tracking.hpp"

namespace pping {

Matcher::Matcher(const EngineSettings& settings, Results& results)
    : settings_(settings),
      results_(results),
      set_aside_(results.counters.set_aside),
      pool_(std::max<std::size_t>(settings.max_flows / 4, 8192)) {}

// Flattened, so that the small rules become one function that keeps the segment in registers.
[[gnu::flatten]] void Matcher::observe(Connection& connection, const Segment& segment) {
    if (!continues_plainly(connection, segment) && !follow_lifecycle(connection, segment)) return;
    Host& sender = connection.hosts[segment.sender];
    Host& receiver = connection.hosts[segment.sender ^ 1U];
    if (restarts_tsval_clock(sender.tcp, segment)) [[unlikely]] {
        sender.stamps.clear(pool_);
        sender.tcp.has_tsval = false;
    }

    const News news{sender.tcp, segment};
    const Arrival arrival = classify(sender, receiver.tcp, segment, news, pool_);
    if (arrival == Arrival::copy) {
        ++set_aside_[SetAside::duplicate];
        return;
    }
    sender.ledger.count_frame(segment.wire_length);
    if (arrival == Arrival::overtaken) return;
    // One host's packets keep their order, so this is a step too small for CaptureClock to see.
    if (segment.time < sender.last_packet - together) [[unlikely]] {
        clock_stepped(connection, segment.time);
    }

    if (news.any() && segment.has(tcp_flag::ack)) answer(connection, segment, arrival);
    stamp(connection, segment, news, arrival);
    track(connection, segment, news, arrival);
    count_segment(connection, segment, results_.counters);
    if (both_fins_acknowledged(sender.tcp, receiver.tcp)) close(connection);
}

[[gnu::noinline]] void Matcher::clock_stepped(Connection& connection, Timestamp now) {
    for (Host& host : connection.hosts) {
        set_aside_[SetAside::too_old] += host.stamps.clear(pool_);
        host.last_packet = std::min(host.last_packet, now);
        host.tcp.gap_unknown = true;
    }
}

void Matcher::drop_stale_stamps(Connection& connection, Timestamp now) {
    for (Host& host : connection.hosts) {
        StampQueue& stamps = host.stamps;
        while (!stamps.empty() && stamps.oldest().age(now) > settings_.stamp_max_age) {
            if (!stamps.oldest().is(Stamp::bare)) ++set_aside_[SetAside::too_old];
            stamps.pop(pool_);
        }
    }
}

void Matcher::finish(Connection& connection) {
    if (settings_.wants_rows) results_.add_rows(connection);
    for (Host& host : connection.hosts) host.stamps.clear(pool_);
}

/// False if the segment has no further use.
[[gnu::noinline]] bool Matcher::follow_lifecycle(Connection& connection, const Segment& segment) {
    // A RST gives no sample: it may be a firewall's.
    if (segment.has(tcp_flag::rst)) {
        if (connection.phase == Phase::closed) return false;
        connection.hosts[segment.sender].last_packet = segment.time;
        close(connection);
        return false;
    }
    if (segment.has(tcp_flag::syn)) {
        if (starts_new_connection(connection, segment)) open(connection, segment);
        if (segment.mss != 0) {
            const auto announced = static_cast<std::uint8_t>(segment.mss / 256);
            const bool is_first = !connection.hosts[segment.sender ^ 1U].tcp.seen;
            connection.mss_in_256s =
                is_first ? announced : std::min(announced, connection.mss_in_256s);
        }
    }
    if (connection.phase == Phase::closed) return false;
    if (is_stranger(connection, segment)) lose_track(connection);
    return true;
}

void Matcher::open(Connection& connection, const Segment& syn) {
    finish(connection);
    const bool is_reply = syn.has(tcp_flag::ack);
    connection.hosts = {};
    connection.phase = Phase::unanswered;
    connection.opened = true;
    connection.has_data = false;
    connection.initial_seq = is_reply ? syn.ack - 1 : syn.seq;
    connection.server = (is_reply ? syn.sender : syn.sender ^ 1U) & 1U;
}

[[gnu::noinline]] void Matcher::close(Connection& connection) {
    finish(connection);
    connection.phase = Phase::closed;
}

/// Goes on as if it had only now joined the connection.
void Matcher::lose_track(Connection& connection) {
    for (Host& host : connection.hosts) {
        host.stamps.clear(pool_);
        host.tcp = {};
    }
}

void Matcher::answer(Connection& connection, const Segment& segment, Arrival arrival) {
    const Match match = settle(connection.hosts[segment.sender ^ 1U].stamps, segment, pool_);
    if (!match) return;
    const bool by_timestamps = matches_by_echo(match.stamp, segment);
    if (!by_timestamps && settings_.mode == Mode::timestamps) return;
    const Host& peer = connection.hosts[segment.sender];
    if (const auto reason = objection(match, peer, segment, arrival, settings_.stamp_max_age)) {
        ++set_aside_[*reason];
        return;
    }
    results_.add_sample(connection, segment, match.stamp,
                        by_timestamps ? Method::timestamps : Method::sequence,
                        pace_of(match, connection, segment));
}

void Matcher::stamp(Connection& connection, const Segment& segment, News news, Arrival arrival) {
    Host& host = connection.hosts[segment.sender];
    TcpView& sender = host.tcp;
    const TcpView& receiver = connection.hosts[segment.sender ^ 1U].tcp;
    const bool bare = segment.length() == 0;
    const bool resent = arrival == Arrival::retransmission;

    // Karn's rule: nobody can say which transmission a later ACK is for.
    if (resent) set_aside_[SetAside::retransmission] += host.stamps.clear(pool_);
    if (leaves_hole(sender, segment)) [[unlikely]] {
        sender.has_hole = sender.hole_unmarked = true;
        sender.hole_end = segment.seq;
    }

    const bool by_timestamps = segment.has_timestamps && settings_.mode != Mode::sequence &&
                               (receiver.uses_timestamps || !receiver.seen);
    if (news.tsval) sender.data_stamped = false;
    if (by_timestamps && !first_of_its_tsval(segment, sender, news, arrival)) {
        if (!host.stamps.empty()) note_shared_tsval(host.stamps.newest(pool_), segment, sender);
        return;
    }
    if (!by_timestamps && settings_.mode == Mode::timestamps) {
        ++results_.counters.without_timestamps;
        return;
    }
    if (!by_timestamps && (bare || resent)) return;
    if (!bare && !can_be_acknowledged(segment, receiver)) return;

    sender.data_stamped = !bare;
    const unsigned marks =
        Stamp::mark_if(bare, Stamp::bare) | Stamp::mark_if(by_timestamps, Stamp::has_tsval) |
        Stamp::mark_if(resent, Stamp::resent) |
        Stamp::mark_if(segment.first_fragment && !by_timestamps, Stamp::stands_in) |
        Stamp::mark_if(sender.hole_unmarked, Stamp::after_hole);
    if (!has_room(connection, segment) ||
        !host.stamps.push(stamp_of(segment, host.ledger, marks), pool_)) {
        ++set_aside_[SetAside::table_full];
    } else if (!bare) {
        sender.hole_unmarked = false;
    }
}

bool Matcher::has_room(Connection& connection, const Segment& segment) {
    StampQueue& stamps = connection.hosts[segment.sender].stamps;
    if (stamps.empty()) return true;
    // Traffic seen one way only is never answered, and must not crowd out the rest.
    if (connection.phase == Phase::unanswered && pool_.size() > pool_.limit() / 2) return false;
    const std::size_t count = stamps.size(pool_);
    if (count < thinning::start) return true;

    Stamp& newest = stamps.newest(pool_);
    if (newest.age(segment.time) >= thinning::spacing(stamps.oldest().age(segment.time))) {
        return count < thinning::most;
    }
    newest.mark(Stamp::stands_in);
    return false;
}

}  // namespace pping
