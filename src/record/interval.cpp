#include "record/interval.hpp"

#include <bit>

#include "base/serial/varint.hpp"

namespace pping {
namespace {

constexpr std::size_t kinds_of_count = std::tuple_size_v<decltype(Counts::counts)>;

void clear_field(Histogram& histogram) { histogram.clear(); }
void clear_field(Counts& counts) { counts = {}; }

char* pack_field(char* to, const Histogram& histogram) { return histogram.pack(to); }

/// A bit for each count that is not 0, and then those counts.
char* pack_field(char* to, const Counts& counts) {
    unsigned present = 0;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kinds_of_count; ++i)
        present |= unsigned{counts.counts[i] != 0} << i;
    to = write_varint(to, present);
    for (; present != 0; present &= present - 1)
        to = write_varint(to, counts.counts[static_cast<std::size_t>(std::countr_zero(present))]);
    return to;
}

void merge_field(VarintReader& from, Histogram& histogram) { histogram.merge_packed(from); }

void merge_field(VarintReader& from, Counts& counts) {
    std::uint64_t present = from.next();
    if (present >> kinds_of_count != 0) from.fail();
    for (; present != 0 && !from.failed(); present &= present - 1)
        counts.counts[static_cast<std::size_t>(std::countr_zero(present))] += from.next();
}

}  // namespace

void Interval::clear() {
    reflect(*this, [](auto& field) { clear_field(field); });
    rtt_edges.clear();
    added_edges.clear();
    response_edges.clear();
}

void Interval::merge(const Interval& other) {
    rtt.merge(other.rtt);
    added.merge(other.added);
    response.merge(other.response);
    far.merge(other.far);
    counts += other.counts;
}

void Interval::pack(Buffer& buffer) const {
    reflect(*this, [&](const auto& field) {
        char* start = buffer.room(Histogram::longest_packed);
        buffer.resize(buffer.size() + static_cast<std::size_t>(pack_field(start, field) - start));
    });
}

bool Interval::merge_packed(Bytes bytes) {
    VarintReader from{bytes};
    reflect(*this, [&](auto& field) { merge_field(from, field); });
    return !from.failed() && from.at_end();
}

}  // namespace pping
