#pragma once

// The vector tables of JPL Horizons.

#include <virial/core/body.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/units.hpp>
#include <virial/io/file.hpp>
#include <virial/io/text_fields.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace virial {

/// The path of one body, relative to a centre. Horizons gives no mass.
struct Ephemeris {
    struct Row {
        double julian_date;
        Vector<3> position;
        Vector<3> velocity;
    };

    std::string name;
    std::string centre;
    std::string frame;
    Units units; ///< Of the rows. Mass is in solar masses beside au, and else in kilograms.
    std::vector<Row> rows;

    [[nodiscard]] Body<3> body(std::size_t row = 0, double mass = 0) const {
        if (row >= rows.size())
            fail("there is no row ", row, " among the ", rows.size(), " of ", name);
        return {.mass = mass,
                .position = rows[row].position,
                .velocity = rows[row].velocity,
                .name = name};
    }
};

namespace detail {

/// Whether a line of the text is the mark before the rows.
inline bool is_horizons(std::string_view text) {
    constexpr std::size_t longest_header = 1 << 16;
    text = text.substr(0, longest_header);
    const std::size_t mark = text.find("$$SOE");
    if (mark == std::string_view::npos) return false;
    const std::size_t before =
        mark == 0 ? std::string_view::npos : text.find_last_not_of(" \t", mark - 1);
    return before == std::string_view::npos || is_line_end(text[before]);
}

class HorizonsReader {
public:
    HorizonsReader(std::string_view text, std::string_view source)
        : lines_(text), source_(source) {}

    Ephemeris read() {
        Ephemeris table;
        read_header(table);
        for (lines_.skip_line(); !trim(lines_.line()).starts_with("$$EOE"); lines_.skip_line()) {
            if (lines_.at_end()) refuse("the file is truncated: the rows do not end in $$EOE");
            const std::string_view line = trim(lines_.line());
            if (line.empty()) continue;
            if (line[0] >= '0' && line[0] <= '9') {
                finish_row(table);
                start_row(line);
            } else {
                read_labelled(line);
            }
        }
        finish_row(table);
        if (table.rows.empty()) refuse("there are no rows between $$SOE and $$EOE");
        for (; !lines_.at_end(); lines_.skip_line())
            if (trim(lines_.line()).starts_with("$$SOE"))
                refuse("a second table starts here; keep one body a file");
        return table;
    }

private:
    static constexpr std::array<std::string_view, 7> wanted{"JD", "X", "Y", "Z", "VX", "VY", "VZ"};

    template <Printable... Parts>
    [[noreturn]] void refuse(const Parts&... cause) const {
        fail(source_, ", line ", lines_.line_number(), ": ", cause...);
    }

    void read_header(Ephemeris& table) {
        std::map<std::string_view, std::string_view> header;
        for (; !trim(lines_.line()).starts_with("$$SOE"); lines_.skip_line()) {
            if (lines_.at_end())
                fail(source_, ": this is not a Horizons table, as it has no line $$SOE");
            const std::string_view line = trim(lines_.line());
            if (line.starts_with("JD")) headings_ = split(line, ',');
            if (const std::size_t colon = line.find(':'); colon != std::string_view::npos)
                header[trim(line.substr(0, colon))] =
                    trim(line.substr(colon + 1, line.find('{', colon) - colon - 1));
        }
        table.name = header["Target body name"];
        table.centre = header["Center body name"];
        // Older tables name the plane on a line of its own.
        table.frame = header["Reference frame"];
        if (const std::string_view plane = header["Coordinate systm"]; !plane.empty())
            (table.frame += ", ") += plane;
        const std::string_view units = header["Output units"];
        if (units.starts_with("AU-D")) table.units = units::au_day_solar_mass;
        else if (units.starts_with("KM-S")) table.units = {1e3, 1, 1};
        else if (units.starts_with("KM-D")) table.units = {1e3, 1, si::day};
        else fail(source_, ": the header has no line 'Output units' with AU-D, KM-S or KM-D");
    }

    void start_row(std::string_view line) {
        row_line_ = lines_.line_number();
        set("JD", line.substr(0, line.find_first_of(" \t,=")));
        if (line.find(',') == std::string_view::npos) return;
        const TextFields fields = split(line, ',');
        if (fields.size() != headings_.size())
            refuse("the row has ", fields.size(), " fields, but the header names ",
                   headings_.size(), " columns");
        for (std::size_t i = 1; i < fields.size(); ++i) set(headings_[i].text, fields[i].text);
    }

    /// Such as "X =-8.3E-01 Y = 2.4E+00".
    void read_labelled(std::string_view line) {
        if (line.find('=') == std::string_view::npos)
            refuse("expected a date, or values such as X = 1.0");
        for (std::size_t mark = line.find('='); mark != std::string_view::npos;
             mark = line.find('=')) {
            const std::string_view rest = trim(line.substr(mark + 1));
            const std::size_t end = (std::min)(rest.find_first_of(" \t"), rest.size());
            set(trim(line.substr(0, mark)), rest.substr(0, end));
            line = rest.substr(end);
        }
    }

    void set(std::string_view label, std::string_view text) {
        const auto place = static_cast<std::size_t>(std::find(wanted.begin(), wanted.end(), label) -
                                                    wanted.begin());
        if (place == wanted.size()) return;
        if (values_[place] || (place > 0 && !values_[0]))
            refuse(label, " does not follow a date of its own");
        values_[place] = parse_number(text, false);
        if (!values_[place] || !is_valid(*values_[place]))
            refuse(label, " is '", text.substr(0, 60), "', which is not a usable number");
    }

    void finish_row(Ephemeris& table) {
        if (!values_[0]) return;
        for (std::size_t i = 0; i < wanted.size(); ++i)
            if (!values_[i])
                fail(source_, ", line ", row_line_, ": the row has no ", wanted[i],
                     "; ask Horizons for a vector table with positions and velocities");
        table.rows.push_back({*values_[0],
                              {*values_[1], *values_[2], *values_[3]},
                              {*values_[4], *values_[5], *values_[6]}});
        values_ = {};
    }

    TextCursor lines_;
    std::string_view source_;
    TextFields headings_;
    std::array<std::optional<double>, wanted.size()> values_;
    std::size_t row_line_ = 0;
};

} // namespace detail

/// Reads a vector table, as CSV or in the labelled form. `source` names it in messages.
inline Ephemeris parse_horizons(std::string_view text, std::string_view source = "the text") {
    return detail::HorizonsReader{detail::without_byte_order_mark(text), source}.read();
}

/// Reads a table of vectors from JPL's Horizons.
inline Ephemeris read_horizons(const std::filesystem::path& path) {
    return parse_horizons(detail::read_file(path), path.string());
}

} // namespace virial
