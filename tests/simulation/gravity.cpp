#include "compiled/solvers.hpp"
#include "support/checks.hpp"
#include "support/clouds.hpp"

#include <virial/force_error.hpp>
#include <virial/gravity.hpp>
#include <virial/solvers/direct.hpp>

#include <array>
#include <limits>
#include <vector>

using namespace virial;
using namespace test;

namespace {

/// A solver of one's own, which makes every force too strong by a known share.
struct Overdone {
    double excess = 0;

    template <int Dim, class Real, class Softening>
    Interactions evaluate(const Problem<Dim, Real, Softening>& problem, NoWorkspace /*unused*/,
                          const Executor& /*unused*/) const {
        const PairLaw<Softening> law{problem.softening};
        for (const auto* targets : {&problem.sources, &problem.probes})
            for (std::size_t i = 0; i < targets->count; ++i) {
                auto sum = FieldSum<Dim, double>::zero();
                for (std::size_t j = 0; j < problem.sources.count; ++j) {
                    if (targets == &problem.sources && i == j) continue;
                    const auto [target, source] = std::pair{(*targets)[i], problem.sources[j]};
                    const Separation<Dim, double> pair{target.position, source.position};
                    attract<true>(sum, pair, law(pair, target.size, source.size),
                                  source.mass * (1 + excess));
                }
                problem.store(*targets, i, sum);
            }
        return {};
    }
};

/// A softening of one's own: the potential -1 / (r + length) of a Hernquist sphere.
struct Hernquist {
    double length = 0;
    static constexpr SizeFrom size_from = SizeFrom::nothing;

    template <class T>
    [[nodiscard]] T pair_length(const T& /*a*/, const T& /*b*/) const {
        return simd::constant<T>(length);
    }

    template <class T>
    static Kernel<T> kernel(const T& r2, const T& length, auto inverse_root) {
        using simd::constant;
        const T y = inverse_root(r2).first;
        const T g = constant<T>(1) / (r2 * y + length);
        const T bend = g + g + y;
        return {g, g * g * y, bend * y * constant<T>(1.0 / 3),
                y * constant<T>(0.2) * (g + g + y + y + (constant<T>(2) * g * g + y * y) / bend)};
    }
};

struct Vec3 {
    float x, y, z;
};
struct Thing {
    char tag;
    Vec3 position;
    double unused;
    float mass;
    std::array<float, 4> acceleration;
};

constexpr double pull = 2.0 / 25; // of mass 2 at distance 5

} // namespace

static_assert(SolverPolicy<Overdone> && SofteningPolicy<Hernquist>);
static_assert(!SolverPolicy<Plummer> && !SofteningPolicy<Direct> && !ExecutorPolicy<int>);

TEST_SUITE_BEGIN("simulation");

TEST_CASE("views cover members of structs") {
    std::vector<Thing> things{{'a', {0, 0, 0}, 0, 1, {9, 9, 9, 9}}, {'b', {3, 0, 4}, 0, 2, {}}};
    Gravity<3, Direct, Plummer, float> gravity;
    gravity.accelerations(view(std::as_const(things), &Thing::position), view(things, &Thing::mass),
                          view<3>(things, &Thing::acceleration));
    CHECK(things[0].acceleration[0] == doctest::Approx(0.6 * pull));
    CHECK(things[0].acceleration[2] == doctest::Approx(0.8 * pull));
    CHECK(things[0].acceleration[3] == 9);
    CHECK(things[1].acceleration[2] == doctest::Approx(-0.4 * pull));

    std::vector<Vec3> points{{1, 2, 3}, {4, 5, 6}};
    CHECK(view(points)(1, 2) == 6);
    CHECK(view(points, &Vec3::x, &Vec3::z)(1, 1) == 6);
}

TEST_CASE("views cover separate arrays and Eigen matrices") {
    const std::vector<double> x{0, 3};
    const std::array<double, 2> y{0, 4};
    const Eigen::VectorXd mass = Eigen::Vector2d{1, 2};
    Eigen::Matrix2Xd by_column(2, 2);
    Eigen::MatrixX2d by_row(2, 2);
    std::vector<Eigen::Vector2d> vectors(2);
    std::vector<double> potential(2);
    Gravity<2, Direct> gravity;
    gravity.accelerations(view(x, y), view(mass), view(by_column), view(potential));
    gravity.accelerations(view(x, y), view(mass), view(by_row));
    gravity.accelerations(view(x, y), view(mass), view(vectors));
    CHECK(by_column(1, 0) == doctest::Approx(0.8 * pull));
    CHECK(by_row(0, 1) == doctest::Approx(0.8 * pull));
    CHECK(vectors[0].y() == doctest::Approx(0.8 * pull));
    CHECK(potential[0] == doctest::Approx(-0.4));
}

TEST_CASE("bad input is refused by name before any result is written") {
    std::vector<double> x{0, 1, 2};
    std::vector<double> mass{1, 1, 1};
    const std::vector<double> two{1, 1};
    std::vector<std::array<double, 2>> a(3, {7, 7});
    Gravity<2, Direct, Spline> gravity;
    const auto evaluate = [&] { gravity.accelerations(view(x, x), view(mass), view(a)); };
    check_refusal({"3", "mass", "2"},
                  [&] { gravity.accelerations(view(x, x), view(two), view(a)); });
    check_refusal({"acceleration"},
                  [&] { gravity.accelerations(view(two, two), view(two), view(a)); });
    check_refusal({"3 x", "2 y"}, [&] { return view(x, std::span{x}.first(2)); });
    check_refusal({"softening"},
                  [&] { gravity.evaluate({view(x, x), view(mass), {}, view(two)}, {view(a)}); });
    mass[1] = -1;
    check_refusal({"body 1", "mass", "negative"}, evaluate);
    x[0] = std::numeric_limits<double>::quiet_NaN();
    check_refusal({"body 0", "position x"}, evaluate);
    check_refusal({"target 0", "position x"}, [&] {
        gravity.evaluate_at({view(x, x)}, {view(two, two), view(two)}, {view(a)});
    });
    CHECK(a == std::vector<std::array<double, 2>>(3, {7, 7}));

    check_refusal({"G"}, [&] { gravity.set_settings({.G = x[0]}); });
    check_refusal({"softening length"}, [&] { gravity.set_settings({.G = 5, .softening = {-1}}); });
    CHECK(gravity.settings().G == 1);
}

TEST_CASE("a refused evaluation leaves no NaN behind") {
    const std::vector<double> x{1, 1, 2};
    std::vector<Eigen::Vector2d> a(3);
    check_refusal({"body 0 and body 1"},
                  [&] { Gravity<2, Direct>{}.accelerations(view(x, x), view(x), view(a)); });
    for (const auto& vector : a) CHECK(vector.allFinite());
}

TEST_CASE("force_error measures a known error, of a solver and a softening of one's own") {
    const Bodies<3> bodies =
        cloud(600, [](Body<3>& body, std::size_t i, Random&) { body.mass *= i % 4 == 0 ? 0 : 1; });
    Gravity<3, Overdone, Hernquist> gravity{{.G = 3, .softening = {0.1}, .solver = {1e-4}}};
    for (const std::size_t count : {50U, 4000U}) {
        const ForceError error = force_error(gravity, sources_of(bodies), {.count = count});
        for (const double measure : {error.median, error.rms, error.percentile_99, error.largest})
            CHECK(relative_error(measure, 1e-4) < 1e-8);
    }
}

TEST_SUITE_END();
