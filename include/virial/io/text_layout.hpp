#pragma once

// Finds where the rows of a table begin, and what they hold.

#include <virial/core/error.hpp>
#include <virial/io/text_columns.hpp>
#include <virial/io/text_fields.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace virial::detail {

struct TextLayout {
    TextColumns columns;
    TextCursor rows;
    std::optional<std::size_t> universe_count{}; ///< Set for a Princeton universe file.
};

/// How a line splits with the delimiter that yields the most numbers.
struct RowShape {
    char delimiter = ' ';
    std::size_t fields = 0;
    std::size_t numbers = 0;

    explicit RowShape(std::string_view line) {
        for (const char candidate : {' ', '\t', ';', ','}) {
            const TextFields parts = split(line.substr(0, line.find('#')), candidate);
            const auto count = static_cast<std::size_t>(
                std::count_if(parts.begin(), parts.end(), [&](const TextField& part) {
                    return parse_number(part.text, candidate != ',').has_value();
                }));
            if (count <= numbers) continue;
            delimiter = candidate;
            fields = parts.size();
            numbers = count;
        }
    }

    [[nodiscard]] bool is_row() const { return numbers >= 3 && 2 * numbers > fields; }
    [[nodiscard]] bool is_one_number() const { return numbers == 1 && fields == 1; }
};

inline bool is_empty_row(std::string_view line) {
    return line.find_first_not_of(" \t,;\"") == std::string_view::npos;
}

/// The lines of a table up to its header, or else up to its first row of numbers.
class Preamble {
public:
    Preamble(std::string_view text, std::string_view source) : source_(source), end_(text) {
        for (; !end_.at_end(); end_.skip_line()) {
            if (end_.at_comment()) {
                comments_.push_back(end_);
            } else if (!is_empty_row(end_.line())) {
                if (is_header(end_.line()) || RowShape{end_.line()}.is_row()) return;
                titles_.push_back(end_);
                if (titles_.size() > max_titles) break;
            }
        }
        if (titles_.empty()) fail(source_, ": the file holds no table");
        refuse(titles_.back(),
               "found neither a header that names mass, x and y, nor a row of numbers");
    }

    /// With `given` columns, any header in the file is passed over.
    [[nodiscard]] TextLayout layout(std::string_view given) const {
        TextLayout layout{{}, end_};
        const RowShape row{end_.line()};
        char delimiter = row.delimiter;
        if (is_header(end_.line())) {
            layout.columns = TextColumns{end_.line()};
            delimiter = layout.columns.delimiter;
            layout.rows.skip_line();
        } else if (starts_with_two_numbers() && is_universe_row(end_.line())) {
            layout.columns = TextColumns{"x y vx vy mass"};
            layout.universe_count =
                parse_exactly<std::size_t>(split(titles_[0].line(), ' ')[0].text);
            if (!layout.universe_count)
                refuse(titles_[0], "the number of bodies must be a whole number");
        } else {
            if (starts_with_two_numbers() && given.empty())
                refuse(end_, "two single numbers lead to a row that ends in no colour or image, so "
                             "its meaning is unclear; name the columns");
            for (const TextCursor& title : titles_)
                if (const RowShape shape{title.line()};
                    !starts_with_two_numbers() && 2 * shape.numbers > shape.fields)
                    refuse(title, "this is neither a title nor a whole row");
            if (given.empty()) layout.columns = columns_without_header(row);
        }
        if (!given.empty()) layout.columns = TextColumns{given};
        layout.columns.delimiter = delimiter;
        if (const std::string fault = layout.columns.fault(); !fault.empty()) {
            if (given.empty()) refuse(end_, fault);
            fail(source_, ": in the given columns, ", fault);
        }
        return layout;
    }

private:
    static constexpr std::size_t max_titles = 1000;

    [[noreturn]] void refuse(const TextCursor& at, std::string_view cause) const {
        fail(source_, ", line ", at.line_number(), ": ", cause);
    }

    [[nodiscard]] bool starts_with_two_numbers() const {
        return titles_.size() == 2 && RowShape{titles_[0].line()}.is_one_number() &&
               RowShape{titles_[1].line()}.is_one_number();
    }

    /// Five numbers and then an image or a colour, by name or as red, green and blue.
    [[nodiscard]] bool is_universe_row(std::string_view line) const {
        const TextFields fields = split(line, RowShape{line}.delimiter);
        if (fields.size() > 5 && !parse_number(fields[5].text, false)) return true;
        const auto is_channel = [](const TextField& field) {
            return parse_exactly<unsigned char>(field.text).has_value();
        };
        const bool has_radius = parse_number(split(titles_[1].line(), ' ')[0].text, false) > 0;
        return has_radius && fields.size() == 8 &&
               std::all_of(fields.begin() + 5, fields.end(), is_channel);
    }

    /// A title may mention x and y too, so a header must lead to a row with as many fields, or to
    /// none.
    [[nodiscard]] bool is_header(std::string_view line) const {
        const TextColumns columns{line};
        if (!columns.has(Quantity::x) || !columns.has(Quantity::y)) return false;
        if (columns.delimiter != ' ' || 2 * columns.known() > columns.list.size()) return true;
        TextCursor next = end_;
        do next.skip_line();
        while (!next.at_end() && (next.at_comment() || is_empty_row(next.line())));
        return RowShape{next.line()}.fields == columns.list.size();
    }

    [[nodiscard]] TextColumns columns_without_header(const RowShape& row) const {
        // NumPy and most astronomers write the header as a comment.
        for (auto comment = comments_.rbegin(); comment != comments_.rend(); ++comment) {
            const std::string_view line = comment->line();
            const std::size_t colon = line.find(':');
            const std::size_t start = colon != std::string_view::npos
                                          ? colon + 1
                                          : (std::min)(line.find_first_not_of(" \t#"), line.size());
            TextColumns columns{line.substr(start)};
            if (!columns.has(Quantity::x) || !columns.has(Quantity::y)) continue;
            if (columns.list.size() == row.fields ||
                (columns.known() == columns.list.size() && columns.has(Quantity::mass)))
                return columns;
        }
        if (!titles_.empty() && split(titles_.back().line(), row.delimiter).size() == row.fields)
            refuse(titles_.back(), "this looks like a header, but lacks one of the names mass, x "
                                   "and y; rename them, or name the columns");
        if (row.fields == 5) return TextColumns{"mass x y vx vy"};
        if (row.fields == 7) return TextColumns{"mass x y z vx vy vz"};
        if (row.fields == 8) return TextColumns{"id mass x y z vx vy vz"};
        refuse(end_, join("a table with no header must have 5, 7 or 8 columns, but this has ",
                          row.fields, "; name the columns"));
    }

    std::string_view source_;
    TextCursor end_;
    std::vector<TextCursor> comments_;
    std::vector<TextCursor> titles_;
};

} // namespace virial::detail
