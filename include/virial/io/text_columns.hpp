#pragma once

// What the columns of a table mean.

#include <virial/io/text_fields.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial::detail {

enum class Quantity { x, y, z, vx, vy, vz, mass, radius, softening, id, type, name, unknown };

/// The names of each quantity, in lower case and without separators. The first is its own.
inline constexpr std::array<std::string_view, 12> quantity_names{
    "x posx xpos positionx xposition rx",
    "y posy ypos positiony yposition ry",
    "z posz zpos positionz zposition rz",
    "vx velx xvel velocityx xvelocity xdot",
    "vy vely yvel velocityy yvelocity ydot",
    "vz velz zvel velocityz zvelocity zdot",
    "mass m masses",
    "radius radii",
    "softening eps epsilon soft softeninglength",
    "id ids particleid bodyid",
    "parttype particletype ptype",
    "name label body bodyname"};

inline std::string_view name_of(Quantity quantity) {
    const std::string_view names = quantity_names[static_cast<std::size_t>(quantity)];
    return names.substr(0, names.find(' '));
}

struct TextColumn {
    Quantity quantity = Quantity::unknown;
    std::string heading;
    std::string unit;

    explicit TextColumn(std::string_view text) : heading(text) {
        const std::size_t bracket = (std::min)(text.find_first_of("[("), text.size());
        std::string key;
        for (const char c : trim(text.substr(0, bracket)))
            if (std::string_view{" _-."}.find(c) == std::string_view::npos) key += lower_case(c);
        for (std::size_t i = 0; i < quantity_names.size(); ++i)
            for (const TextField& alias : split(quantity_names[i], ' '))
                if (alias.text == key) quantity = static_cast<Quantity>(i);
        if (bracket < text.size())
            unit = trim(text.substr(bracket + 1, text.find_last_of("])") - bracket - 1));
    }
};

struct TextColumns {
    std::vector<TextColumn> list;
    char delimiter = ' ';

    TextColumns() = default;

    /// Reads a header with the delimiter that makes the most sense of it.
    explicit TextColumns(std::string_view header) {
        for (const char candidate : {';', ',', '\t', ' '}) {
            // Blanks may stand within headings, so they divide them only if nothing else does.
            if (candidate == ' ' && has(Quantity::x) && has(Quantity::y)) break;
            TextColumns columns{header, candidate};
            if (columns.known() > known()) *this = std::move(columns);
        }
    }

    [[nodiscard]] const TextColumn* find(Quantity quantity) const {
        for (const TextColumn& column : list)
            if (column.quantity == quantity) return &column;
        return nullptr;
    }
    [[nodiscard]] bool has(Quantity quantity) const { return find(quantity) != nullptr; }
    [[nodiscard]] std::size_t known() const {
        return static_cast<std::size_t>(
            std::count_if(list.begin(), list.end(), [](const TextColumn& column) {
                return column.quantity != Quantity::unknown;
            }));
    }

    /// Why these columns do not describe bodies, or nothing.
    [[nodiscard]] std::string fault() const {
        using Q = Quantity;
        for (const TextColumn& column : list)
            if (const TextColumn* first = find(column.quantity);
                column.quantity != Q::unknown && first != &column)
                return "the columns '" + first->heading + "' and '" + column.heading +
                       "' are the same quantity";
        const bool moving = has(Q::vx) || has(Q::vy) || has(Q::vz);
        const bool solid = has(Q::z) || has(Q::vz);
        for (const auto& [quantity, needed] : {std::pair{Q::mass, true},
                                               {Q::x, true},
                                               {Q::y, true},
                                               {Q::z, solid},
                                               {Q::vx, moving},
                                               {Q::vy, moving},
                                               {Q::vz, moving && solid}})
            if (needed && !has(quantity))
                return "there is no column named " + std::string{name_of(quantity)};
        for (const auto& [a, b] : {std::pair{Q::x, Q::y},
                                   {Q::x, Q::z},
                                   {Q::x, Q::radius},
                                   {Q::x, Q::softening},
                                   {Q::vx, Q::vy},
                                   {Q::vx, Q::vz}})
            if (has(b) && !find(a)->unit.empty() && !find(b)->unit.empty() &&
                find(a)->unit != find(b)->unit)
                return "the columns '" + find(a)->heading + "' and '" + find(b)->heading +
                       "' must have the same unit";
        return {};
    }

private:
    TextColumns(std::string_view header, char candidate) : delimiter(candidate) {
        std::vector<std::string> headings;
        bool in_unit = false;
        for (const TextField& field : split(header, delimiter)) {
            const std::string_view text = field.text;
            if (delimiter == ' ' && text.starts_with('#')) break;
            // Between blanks, a unit in brackets is a field of its own, or several.
            if (delimiter == ' ' && !headings.empty() &&
                (in_unit || text.starts_with('[') || text.starts_with('(')))
                (headings.back() += ' ') += text;
            else if (delimiter != '\t' || !text.empty() || headings.empty())
                headings.emplace_back(text.substr(0, text.find(" #")));
            in_unit = headings.back().find_first_of("[(") != std::string::npos &&
                      headings.back().find_first_of("])") == std::string::npos;
        }
        for (const std::string& heading : headings) list.emplace_back(heading);
    }
};

} // namespace virial::detail
