#include "app/delivery/line_consumer.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/delivery/line_filter.hpp"
#include "base/os/clocks.hpp"

namespace pping {
namespace {

GroupNamer namer_of(const Names& names) {
    return [namer = names.current()](const Sample& sample) -> std::optional<std::string> {
        const auto membership = namer->group_of(sample.flow, sample.src_role, sample.interface);
        if (membership.key.kind == GroupKind::host) return std::nullopt;
        return Namer::name_of(membership);
    };
}

}  // namespace

LineConsumer::LineConsumer(const Settings& settings, std::string node,
                           const InterfaceNames& interfaces, const Names& names, Control& control,
                           Notify notify)
    : settings_(settings),
      interfaces_(interfaces),
      names_(names),
      control_(control),
      notify_(std::move(notify)),
      writer_(settings.lines.output, control.writer_wait(), notify_),
      labels_{std::move(node), interfaces.all()} {
    writer_.set_labels(labels_);
}

Facts LineConsumer::select(const Facts& facts) const {
    Facts selected;
    if (is_per_sample(settings_.lines.output.format)) selected.samples = facts.samples;
    selected.rows = facts.rows;
    selected.node = facts.node;
    // A failure that was too soon after the last to be told is looked at again as time passes.
    if (lost_records() > 0) selected.open_step = facts.open_step;
    return selected;
}

void LineConsumer::take(const Facts& facts) {
    follow_labels(facts);
    if (has_named_columns(settings_.lines.output.format)) writer_.set_namer(namer_of(names_));
    const bool is_narrowed = !settings_.focus.is_everything();
    const Facts narrowed =
        is_narrowed ? in_focus(facts, settings_.focus, *names_.current()) : Facts{};
    const Facts& shown = is_narrowed ? narrowed : facts;
    has_shown_ |= !shown.samples.empty() || !shown.rows.empty();
    writer_.add(shown.samples);
    if (!shown.rows.empty()) writer_.add(shown.rows);
    check_writer();
}

void LineConsumer::flush() {
    // A live log has its header from the start. A replay may yet learn the names for it.
    const bool needs_header = settings_.input.is_live() && !std::exchange(has_header_, true);
    if (needs_header || writer_.has_unflushed()) writer_.flush();
    check_writer();
}

void LineConsumer::finish() {
    follow_labels({});
    writer_.flush();
    lost_records_ = writer_.lost_records();
}

bool LineConsumer::report() const {
    const std::string failure = writer_.output().failure();
    if (!failure.empty()) notify_(failure);
    if (writer_.lost_records() > 0 && !writer_.output().is_closed())
        notify_(fmt::format("{} records were lost because they could not be written",
                            writer_.lost_records()));
    return failure.empty();
}

void LineConsumer::follow_labels(const Facts& facts) {
    const bool has_new_node = facts.node && !settings_.lines.node && *facts.node != labels_.node;
    if (!has_new_node && interfaces_.size() == labels_.interfaces.size()) return;
    if (has_new_node) labels_.node = *facts.node;
    labels_.interfaces = interfaces_.all();
    writer_.set_labels(labels_);
}

void LineConsumer::check_writer() {
    lost_records_.store(writer_.lost_records(), std::memory_order_relaxed);
    if (settings_.input.is_live() ? writer_.output().is_closed() : writer_.output().has_failed())
        control_.stop();
    if (told_of_failure_ == writer_.output().has_failed() || control_.is_stopping()) return;
    if (told_of_failure_) {
        notify_(fmt::format("writing has resumed; {} records lost so far", writer_.lost_records()));
    } else {
        // A nearly full disk can fail and recover with every flush.
        if (steady_time() < quiet_until_) return;
        quiet_until_ = steady_time() + 10s;
        notify_(writer_.output().failure() + ". Until then, records are lost");
    }
    told_of_failure_ = !told_of_failure_;
}

}  // namespace pping
