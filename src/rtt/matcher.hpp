#pragma once

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/passage.hpp"
#include "rtt/results.hpp"
#include "rtt/settings.hpp"

namespace pping {

/// Turns the segments of a connection into samples, by timestamps or by sequence numbers. The
/// rules themselves are in arrival.hpp and the *_rules.hpp files.
class Matcher {
public:
    Matcher(const EngineSettings& settings, Results& results);

    void observe(Connection& connection, const Segment& segment);

    void prefetch_stamps(const Connection& connection) const {
        connection.hosts[0].stamps.prefetch(pool_);
        connection.hosts[1].stamps.prefetch(pool_);
    }

    /// Nothing timed before may be compared with times from `now` on.
    void clock_stepped(Connection& connection, Timestamp now);

    void drop_stale_stamps(Connection& connection, Timestamp now);

    /// Writes the connection's rows and frees its stamps.
    void finish(Connection& connection);

private:
    void observe_any(Connection& connection, const Segment& segment);
    bool follow_lifecycle(const Passage& passage);
    void open(Connection& connection, const Segment& syn);
    void close(Connection& connection);
    void lose_track(Connection& connection);
    void apply_rules(const Passage& passage, News news, Arrival arrival);
    void answer(const Passage& passage, Arrival arrival);
    void stamp(const Passage& passage, News news, Arrival arrival);
    bool has_room(const Passage& passage) const;

    EngineSettings settings_;
    Results& results_;
    SetAsideTally& set_aside_;
    StampPool pool_;
};

}  // namespace pping
