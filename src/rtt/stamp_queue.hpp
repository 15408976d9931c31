#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/cache_line.hpp"
#include "base/pool.hpp"
#include "rtt/stamp.hpp"

namespace pping {

/// Part of a queue's overflow. The chunks form a ring, and the queue names the newest.
struct alignas(cache_line) StampChunk {
    std::array<Stamp, 5> stamps;
    Handle next = Handle::none;
    std::uint16_t total = 0;  // of the whole ring; valid in the newest chunk
    std::uint8_t begin = 0;
    std::uint8_t end = 0;

    // NOLINTNEXTLINE(modernize-use-equals-default): that would zero the stamps for nothing
    StampChunk() {}
};

using StampPool = Pool<StampChunk>;

/// One direction's outstanding stamps, oldest first. TCP answers in order, so a queue finds the
/// answered stamp without a lookup. The oldest is inline, which is all a quiet connection needs.
class StampQueue {
public:
    bool empty() const { return newest_chunk_ == nothing; }
    bool overflows() const { return newest_chunk_ < nothing; }

    std::size_t size(const StampPool& pool) const {
        if (overflows()) return std::size_t{1} + pool[newest_chunk_].total;
        return empty() ? 0 : 1;
    }

    const Stamp& oldest() const { return oldest_; }

    Stamp& newest(const StampPool& pool) {
        if (!overflows()) return oldest_;
        StampChunk& chunk = pool[newest_chunk_];
        return chunk.stamps[chunk.end - 1U];
    }

    void prefetch(const StampPool& pool) const { pool.prefetch(newest_chunk_); }

    /// The oldest stamp that `accept` agrees to, or null.
    template <class Accept>
    const Stamp* find(const StampPool& pool, Accept accept) const {
        if (!empty() && accept(oldest_)) return &oldest_;
        if (!overflows()) return nullptr;
        for (Handle handle = pool[newest_chunk_].next;; handle = pool[handle].next) {
            const StampChunk& chunk = pool[handle];
            for (std::size_t i = chunk.begin; i < chunk.end; ++i) {
                if (accept(chunk.stamps[i])) return &chunk.stamps[i];
            }
            if (handle == newest_chunk_) return nullptr;
        }
    }

    /// False if the pool is exhausted.
    bool push(const Stamp& stamp, StampPool& pool) {
        if (empty()) {
            oldest_ = stamp;
            newest_chunk_ = Handle::none;
            return true;
        }
        const bool has_room = overflows() && pool[newest_chunk_].end < chunk_size;
        if (!has_room && !grow(pool)) return false;
        StampChunk& chunk = pool[newest_chunk_];
        chunk.stamps[chunk.end++] = stamp;
        ++chunk.total;
        return true;
    }

    void pop(StampPool& pool) {
        if (!overflows()) {
            newest_chunk_ = nothing;
            return;
        }
        StampChunk& newest = pool[newest_chunk_];
        const Handle first_handle = newest.next;
        StampChunk& first = pool[first_handle];
        oldest_ = first.stamps[first.begin++];
        --newest.total;
        if (first.begin < first.end) return;
        newest.next = first.next;
        if (first_handle == newest_chunk_) newest_chunk_ = Handle::none;
        pool.destroy(first_handle);
    }

    /// Returns how many stamps there were.
    std::size_t clear(StampPool& pool) {
        std::size_t count = 0;
        for (; !empty(); ++count) pop(pool);
        return count;
    }

private:
    static constexpr std::size_t chunk_size = std::tuple_size_v<decltype(StampChunk::stamps)>;

    /// No pool grows this large, so the value can mean that even the inline place is empty.
    static constexpr Handle nothing{0xFFFFFFFE};

    bool grow(StampPool& pool) {
        const Handle handle = pool.create();
        if (handle == Handle::none) return false;
        StampChunk& chunk = pool[handle];
        chunk.next = handle;
        if (overflows()) {
            chunk.next = std::exchange(pool[newest_chunk_].next, handle);
            chunk.total = pool[newest_chunk_].total;
        }
        newest_chunk_ = handle;
        return true;
    }

    Stamp oldest_{};
    Handle newest_chunk_ = nothing;
};

}  // namespace pping
