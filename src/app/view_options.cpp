#include "app/view_options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdint>
#include <string_view>
#include <vector>

#include "app/flag_values.hpp"
#include "base/duration_text.hpp"
#include "base/error.hpp"
#include "flow/address.hpp"

namespace pping {
namespace {

using Text = std::optional<std::string>;

constexpr std::size_t most_groups = 10'000'000;
constexpr std::size_t most_edges = 64;

std::size_t count_or(std::size_t usual, std::string_view flag, const Text& text, std::size_t least,
                     std::size_t most) {
    return text ? static_cast<std::size_t>(count_value(flag, *text, least, most)) : usual;
}

/// The first name is the default.
std::size_t choice_of(std::string_view flag, const Text& text,
                      const std::vector<std::string_view>& names) {
    return text ? choice_value(flag, *text, names) : 0;
}

std::vector<std::string_view> order_names() {
    std::vector<std::string_view> names{name_of(Order{})};
    for (const FigureColumn& column : figure_columns) names.push_back(column.name);
    return names;
}

Order order_of(const Text& text) {
    const std::size_t choice = choice_of("--sort", text, order_names());
    return choice == 0 ? Order{} : figure_columns[choice - 1].figure;
}

std::optional<ListenAddress> listen_address(const Text& text) {
    if (!text) return std::nullopt;
    const std::size_t colon = text->rfind(':');
    std::string host = colon == std::string::npos ? "127.0.0.1" : text->substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) host = host.substr(1, host.size() - 2);
    if (host == "localhost") host = "127.0.0.1";
    const auto address = parse_address(host);
    if (!address || bracketed != (address->family == Family::ipv6)) {
        throw bad_value("--listen", *text,
                        "a port with or without an address: 9925, 0.0.0.0:9925, [::]:9925");
    }
    const auto port = count_value("the port of --listen", text->substr(colon + 1), 0, 65535);
    return ListenAddress{.host = host, .port = static_cast<std::uint16_t>(port)};
}

std::vector<Duration> edges_of(const Text& text) {
    if (!text) {
        return {100us, 500us, 1ms,   2500us, 5ms,   10ms, 20ms,   35ms, 50ms,
                75ms,  100ms, 150ms, 250ms,  500ms, 1s,   2500ms, 10s};
    }
    std::vector<Duration> edges;
    for (const std::string& part : CLI::detail::split(*text, ',')) {
        const auto edge = parse_duration(CLI::detail::trim_copy(part));
        if (!edge || (!edges.empty() && *edge <= edges.back()) || edges.size() == most_edges) {
            throw bad_value(
                "--buckets", *text,
                fmt::format("up to {} rising durations, such as 1ms,20ms,0.5s", most_edges));
        }
        edges.push_back(*edge);
    }
    return edges;
}

Text path_of(std::string_view flag, const Text& text) {
    if (text && (text->empty() || text->starts_with('-')))
        throw bad_value(flag, *text, "the name of a file");
    return text;
}

}  // namespace

void ViewOptions::add_to(CLI::App& app) {
    const auto flag = [&](const char* name, bool& given, const char* description) {
        app.add_flag(name, given, description)->group("Views");
    };
    const auto option = [&](const char* name, const char* type, Text& text,
                            const std::string& description) {
        const auto keep = [&text](const std::string& value) { text = value; };
        app.add_option_function<std::string>(name, keep, description)
            ->type_name(type)
            ->group("Views");
    };
    flag("--summary", summary_, "Print a table of the leading groups at the end");
    option("--summary-format", "NAME", summary_format_,
           "The summary as a table, or all of its rows as csv or json");
    option("--summary-rows", "N", summary_rows_, "Rows of the summary (20 in a table; 0 = all)");
    flag("--top", top_, "Show recent figures on the whole terminal");
    option("--sort", "NAME", sort_,
           fmt::format("Order of rows: {}", fmt::join(order_names(), ", ")));
    option("--report", "FILE.html", report_, "Write a self-contained page with charts at the end");
    option("--listen", "[ADDR:]PORT", listen_,
           "Serve /metrics, /healthz and the report (on loopback by default)");
    option("--buckets", "T,T,...", buckets_, "Edges of the histograms in /metrics");
    option("--group-by", "NAME", group_by_,
           "What a row is: host (default), subnet, service or flow");
    option("--subnet-v4", "BITS", subnet_v4_, "Length of an IPv4 subnet (24)");
    option("--subnet-v6", "BITS", subnet_v6_, "Length of an IPv6 subnet (48)");
    option("--groups", "FILE", groups_,
           "Name hosts by a CSV file of prefix and name; SIGHUP rereads it");
    option("--max-groups", "N", max_groups_,
           "Groups kept at most, the rest as 'other' (100000; 1000 for metrics)");
    option("--group-max-idle", "T", group_max_idle_,
           "Live: forget a group without samples after T (10m)");
}

