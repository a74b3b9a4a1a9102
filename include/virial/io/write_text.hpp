#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/error.hpp>
#include <virial/core/view.hpp>
#include <virial/io/file.hpp>
#include <virial/io/text_fields.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace virial {

/// One number a body, under a title.
template <Precision Real>
struct NamedColumn {
    std::string heading;
    View<const Real> values;
};

/// Writes a CSV row for each body: its id, these columns, and if asked its type and its name, where
/// used. Numbers have the shortest digits that give the same double again.
template <int Dim, Precision Real>
void write_columns(const std::filesystem::path& path, const Bodies<Dim, Real>& bodies,
                   const std::vector<NamedColumn<Real>>& columns, bool with_labels = false) {
    const bool with_types = with_labels && !bodies.components().empty();
    const bool with_names = with_labels && bodies.has_names();
    std::string text = "id";
    for (const NamedColumn<Real>& column : columns) {
        if (column.values.size() != bodies.size())
            fail("the column ", column.heading, " has ", column.values.size(), " values for ",
                 bodies.size(), " bodies");
        (text += ',') += column.heading;
    }
    if (with_types) text += ",part_type";
    text += with_names ? ",name\n" : "\n";

    FileReplacement file{path};
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        detail::append(text, bodies.id(i));
        for (const NamedColumn<Real>& column : columns)
            detail::append(text += ',', double{column.values[i]});
        if (with_types) detail::append(text += ',', static_cast<int>(bodies.component(i)));
        if (with_names) (text += ',') += detail::name_to_field(bodies.name(i));
        text += '\n';
        if (text.size() < 1 << 16) continue;
        file.write(text);
        text.clear();
    }
    file.write(text);
    file.commit();
}

/// Writes id, mass, position and velocity as CSV, then radius, softening, type and name where used.
template <int Dim, Precision Real>
void write_text(const std::filesystem::path& path, const Bodies<Dim, Real>& bodies) {
    std::vector<NamedColumn<Real>> columns{{"mass", bodies.masses()}};
    for (int k = 0; k < Dim; ++k) columns.push_back({axis_name[k], bodies.positions().axis(k)});
    for (int k = 0; k < Dim; ++k)
        columns.push_back({detail::join("v", axis_name[k]), bodies.velocities().axis(k)});
    if (!bodies.radii().empty()) columns.push_back({"radius", bodies.radii()});
    if (!bodies.softenings().empty()) columns.push_back({"softening", bodies.softenings()});
    write_columns(path, bodies, columns, true);
}

} // namespace virial
