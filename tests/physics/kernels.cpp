#include "support/checks.hpp"
#include "support/reference.hpp"

#include <virial/core/random.hpp>
#include <virial/physics/multipole.hpp>
#include <virial/physics/softening.hpp>

#include <vector>

using namespace virial;
using namespace test;

TEST_SUITE_BEGIN("physics");

TEST_CASE(
    "the spline is Gadget's, has Plummer's central depth and is Newtonian beyond 2.8 lengths") {
    for (int i = 0; i < 400; ++i) {
        const double r = 0.01 * i;
        const auto kernel = Spline::kernel(r * r, 1.0, simd::ExactRoot{});
        const auto exact = reference::spline(r, 1);
        CHECK(relative_error(kernel.potential, static_cast<double>(exact.depth)) < 1e-14);
        CHECK(relative_error(kernel.force, static_cast<double>(exact.force)) < 1e-14);
    }
    CHECK(Spline::kernel(0.0, 0.5, simd::ExactRoot{}).potential ==
          doctest::Approx(2).epsilon(1e-15));
    CHECK(Spline::kernel(16.0, 1.0, simd::ExactRoot{}).force == 1.0 / 64);
}

TEST_CASE_TEMPLATE("each term of a kernel is the derivative of the one before", S, Plummer,
                   Spline) {
    const auto terms = [](double r) {
        const auto k = S::kernel(r * r, 1.0, simd::ExactRoot{});
        return std::array{k.potential, k.force, 3 * k.force * k.second,
                          15 * k.force * k.second * k.third};
    };
    for (const double r : {0.2, 0.9, 1.3, 1.5, 2.2, 2.7, 3.5})
        for (std::size_t n = 0; n < 3; ++n) {
            const double slope = (terms(r + 1e-5)[n] - terms(r - 1e-5)[n]) / 2e-5;
            CHECK(relative_error(-slope / r, terms(r)[n + 1]) < 1e-7);
        }
}

TEST_CASE("pair lengths follow each policy's rule") {
    CHECK(Plummer{0.1}.pair_length(5.0, 7.0) == 0.1);
    CHECK(RadiusPlummer{}.pair_length(0.05, 0.1) == 0.5);
    CHECK(RadiusPlummer{}.pair_length(1.5, 0.25) == 3.5);
    CHECK(Spline{}.pair_length(0.4, 1.0) == 1.0);
    CHECK(Spline{2}.pair_length(0.4, 1.0) == 2.0);
}

TEST_CASE_TEMPLATE("the error of a quadrupole falls as the cube of the cell's size", S, Plummer,
                   Spline) {
    const PairLaw<S> law{S{1.0}};
    const PerAxis<3, double> target{{1.1, -1.2, 0.7}};
    const auto errors = [&](double size) {
        Random random{4};
        std::vector<Multipole<3, double>> bodies(9);
        auto exact = FieldSum<3, double>::zero();
        for (Multipole<3, double>& body : bodies) {
            body.mass = square(random.uniform());
            for (int k = 0; k < 3; ++k) body.centre[k] = size * square(random.uniform());
            const Separation<3, double> pair{target, body.centre};
            attract<true>(exact, pair, law(pair, 0.0, 0.0), body.mass);
        }
        const auto part = [&](std::size_t i) {
            return merge<3, double>(3, [&](std::size_t j) { return bodies[3 * i + j]; });
        };
        const auto cell = merge<3, double>(3, part);
        const Separation<3, double> pair{target, cell.centre};
        auto sum = FieldSum<3, double>::zero();
        attract<true>(sum, pair, law(pair, 0.0, 0.0), cell.mass,
                      Quadrupole<3, double>::of(cell.spread));
        return std::array{std::sqrt(Separation<3, double>{sum.acceleration, exact.acceleration}.r2),
                          std::abs(sum.depth - exact.depth)};
    };
    for (std::size_t i = 0; i < 2; ++i)
        CHECK(std::log2(errors(0.004)[i] / errors(0.002)[i]) == doctest::Approx(3).epsilon(0.02));
}

TEST_SUITE_END();
