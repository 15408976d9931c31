#pragma once

#include "packet/segment.hpp"
#include "rtt/connection.hpp"

namespace pping {

/// A segment passing the capture point, with the ends of its connection by their roles.
struct Passage {
    Passage(Connection& of, const Segment& passing)
        : connection(of),
          sender(of.hosts[passing.sender]),
          receiver(of.hosts[passing.sender ^ 1U]),
          segment(passing) {}

    Connection& connection;
    Host& sender;
    Host& receiver;
    const Segment& segment;
};

}  // namespace pping
