#include "support/wrapped_frames.hpp"

#include <tuple>

namespace pping::testing {

Octets from_hex(std::string_view text) {
    std::string digits{text};
    std::erase(digits, ' ');
    Octets bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes.push_back(static_cast<std::uint8_t>(std::stoi(digits.substr(at, 2), nullptr, 16)));
    }
    return bytes;
}

namespace {

std::string zeros(std::size_t bytes) { return std::string(2 * bytes, '0') + " "; }

std::string repeated(std::string_view text, int times) {
    std::string result;
    while (times-- > 0) result += text;
    return result;
}

}  // namespace

std::string hex::ipv4(std::string_view protocol) {
    return "4500 0000 1234 4000 40" + std::string{protocol} + " 0000 0a000001 0a000002";
}

std::string hex::ipv6(std::string_view protocol) {
    return "60000000 0000" + std::string{protocol} + "40 20010db8" + zeros(11) + "01 20010db8" +
           zeros(11) + "02";
}

std::string hex::udp(std::string_view port) {
    return ipv4("11") + "c000" + std::string{port} + "0000 0000";
}

std::string hex::tcp() {
    return "01bb 1388 00000064 000000c8 f018 1000 0000 0000" + repeated("01", 30) +
           "080a 00000007 00000009";
}

namespace {

/// A name, a link type, and the headers that come before TCP's.
std::vector<std::tuple<const char*, LinkType, std::string>> wrappings(bool is_ipv4) {
    using hex::ipv4, hex::ipv6, hex::macs, hex::udp;
    const std::string type = is_ipv4 ? "0800" : "86dd";
    const std::string ppp = is_ipv4 ? "0021" : "0057";
    const std::string ip = is_ipv4 ? ipv4("06") : ipv6("06");
    const std::string ethernet = macs + type + ip;
    const std::string outer = macs + "0800";
    const std::string gre = outer + ipv4("2f");
    const std::string pppoe = "1100 0001 0000";
    const std::string label = "000640ff";
    const std::string last_label = "000641ff";
    const std::string options = is_ipv4 ? "4f" + ip.substr(2) + repeated("01", 40)
                                        : ipv6("00") + "2b00" + zeros(6) + "2c00" + zeros(6) +
                                              "3c00 0001 00000001" + "0601" + zeros(14);
    return {
        {"ethernet", 1, ethernet},
        {"options", 1, macs + type + options},
        {"authentication", 101, (is_ipv4 ? ipv4("33") : ipv6("33")) + "0604" + zeros(22)},
        {"vlan", 1, macs + "8100 0001" + type + ip},
        {"three tags", 1, macs + "88a8 0001 9100 0002 8100 0003" + type + ip},
        {"five tags", 1, macs + repeated("8100 0001", 5) + type + ip},
        {"pppoe", 1, macs + "8864" + pppoe + ppp + ip},
        {"pppoe, short protocol", 1, macs + "8864" + pppoe + ppp.substr(2) + ip},
        {"vlan, pppoe", 1, macs + "8100 0001 8864" + pppoe + ppp + ip},
        {"pppoe, mpls", 1, macs + "8864" + pppoe + "0281" + last_label + ip},
        {"mpls", 1, macs + "8847" + last_label + ip},
        {"six labels", 1, macs + "8847" + repeated(label, 5) + last_label + ip},
        {"multicast mpls", 1, macs + "8848" + last_label + ip},
        {"pseudowire", 1, macs + "8847" + label + last_label + zeros(4) + ethernet},
        {"in ipv4", 1, outer + ipv4(is_ipv4 ? "04" : "29") + ip},
        {"in ipv6", 1, macs + "86dd" + ipv6(is_ipv4 ? "04" : "29") + ip},
        {"gre", 1, gre + "0000" + type + ip},
        {"gre, all fields", 1, gre + "b000 6558" + zeros(12) + ethernet},
        {"pptp", 1, gre + "3081 880b" + zeros(12) + "ff03" + ppp + ip},
        {"erspan 1", 1, gre + "0000 88be" + ethernet},
        {"erspan 2", 1, gre + "1000 88be 00000001 10" + zeros(7) + ethernet},
        {"erspan 3", 1, gre + "0000 22eb 20" + zeros(10) + "01" + zeros(8) + ethernet},
        {"erspan 3, ip", 1, gre + "0000 22eb 20" + zeros(9) + "0800" + ip},
        {"vxlan", 1, outer + udp("12b5") + "08000000 00002a00" + ethernet},
        {"linux vxlan", 101, udp("2118") + "08000000 00002a00" + ethernet},
        {"geneve", 1, outer + udp("17c1") + "3f00 6558 00002a00" + zeros(252) + ethernet},
        {"gtp-u", 1, outer + udp("0868") + "30ff 0000 0000002a" + ip},
        {"gtp-u, extended", 1, outer + udp("0868") + "34ff 0000 0000002a 00000085 01000900" + ip},
        {"sll", 113, zeros(14) + type + ip},
        {"sll, vlan, wrong type", 113, zeros(14) + "8100 0001 0800" + ip},
        {"sll2", 276, type + zeros(18) + ip},
        {"raw", 101, ip},
        {"raw, one family", is_ipv4 ? 228 : 229, ip},
        {"raw, old number", is_ipv4 ? 12 : 14, ip},
        {"null", 0, (is_ipv4 ? "02000000" : "1e000000") + ip},
        {"loop", 108, (is_ipv4 ? "00000002" : "00000018") + ip},
        {"ppp", 9, ppp + ip},
        {"ppp, framed", 50, "ff03" + ppp + ip},
        {"pppoe link", 51, pppoe + ppp + ip},
        {"cisco hdlc", 104, "0f00" + type + ip},
    };
}

}  // namespace

std::vector<WrappedFrame> wrapped_frames() {
    const std::string segment = hex::tcp() + zeros(wrapped_payload);
    std::vector<WrappedFrame> frames;
    for (const bool is_ipv4 : {true, false}) {
        for (const auto& [name, link, headers] : wrappings(is_ipv4)) {
            frames.push_back({name + std::string{is_ipv4 ? " (IPv4)" : " (IPv6)"}, link,
                              from_hex(headers + segment)});
        }
    }
    return frames;
}

}  // namespace pping::testing
