#pragma once

#include <cstddef>
#include <cstdint>

#include "base/schedule/scheduler.hpp"
#include "base/table.hpp"

namespace pping {

/// A Value for each of at most `limit` keys, which is forgotten at its deadline. Times are the
/// scheduler's: what has passed since a start of the caller's choosing.
template <class Key, class Value, std::size_t Alignment = alignof(std::uint64_t)>
class ExpiringTable {
public:
    struct alignas(Alignment) Entry : Scheduler::Event {
        explicit Entry(const Key& its_key) : key(its_key) {}

        Key key;
        /// To keep the entry for longer, just raise this; the timer looks again when it fires.
        Duration deadline{};
        Value value{};
    };

    explicit ExpiringTable(std::size_t limit, HashSecret secret = HashSecret::random())
        : table_(limit, secret) {}

    // For looking up a batch in passes, as Table describes.
    std::uint64_t hash(const Key& key) const { return table_.hash(key); }
    void prefetch_slot(std::uint64_t hash) const { table_.prefetch_slot(hash); }
    Entry* guess(std::uint64_t hash) const { return table_.guess(hash); }
    Entry* guess_address(std::uint64_t hash) const { return table_.guess_address(hash); }

    Entry* find(const Key& key, std::uint64_t hash) const { return table_.find(key, hash); }
    Entry* find(const Key& key) const { return find(key, hash(key)); }

    /// The key must be new. Null if there is no room.
    Entry* insert(const Key& key, std::uint64_t hash, Duration deadline) {
        Entry* entry = table_.insert(key, hash);
        if (!entry) return nullptr;
        entry->deadline = deadline;
        scheduler_.schedule(*entry, deadline);
        return entry;
    }

    void erase(Entry& entry) {
        scheduler_.cancel(entry);
        table_.erase(entry);
    }

    /// Forgets the entries that are due, each after `retire(entry)`, which may still raise its
    /// deadline. True if `budget`, in the scheduler's steps, was not enough for all.
    template <class Retire>
    bool expire(Duration now, std::size_t budget, Retire retire) {
        const auto look_at = [&](Scheduler::Event& event, std::uint16_t /*data*/) {
            auto& entry = static_cast<Entry&>(event);
            if (entry.deadline <= now) retire(entry);
            if (entry.deadline <= now) {
                table_.erase(entry);
            } else {
                scheduler_.schedule(entry, entry.deadline);
            }
        };
        scheduler_.check(now, look_at, budget);
        return now >= scheduler_.next_check();
    }

    bool expire(Duration now, std::size_t budget = Scheduler::unlimited) {
        return expire(now, budget, [](Entry&) {});
    }

    std::size_t size() const { return table_.size(); }
    bool full() const { return table_.full(); }

    /// Any entry of a full table, by a number that may be of any size.
    Entry& pick(std::size_t number) const { return table_.pick(number); }

    template <class Visit>
    void for_each(Visit visit) {
        table_.for_each(visit);
    }

private:
    Table<Entry> table_;
    Scheduler scheduler_;
};

}  // namespace pping
