#include "app/run/no_samples.hpp"

#include <fmt/core.h>

#include "app/run/status_text.hpp"

namespace pping {
namespace {

std::string why_no_tcp(const VerdictTally& packets, const Settings& settings) {
    if (packets[Verdict::snapped] > 0) {
        return "the capture kept too little of each packet to reach its TCP header; use a longer "
               "snap length: tcpdump -s 128, or -s 640 for tunnels";
    }
    if (packets.total() > 0) {
        return fmt::format("no TCP among the {} packets{}", packets.total(),
                           skipped_text(packets, {}));
    }
    if (!settings.input.is_live()) return "the capture holds no packets, so no TCP";
    if (settings.input.capture.filter.empty())
        return "no TCP passed; pping -D lists the other interfaces";
    return fmt::format("the filter '{}' matched nothing that is TCP",
                       plain(settings.input.capture.filter));
}

/// Empty unless most packets held no TCP.
std::string commonest_skipped_text(const Counters& counters) {
    const auto [kind, number, packets] = counters.commonest_skipped;
    if (packets == 0 || 2 * counters.packets[Verdict::not_tcp] <= counters.packets.total())
        return "";
    using Kind = CommonestSkipped::Kind;
    std::string name =
        fmt::format("{} {}", kind == Kind::udp_port ? "UDP port" : "IP protocol", number);
    if (kind == Kind::ethertype)
        name = ethertype(number) == to_llc ? "LLC" : fmt::format("ethertype {:#06x}", number);
    const std::string advice =
        kind == Kind::udp_port && number != 53 && number != 443
            ? fmt::format("; if that is a tunnel, add --tunnel-port KIND:{}", number)
            : "";
    return fmt::format("; the commonest of those skipped is {} ({} packets){}", name, packets,
                       advice);
}

std::string main_reason(const InterfaceHealth& seen, const Settings& settings) {
    const Counters& counters = seen.counters;
    const std::uint64_t tcp = counters.packets[Verdict::tcp];
    if (seen.local_samples > 0)
        return "only local answers were seen, from this machine; -l shows them";
    if (!settings.engine.protocols.tcp) return "--protocols leaves out TCP";
    if (tcp == 0) return why_no_tcp(counters.packets, settings);
    if (2 * counters.without_timestamps >= tcp) {
        return fmt::format(
            "the connections have no timestamps; leave out {} to match by sequence numbers",
            settings.engine.mode == Mode::classic ? "--classic" : "--mode ts");
    }
    if (counters.flows_refused > 0 && counters.flows_with_data == 0) {
        return fmt::format(
            "the only answers were {} refusals to connect; --findings and --summary show whose",
            counters.flows_refused);
    }
    if (counters.flows_two_way == 0) {
        return "TCP was seen in one direction only, or never answered; capture where both "
               "directions pass (try -i any), with a filter that keeps both";
    }
    return fmt::format(
        "none of the {} TCP packets was answered in a way that can be timed{}", tcp,
        counters.set_aside.total() > 0 ? "; " + set_aside_text(counters.set_aside, {}) : "");
}

/// Empty if there was nothing but TCP.
std::string other_protocols_text(const InterfaceHealth& seen, Protocols protocols) {
    const VerdictTally& packets = seen.counters.packets;
    if (seen.local_samples > 0 || (protocols.tcp && packets[Verdict::not_tcp] == 0)) return "";
    std::string text;
    if (protocols.quic) text += "; no QUIC handshake could be timed";
    if (protocols.icmp) text += "; no ping was answered";
    if (protocols.dns) text += "; DNS gives only response times";
    return protocols.quic && protocols.icmp ? text
                                            : text + "; --protocols all takes in QUIC and ping";
}

}  // namespace

std::string why_no_samples(const InterfaceHealth& seen, const Settings& settings) {
    return main_reason(seen, settings) + other_protocols_text(seen, settings.engine.protocols) +
           commonest_skipped_text(seen.counters);
}

}  // namespace pping
