#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/dimension.hpp>
#include <virial/core/error.hpp>
#include <virial/core/number.hpp>
#include <virial/core/units.hpp>
#include <virial/io/file.hpp>
#include <virial/io/snapshot.hpp>
#include <virial/io/text_columns.hpp>
#include <virial/io/text_fields.hpp>
#include <virial/io/text_layout.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial {

/// How to read a text table.
struct TextOptions {
    /// Names for the columns, such as "x y z mass". They take the place of any header.
    std::string columns{};
};

namespace detail {

class RowReader {
public:
    RowReader(TextLayout layout, std::string_view source)
        : layout_(std::move(layout)), source_(source) {}

    Bodies<3> read() {
        TextCursor& rows = layout_.rows;
        Bodies<3> bodies;
        // Universe files may end with a description.
        const std::size_t wanted = layout_.universe_count.value_or(max_bodies + 1);
        const std::size_t bytes = rows.bytes_left();
        for (std::size_t lines = 0; !rows.at_end(); ++lines) {
            if (lines == sampled_lines) reserve(bodies, bytes - rows.bytes_left(), bytes);
            line_ = rows.line_number();
            if (rows.at_comment()) {
                rows.skip_line();
            } else if (bodies.size() < wanted) {
                if (Body<3> body; is_numeric_ && read_plain(body)) bodies.add(body);
                else if (read_fields()) bodies.add(read_body());
            } else {
                if (RowShape{rows.line()}.is_row())
                    refuse("more bodies than the first line announces");
                rows.skip_line();
            }
        }
        if (layout_.universe_count && bodies.size() < wanted)
            fail(source_, ": the first line announces ", wanted, " bodies, but there are ",
                 bodies.size());
        assign_ids(bodies);
        return bodies;
    }

private:
    static constexpr std::size_t sampled_lines = 4096;

    /// For as many bodies as the part that was read suggests, since growing would copy them.
    void reserve(Bodies<3>& bodies, std::size_t read, std::size_t bytes) {
        const std::size_t count = (std::min)(bytes / read * bodies.size() / 16 * 17, max_bodies);
        bodies.reserve(count);
        if (!ids_.empty()) ids_.reserve(count);
    }

    template <Printable... Parts>
    [[noreturn]] void refuse(const Parts&... cause) const {
        fail(source_, ", line ", line_, ": ", cause...);
    }

    [[nodiscard]] Quantity quantity(std::size_t column) const {
        return layout_.columns.list[column].quantity;
    }

    static double* place_of(Quantity kind, Body<3>& body) {
        const int axis = static_cast<int>(kind) % 3;
        if (kind <= Quantity::vz)
            return kind <= Quantity::z ? &body.position[axis] : &body.velocity[axis];
        if (kind <= Quantity::radius) return kind == Quantity::mass ? &body.mass : &body.radius;
        return kind == Quantity::softening ? &body.softening : nullptr;
    }
    static Sign sign_of(Quantity kind) {
        return kind <= Quantity::vz ? Sign::any : Sign::non_negative;
    }

    /// Anything unusual or wrong is left to the general way.
    bool read_plain(Body<3>& body) {
        std::optional<BodyId> id;
        const auto take = [&](std::size_t column, const char* first,
                              const char* last) -> const char* {
            const auto parse = [&](auto& value) {
                const auto [end, error] = std::from_chars(first, last, value);
                return error == std::errc{} ? end : nullptr;
            };
            const Quantity kind = quantity(column);
            if (double* value = place_of(kind, body)) {
                const char* end = parse(*value);
                return is_valid(*value, sign_of(kind)) ? end : nullptr;
            }
            if (kind == Quantity::id) return parse(id.emplace());
            if (kind == Quantity::type)
                return parse(reinterpret_cast<std::uint8_t&>(body.component));
            double ignored = 0;
            return kind == Quantity::unknown ? parse(ignored) : nullptr;
        };
        const TextColumns& columns = layout_.columns;
        if (!layout_.rows.read_plain(columns.delimiter, columns.list.size(), take)) return false;
        if (id) ids_.emplace_back(*id, line_);
        return true;
    }

    /// Returns false for an empty row.
    bool read_fields() {
        const std::size_t expected = layout_.columns.list.size();
        TextCursor start = layout_.rows;
        layout_.rows.read_record(layout_.columns.delimiter, fields_);
        if (layout_.columns.delimiter == '\t' && fields_.size() != expected) {
            // Tabs that line the columns up come in runs.
            TextFields aligned;
            start.read_record(' ', aligned);
            if (aligned.size() == expected) fields_ = aligned;
        }
        // A # starts a comment where a number or nothing is due. In a text it is a character.
        for (std::size_t i = 0; i < fields_.size(); ++i) {
            const std::size_t mark =
                fields_[i].quoted ? std::string_view::npos : fields_[i].text.find('#');
            if (mark == std::string_view::npos || (i < expected && quantity(i) >= Quantity::name))
                continue;
            fields_[i].text = trim(fields_[i].text.substr(0, mark));
            fields_.resize(mark == 0 ? i : i + 1);
        }
        if (fields_.empty()) return false;
        if (layout_.universe_count && fields_.size() > expected) fields_.resize(expected);
        // Only a text may be missing at the end, and between blanks nothing shows which one is.
        const bool complete = fields_.size() == expected ||
                              (fields_.size() < expected && layout_.columns.delimiter != ' ');
        if (!complete)
            refuse("the row has ", fields_.size(), " fields, but the table has ", expected,
                   " columns");
        fields_.resize(expected);
        return true;
    }

