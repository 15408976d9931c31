#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analyze/names/namer.hpp"
#include "base/cache_line.hpp"
#include "base/schedule/expiring_table.hpp"
#include "record/interface_names.hpp"

namespace pping {

/// How good a reason there is to make room for a host or group.
enum class Claim : std::uint8_t {
    firm,  // it gave a sample, did something, or had a transfer
    weak,  // a few packets passed, as in a scan; it gets room while half is free
};

/// The groups that are being measured, each in a numbered slot.
class GroupDirectory {
public:
    using Slot = std::uint32_t;

    /// `limit` does not count named and collective groups.
    GroupDirectory(std::size_t limit, std::optional<Duration> max_idle,
                   const InterfaceNames& interfaces);

    /// Nothing for a new group that finds no room.
    std::optional<Slot> obtain(const Namer::Membership& membership, Claim claim);
    Slot collective(GroupKind kind, InterfaceId interface);

    const GroupRef& group(Slot slot) const { return places_[slot].group; }
    InterfaceId interface_of(Slot slot) const { return places_[slot].interface; }
    std::size_t slots() const { return places_.size(); }

    void prefetch_place(Slot slot) const { prefetch(&places_[slot]); }

    /// Then starts loading the group's first bytes, and the count of its owners before them.
    void prefetch_group(Slot slot) const {
        prefetch_bytes<1, std::size_t{0} - 8>(group(slot).get());
        prefetch_bytes<1, 8>(group(slot).get());
    }

    /// 0 until the group moves to a new route, and then a number that differs with each move.
    std::uint8_t route(Slot slot) const { return places_[slot].route; }
    void note_new_route(Slot slot);

    /// Named groups take the prefixes that they have now. One whose name has gone may expire.
    void follow(const Namer& namer);

    void note_first_sample(Slot slot);
    /// The group has an interval with so many samples.
    void note_use(Slot slot, std::uint64_t samples);

    /// Whether `expire` would look at the groups.
    bool is_due(Duration now) const { return max_idle_ && now >= next_sweep_; }
    void set_time(Duration now) { now_ = now; }

    /// True if any group expired: its slot is then no longer its own.
    bool expire();

private:
    struct Place {
        GroupRef group;
        Duration last_used{};
        std::uint64_t samples = 0;
        std::uint32_t generation = 0;
        InterfaceId interface = 0;
        std::uint8_t route = 0;
        bool is_listed = false;  // by name, in the groups file
    };

    Slot open(const Namer::Membership& membership, GroupRef heir);

    const InterfaceNames& interfaces_;
    std::size_t limit_;
    std::optional<Duration> max_idle_;
    ExpiringTable<GroupKey, Slot> slots_;
    std::vector<Place> places_;
    std::vector<Slot> free_;
    std::size_t limited_ = 0;  // the groups that count toward the limit
    std::uint64_t samples_ = 0;
    std::uint64_t seniors_ = 0;
    std::uint8_t latest_route_ = 0;
    Duration now_{};
    Duration next_sweep_{};
};

}  // namespace pping
