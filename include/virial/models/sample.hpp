#pragma once

#include <virial/core/bodies.hpp>
#include <virial/core/number.hpp>
#include <virial/core/random.hpp>

#include <concepts>
#include <cstddef>

namespace virial::detail {

void validate_model(const auto& model) {
    require_valid(model.mass, Sign::non_negative, "the mass");
    require_valid(model.radius, Sign::positive, "the radius");
    require_valid(model.G, Sign::non_negative, "G");
    require_room(model.count);
}

inline void require_fraction(double value, const char* name) {
    require_valid(value, Sign::positive, name);
    if (value > 1) fail(name, " must be at most 1, but is ", value);
}

/// `model.count` bodies of equal mass, each placed by `draw(body, random)`.
template <int Dim>
Bodies<Dim> sample(const auto& model, const std::invocable<Body<Dim>&, Random&> auto& draw) {
    validate_model(model);
    Bodies<Dim> bodies;
    bodies.reserve(model.count);
    Random random{model.seed};
    for (std::size_t i = 0; i < model.count; ++i) {
        Body<Dim> body{.mass = model.mass / static_cast<double>(model.count)};
        draw(body, random);
        bodies.add(body);
    }
    return bodies;
}

} // namespace virial::detail