    Body<3> read_body() {
        Body<3> body;
        for (std::size_t i = 0; i < fields_.size(); ++i) {
            const Quantity kind = quantity(i);
            if (double* value = place_of(kind, body)) *value = number(i, sign_of(kind));
            else if (kind == Quantity::id) ids_.emplace_back(id(i), line_);
            else if (kind == Quantity::type) body.component = component(i);
            else if (kind == Quantity::name) body.name = field_to_name(fields_[i]);
        }
        return body;
    }

    double number(std::size_t column, Sign sign) {
        const std::string_view text = fields_[column].text;
        const bool semicolons = layout_.columns.delimiter == ';';
        const std::optional<double> value = parse_number(text, semicolons);
        if (value && is_valid(*value, sign) && !semicolons) return *value;

        const std::string_view name = name_of(quantity(column));
        if (text.empty()) refuse("the cell for ", name, " is empty");
        if (!value)
            refuse(name, " is '",
                   text.substr(0, (std::min)(text.find_first_of("\r\n"), std::size_t{60})),
                   "', which is not a number",
                   parse_number(text, true)
                       ? "; a decimal comma needs semicolons between the fields"
                   : quantity(column) == Quantity::id ? "; if this is a name, name the columns"
                                                      : "");
        require_valid(*value, sign, source_, ", line ", line_, ": ", name);
        // With both marks in use, 1.234 or 1,234 could be a thousand.
        if (const std::size_t mark = text.find_first_of(".,"); mark != std::string_view::npos) {
            if (decimal_mark_ != 0 && decimal_mark_ != text[mark])
                refuse(name, " is '", text, "', but other numbers have a decimal ",
                       decimal_mark_ == ',' ? "comma" : "point");
            decimal_mark_ = text[mark];
        }
        return *value;
    }

    Component component(std::size_t column) {
        const auto* named =
            std::find(component_names.begin(), component_names.end(), fields_[column].text);
        if (named != component_names.end())
            return static_cast<Component>(named - component_names.begin());
        const double type = number(column, Sign::non_negative);
        if (type != std::round(type) || type > 255)
            refuse("the type ", type, " is not a whole number up to 255");
        return static_cast<Component>(static_cast<int>(type));
    }

    BodyId id(std::size_t column) {
        if (const auto exact = parse_exactly<BodyId>(fields_[column].text)) return *exact;
        const double value = number(column, Sign::any);
        if (value != std::round(value) || std::abs(value) > 0x1p53)
            refuse("the id ", value, " is not a whole number in range");
        return static_cast<BodyId>(value);
    }

    /// NBabel gives every body the id -1, which means none.
    void assign_ids(Bodies<3>& bodies) {
        if (std::all_of(ids_.begin(), ids_.end(),
                        [](const auto& entry) { return entry.first == -1; }))
            return;
        std::vector<BodyId> ids;
        ids.reserve(ids_.size());
        for (const auto& entry : ids_) ids.push_back(entry.first);
        if (!std::is_sorted(ids_.begin(), ids_.end())) std::sort(ids_.begin(), ids_.end());
        for (std::size_t i = 0; i < ids_.size(); ++i) {
            line_ = ids_[i].second;
            if (ids_[i].first < 0) refuse("the id ", ids_[i].first, " is negative");
            if (i > 0 && ids_[i].first == ids_[i - 1].first)
                refuse("the id ", ids_[i].first, " is also on line ", ids_[i - 1].second);
        }
        bodies.set_ids(std::move(ids));
    }

    TextLayout layout_;
    std::string_view source_;
    TextFields fields_;
    std::vector<std::pair<BodyId, std::size_t>> ids_; ///< With their lines.
    std::size_t line_ = 0;
    char decimal_mark_ = 0;
    bool is_numeric_ = layout_.columns.delimiter != ';' && !layout_.columns.has(Quantity::name);
};

} // namespace detail

/// Reads a table from UTF-8 text. `source` names it in messages.
inline Snapshot parse_table(std::string_view text, const TextOptions& options = {},
                            std::string_view source = "the text") {
    text = detail::without_byte_order_mark(text);
    if (text.find('\0') != std::string_view::npos)
        fail(source, ": this is UTF-16 or binary, and neither a text table in UTF-8 nor Gadget, "
                     "Tipsy or HDF5");
    detail::TextLayout layout = detail::Preamble{text, source}.layout(options.columns);

    Snapshot table;
    table.dimension = layout.columns.has(detail::Quantity::z) ? 3 : 2;
    if (layout.universe_count) {
        table.G = si::G;
        table.units = units::si;
    }
    for (const detail::TextColumn& column : layout.columns.list) {
        if (column.quantity != detail::Quantity::unknown)
            table.has_unit_labels |= !column.unit.empty();
        else if (!column.heading.empty()) table.ignored_columns.push_back(column.heading);
    }
    table.bodies = detail::RowReader{std::move(layout), source}.read();
    return table;
}

/// Reads a text table, with what its header tells.
inline Snapshot read_table(const std::filesystem::path& path, const TextOptions& options = {}) {
    return parse_table(detail::read_file(path), options, path.string());
}

/// The bodies of a text table.
template <int Dim = 3, Precision Real = double>
Bodies<Dim, Real> read_text(const std::filesystem::path& path, const TextOptions& options = {}) {
    return with_dimension<Dim>(read_table(path, options).bodies);
}

} // namespace virial
