#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/view_options.hpp"

namespace pping {

/// The command line as it was typed.
struct Flags {
    using Text = std::optional<std::string>;

    std::vector<std::string> interfaces;
    std::vector<std::string> files;
    Text filter, count, seconds, speed;
    Text format, logfile, node, rate_limit, summary_interval;
    Text mode, tsval_max_age, flow_max_idle, flow_max_age, max_flows;
    Text workers, buffer_size, user;
    bool machine = false, extended = false, aggregate = false;
    bool quiet = false, verbose = false;
    bool classic = false, show_local = false, promiscuous = false, list_interfaces = false;
    ViewOptions views;

    /// The help or the version, if that is all that was asked for.
    Text answer;
};

/// Throws UsageError.
Flags read_flags(int argc, const char* const* argv);

}  // namespace pping
