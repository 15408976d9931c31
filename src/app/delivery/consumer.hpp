#pragma once

#include <cstddef>

#include "record/facts.hpp"

namespace pping {

/// Takes the facts of a run, and knows nothing of other consumers. One thread calls it.
class Consumer {
public:
    virtual ~Consumer() = default;

    /// Of its thread.
    virtual const char* name() const = 0;

    /// A copy of the part that it uses, to be queued for it. Any thread may call this.
    virtual Facts select(const Facts& facts) const = 0;

    /// How many records of one source may wait for it.
    virtual std::size_t backlog() const = 0;

    /// Whether it shows nothing of a step before that has ended. Any thread may call this.
    virtual bool waits_for_steps() const { return false; }

    virtual void take(const Facts& facts) = 0;

    /// Nothing more is coming for now.
    virtual void flush() {}

    /// SIGHUP.
    virtual void reopen() {}

    /// After the last facts.
    virtual void finish() = 0;
};

}  // namespace pping
