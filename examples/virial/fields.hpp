#pragma once

// The extra forces that the program knows.

#include "pairs.hpp"

#include <virial/core/units.hpp>
#include <virial/forces/fields.hpp>
#include <virial/forces/relativity.hpp>
#include <virial/forces/soft_wall.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace cli {

using AnyField = std::variant<virial::PointMass, virial::Nfw, virial::MiyamotoNagai,
                              virial::Relativity, virial::SoftWall>;

/// With settings that are valid, but mean nothing.
inline std::optional<AnyField> field_named(std::string_view name) {
    using namespace virial;
    for (const AnyField& field :
         {AnyField{PointMass{}}, {Nfw{}}, {MiyamotoNagai{}}, {Relativity{1}}, {SoftWall{}}})
        if (std::visit([](const auto& force) { return force.name; }, field) == name) return field;
    return std::nullopt;
}

/// From "NAME:setting=value,...".
inline AnyField parse_field(std::string_view text, const virial::Bodies<3>& bodies,
                            const std::optional<virial::Units>& units) {
    const std::string name{text.substr(0, text.find(':'))};
    std::optional<AnyField> field = field_named(name);
    if (!field)
        virial::fail("there is no field '", name,
                     "'; use point-mass, nfw, miyamoto-nagai or relativity");
    auto* const relativity = std::get_if<virial::Relativity>(&*field);
    if (relativity != nullptr)
        *relativity = {units ? units->light_speed() : 0,
                       bodies.empty() ? 0 : bodies.id(bodies.heaviest())};
    Pairs pairs{text.substr(std::min(text.size(), name.size() + 1)), "--field " + name};
    std::visit([&](auto& force) { pairs.load(force); }, *field);
    if (relativity != nullptr && relativity->light_speed == 0)
        virial::fail(
            "relativity needs --units, or the speed of light as in relativity:light_speed=173.14");
    return *field;
}

void add_field(auto& simulation, const AnyField& field) {
    std::visit([&](const auto& force) { simulation.add_force(force); }, field);
}

} // namespace cli
