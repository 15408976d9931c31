#include "rtt/classic_matcher.hpp"

#include <algorithm>

#include "rtt/stamp_rules.hpp"
#include "rtt/tracking.hpp"

namespace pping {

ClassicMatcher::ClassicMatcher(const EngineSettings& settings, const CaptureClock& clock,
                               Results& results)
    : settings_(settings),
      clock_(clock),
      results_(results),
      entries_(std::max<std::size_t>(4 * settings.max_flows, 65536)) {}

bool ClassicMatcher::ignores(const Segment& segment) {
    return segment.tsval == 0 || (segment.tsecr == 0 && segment.flags != tcp_flag::syn);
}

void ClassicMatcher::observe(Connection& connection, const Segment& segment) {
    Host& sender = connection.hosts[segment.sender];
    sender.ledger.count_frame(segment.wire_length);
    sender.tcp.habits.set(Habits::seen);
    sender.last_packet = segment.time;
    note_progress({connection, segment}, results_.counters);
    if (segment.flags == tcp_flag::syn) connection.server = (segment.sender ^ 1U) & 1U;
    if (!connection.hosts[segment.sender ^ 1U].tcp.seen()) return;
    stamp(sender, segment);
    answer(connection, segment);
}

bool ClassicMatcher::expire() {
    const auto forget = [&](Scheduler::Event& event, std::uint16_t) {
        entries_.erase(static_cast<Entry&>(event));
    };
    expiry_.check(clock_.elapsed(), forget, settings_.expiry_budget);
    return clock_.elapsed() >= expiry_.next_check();
}

void ClassicMatcher::stamp(const Host& sender, const Segment& segment) {
    const TsKey key{segment.flow(), segment.tsval};
    const std::uint64_t hash = entries_.hash(key);
    if (entries_.find(key, hash)) return;
    Entry* entry = entries_.insert(key, hash);
    if (!entry) {
        ++results_.counters.set_aside[SetAside::table_full];
        return;
    }
    entry->stamp = stamp_of(segment, sender.ledger, Stamp::has_tsval);
    entry->clock_epoch = clock_.epoch();
    expiry_.schedule(*entry, clock_.elapsed() + settings_.stamp_max_age);
}

void ClassicMatcher::answer(Connection& connection, const Segment& segment) {
    const TsKey key{segment.flow().reversed(), segment.tsecr};
    Entry* entry = entries_.find(key, entries_.hash(key));
    if (entry == nullptr || std::exchange(entry->echoed, true)) return;
    const Duration rtt = entry->stamp.age(segment.time);
    if (entry->clock_epoch != clock_.epoch() || rtt < 0ns || rtt > settings_.stamp_max_age) {
        ++results_.counters.set_aside[SetAside::too_old];
        return;
    }
    // A stamp can outlive its connection, whose bytes are then counted from 0 again.
    Stamp& stamp = entry->stamp;
    const std::uint64_t sent = connection.hosts[segment.sender ^ 1U].ledger.bytes;
    const std::uint32_t sent_since = static_cast<std::uint32_t>(sent) - stamp.sent_bytes;
    if (std::uint64_t{sent_since} + stamp.bytes_in_flight > sent)
        stamp.sent_bytes = stamp.bytes_in_flight = 0;
    const Pace pace = stamp.is(Stamp::handshake) ? Pace::prompt : Pace::may_have_waited;
    results_.add_sample(connection, answer_of(segment), stamp, Method::timestamps, pace);
}

}  // namespace pping
