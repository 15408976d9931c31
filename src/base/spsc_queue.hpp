#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <utility>

#include "base/cache_line.hpp"

namespace pping {

/// A bounded lock-free queue from one thread to one other.
template <class T>
class SpscQueue {
public:
    /// The capacity is rounded up to a power of two.
    explicit SpscQueue(std::size_t capacity)
        : capacity_(std::bit_ceil(capacity)), slots_(std::allocator<T>{}.allocate(capacity_)) {
        static_assert(sizeof(SpscQueue) == 4 * cache_line, "no line has two writers");
    }
    SpscQueue(const SpscQueue&) = delete;
    SpscQueue& operator=(const SpscQueue&) = delete;
    ~SpscQueue() {
        while (consume([](std::span<T>) {}) > 0) {
        }
        std::allocator<T>{}.deallocate(slots_, capacity_);
    }

    /// For the producer. False if the queue is full.
    template <class... Args>
    bool try_push(Args&&... args) {
        const std::size_t position = producer_.pushed;
        if (position - producer_.known_popped == capacity_) {
            producer_.known_popped = popped_.load(std::memory_order_acquire);
            if (position - producer_.known_popped == capacity_) return false;
        }
        std::construct_at(slot(position), std::forward<Args>(args)...);
        producer_.pushed = position + 1;
        pushed_.store(position + 1, std::memory_order_release);
        return true;
    }

    /// For the consumer. Passes up to `most` of the oldest items to `take` as one span, in place,
    /// then destroys them. Returns their number.
    template <class Take>
    std::size_t consume(Take take, std::size_t most = std::numeric_limits<std::size_t>::max()) {
        const std::size_t position = popped_.load(std::memory_order_relaxed);
        const std::size_t waiting = pushed_.load(std::memory_order_acquire) - position;
        const std::size_t before_wrap = capacity_ - (position & (capacity_ - 1));
        const std::span<T> items{slot(position), std::min({waiting, before_wrap, most})};
        if (items.empty()) return 0;
        take(items);
        for (T& item : items) std::destroy_at(&item);
        popped_.store(position + items.size(), std::memory_order_release);
        return items.size();
    }

private:
    T* slot(std::size_t position) const { return slots_ + (position & (capacity_ - 1)); }

    alignas(cache_line) std::size_t capacity_;
    T* slots_;
    /// The producer's own copies, so that a push waits for no line that the consumer reads.
    struct alignas(cache_line) {
        std::size_t pushed = 0;
        std::size_t known_popped = 0;
    } producer_;
    alignas(cache_line) std::atomic<std::size_t> pushed_ = 0;
    alignas(cache_line) std::atomic<std::size_t> popped_ = 0;
};

}  // namespace pping
