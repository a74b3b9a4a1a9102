// Compiled once for each VIRIAL_DIM.
#include "compiled/solvers.hpp"
#include "support/trial.hpp"

#include <virial/core/dimension.hpp>
#include <virial/gravity.hpp>

namespace test {
namespace {

using namespace virial;

template <int Dim, class Softening, class Real>
Outcome evaluate_in(const Variant& variant, const Trial& trial) {
    const Bodies<Dim, Real> bodies = with_dimension<Dim>(trial.bodies);
    const Bodies<Dim, Real> targets = with_dimension<Dim>(trial.targets.value_or(Bodies<3>{}));
    const std::size_t count = (trial.targets ? targets : bodies).size();
    VectorColumn<Dim, Real> acceleration;
    Column<Real> potential;
    acceleration.resize(count);
    if (trial.with_potential) potential.resize(count);

    Gravity<Dim, compiled::EverySolver, Softening, Real> gravity{
        {trial.G, std::get<Softening>(trial.softening), variant.solver, trial.executor}};
    const Field<Dim, Real> field{acceleration.view(), potential.view()};
    if (trial.targets)
        gravity.evaluate_at({targets.positions(), targets.radii(), targets.softenings()},
                            sources_of(bodies), field);
    else gravity.evaluate(sources_of(bodies), field);

    Outcome outcome{{count, Vector<3>::Zero()},
                    {potential.data(), potential.data() + potential.size()},
                    gravity.interactions()};
    for (std::size_t i = 0; i < count; ++i)
        for (int k = 0; k < Dim; ++k) outcome.acceleration[i][k] = acceleration[k][i];
    return outcome;
}

} // namespace

template <int Dim, class Softening>
Outcome evaluate_as(const Variant& variant, const Trial& trial) {
    return variant.in_float ? evaluate_in<Dim, Softening, float>(variant, trial)
                            : evaluate_in<Dim, Softening, double>(variant, trial);
}

template Outcome evaluate_as<VIRIAL_DIM, Plummer>(const Variant&, const Trial&);
template Outcome evaluate_as<VIRIAL_DIM, RadiusPlummer>(const Variant&, const Trial&);
template Outcome evaluate_as<VIRIAL_DIM, Spline>(const Variant&, const Trial&);

} // namespace test
