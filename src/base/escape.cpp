#include "base/escape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace pping {
namespace {

/// The length of the printable UTF-8 character that `text` starts with (RFC 3629), or 0.
std::size_t printable_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > text.size()) return 0;
    char32_t point = lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        point = point << 6 | static_cast<char32_t>(next & 0x3F);
    }
    constexpr std::array<char32_t, 3> least{0xA0, 0x800, 0x10000};  // 0x80 to 0x9F are controls
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    const bool ends_line = point == 0x2028 || point == 0x2029;
    return point >= least[length - 2] && point <= 0x10FFFF && !surrogate && !ends_line ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = printable_length(text);
        result += length > 0 ? text.substr(0, length) : "?";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

std::string as_word(std::string_view text) {
    std::string word = printable(text);
    std::ranges::replace(word, ' ', '_');
    return word;
}

std::string as_shell_word(std::string_view text) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-';
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string{text};
    std::string quoted = "'";
    for (const char c : text) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + '\'';
}

std::string as_json(std::string_view text) {
    std::string result = "\"";
    for (const char c : printable(text)) {
        if (c == '<') {
            result += "\\u003c";
            continue;
        }
        if (c == '"' || c == '\\') result += '\\';
        result += c;
    }
    return result + '"';
}

std::string as_csv(std::string_view text) {
    std::string field = printable(text);
    const std::size_t first = field.find_first_not_of(' ');
    if (first != std::string::npos && field.find_first_of("=+-@") == first)
        field.insert(0, 1, '\'');
    if (field.find_first_of(",;\"") == std::string::npos) return field;
    std::string quoted = "\"";
    for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

}  // namespace pping
