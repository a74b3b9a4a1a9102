#include "support/trial.hpp"

#include "support/reference.hpp"

#include <virial/io/checksum.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace test {
namespace {

using namespace virial;
using reference::Real;

Bodies<3> as_seen_by(const Variant& variant, Bodies<3> bodies) {
    if (variant.dim == 2)
        for (auto* vectors : {&detail::Motion::position(bodies), &detail::Motion::velocity(bodies)})
            std::fill_n((*vectors)[2].data(), bodies.size(), 0.0);
    return variant.in_float ? Bodies<3>{Bodies<3, float>{bodies}} : bodies;
}

Trial as_seen_by(const Variant& variant, Trial trial) {
    trial.bodies = as_seen_by(variant, std::move(trial.bodies));
    if (trial.targets) trial.targets = as_seen_by(variant, std::move(*trial.targets));
    return trial;
}

struct Exact {
    std::array<Real, 3> acceleration{};
    Real potential = 0;
    Real pulls = 0; ///< The sum of the terms' magnitudes.
};

Exact exact_field(const Trial& trial, std::size_t index) {
    const Body<3> target = (trial.targets ? *trial.targets : trial.bodies)[index];
    const auto x = trial.bodies.positions();
    const auto mass = trial.bodies.masses();
    const auto size = [](View<const double> sizes, std::size_t j) {
        return sizes.empty() ? 0 : sizes[j];
    };
    Exact sum;
    for (std::size_t j = 0; j < mass.size(); ++j) {
        if ((j == index && !trial.targets) || mass[j] == 0) continue;
        const std::array d{Real{x(j, 0)} - target.position.x(), Real{x(j, 1)} - target.position.y(),
                           Real{x(j, 2)} - target.position.z()};
        const Real r = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
        reference::Pull pull{};
        if (const auto* plummer = std::get_if<Plummer>(&trial.softening))
            pull = reference::plummer(r, plummer->length);
        else if (const auto* radial = std::get_if<RadiusPlummer>(&trial.softening))
            pull = reference::plummer(
                r, std::max(radial->floor,
                            radial->factor * (target.radius + size(trial.bodies.radii(), j))));
        else
            pull = reference::spline(
                r, std::max({std::get<Spline>(trial.softening).length, target.softening,
                             size(trial.bodies.softenings(), j)}));
        const Real gm = Real{trial.G} * mass[j];
        for (std::size_t k = 0; k < 3; ++k) sum.acceleration[k] += gm * pull.force * d[k];
        sum.potential -= gm * pull.depth;
        sum.pulls += gm * pull.force * r;
    }
    return sum;
}

/// At evenly spaced targets. Each solver gets the same trials, so the results are kept.
const std::vector<std::pair<std::size_t, Exact>>& exact_sample(const Trial& trial) {
    std::uint64_t key = trial.softening.index();
    const auto add = [&](const void* bytes, std::size_t count) {
        key = detail::checksum({static_cast<const char*>(bytes), count}, key);
    };
    add(&trial.G, sizeof trial.G);
    std::visit([&](const auto& policy) { add(&policy, sizeof policy); }, trial.softening);
    for (const Bodies<3>* bodies : {&trial.bodies, trial.targets ? &*trial.targets : nullptr})
        if (bodies != nullptr)
            for (const auto column : {bodies->masses(), bodies->radii(), bodies->softenings(),
                                      bodies->positions().axis(0), bodies->positions().axis(1),
                                      bodies->positions().axis(2)})
                add(column.data(), column.size() * sizeof(double));
    static std::map<std::uint64_t, std::vector<std::pair<std::size_t, Exact>>> known;
    auto& sample = known[key];
    const std::size_t count = (trial.targets ? *trial.targets : trial.bodies).size();
    const std::size_t size =
        std::min(count, std::clamp<std::size_t>(120'000 / (trial.bodies.size() + 1), 8, 300));
    while (sample.size() < size) {
        const std::size_t i = size == 1 ? 0 : sample.size() * (count - 1) / (size - 1);
        sample.emplace_back(i, exact_field(trial, i));
    }
    return sample;
}

Outcome evaluate_seen(const Variant& variant, const Trial& seen) {
    return std::visit(
        [&]<class Softening>(const Softening& /*policy*/) {
            return variant.dim == 2 ? evaluate_as<2, Softening>(variant, seen)
                                    : evaluate_as<3, Softening>(variant, seen);
        },
        seen.softening);
}

void check_errors(std::vector<double> errors, double tolerance, const std::string& quantity) {
    if (errors.empty()) return;
    INFO(quantity);
    REQUIRE(std::ranges::all_of(errors, [](double error) { return std::isfinite(error); }));
    std::ranges::sort(errors);
    CHECK(errors[(errors.size() - 1) * 99 / 100] <= tolerance);
    CHECK(errors.back() <= 10 * tolerance);
}

} // namespace

void for_all_variants(const std::function<void(const Variant&)>& test) {
    for (Variant variant : all_solvers())
        for (const int dim : {2, 3})
            for (const bool in_float : {false, true}) {
                variant.dim = dim;
                variant.in_float = in_float;
                if (variant.is_exact) variant.tolerance = in_float ? 2e-6 : 5e-15;
                INFO(variant.name << " in " << dim << "D and "
                                  << std::string{in_float ? "float" : "double"});
                test(variant);
            }
}

std::vector<AnySoftening> all_softenings(double length) {
    return {Plummer{length}, RadiusPlummer{.floor = length}, Spline{length}};
}

Outcome evaluate(const Variant& variant, const Trial& trial) {
    return evaluate_seen(variant, as_seen_by(variant, trial));
}

Outcome check_matches(const Variant& variant, const Trial& trial) {
    INFO("softening " << std::visit([](const auto& policy) { return std::string{policy.name}; },
                                    trial.softening));
    const Trial seen = as_seen_by(variant, trial);
    Outcome outcome = evaluate_seen(variant, seen);

    std::vector<double> force_errors;
    std::vector<double> potential_errors;
    const auto ratio = [](Real miss, Real scale) {
        return miss == 0 ? 0 : static_cast<double>(miss / scale);
    };
    for (const auto& [i, exact] : exact_sample(seen)) {
        const auto& [ax, ay, az] = exact.acceleration;
        const Vector<3>& a = outcome.acceleration[i];
        // Rounding scales with the terms. Where they cancel, so must any relative error's
        // yardstick.
        const Real scale =
            variant.is_exact ? exact.pulls : std::max(std::hypot(ax, ay, az), exact.pulls / 20);
        force_errors.push_back(ratio(std::hypot(a.x() - ax, a.y() - ay, a.z() - az), scale));
        if (trial.with_potential)
            potential_errors.push_back(
                ratio(std::abs(outcome.potential[i] - exact.potential), -exact.potential));
    }
    check_errors(force_errors, variant.tolerance, "accelerations");
    check_errors(potential_errors, variant.tolerance, "potentials");
    return outcome;
}

} // namespace test
