#pragma once

#include "packet/segment.hpp"
#include "rtt/arrival.hpp"
#include "rtt/connection.hpp"
#include "rtt/results.hpp"
#include "rtt/settings.hpp"

namespace pping {

/// Turns the segments of a connection into samples, by timestamps or by sequence numbers. The
/// rules themselves are in arrival.hpp, answer_rules.hpp and stamp_rules.hpp.
class Matcher {
public:
    Matcher(const EngineSettings& settings, Results& results);

    void observe(Connection& connection, const Segment& segment);

    /// Nothing timed before may be compared with times from `now` on.
    void clock_stepped(Connection& connection, Timestamp now);

    void drop_stale_stamps(Connection& connection, Timestamp now);

    /// Writes the connection's rows and frees its stamps.
    void finish(Connection& connection);

private:
    bool follow_lifecycle(Connection& connection, const Segment& segment);
    void open(Connection& connection, const Segment& syn);
    void close(Connection& connection);
    void lose_track(Connection& connection);
    void answer(Connection& connection, const Segment& segment, Arrival arrival);
    void stamp(Connection& connection, const Segment& segment, News news, Arrival arrival);
    bool has_room(Connection& connection, const Segment& segment);

    EngineSettings settings_;
    Results& results_;
    SetAsideTally& set_aside_;
    StampPool pool_;
};

}  // namespace pping
