#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "output/labels.hpp"
#include "rtt/sample.hpp"
#include "view/aggregator.hpp"
#include "view/health.hpp"
#include "view/report_file.hpp"
#include "view/top_view.hpp"
#include "view/view_settings.hpp"
#include "view/web_view.hpp"

namespace pping {

/// The views that the user asked for, and the aggregator behind them.
class Views {
public:
    /// Opens all that may need privileges, and starts no thread. Throws Failure.
    Views(const ViewSettings& settings, Notify notify);

    /// Starts the threads. The terminal view calls `request_stop` when the user quits.
    void start(std::function<void()> request_stop);

    void add(std::span<const Sample> samples, const Labels& labels) {
        aggregator_->add(samples, labels);
    }
    void update(Timestamp now, const Health& health) { aggregator_->update(now, health); }

    /// Reads the groups file again. If it is bad, says so and keeps the names that it has.
    void reload();

    /// A replay waits while the terminal view is paused.
    bool paused() const { return top_ && top_->paused(); }

    /// False if there is no terminal view to show it. Safe to call from any thread.
    bool show_notice(std::string_view text) { return top_ && top_->show_notice(text); }

    /// Leaves the report's file as it was.
    void drop_report() { report_.reset(); }

    /// Stops the threads, restores the terminal and writes the report. Throws Failure.
    void finish();

    /// Empty if none was asked for.
    std::string summary() const;

private:
    ViewSettings settings_;
    Notify notify_;
    std::unique_ptr<Aggregator> aggregator_;
    std::optional<ReportFile> report_;
    std::optional<WebView> web_;
    std::optional<TopView> top_;
};

}  // namespace pping
