#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/error.hpp"
#include "base/required.hpp"
#include "present/lines/encoder.hpp"
#include "present/lines/log_output.hpp"
#include "present/lines/rate_limiter.hpp"

namespace pping {

struct OutputSettings {
    Required<Format> format;
    Required<std::string> log_path;  // empty: standard output
    Required<Duration> rate_limit;   // 0: none
    Required<std::size_t> max_flows;
    Protocols protocols{};
};

/// Encodes samples and rows, and writes them in large blocks. A failed write loses whole records,
/// which are counted, and the next one tries again.
class RecordWriter {
public:
    /// Throws Failure if the log file cannot be opened.
    RecordWriter(const OutputSettings& settings, Wait wait, Notify notify);

    void set_labels(const Labels& labels);
    void set_namer(GroupNamer namer) { encoder_.set_namer(std::move(namer)); }

    void add(std::span<const Sample> samples);
    void add(std::span<const FlowRow> rows);

    void flush();
    bool has_unflushed() const { return buffer_.size() > 0; }

    void reopen();

    const LogOutput& output() const { return output_; }
    std::uint64_t lost_records() const { return lost_records_; }

private:
    bool write_preamble();
    void flush_if_full();

    OutputSettings settings_;
    Encoder encoder_;
    LogOutput output_;
    std::unique_ptr<RateLimiter> limiter_;
    Buffer buffer_;
    std::size_t interfaces_named_ = 0;
    bool header_is_written_ = false;
    bool names_are_written_ = false;
    std::uint64_t lost_records_ = 0;
};

}  // namespace pping
