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

// Most segments are routine. They go through the same rules as any other, but with what makes them
// routine spelled out as constants, so that the compiler drops every test that those settle.
// Without `hot`, GCC takes code behind so many tests for rare and compiles it for size. The structs
// are not const, because GCC keeps const ones in memory. `noinline` keeps rare work out of both
// flattened functions.
[[gnu::hot, gnu::flatten]] void Matcher::observe(Connection& connection, const Segment& segment) {
    if (is_routine({connection, segment})) [[likely]] {
        Segment routine = segment;
        routine.flags = tcp_flag::ack;
        routine.sack_digest = 0;
        routine.first_fragment = false;
        Passage passage{connection, routine};
        if (News news{passage.sender.tcp, routine}; news.any()) [[likely]] {
            passage.sender.ledger.count_frame(routine.wire_length);
            apply_rules(passage, news, Arrival::fresh);
            return;
        }
    }
    observe_any(connection, segment);
}

[[gnu::hot, gnu::noinline, gnu::flatten]] void Matcher::observe_any(Connection& connection,
                                                                    const Segment& segment) {
    Passage passage{connection, segment};
    if (!follow_lifecycle(passage)) return;
    Host& sender = passage.sender;
    News news{sender.tcp, segment};
    const Arrival arrival = classify(sender, passage.receiver.tcp, segment, news, pool_);
    if (arrival == Arrival::copy) {
        ++set_aside_[SetAside::duplicate];
        return;
    }
    sender.ledger.count_frame(segment.wire_length);
    if (arrival == Arrival::overtaken) return;
    if (shows_clock_step(passage)) clock_stepped(connection, segment.time);
    if (leaves_hole(sender.tcp, segment)) {
        sender.tcp.has_hole = sender.tcp.hole_unmarked = true;
        sender.tcp.hole_end = segment.seq;
    }
    apply_rules(passage, news, arrival);
    note_progress(passage, results_.counters);
    if (both_fins_acknowledged(sender.tcp, passage.receiver.tcp)) close(connection);
}

inline void Matcher::apply_rules(const Passage& passage, News news, Arrival arrival) {
    if (news.any() && passage.segment.has(tcp_flag::ack)) answer(passage, arrival);
    stamp(passage, news, arrival);
    track(passage, news, arrival);
}

[[gnu::noinline]] void Matcher::clock_stepped(Connection& connection, Timestamp now) {
    for (Host& host : connection.hosts) {
        set_aside_[SetAside::too_old] += host.stamps.clear(pool_);
        host.last_packet = std::min(host.last_packet, now);
        host.tcp.habits.set(Habits::gap_unknown);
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
bool Matcher::follow_lifecycle(const Passage& passage) {
    const auto& [connection, sender, receiver, segment] = passage;
    // A RST gives no sample: it may be a firewall's.
    if (segment.has(tcp_flag::rst)) {
        if (connection.phase == Phase::closed) return false;
        sender.last_packet = segment.time;
        close(connection);
        return false;
    }
    if (segment.has(tcp_flag::syn)) {
        if (starts_new_connection(passage)) open(connection, segment);
        if (segment.mss != 0) {
            const auto announced = static_cast<std::uint8_t>(segment.mss / 256);
            const bool is_first = !receiver.tcp.seen();
            connection.mss_in_256s =
                is_first ? announced : std::min(announced, connection.mss_in_256s);
        }
    }
    if (connection.phase == Phase::closed) return false;
    if (is_stranger(passage)) lose_track(connection);
    if (restarts_tsval_clock(sender.tcp, segment)) {
        sender.stamps.clear(pool_);
        sender.tcp.habits.clear(Habits::has_tsval);
    }
    return true;
}

[[gnu::noinline]] void Matcher::open(Connection& connection, const Segment& syn) {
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

inline void Matcher::answer(const Passage& passage, Arrival arrival) {
    const Segment& segment = passage.segment;
    Match match = settle(passage.receiver.stamps, segment, pool_);
    if (!match) return;
    const bool by_timestamps = matches_by_echo(match.stamp, segment);
    if (!by_timestamps && settings_.mode == Mode::timestamps) return;
    if (const auto reason =
            objection(match, passage.sender, segment, arrival, settings_.stamp_max_age)) {
        ++set_aside_[*reason];
        return;
    }
    results_.add_sample(passage.connection, answer_of(segment), match.stamp,
                        by_timestamps ? Method::timestamps : Method::sequence,
                        pace_of(match, passage));
}

inline void Matcher::stamp(const Passage& passage, News news, Arrival arrival) {
    const Segment& segment = passage.segment;
    StampQueue& stamps = passage.sender.stamps;
    TcpView& sender = passage.sender.tcp;
    const TcpView& receiver = passage.receiver.tcp;
    const bool bare = segment.length() == 0;
    const bool resent = arrival == Arrival::retransmission;

    // Karn's rule: nobody can say which transmission a later ACK is for.
    if (resent) set_aside_[SetAside::retransmission] += stamps.clear(pool_);

    const bool by_timestamps = segment.has_timestamps && settings_.mode != Mode::sequence &&
                               (receiver.uses_timestamps() || !receiver.seen());
    if (by_timestamps) {
        if (!first_of_its_tsval(segment, sender, news, arrival)) {
            if (!stamps.empty()) note_shared_tsval(stamps.newest(pool_), segment, sender);
            return;
        }
    } else if (settings_.mode == Mode::timestamps) {
        ++results_.counters.without_timestamps;
        return;
    } else if (bare || resent) {
        return;
    }
    sender.data_stamped = !bare;
    if (!bare && !can_be_acknowledged(segment, receiver)) return;

    const unsigned marks =
        Stamp::mark_if(bare, Stamp::bare) | Stamp::mark_if(by_timestamps, Stamp::has_tsval) |
        Stamp::mark_if(resent, Stamp::resent) |
        Stamp::mark_if(segment.first_fragment && !by_timestamps, Stamp::stands_in) |
        Stamp::mark_if(sender.hole_unmarked, Stamp::after_hole);
    if (is_thinned(stamps, segment.time, pool_)) [[unlikely]] {
        ++set_aside_[SetAside::thinned];
    } else if (!has_room(passage) ||
               !stamps.push(stamp_of(segment, passage.sender.ledger, marks), pool_)) [[unlikely]] {
        ++set_aside_[SetAside::table_full];
    } else if (sender.hole_unmarked && !bare) {
        sender.hole_unmarked = false;
    }
}

/// Traffic seen one way only is never answered, and must not crowd out the rest.
inline bool Matcher::has_room(const Passage& passage) const {
    return passage.connection.phase != Phase::unanswered || pool_.size() <= pool_.limit() / 2 ||
           passage.sender.stamps.empty();
}

}  // namespace pping
