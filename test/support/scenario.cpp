#include "support/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

namespace pping::testing {
namespace {

struct Step {
    bool from_server = false;
    std::string what;
    std::string name;
    std::map<std::string, std::string> options;
    Duration time{};

    explicit Step(const std::string& text) {
        std::istringstream stream{text};
        std::vector<std::string> words{std::istream_iterator<std::string>{stream}, {}};
        if (words.size() < 3 || (words[0] != "client" && words[0] != "server")) {
            throw std::invalid_argument{"not a packet: " + text};
        }
        from_server = words[0] == "server";
        name = what = words[1];
        time = Duration{std::llround(std::stod(words.back()) * 1e6)};
        for (std::size_t i = 2; i + 1 < words.size(); ++i) {
            const std::size_t equals = words[i].find('=');
            if (equals == std::string::npos) {
                name = words[i];
            } else {
                options[words[i].substr(0, equals)] = words[i].substr(equals + 1);
            }
        }
    }

    bool has(const std::string& option) const { return options.contains(option); }

    template <class T>
    T number(const std::string& option, T otherwise) const {
        return has(option) ? static_cast<T>(std::stoul(options.at(option))) : otherwise;
    }
};

std::uint32_t end_of(const TcpFrame& frame) {
    return frame.seq + frame.payload +
           ((frame.flags & (tcp_flag::syn | tcp_flag::fin)) != 0 ? 1 : 0);
}

struct Speaker {
    FlowKey flow;
    std::uint32_t next_seq = 0;
    std::uint32_t ack = 0;
    std::uint32_t echo = 0;
    std::uint32_t clock_base = 0;
    std::uint16_t ip_id = 0;
    std::map<std::string, TcpFrame> first_sent;
    std::map<std::uint32_t, std::uint32_t> latest_tsval;  // by sequence number
};

class Author {
public:
    explicit Author(const Stack& stack) : stack_(stack) {
        const FlowKey flow = client_to_server(stack.family);
        const std::uint32_t seq = stack.first_seq;
        const std::uint32_t clock = stack.first_tsval;
        speakers_ = {{{flow, seq, seq, clock - 1, clock, 100, {}, {}},
                      {flow.reversed(), seq, seq, clock - 1, clock, 7000, {}, {}}}};
    }

    TcpFrame write(const Step& step) {
        Speaker& self = speakers_[step.from_server ? 1 : 0];
        Speaker& peer = speakers_[step.from_server ? 0 : 1];
        if (step.what == "show") return self.first_sent.at(step.name);

        TcpFrame frame =
            step.what == "again" ? self.first_sent.at(step.name) : new_frame(step, self);
        acknowledge(step, self, peer);
        const bool acks = (frame.flags & tcp_flag::ack) != 0;
        frame.ack = acks ? self.ack : 0;
        frame.tsecr = acks ? self.echo : 0;
        const auto ticks = static_cast<std::uint32_t>(step.time / stack_.tick);
        frame.tsval = step.number("tsval", self.clock_base + ticks);
        self.clock_base = frame.tsval - ticks;
        frame.has_timestamps = stack_.timestamps && !step.has("timestamps");
        frame.ip_id = stack_.counts_ip_ids ? ++self.ip_id : 0;
        frame.ttl = step.number("ttl", frame.ttl);
        frame.window = step.number("window", frame.window);
        if (step.has("sack")) {
            const TcpFrame& held = peer.first_sent.at(step.options.at("sack"));
            frame.sack = {held.seq, end_of(held)};
        }
        if (end_of(frame) != frame.seq) self.latest_tsval[frame.seq] = frame.tsval;
        if (step.what != "again") self.first_sent.insert_or_assign(step.name, frame);
        frame.first_fragment = step.has("fragment");
        frame.payload = step.number("fragment", frame.payload);
        return frame;
    }

private:
    static TcpFrame new_frame(const Step& step, Speaker& self) {
        using namespace tcp_flag;
        const std::map<std::string, int> flags{
            {"SYN", syn},   {"SYN-ACK", syn | ack}, {"ACK", ack},      {"data", ack},
            {"probe", ack}, {"FIN", fin | ack},     {"RST", rst | ack}};
        TcpFrame frame{.flow = self.flow, .seq = step.number("isn", self.next_seq)};
        frame.flags = static_cast<std::uint8_t>(flags.at(step.what) | (step.has("ecn") ? 0xC0 : 0));
        frame.payload = step.number<std::uint16_t>("size", step.what == "data" ? 1000 : 0);
        if (step.what == "probe") {
            --frame.seq;
        } else {
            self.next_seq = end_of(frame);
        }
        return frame;
    }

    static void acknowledge(const Step& step, Speaker& self, const Speaker& peer) {
        if (step.has("ack") || step.what == "SYN-ACK") {
            const TcpFrame& last =
                peer.first_sent.at(step.has("ack") ? step.options.at("ack") : "SYN");
            const std::uint32_t oldest = (last.flags & tcp_flag::syn) != 0 ? last.seq : self.ack;
            if (peer.latest_tsval.contains(oldest)) self.echo = peer.latest_tsval.at(oldest);
            self.ack = end_of(last);
        }
        if (step.has("echo")) {
            const std::string& name = step.options.at("echo");
            self.echo = name == "0" ? 0 : peer.first_sent.at(name).tsval;
        }
    }

    Stack stack_;
    std::array<Speaker, 2> speakers_;
};

}  // namespace

Conversation converse(std::string_view script, const Stack& stack) {
    std::string text{script};
    std::ranges::replace(text, ';', ',');
    std::istringstream stream{text};
    Author author{stack};
    Conversation conversation;
    for (std::string line; std::getline(stream, line, ',');) {
        if (line.find_first_not_of(" \n") == std::string::npos) continue;
        const Step step{line};
        const TcpFrame frame = author.write(step);
        if (!step.has("seen")) conversation.push_back({step.time, frame});
    }
    return conversation;
}

Outcome measure(const Conversation& conversation, const EngineSettings& settings) {
    EngineRig rig{settings};
    for (const auto& [time, frame] : conversation) rig.send(time, frame);
    Outcome outcome{{}, {}, rig.finish()};
    for (const Sample& sample : outcome.results.samples) {
        auto& series = sample.flow.src_port == 443 ? outcome.server : outcome.client;
        series.push_back(static_cast<double>(sample.rtt.count()) / 1e6);
    }
    return outcome;
}

}  // namespace pping::testing
