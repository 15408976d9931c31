#pragma once

#include <array>
#include <cstdint>

#include "base/required.hpp"
#include "base/time.hpp"
#include "flow/keys.hpp"

namespace pping {

enum class Method : char { timestamps = 't', sequence = 's' };

/// Whether the answering host's ACK timer can be part of a sample.
enum class Pace : std::uint8_t { may_have_waited = 0, prompt = 1 };

/// Which end accepted the connection. Without a handshake, the lower port is taken for the server.
enum class Role : std::uint8_t { client = 0, server = 1 };

/// An index into the run's interface names.
using InterfaceId = std::uint16_t;

/// One round trip: from the capture point to `flow.src` and back. This layout is also the binary
/// log's, so a change to it is a new log version.
struct Sample {
    Required<Timestamp> time;  // when the answer passed
    Required<Duration> rtt;
    Required<Duration> least_rtt;
    Required<std::uint64_t> sent_bytes;      // fBytes: toward src, up to the timed packet
    Required<std::uint64_t> answered_bytes;  // dBytes: the latest sample's fBytes at that moment
    Required<std::uint64_t> returned_bytes;  // pBytes: from src since its previous sample
    Required<FlowKey> flow;
    Required<InterfaceId> interface;
    Required<Method> method;
    Required<Pace> pace;
    Required<Role> src_role;
    std::array<std::uint8_t, 3> zero{};

    template <class Visitor>
    constexpr bool reflect(Visitor&& visit) const {
        return visit("time", time) && visit("rtt", rtt) && visit("least_rtt", least_rtt) &&
               visit("sent_bytes", sent_bytes) && visit("answered_bytes", answered_bytes) &&
               visit("returned_bytes", returned_bytes) && visit("flow", flow) &&
               visit("interface", interface) && visit("method", method) && visit("pace", pace) &&
               visit("src_role", src_role) && visit("zero", zero);
    }
};

static_assert(sizeof(Sample) == 96);

/// The samples of one direction of a connection since its previous row.
struct FlowRow {
    Required<Timestamp> last_packet;
    Required<Duration> least_rtt;
    Required<std::uint32_t> samples;
    Required<FlowKey> flow;
    Required<Method> method;
};

}  // namespace pping
