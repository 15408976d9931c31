#include "output/numbers.hpp"

#include <fmt/compile.h>

#include <array>
#include <cstring>

namespace pping {
namespace {

constexpr auto digit_triples = [] {
    std::array<std::array<char, 4>, 1000> table{};
    for (std::size_t n = 0; n < table.size(); ++n) {
        table[n] = {static_cast<char>('0' + n / 100), static_cast<char>('0' + n / 10 % 10),
                    static_cast<char>('0' + n % 10), 0};
    }
    return table;
}();

/// Copies four bytes, which is one instruction, and keeps three.
char* write_triple(char* to, std::uint64_t value) {
    std::memcpy(to, digit_triples[value].data(), 4);
    return to + 3;
}

}  // namespace

char* write_count(char* to, std::uint64_t count) {
    if (count >= 1000) return write_triple(write_count(to, count / 1000), count % 1000);
    const std::size_t zeros = std::size_t{count < 100} + std::size_t{count < 10};
    const char* digits = digit_triples[count].data();
    to[0] = digits[zeros];
    to[1] = digits[zeros + 1];
    to[2] = digits[2];
    return to + 3 - zeros;
}

char* write_seconds(char* to, Duration duration) {
    const auto micros = static_cast<std::uint64_t>(duration.count()) / 1000;
    to = write_count(to, micros / 1'000'000);
    *to++ = '.';
    return write_triple(write_triple(to, micros % 1'000'000 / 1000), micros % 1000);
}

char* write_rounded(char* to, Duration duration) {
    const auto nanos = static_cast<std::uint64_t>(duration.count());
    // Step 0 counts in hundredths of a microsecond, and each further step in ten times as much.
    std::uint64_t scale = 10;
    std::size_t step = 0;
    for (; step < 8 && nanos + scale / 2 >= 1000 * scale; ++step) scale *= 10;
    const std::uint64_t digits = (nanos + scale / 2) / scale;

    constexpr std::array<std::string_view, 3> units{"us", "ms", "s"};
    const std::string_view unit = units[step / 3];
    if (step % 3 == 2) return fmt::format_to(to, FMT_COMPILE(" {}{}"), digits, unit);
    const auto& text = digit_triples[digits];
    const std::array<char, 4> number = step % 3 == 0 ? std::array{text[0], '.', text[1], text[2]}
                                                     : std::array{text[0], text[1], '.', text[2]};
    std::memcpy(to, number.data(), number.size());
    return to + number.size() + unit.copy(to + number.size(), unit.size());
}

std::string rounded(Duration duration) {
    std::array<char, number_room> text{};
    char* end = write_rounded(text.data(), duration);
    return {text[0] == ' ' ? &text[1] : text.data(), end};
}

}  // namespace pping
