#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "record/prefix.hpp"

namespace pping {

enum class GroupKind : std::uint8_t {
    host,
    subnet,
    server,   // a service's own answers
    clients,  // the answers that it gets, which cross another path
    flow,
    network,  // an autonomous system
    named,    // by the user
    // The collective kinds, of which each interface has at most one.
    other,    // what found no room
    expired,  // what idle groups left behind
    all,
};

constexpr bool is_collective(GroupKind kind) { return kind >= GroupKind::other; }

constexpr bool is_collective_name(std::string_view name) {
    return name == "all" || name == "other" || name == "expired";
}

/// The addresses that a group is known to stand for. A name's change when its file is read again,
/// while views are looking.
class GroupAddresses {
public:
    AddressSet read() const {
        const std::scoped_lock lock{mutex};
        return addresses_;
    }

    void replace(AddressSet addresses) {
        const std::scoped_lock lock{mutex};
        addresses_ = std::move(addresses);
    }

private:
    static inline std::mutex mutex;  // one for all, since there are many and it is seldom taken
    AddressSet addresses_;
};

/// What a row of a view stands for. To users, its interface and name identify it. Its mutable parts
/// change while it is measured, and any thread may read them.
struct Group {
    // What each of its intervals needs comes first, to share a cache line.

    /// Small, and unique among the groups being measured; an expired group's is used again.
    std::uint32_t slot = 0;
    /// Tells apart the groups that have had one slot.
    std::uint32_t generation = 0;
    GroupKind kind = GroupKind::all;
    /// It is busy or has been in a finding, so its past is kept when the crowd's is not.
    mutable std::atomic<bool> is_prominent = false;
    /// It fell idle and gave up its place. Its figures count as its heir's.
    mutable std::atomic<bool> has_expired = false;
    /// Rows that tie are ordered by this: when the group gave its first sample.
    mutable std::atomic<std::uint64_t> seniority = UINT64_MAX;

    std::string interface;
    std::string name;
    mutable GroupAddresses addresses;
    std::shared_ptr<const Group> heir;  // the row `expired`, if it can expire

    bool is_collective() const { return pping::is_collective(kind); }
    bool is_crowd() const { return kind < GroupKind::named && !is_prominent; }
};

using GroupRef = std::shared_ptr<const Group>;

}  // namespace pping
