#pragma once

// From bytes to fields, and from fields to numbers and names.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace virial::detail {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr char lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Without the blanks around it, no-break spaces included.
constexpr std::string_view trim(std::string_view text) {
    constexpr std::string_view no_break = "\xC2\xA0";
    while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break)))
        text.remove_prefix(is_blank(text.front()) ? 1 : 2);
    while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break)))
        text.remove_suffix(is_blank(text.back()) ? 1 : 2);
    return text;
}

constexpr std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

struct TextField {
    std::string_view text; ///< Without its quotes. Doubled quotes inside are still doubled.
    bool quoted = false;
};

using TextFields = std::vector<TextField>;

/// A place in a text, which moves by lines or by records.
class TextCursor {
public:
    explicit TextCursor(std::string_view text) : rest_(text) {}

    [[nodiscard]] bool at_end() const { return rest_.empty(); }
    [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }
    [[nodiscard]] std::size_t line_number() const { return line_number_; }
    [[nodiscard]] std::string_view line() const {
        return {rest_.begin(), std::find_if(rest_.begin(), rest_.end(), is_line_end)};
    }
    [[nodiscard]] bool at_comment() const {
        const auto* first = std::find_if_not(rest_.begin(), rest_.end(), is_blank);
        return first != rest_.end() && *first == '#';
    }

    void skip_line() {
        rest_.remove_prefix(line().size());
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
        ++line_number_;
    }

    /// Reads a line of exactly `count` plain numbers, if that is what comes next. It spares most
    /// rows the general way. `take(column, first, last)` parses one and returns its end, or null.
    bool read_plain(char delimiter, std::size_t count, const auto& take) {
        const char* at = rest_.data();
        const char* const end = at + rest_.size();
        const auto skip_spaces = [&] {
            while (at != end && *at == ' ') ++at;
        };
        for (std::size_t column = 0; column < count; ++column) {
            if (column > 0 && (at == end || *at != delimiter)) return false;
            if (column > 0) ++at;
            skip_spaces();
            at = take(column, at, end);
            if (at == nullptr) return false;
        }
        skip_spaces();
        if (at != end && !is_line_end(*at)) return false;
        rest_ = {at, end};
        skip_line();
        return true;
    }

    /// Reads a line, or more if quotes hold line ends. The delimiter ' ' means any run of blanks.
    /// Empty fields at the end are dropped.
    void read_record(char delimiter, TextFields& fields) {
        fields.clear();
        for (bool more = true; more;) {
            while (!rest_.empty() && is_blank(rest_[0]) && (rest_[0] == ' ' || delimiter != '\t'))
                rest_.remove_prefix(1);
            const std::size_t quoted = quoted_length();
            std::size_t end = quoted;
            while (end < rest_.size() && !is_line_end(rest_[end]) &&
                   !(delimiter == ' ' ? is_blank(rest_[end]) : rest_[end] == delimiter))
                ++end;
            const std::string_view whole = trim(rest_.substr(0, end));
            const bool is_quoted = quoted > 0 && whole.size() == quoted;
            fields.push_back({is_quoted ? whole.substr(1, quoted - 2) : whole, is_quoted});
            line_number_ +=
                static_cast<std::size_t>(std::count(rest_.begin(), rest_.begin() + quoted, '\n'));
            more = end < rest_.size() && !is_line_end(rest_[end]);
            rest_.remove_prefix(end + (more ? 1 : 0));
        }
        while (!fields.empty() && fields.back().text.empty()) fields.pop_back();
        skip_line();
    }

private:
    /// Up to and with the closing quote, or 0 if no quoted field starts here.
    [[nodiscard]] std::size_t quoted_length() const {
        if (!rest_.starts_with('"')) return 0;
        std::size_t close = rest_.find('"', 1);
        while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\""))
            close = rest_.find('"', close + 2);
        return close == std::string_view::npos ? 0 : close + 1;
    }

    std::string_view rest_;
    std::size_t line_number_ = 1;
};

inline TextFields split(std::string_view line, char delimiter) {
    TextFields fields;
    TextCursor{line}.read_record(delimiter, fields);
    return fields;
}

template <class Number>
std::optional<Number> parse_exactly(std::string_view text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// Also takes a plus sign, a typographic minus, a Fortran exponent and, if allowed, a decimal
/// comma.
inline std::optional<double> parse_number(std::string_view text, bool decimal_comma) {
    if (const auto value = parse_exactly<double>(text)) return value;
    constexpr std::string_view minus = "\xE2\x88\x92";
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::array<char, 128> plain{};
    if (text.size() > plain.size()) return std::nullopt;
    std::size_t size = 0;
    for (; !text.empty(); text.remove_prefix(text.starts_with(minus) ? minus.size() : 1)) {
        char c = text.starts_with(minus) ? '-' : text[0];
        if (c == 'D' || c == 'd') c = 'e';
        if (c == ',' && decimal_comma) c = '.';
        plain[size++] = c;
    }
    return parse_exactly<double>({plain.data(), size});
}

/// Whether a spreadsheet could run this as a formula, once any leading apostrophes are gone.
inline bool looks_like_formula(std::string_view name) {
    const std::size_t first = name.find_first_not_of("' ");
    return first != std::string_view::npos &&
           std::string_view{"=+-@\t\r\n"}.find(name[first]) != std::string_view::npos;
}

/// Quotes a name, behind an apostrophe if it looks like a formula.
inline std::string name_to_field(std::string_view name) {
    std::string field = looks_like_formula(name) ? "\"'" : "\"";
    for (const char c : name) field.append(c == '"' ? 2 : 1, c);
    return field + '"';
}

inline std::string field_to_name(TextField field) {
    if (field.text.starts_with('\'') && looks_like_formula(field.text)) field.text.remove_prefix(1);
    std::string name;
    for (std::size_t i = 0; i < field.text.size(); ++i) {
        name += field.text[i];
        if (field.quoted && field.text[i] == '"') ++i;
    }
    return name;
}

} // namespace virial::detail
