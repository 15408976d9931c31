#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>

#include "app/delivery/consumer.hpp"
#include "base/os/doorbell.hpp"
#include "base/spsc_queue.hpp"

namespace pping {

/// Carries facts from the sources' threads to one consumer, on a thread of that consumer's own. So
/// a blocked log holds up neither the capture nor the statistics. That thread wakes to cold caches,
/// so it sleeps until a step ends, many records wait, or a source flushes.
class Feed {
public:
    Feed(Consumer& consumer, std::size_t sources) : consumer_(consumer), lanes_(sources) {}

    /// For the source's thread. False if the consumer is too far behind to take them.
    bool try_send(std::size_t source, Facts& selected);

    /// Whether the consumer would learn anything from them. For the source's thread.
    bool is_news(std::size_t source, const Facts& selected) const {
        return selected.size() > 0 || selected.open_step != lanes_[source].sent_step;
    }

    /// The consumer's thread. Returns after `finish`, when all has been taken.
    void run();

    // These are for any thread.
    void flush();
    void reopen() { ask(reopen_wanted_); }
    void finish() { ask(finish_wanted_); }
    bool has_ended() const { return has_ended_; }

private:
    struct Lane {
        SpscQueue<Facts> queue{8192};
        std::atomic<std::size_t> records = 0;  // in the queue
        Timestamp sent_step;                   // the source's
        Timestamp taken_step;                  // the consumer's
    };

    void ask(std::atomic<bool>& request);
    void take_until_finished();
    bool take_some();
    Timestamp open_step() const;

    Consumer& consumer_;
    std::deque<Lane> lanes_;
    Doorbell doorbell_;
    std::atomic<bool> reopen_wanted_ = false;
    std::atomic<bool> finish_wanted_ = false;
    std::atomic<bool> has_ended_ = false;
};

}  // namespace pping
