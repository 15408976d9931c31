#pragma once

#include <vector>

#include "packet/segment.hpp"
#include "rtt/connection.hpp"
#include "rtt/counters.hpp"
#include "rtt/sample.hpp"

namespace pping {

/// What an engine has found and its caller has yet to take. The vectors keep their memory.
struct Results {
    std::vector<Sample> samples;
    std::vector<FlowRow> rows;
    Counters counters;

    /// `answer` has come back for the packet of `stamp`.
    void add_sample(Connection& connection, const Segment& answer, const Stamp& stamp,
                    Method method, Pace pace) {
        Ledger& answering = connection.hosts[answer.sender].ledger;
        Ledger& asking = connection.hosts[answer.sender ^ 1U].ledger;
        const Duration rtt = stamp.age(answer.time);
        asking.bytes_in_flight = static_cast<std::uint32_t>(asking.bytes) - stamp.sent_bytes;
        const std::uint64_t sent_bytes = asking.bytes - asking.bytes_in_flight;
        const std::uint64_t returned_bytes = answering.count_sample(rtt);
        connection.by_timestamps = method == Method::timestamps;
        ++counters.samples;
        samples.push_back({
            .time = answer.time,
            .rtt = rtt,
            .least_rtt = answering.least(),
            .sent_bytes = sent_bytes,
            .answered_bytes = sent_bytes - stamp.bytes_in_flight,
            .returned_bytes = returned_bytes,
            .flow = answer.flow(),
            .interface = answer.interface,
            .method = method,
            .pace = pace,
            .src_role = answer.sender == connection.server ? Role::server : Role::client,
        });
    }

    /// A row for each host with samples, which starts its next window.
    void add_rows(Connection& connection) {
        for (const unsigned side : {0U, 1U}) {
            Host& host = connection.hosts[side];
            if (host.ledger.samples == 0) continue;
            rows.push_back({
                .last_packet = host.last_packet,
                .least_rtt = host.ledger.least(),
                .samples = std::uint32_t{host.ledger.samples},
                .flow = connection.flow_from(side),
                .method = connection.by_timestamps ? Method::timestamps : Method::sequence,
            });
            host.ledger.start_window();
        }
    }
};

/// Notes a segment that is no copy, and follows the connection into its established phase.
inline void count_segment(Connection& connection, const Segment& segment, Counters& counters) {
    Host& sender = connection.hosts[segment.sender];
    sender.last_packet = segment.time;
    sender.tcp.seen = true;
    if (connection.phase != Phase::unanswered || segment.has(tcp_flag::syn)) return;
    if (!connection.has_data) ++counters.flows_with_data;
    connection.has_data = true;
    if (!connection.hosts[segment.sender ^ 1U].tcp.seen) return;
    connection.phase = Phase::established;
    ++counters.flows_two_way;
}

/// The stamp for a segment that `sender` has just counted.
inline Stamp stamp_of(const Segment& segment, const Ledger& sender, unsigned marks) {
    // A SYN-ACK need not acknowledge the data that came with a SYN.
    const bool is_syn = segment.has(tcp_flag::syn);
    return {
        .time_and_marks =
            Stamp::pack(segment.time, marks | Stamp::mark_if(is_syn, Stamp::handshake)),
        .end = is_syn ? segment.seq + 1 : segment.end(),
        .tsval = (marks & Stamp::has_tsval) != 0 ? segment.tsval : fingerprint_of(segment),
        .sent_bytes = static_cast<std::uint32_t>(sender.bytes),
        .bytes_in_flight = sender.bytes_in_flight,
    };
}

}  // namespace pping
