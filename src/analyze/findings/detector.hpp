#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analyze/findings/background_loss.hpp"
#include "analyze/findings/finding_sink.hpp"
#include "analyze/findings/incident.hpp"
#include "analyze/findings/rules.hpp"
#include "analyze/stats/sinks.hpp"

namespace pping {

/// Turns intervals into findings, in one pass and bounded memory. The rules say what each second
/// speaks for; this follows the episodes, and makes one finding of those that began together.
class Detector final : public IntervalSink {
public:
    using MoveBaseline = std::function<void(const Group&)>;

    /// With `is_live`, what is open at the end stays so, since a restart may go on with it.
    Detector(FindingSink& sink, MoveBaseline move_baseline, bool is_live)
        : sink_(sink), move_baseline_(std::move(move_baseline)), is_live_(is_live) {}

    void prefetch(std::uint32_t slot) const override;
    void observe(const GroupRef& group, const Interval& interval) override;
    void reach(Timestamp time) override;
    void finish() override;

    std::vector<Finding> open_findings() const;

    /// These were open when the previous run ended. Each goes on if its trouble soon shows again.
    void resume(std::vector<Finding> findings);

private:
    /// What is kept of every group.
    struct Watch {
        Usual usual;
        Timestamp last_seen = end_of_time;  // the period
        Timestamp last_calm;                // it had samples, and no episode
        std::uint32_t generation = 0;
        std::int8_t server_vote = 0;
        std::uint8_t causes = 0;  // a bit for each episode that it has

        bool is_server() const { return server_vote >= 0; }
    };

    /// The servers or the clients of one interface.
    struct Side {
        std::array<std::size_t, 2> active{};  // groups seen in this period and in the one before
        std::array<double, cause_names.size()> usual_onsets{};  // findings in `shared_onset`
    };

    using EpisodeKey = std::pair<std::uint32_t, Cause>;  // by the group's slot
    using Episodes = std::map<EpisodeKey, Episode>;

    void note_presence(Watch& watch, const Group& group, const Interval& interval);
    void apply_rules(Watch& watch, const GroupRef& group, Situation& situation);
    void confirm(Episode& episode);
    Incident* shared_incident_for(const Episode& episode);
    std::vector<Episode*> peers_of(const Episode& episode);
    bool are_many(std::size_t peers, const Episode& episode);
    Incident& open(Timestamp start, const Episode& first, bool is_shared);
    void admit(Incident& incident, Episode& episode);
    void end(const EpisodeKey& key);
    void end_all_of(std::uint32_t slot);
    void forget(const EpisodeKey& key);
    bool is_server(const Episode& episode) const;
    void age_sides(Timestamp time);

    FindingSink& sink_;
    MoveBaseline move_baseline_;
    bool is_live_;
    std::vector<Watch> watches_;  // by slot
    Episodes episodes_;
    std::set<std::tuple<Cause, Timestamp, std::uint32_t>> onsets_;  // of the same episodes
    std::map<std::uint64_t, Incident> incidents_;
    std::set<std::uint64_t> shared_;  // the ids of those that are
    std::map<std::string, std::array<Side, 2>> sides_;
    std::vector<Finding> resumed_;
    Timestamp period_;  // in which `active` is being counted
    Timestamp last_sweep_;
    std::array<BackgroundLoss, 2> background_loss_;  // of clients, and of servers
    Timestamp last_news_;
    Timestamp resumed_at_;
};

}  // namespace pping
