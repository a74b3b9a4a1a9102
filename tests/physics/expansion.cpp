#include <virial/core/random.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/physics/pair.hpp>
#include <virial/physics/translation.hpp>

#include <doctest/doctest.h>

#include <cmath>

using namespace virial;

namespace {

/// The error of the force after every operation in turn: moments, a shift of them, the translation,
/// a shift of the local terms, and their evaluation. Source and target cells have these sizes.
template <int Dim>
double chain_error(int order, double source_size, double target_size) {
    using Terms = detail::Expansion<Dim>;
    const int degree = detail::moment_degree(order);
    using Pack = simd::Pack<double>;
    const PairLaw<Plummer> law{{0.7}};
    Random random{3};
    const auto offset = [&](double size) {
        PerAxis<Dim, double> x{};
        for (double& value : x.values) value = size * random.uniform();
        return x;
    };
    const auto packs = [](const PerAxis<Dim, double>& x) { return spread_over<Pack>(x); };

    // The centre of mass is the origin, with masses 1 and 2 at 2 y and -y.
    const auto [y, elsewhere, step, last_step] = std::array{
        offset(source_size), offset(source_size), offset(target_size), offset(target_size)};
    PerAxis<Dim, double> centre{};
    PerAxis<Dim, double> target{};
    PerAxis<Dim, double> back{};
    for (int k = 0; k < Dim; ++k) {
        centre[k] = 1 - 0.8 * k;
        target[k] = centre[k] + step[k] + last_step[k];
        back[k] = -elsewhere[k];
    }
    typename Terms::template Series<double> moments{};
    auto exact = FieldSum<Dim, double>::zero();
    for (const auto& [mass, along] : {std::pair{1.0, 2.0}, {2.0, -1.0}}) {
        PerAxis<Dim, double> x{};
        for (int k = 0; k < Dim; ++k) x[k] = along * y[k];
        const auto arm = Separation<Dim, double>{x, elsewhere}.d;
        moments[0] += mass;
        for (int k = 0; k < Dim; ++k) moments[1 + static_cast<std::size_t>(k)] += mass * arm[k];
        Terms::add_powers(degree, moments.data(), arm, mass);
        const Separation<Dim, double> pair{target, x};
        attract<true>(exact, pair, law(pair, 0.0, 0.0), mass);
    }
    for (std::size_t n = 0; n < moments.size(); ++n) moments[n] *= Terms::term[n].inverse_factorial;
    Terms::template shift<true>(degree, moments.data(), back);

    // The translation works in units of the source's mass and softened distance.
    const double mass = moments[0];
    const double g = law(dot(centre, centre), 0.0, 0.0).potential;
    Terms::rescale(degree, moments.data(), 1 / mass, g);
    typename Terms::template Series<Pack> lanes;
    typename Terms::template Series<Pack> local;
    for (std::size_t n = 0; n < moments.size(); ++n) lanes[n] = Pack(moments[n]);
    for (double& x : centre.values) x *= g;
    const detail::Translation<Dim, Pack> translation{order, lanes.data(), packs(centre)};
    local.fill(Pack(0.0));
    local[0] = Pack(mass * g) * translation.depth();
    translation.add_to(local.data(), Pack(mass * g * g), Pack(g));

    Terms::template shift<false>(order, local.data(), packs(step));
    typename Terms::template Series<double> one{};
    for (std::size_t n = 0; n < one.size(); ++n) one[n] = simd::lane(local[n], 0);
    const auto field = Terms::template evaluate<true>(order, one.data(), packs(last_step));

    const double error = std::sqrt(
        simd::lane(Separation<Dim, Pack>{field.acceleration, packs(exact.acceleration)}.r2, 0));
    CHECK(std::abs(simd::lane(field.depth, 0) - exact.depth) < error);
    return error;
}

template <int Dim>
void check_order(int order) {
    INFO(Dim << "D, order " << order);
    const auto slope = [&](double source_size, double target_size) {
        return std::log2(chain_error<Dim>(order, source_size, target_size) /
                         chain_error<Dim>(order, source_size / 2, target_size / 2));
    };
    // As small as rounding allows.
    const double size = std::pow(1e-11, 1.0 / order);
    const int of_moments = detail::moment_degree(order) + 1;
    CHECK(std::abs(slope(0, size) - order) < 0.3);
    CHECK(std::abs(slope(0.5 * std::pow(1e-11, 1.0 / of_moments), 0) - of_moments) < 0.3);
    CHECK(slope(size, size) > of_moments - 0.3);
}

} // namespace

TEST_SUITE_BEGIN("physics");

TEST_CASE("the error of an expansion of the softened kernel falls with its order") {
    for (int order = detail::least_order; order <= detail::max_order; ++order) {
        check_order<2>(order);
        check_order<3>(order);
    }
}

TEST_SUITE_END();
