#include "capture/interfaces.hpp"

#include <fmt/core.h>
#include <ifaddrs.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <tins/network_interface.h>
#include <tins/utils/routing_utils.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "base/error.hpp"

namespace pping {
namespace {

/// libtins gives only one IPv4 address of an interface, so this asks the C library.
std::multimap<std::string, Address> addresses_by_interface() {
    ifaddrs* first = nullptr;
    if (::getifaddrs(&first) != 0) {
        throw Failure{"cannot list this machine's addresses: " + error_text(errno)};
    }
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner{first, ::freeifaddrs};
    std::multimap<std::string, Address> addresses;
    for (const ifaddrs* entry = first; entry; entry = entry->ifa_next) {
        const int family = entry->ifa_addr ? entry->ifa_addr->sa_family : AF_UNSPEC;
        Address address{{}, family == AF_INET ? Family::ipv4 : Family::ipv6};
        if (family == AF_INET) {
            std::memcpy(&address.bytes, &reinterpret_cast<sockaddr_in*>(entry->ifa_addr)->sin_addr,
                        4);
        } else if (family == AF_INET6) {
            std::memcpy(&address.bytes,
                        &reinterpret_cast<sockaddr_in6*>(entry->ifa_addr)->sin6_addr, 16);
        } else {
            continue;
        }
        const std::string_view label = entry->ifa_name;  // "eth0:1" is an address of eth0
        addresses.emplace(label.substr(0, label.find(':')), address);
    }
    return addresses;
}

/// The interface of the best route to everywhere, or "".
template <class Routes>
std::string default_among(const Routes& routes) {
    const typename Routes::value_type* best = nullptr;
    for (const auto& route : routes) {
        // The kernel lists its own "unreachable" default route under the loopback interface.
        if (route.mask != decltype(route.mask){} || link_state(route.interface).loopback) continue;
        if (!best || route.metric < best->metric) best = &route;
    }
    return best ? best->interface : "";
}

}  // namespace

LinkState link_state(const std::string& name) {
    if (name == "any") return {.exists = true, .up = true};
    ifreq request{};
    if (name.size() >= sizeof request.ifr_name) return {};
    name.copy(request.ifr_name, name.size());
    const Descriptor socket{::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    if (::ioctl(socket.get(), SIOCGIFINDEX, &request) != 0) return {};
    const auto index = static_cast<unsigned>(request.ifr_ifindex);
    if (::ioctl(socket.get(), SIOCGIFFLAGS, &request) != 0) return {};
    return {.exists = true,
            .up = (request.ifr_flags & IFF_UP) != 0,
            .loopback = (request.ifr_flags & IFF_LOOPBACK) != 0,
            .index = index};
}

std::string default_interface() {
    // libtins' own default_interface() throws where only IPv6 has a default route.
    std::string name = default_among(Tins::Utils::route_entries());
    if (name.empty()) name = default_among(Tins::Utils::route6_entries());
    if (name.empty()) {
        throw Failure{
            "-i default: there is no default route; name an interface (pping -D lists them)"};
    }
    return name;
}

std::string describe_interfaces() {
    const auto addresses = addresses_by_interface();
    std::string text;
    for (const std::string& name : Tins::Utils::network_interfaces()) {
        if (name.find(':') != std::string::npos) continue;
        text += fmt::format("{:<15} {:<4}", name, link_state(name).up ? "up" : "down");
        const auto [first, last] = addresses.equal_range(name);
        for (auto entry = first; entry != last; ++entry) text += ' ' + to_string(entry->second);
        text.erase(text.find_last_not_of(' ') + 1);
        text += '\n';
    }
    return text + fmt::format("{:<15} up   (all interfaces together)\n", "any");
}

LocalAddresses::LocalAddresses() {
    for (const auto& [name, address] : addresses_by_interface()) sorted_.push_back(address);
    std::ranges::sort(sorted_);
}

LocalAddresses::LocalAddresses(const LocalAddresses& earlier, Timestamp now, Duration memory)
    : LocalAddresses() {
    for (const auto& [address, time] : earlier.given_up_) {
        if (time <= now && now - time < memory) given_up_.emplace(address, time);
    }
    for (const Address& address : earlier.sorted_) {
        if (!contains(address)) given_up_[address] = now;
    }
}

bool LocalAddresses::contained(const Address& address, Timestamp time) const {
    const auto former = given_up_.find(address);
    return contains(address) || (former != given_up_.end() && time <= former->second);
}

bool LocalAddresses::contains(const Address& address) const {
    const bool loopback_range = address.family == Family::ipv4 && address.bytes[0] == 127;
    return loopback_range || std::ranges::binary_search(sorted_, address);
}

AddressWatch::AddressWatch()
    : socket_(::socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE)) {
    sockaddr_nl groups{};
    groups.nl_family = AF_NETLINK;
    groups.nl_groups = RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR;
    if (::bind(socket_.get(), reinterpret_cast<sockaddr*>(&groups), sizeof groups) != 0) {
        throw Failure{
            fmt::format("cannot follow this machine's addresses: {}; allow netlink "
                        "sockets, or use --show-local",
                        error_text(errno))};
    }
}

bool AddressWatch::take_changes() const {
    bool changed = false;
    // ENOBUFS means that messages were lost, which is news of a change too.
    while (::recv(socket_.get(), nullptr, 0, MSG_TRUNC) >= 0 || errno == ENOBUFS) changed = true;
    return changed;
}

}  // namespace pping
