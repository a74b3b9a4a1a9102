#pragma once

// One force evaluation with its dimension, precision and policies chosen at run time, so that a
// test is a plain loop over all of them.

#include "compiled/gpu.hpp"

#include <virial/core/bodies.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/physics/softening.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace test {

using AnySoftening = std::variant<virial::Plummer, virial::RadiusPlummer, virial::Spline>;

struct Variant {
    std::string name;
    compiled::EverySolver solver;
    int dim = 3;
    bool in_float = false;
    double tolerance = 0; ///< For 99% of the bodies. The rest may have ten times as much.
    bool is_exact = false;
};

/// In 2D, z is dropped. In float, values are rounded before the reference sees them.
struct Trial {
    virial::Bodies<3> bodies;
    AnySoftening softening{};
    double G = 1;
    std::optional<virial::Bodies<3>> targets{};
    bool with_potential = true;
    virial::Executor executor{};
};

struct Outcome {
    std::vector<virial::Vector<3>> acceleration;
    std::vector<double> potential;
    virial::Interactions interactions;
};

/// The solvers under test. A program links those of the CPU or those of the GPU.
std::vector<Variant> all_solvers();
/// Those of them that promise a tolerance.
std::vector<compiled::EverySolver> solvers_to(double tolerance);

/// Runs `test` for every solver, in 2D and 3D, in float and double.
void for_all_variants(const std::function<void(const Variant&)>& test);

/// Each policy at this length. Sizes of bodies add to it.
std::vector<AnySoftening> all_softenings(double length);

Outcome evaluate(const Variant& variant, const Trial& trial);

/// Evaluates, and checks a sample against a sum in long double that shares no code with the
/// library.
Outcome check_matches(const Variant& variant, const Trial& trial);

/// Instances of trial_instance.cpp.
template <int Dim, class Softening>
Outcome evaluate_as(const Variant& variant, const Trial& trial);

} // namespace test
