#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/body.hpp>
#include <virial/core/column.hpp>
#include <virial/core/ids.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace virial::detail {

template <int Dim, Precision Real>
void archive_vectors(Archive& archive, std::string_view name, VectorColumn<Dim, Real>& vectors,
                     std::size_t count) {
    for (int k = 0; k < Dim; ++k) {
        archive(join(name, " ", axis_name[k]), vectors[k]);
        archive.require(vectors[k].size() == count, name);
    }
}

/// The arrays of `Bodies`, unchecked. The last four are empty while all their values are the
/// default.
template <int Dim, Precision Real>
struct BodyColumns {
    Ids ids;
    Column<Real> mass;
    VectorColumn<Dim, Real> position;
    VectorColumn<Dim, Real> velocity;
    Column<Real> radius;
    Column<Real> softening;
    std::vector<std::string> name;
    std::vector<Component> component;

    [[nodiscard]] std::size_t size() const { return mass.size(); }

    void resize(std::size_t count) {
        if (!component.empty()) component.resize(count, Component::halo);
        for_each([count](auto& column) { column.resize(count); });
    }

    void for_each(auto visit) {
        for (int k = 0; k < Dim; ++k) {
            visit(position[k]);
            visit(velocity[k]);
        }
        if (!radius.empty()) visit(radius);
        if (!softening.empty()) visit(softening);
        if (!name.empty()) visit(name);
        if (!component.empty()) visit(component);
        visit(mass);
    }

    [[nodiscard]] Body<Dim, Real> load(std::size_t index) const {
        return {.mass = mass[index],
                .position = position.view()[index],
                .velocity = velocity.view()[index],
                .radius = radius.empty() ? 0 : radius[index],
                .softening = softening.empty() ? 0 : softening[index],
                .name = name.empty() ? std::string{} : name[index],
                .component = component.empty() ? Component::halo : component[index]};
    }

    template <Precision Given>
    void store(std::size_t index, const Body<Dim, Given>& body) {
        mass[index] = static_cast<Real>(body.mass);
        for (int k = 0; k < Dim; ++k) {
            position[k][index] = static_cast<Real>(body.position[k]);
            velocity[k][index] = static_cast<Real>(body.velocity[k]);
        }
        store_optional(radius, index, static_cast<Real>(body.radius));
        store_optional(softening, index, static_cast<Real>(body.softening));
        store_optional(name, index, body.name);
        label(index, index + 1, body.component);
    }

    /// Sets the component of some bodies.
    void label(std::size_t begin, std::size_t end, Component value) {
        if (begin == end || (component.empty() && value == Component::halo)) return;
        component.resize(size(), Component::halo);
        std::fill(component.data() + begin, component.data() + end, value);
    }

    void archive(Archive& archive) {
        archive("mass", mass);
        archive.require(size() <= max_bodies, "mass");
        archive_vectors(archive, "position", position, size());
        archive_vectors(archive, "velocity", velocity, size());
        const auto optional = [&](const char* title, auto& column) {
            archive(title, column);
            archive.require(column.empty() || column.size() == size(), title);
        };
        optional("radius", radius);
        optional("softening", softening);
        optional("component", component);
        ids.archive(archive, size());

        std::vector<std::uint64_t> lengths;
        std::string text;
        for (const std::string& one : name) {
            lengths.push_back(one.size());
            text += one;
        }
        optional("name length", lengths);
        archive("name", text);
        if (!archive.is_loading()) return;
        name.clear();
        std::size_t used = 0;
        for (const std::uint64_t length : lengths) {
            archive.require(length <= text.size() - used, "name length");
            used += name.emplace_back(text, used, length).size();
        }
    }

private:
    template <class T>
    void store_optional(auto& column, std::size_t index, const T& value) {
        if (column.empty() && value == T{}) return;
        if (column.empty()) column.resize(size());
        column[index] = value;
    }
};

} // namespace virial::detail
