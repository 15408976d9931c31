#pragma once

#include <optional>
#include <string>

#include "view/view_settings.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace pping {

/// The flags of the views, as they were typed.
class ViewOptions {
public:
    void add_to(CLI::App& app);

    /// Throws UsageError.
    ViewSettings settings(bool live) const;

private:
    using Text = std::optional<std::string>;

    std::optional<SummarySettings> summary_settings() const;
    std::optional<MetricSettings> metric_settings() const;
    AggregatorSettings aggregator_settings(bool live) const;
    void refuse_idle_flags(const ViewSettings& settings) const;

    bool summary_ = false;
    bool top_ = false;
    Text summary_format_;
    Text summary_rows_;
    Text sort_;
    Text report_;
    Text listen_;
    Text buckets_;
    Text group_by_;
    Text subnet_v4_;
    Text subnet_v6_;
    Text groups_;
    Text max_groups_;
    Text group_max_idle_;
};

}  // namespace pping
