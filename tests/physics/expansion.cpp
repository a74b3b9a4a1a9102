#include <virial/core/random.hpp>
#include <virial/physics/expansion.hpp>
#include <virial/physics/pair.hpp>

#include <doctest/doctest.h>

#include <cmath>

using namespace virial;

namespace {

/// The error of the force after every operation in turn: moments, a shift of them, the translation,
/// a shift of the local terms, and their evaluation. Source and target cells have this size.
template <int Dim, int Order>
double chain_error(double size) {
    using Series = detail::Expansion<Dim, Order>;
    using Pack = simd::Pack<double>;
    const PairLaw<Plummer> law{{0.7}};
    Random random{3};
    const auto offset = [&] {
        PerAxis<Dim, double> x{};
        for (double& value : x.values) value = size * random.uniform();
        return x;
    };
    const auto packs = [](const PerAxis<Dim, double>& x) {
        return broadcast(Point<Dim, double>{x, 0, 0}).position;
    };

    // The centre of mass is the origin, with masses 1 and 2 at 2 y and -y.
    const auto [y, elsewhere, step, last_step] = std::array{offset(), offset(), offset(), offset()};
    PerAxis<Dim, double> centre{};
    PerAxis<Dim, double> target{};
    PerAxis<Dim, double> back{};
    for (int k = 0; k < Dim; ++k) {
        centre[k] = 1 - 0.8 * k;
        target[k] = centre[k] + step[k] + last_step[k];
        back[k] = -elsewhere[k];
    }
    typename Series::template Moments<double> moments{};
    auto exact = FieldSum<Dim, double>::zero();
    for (const auto& [mass, along] : {std::pair{1.0, 2.0}, {2.0, -1.0}}) {
        PerAxis<Dim, double> x{};
        for (int k = 0; k < Dim; ++k) x[k] = along * y[k];
        typename Series::template Moments<double> powers{};
        Series::monomials(powers, Separation<Dim, double>{x, elsewhere}.d, mass);
        for (std::size_t n = 0; n < powers.size(); ++n)
            moments[n] += powers[n] * Series::term[n].inverse_factorial;
        const Separation<Dim, double> pair{target, x};
        attract<true>(exact, pair, law(pair, 0.0, 0.0), mass);
    }
    Series::template shift<true>(moments, back);

    typename Series::template Local<Pack> local;
    local.fill(Pack(0.0));
    Series::translate(local.data(), moments.data(), 1, 1, packs(centre),
                      Pack(law(dot(centre, centre), 0.0, 0.0).potential));
    Series::template shift<false>(local, packs(step));
    typename Series::template Local<double> one{};
    for (std::size_t n = 0; n < one.size(); ++n) one[n] = simd::lane(local[n], 0);
    const auto field = Series::template evaluate<true>(one, packs(last_step));

    const double error = std::sqrt(
        simd::lane(Separation<Dim, Pack>{field.acceleration, packs(exact.acceleration)}.r2, 0));
    CHECK(std::abs(simd::lane(field.depth, 0) - exact.depth) < error);
    return error;
}

template <int Dim, int Order>
void check_order(double size) {
    INFO(Dim << "D, order " << Order);
    CHECK(std::abs(std::log2(chain_error<Dim, Order>(size) / chain_error<Dim, Order>(size / 2)) -
                   Order) < 0.3);
}

} // namespace

TEST_SUITE_BEGIN("physics");

TEST_CASE("the error of an expansion of the softened kernel falls with its order") {
    check_order<3, 3>(0.002);
    check_order<3, 5>(0.005);
    check_order<2, 5>(0.005);
    check_order<2, 10>(0.07);
}

TEST_SUITE_END();