ViewSettings ViewOptions::settings(bool live) const {
    ViewSettings settings{.summary = summary_settings(),
                          .top = top_,
                          .report_path = path_of("--report", report_),
                          .listen = listen_address(listen_),
                          .groups_path = path_of("--groups", groups_),
                          .order = order_of(sort_),
                          .aggregator = aggregator_settings(live)};
    refuse_idle_flags(settings);
    return settings;
}

std::optional<SummarySettings> ViewOptions::summary_settings() const {
    if (!summary_ && !summary_format_ && !summary_rows_) return std::nullopt;
    const auto format = static_cast<SummaryFormat>(
        choice_of("--summary-format", summary_format_, {"table", "csv", "json"}));
    const std::size_t rows = count_or(format == SummaryFormat::table ? 20 : 0, "--summary-rows",
                                      summary_rows_, 0, most_groups);
    return SummarySettings{.format = format, .rows = rows == 0 ? most_groups : rows};
}

std::optional<MetricSettings> ViewOptions::metric_settings() const {
    if (!listen_) return std::nullopt;
    const SeriesBy by_default = groups_ ? SeriesBy::given_name : SeriesBy::nothing;
    return MetricSettings{.by = group_by_ ? SeriesBy::group : by_default,
                          .max_groups = count_or(1000, "--max-groups", max_groups_, 1, most_groups),
                          .edges = edges_of(buckets_)};
}

AggregatorSettings ViewOptions::aggregator_settings(bool live) const {
    const Grouping grouping{
        .by = static_cast<GroupBy>(
            choice_of("--group-by", group_by_, {"host", "subnet", "service", "flow"})),
        .ipv4_length = static_cast<std::uint8_t>(count_or(24, "--subnet-v4", subnet_v4_, 0, 32)),
        .ipv6_length = static_cast<std::uint8_t>(count_or(48, "--subnet-v6", subnet_v6_, 0, 128))};
    // A daemon's page shows the last hour; over weeks its steps would grow too long to be of use.
    const Timeline::Shape history{125ms,
                                  live && !report_ ? std::optional<Duration>{1h} : std::nullopt};
    const Timeline::Shape recent{1s, 1min};
    return {.live = live,
            .grouping = grouping,
            .max_groups = count_or(100'000, "--max-groups", max_groups_, 1, most_groups),
            .max_idle =
                group_max_idle_ ? duration_value("--group-max-idle", *group_max_idle_, 1ms) : 10min,
            .history = report_ || listen_ ? std::optional{history} : std::nullopt,
            .recent = top_ ? std::optional{recent} : std::nullopt,
            .metrics = metric_settings()};
}

/// A flag that would do nothing is more likely a mistake than a wish.
void ViewOptions::refuse_idle_flags(const ViewSettings& settings) const {
    const auto require = [](std::string_view flag, const Text& text, bool met,
                            std::string_view need) {
        if (text && !met)
            throw UsageError{fmt::format("{} '{}' has no effect without {}", flag, *text, need)};
    };
    constexpr std::string_view a_view = "a view; add --summary, --top, --report or --listen";
    const bool by_subnet = settings.aggregator.grouping.by == GroupBy::subnet;
    require("--group-by", group_by_, settings.any(), a_view);
    require("--groups", groups_, settings.any(), a_view);
    require("--max-groups", max_groups_, settings.any(), a_view);
    require("--group-max-idle", group_max_idle_, settings.any(), a_view);
    require("--sort", sort_, settings.any(), a_view);
    require("--buckets", buckets_, listen_.has_value(), "--listen");
    require("--subnet-v4", subnet_v4_, by_subnet, "--group-by subnet");
    require("--subnet-v6", subnet_v6_, by_subnet, "--group-by subnet");
}

}  // namespace pping
