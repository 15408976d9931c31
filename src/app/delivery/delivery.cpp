#include "app/delivery/delivery.hpp"

#include <thread>

namespace pping {

Delivery::~Delivery() {
    for (Feed& feed : feeds_) feed.finish();
}

void Delivery::start_threads(std::size_t sources) {
    for (Consumer* consumer : consumers_) {
        Feed& feed = feeds_.emplace_back(*consumer, sources);
        threads_.start(consumer->name(), [&feed] { feed.run(); });
    }
}

std::uint64_t Delivery::deliver(Facts& facts, std::size_t source, IfBehind if_behind) {
    std::uint64_t dropped = 0;
    for (std::size_t i = 0; i < consumers_.size(); ++i) {
        if (feeds_.empty()) {
            consumers_[i]->take(facts);
            continue;
        }
        Facts selected = consumers_[i]->select(facts);
        if (!feeds_[i].is_news(source, selected)) continue;
        while (!feeds_[i].try_send(source, selected)) {
            if (if_behind == IfBehind::drop || feeds_[i].has_ended()) {
                dropped += selected.size();
                break;
            }
            std::this_thread::sleep_for(500us);
        }
    }
    facts.clear();
    return dropped;
}

void Delivery::flush() {
    for (Feed& feed : feeds_) feed.flush();
    if (!feeds_.empty()) return;
    for (Consumer* consumer : consumers_) consumer->flush();
}

void Delivery::reopen() {
    for (Feed& feed : feeds_) feed.reopen();
    if (!feeds_.empty()) return;
    for (Consumer* consumer : consumers_) consumer->reopen();
}

void Delivery::finish(MainLoop& loop) {
    for (Feed& feed : feeds_) feed.finish();
    loop.wait_for_end(threads_);
    if (!feeds_.empty()) return;
    for (Consumer* consumer : consumers_) consumer->finish();
}

}  // namespace pping
