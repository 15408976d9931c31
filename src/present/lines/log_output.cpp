#include "present/lines/log_output.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "present/lines/log_file.hpp"

namespace pping {

LogOutput::LogOutput(std::string path, Format format, std::string header, Wait wait, Notify notify)
    : path_(std::move(path)),
      format_(format),
      header_(std::move(header)),
      wait_(std::move(wait)),
      notify_(std::move(notify)),
      destination_(open()) {}

std::size_t LogOutput::write(std::string_view bytes,
                             const Destination::WholeRecords& whole_records) {
    const auto [written, error] = destination_.write(bytes, whole_records);
    error_ = error;
    return written;
}

bool LogOutput::reopen() {
    if (path_.empty() || destination_.is_file_at(path_)) return false;
    try {
        destination_ = open();
        return true;
    } catch (const Failure& failure) {
        notify_(
            fmt::format("could not reopen the log, and keeps the old file: {}", failure.what()));
        return false;
    }
}

bool LogOutput::is_closed() const {
    return error_ == EPIPE || error_ == ECONNRESET || (error_ == EIO && destination_.is_terminal());
}

std::string LogOutput::failure() const {
    if (error_ == 0 || error_ == ECANCELED || is_closed()) return {};
    const bool is_full = error_ == ENOSPC || error_ == EDQUOT || error_ == EFBIG;
    return fmt::format("cannot write to {}: {}; {}", path_.empty() ? "standard output" : path_,
                       error_text(error_),
                       is_full ? "free some space, or write elsewhere" : "write elsewhere");
}

Destination LogOutput::open() {
    if (path_.empty()) return {Descriptor{::dup(STDOUT_FILENO)}, wait_};
    LogFile log = open_log_file(path_, format_, header_, notify_);
    fewer_columns_ = log.fewer_columns;
    if (fewer_columns_) {
        notify_(
            fmt::format("{} has only {} columns, so its new lines get no more; a new file has all",
                        path_, *fewer_columns_));
    }
    return {std::move(log.fd), wait_};
}

}  // namespace pping
