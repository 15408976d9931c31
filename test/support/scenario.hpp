#pragma once

// A small language for TCP conversations as the capture point sees them. Packets are separated by
// commas or semicolons, and each is:  WHO WHAT [NAME] [OPTION=VALUE]... MILLISECONDS
//
//     client data A 100, server ACK ack=A 150
//
// WHO    client or server
// WHAT   SYN, SYN-ACK, ACK, data, FIN or RST; `probe`, one below the next number; `again NAME`, a
//        retransmission; `show NAME`, a packet described earlier, byte for byte
// NAME   for later packets to refer to; the default is WHAT
// ack=N  acknowledges through packet N; without it, the ACK number stays where it was
// echo=N echoes the TSval that N had when first sent; without it, `ack=` echoes the latest
//        transmission of the oldest segment that it covers, as RFC 7323 has it
// seen=no  the packet does not pass the capture point
// size= window= tsval= isn= ttl= ecn=yes sack=N timestamps=no fragment=BYTES  set that field

#include <string_view>
#include <vector>

#include "support/engine_rig.hpp"

namespace pping::testing {

/// The ways in which hosts differ. Every scenario should hold for each.
struct Stack {
    bool timestamps = true;
    Family family = Family::ipv4;
    Duration tick = 1ms;
    bool counts_ip_ids = true;
    std::uint32_t first_seq = 1000;
    std::uint32_t first_tsval = 5000;
};

struct TimedFrame {
    Duration time;
    TcpFrame frame;
};

using Conversation = std::vector<TimedFrame>;

Conversation converse(std::string_view script, const Stack& stack = {});

/// What an engine made of a conversation. Round trips are in milliseconds.
struct Outcome {
    std::vector<double> server;
    std::vector<double> client;
    Results results;
};

Outcome measure(const Conversation& conversation,
                const EngineSettings& settings = default_settings());

}  // namespace pping::testing
