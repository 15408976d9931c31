#include "rtt/results.hpp"

#include "serial/serializer.hpp"

namespace pping {

void Results::add_sample(Connection& connection, Answer answer, const Stamp& stamp, Method method,
                         Pace pace) {
    Ledger& answering = connection.hosts[answer.sender].ledger;
    Ledger& asking = connection.hosts[answer.sender ^ 1U].ledger;
    const Duration rtt = stamp.age(answer.time);
    asking.bytes_in_flight = static_cast<std::uint32_t>(asking.bytes) - stamp.sent_bytes;
    const std::uint64_t sent_bytes = asking.bytes - asking.bytes_in_flight;
    const Duration least_rtt = std::min(answering.least(), rtt);
    const std::uint64_t returned_bytes = answering.count_sample(least_rtt);
    connection.by_timestamps = method == Method::timestamps;
    ++counters.samples;
    // Built over a blank one, since copying a record that was just written stalls the CPU.
    ::new (&samples.emplace_back(blank<Sample>())) Sample{
        .time = answer.time,
        .rtt = rtt,
        .least_rtt = least_rtt,
        .sent_bytes = sent_bytes,
        .answered_bytes = sent_bytes - stamp.bytes_in_flight,
        .returned_bytes = returned_bytes,
        .flow = connection.key.from(answer.sender),
        .interface = answer.interface,
        .method = method,
        .pace = pace,
        .src_role = answer.sender == connection.server ? Role::server : Role::client,
    };
}

void Results::add_rows(Connection& connection) {
    for (const unsigned side : {0U, 1U}) {
        Host& host = connection.hosts[side];
        if (host.ledger.samples == 0) continue;
        rows.push_back({
            .last_packet = host.last_packet,
            .least_rtt = host.ledger.least(),
            .samples = std::uint32_t{host.ledger.samples},
            .flow = connection.key.from(side),
            .method = connection.by_timestamps ? Method::timestamps : Method::sequence,
        });
        host.ledger.start_window();
    }
}

}  // namespace pping
