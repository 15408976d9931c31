#include "view/views.hpp"

#include <utility>

#include "view/summary.hpp"

namespace pping {

Views::Views(const ViewSettings& settings, Notify notify)
    : settings_(settings),
      notify_(std::move(notify)),
      aggregator_(std::make_unique<Aggregator>(settings.aggregator)) {}

Views::~Views() = default;

void Views::start(std::function<void()> /*request_stop*/) {}

void Views::reload() {}

bool Views::paused() const { return false; }

bool Views::show_notice(std::string_view /*text*/) { return false; }

std::string Views::finish() {
    return settings_.summary ? summary_text(*aggregator_, *settings_.summary, settings_.order) : "";
}

}  // namespace pping
