#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "support/tcp_frame.hpp"

namespace pping::testing {

/// Runs actions in the order of their times.
class Timeline {
public:
    Duration now() const { return now_; }
    void after(Duration delay, std::function<void()> action) {
        actions_.emplace(now_ + delay, std::move(action));
    }

    void run_until(Duration end) {
        while (!actions_.empty() && actions_.begin()->first <= end) {
            const auto next = actions_.extract(actions_.begin());
            now_ = next.key();
            next.mapped()();
        }
    }

private:
    std::multimap<Duration, std::function<void()>> actions_;
    Duration now_{};
};

/// Enough of a TCP to be measured: the handshake, a window, delayed ACKs, SACK blocks, fast
/// retransmission, timeouts, and timestamps echoed as RFC 7323 says.
class SimulatedTcp {
public:
    static constexpr Duration ack_delay = 40ms;
    static constexpr Duration timeout = 700ms;

    struct Traits {
        FlowKey flow;
        bool timestamps;
        bool sack;
        bool counts_ip_ids;
        Duration tick;
        std::uint32_t first_seq;
        std::uint32_t first_tsval;
    };

    SimulatedTcp(const Traits& traits, Timeline& timeline,
                 std::function<void(const TcpFrame&)> transmit);

    void connect() { send_new(); }
    void write(std::uint32_t bytes);
    void receive(const TcpFrame& frame);

private:
    void take_ack(const TcpFrame& frame);
    void take_bytes(const TcpFrame& frame, std::uint32_t offset, std::uint32_t length);
    void send_new();
    void send(std::uint32_t offset, std::uint32_t length);
    void resend_oldest();
    void restart_timer();

    Traits traits_;
    Timeline& timeline_;
    std::function<void(const TcpFrame&)> transmit_;

    // Offsets count from the first sequence number, so the SYN is at 0.
    std::uint32_t written_ = 1;
    std::uint32_t sent_ = 0;
    std::map<std::uint32_t, std::uint32_t> unacknowledged_;  // offset to length
    std::uint32_t recovery_end_ = 0;
    int duplicate_acks_ = 0;
    int timer_generation_ = 0;

    std::uint32_t peer_first_seq_ = 0;
    std::uint32_t received_ = 0;
    std::uint32_t acknowledged_ = 0;
    std::map<std::uint32_t, std::uint32_t> out_of_order_;
    std::uint32_t echo_ = 0;
    std::uint16_t ip_id_ = 0;
};

}  // namespace pping::testing
