#include "app/delivery/feed.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/os/clocks.hpp"

namespace pping {
namespace {

/// A source that is further behind the others is not waited for.
constexpr Duration longest_lag = 5s;

}  // namespace

bool Feed::try_send(std::size_t source, Facts& selected) {
    Lane& lane = lanes_[source];
    const std::size_t size = selected.size();
    const Timestamp step = selected.open_step;
    const std::size_t waiting = lane.records.fetch_add(size);
    if (waiting >= consumer_.backlog() || !lane.queue.try_push(std::move(selected))) {
        lane.records -= size;
        doorbell_.ring();
        return false;
    }
    const bool ends_step = std::exchange(lane.sent_step, step) != step;
    if (ends_step || waiting + size >= consumer_.backlog() / 8) doorbell_.ring();
    return true;
}

void Feed::flush() {
    const auto has_records = [](const Lane& lane) { return lane.records > 0; };
    if (!consumer_.waits_for_steps() && std::ranges::any_of(lanes_, has_records)) doorbell_.ring();
}

void Feed::run() {
    try {
        take_until_finished();
    } catch (...) {
        has_ended_ = true;
        throw;
    }
    has_ended_ = true;
}

void Feed::take_until_finished() {
    std::array<pollfd, 1> bell{{{doorbell_.fd(), POLLIN, 0}}};
    while (true) {
        // Read before the lanes, so that nothing sent before the request is left behind.
        const bool finishing = finish_wanted_.load();
        if (reopen_wanted_.exchange(false)) consumer_.reopen();
        if (take_some()) continue;
        consumer_.flush();
        if (finishing) break;
        wait_for(bell, Duration::max());
        doorbell_.answer();
    }
    consumer_.finish();
}

void Feed::ask(std::atomic<bool>& request) {
    request.store(true);
    doorbell_.ring();
}

/// One delivery from each lane, so that a busy interface does not starve the others.
bool Feed::take_some() {
    bool has_taken = false;
    for (Lane& lane : lanes_) {
        lane.queue.consume(
            [&](std::span<Facts> one) {
                Facts& facts = one.front();
                lane.taken_step = facts.open_step;
                facts.open_step = open_step();
                consumer_.take(facts);
                lane.records -= facts.size();
                has_taken = true;
            },
            1);
    }
    return has_taken;
}

/// A step is complete when every source has left it.
Timestamp Feed::open_step() const {
    const auto [slowest, quickest] = std::ranges::minmax_element(lanes_, {}, &Lane::taken_step);
    return std::max(slowest->taken_step, quickest->taken_step - longest_lag);
}

}  // namespace pping
