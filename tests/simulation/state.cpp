// A simulation's state under edits, errors and output, for every solver, dimension and precision.
#include "compiled/solvers.hpp"
#include "support/checks.hpp"
#include "support/executors.hpp"

#include <virial/virial.hpp>

#include <functional>

using namespace virial;
using namespace test;

namespace {

template <int Dim, class Real>
struct Kind {
    using Sim = Simulation<Dim, AnySolver, AnyIntegrator, Plummer, Real>;
    using OneBody = Body<Dim, Real>;
    static constexpr int dim = Dim;
    using Number = Real;

    static void for_all(const std::function<void(Sim)>& test, std::size_t count = 300) {
        for (const std::string& solver : AnySolver::names())
            for (const std::string integrator : {"verlet", "rk4"}) {
                INFO(solver << " with " << integrator);
                test(Sim{plummer_sphere<Dim>({.count = count}),
                         {.dt = 0.01,
                          .softening = {0.05},
                          .solver = AnySolver{solver},
                          .integrator = AnyIntegrator{integrator}}});
            }
    }
};

using Flat = Kind<2, double>;
using FlatFloat = Kind<2, float>;
using Solid = Kind<3, double>;
using SolidFloat = Kind<3, float>;

} // namespace

TYPE_TO_STRING(Flat);
TYPE_TO_STRING(FlatFloat);
TYPE_TO_STRING(Solid);
TYPE_TO_STRING(SolidFloat);
#define KINDS Flat, FlatFloat, Solid, SolidFloat

TEST_SUITE_BEGIN("simulation");

TEST_CASE_TEMPLATE("after any change, the bits are those of a new simulation", K, KINDS) {
    using Sim = typename K::Sim;
    K::for_all([](Sim sim) {
        const auto check_after = [&](const std::function<void()>& change) {
            change();
            Sim fresh{sim.bodies(), sim.settings(), sim.time()};
            sim.step(2);
            fresh.step(2);
            CHECK((sim.bodies() == fresh.bodies()));
        };
        const auto change_settings =
            [&](const std::function<void(typename Sim::Settings&)>& change) {
                auto settings = sim.settings();
                change(settings);
                check_after([&] { sim.set_settings(settings); });
            };
        sim.step(2);
        check_after([] {});
        check_after([&] { sim.set(5, {.mass = 0.25}); });
        check_after([&] { sim.add({.mass = 0}); });
        check_after([&] { sim.remove(5); });
        check_after([&] {
            sim.edit(
                [](auto& bodies) { bodies.remove_if([](std::size_t i) { return i % 3 == 0; }); });
        });
        change_settings([](auto& settings) { settings.G = 2; });
        change_settings([](auto& settings) { settings.softening.length = 0.2; });
        change_settings([](auto& settings) { settings.dt = -0.02; });
        change_settings([](auto& settings) { settings.solver = BarnesHut{.theta = 0.9}; });
        change_settings([](auto& settings) { settings.integrator = Euler{}; });
    });
}

TEST_CASE_TEMPLATE("diagnostics, output, copying and executors leave the trajectory alone", K,
                   KINDS) {
    using Sim = typename K::Sim;
    K::for_all([](Sim sim) {
        const Scratch scratch;
        Sim watched = sim;
        sim.advance_to(0.105);

        auto settings = watched.settings();
        settings.executor = Backward{};
        watched.set_settings(settings);
        watched.advance_to(0.03);
        Sim copy = watched;
        watched.advance_to(0.105, 2, [&](Sim& now) {
            CHECK(relative_error(now.estimated_diagnostics().energy(), now.diagnostics().energy()) <
                  1e-3);
            CHECK(now.accelerations().size() == now.bodies().size());
            if (now.steps() == 6) write_text(scratch.path / "saved.csv", now.bodies());
        });
        copy.advance_to(0.105);
        Sim loaded{read_text<K::dim, typename K::Number>(scratch.path / "saved.csv"), settings,
                   0.06};
        loaded.advance_to(0.1);
        Sim whole{plummer_sphere<K::dim>({.count = 300}), settings};
        whole.advance_to(0.1);
        CHECK((loaded.bodies() == whole.bodies()));
        whole.advance_to(0.105);
        CHECK((watched.bodies() == copy.bodies()));
        CHECK((watched.bodies() == sim.bodies()));
        CHECK((whole.bodies() == sim.bodies()));
    });
}

TEST_CASE_TEMPLATE("time advances with 0 to 3 bodies, and ids keep their order", K, KINDS) {
    for (const std::size_t count : {0U, 1U, 2U, 3U, 200U})
        K::for_all(
            [&](typename K::Sim sim) {
                if (count > 1) sim.remove(0);
                sim.advance_to(0.1);
                CHECK(sim.time() == 0.1);
                CHECK(std::isfinite(sim.diagnostics().energy()));
                CHECK(std::isfinite(sim.estimated_diagnostics().virial_ratio()));
                for (std::size_t i = 0; count > 1 && i < sim.bodies().size(); ++i)
                    CHECK(sim.bodies().id(i) == i + 1);
            },
            count);
}

TEST_CASE_TEMPLATE("a failing step names its time and body, and leaves the last good state", K,
                   KINDS) {
    using Real = typename K::Number;
    K::for_all([](typename K::Sim sim) {
        auto settings = sim.settings();
        settings.dt = 0.5;
        settings.softening = {};
        sim.set_settings(settings);
        typename K::OneBody rocket{.name = "rocket"};
        rocket.position[1] = 9;
        rocket.velocity[1] = static_cast<Real>(0.9 * max_magnitude<Real>);
        const BodyId id = sim.add(rocket);
        sim.step(2);
        const auto before = sim.bodies();
        check_refusal({"t = 1", "body 300 (rocket)", "position y"}, [&] { sim.advance_to(5); });
        CHECK(sim.time() == 1);
        CHECK((sim.bodies() == before));

        sim.set(id, sim.bodies().get(4));
        check_refusal({"t = 1", "body 4 and body 300"}, [&] { sim.step(); });
        check_refusal({"body 4 and body 300"}, [&] { return sim.diagnostics(); });
        sim.remove(id);
        sim.step();
        CHECK(sim.time() == 1.5);
    });
}

TEST_CASE("run-time choices are made by name, and bad settings change nothing") {
    check_refusal({"'fast'", "auto, direct, barnes-hut, fmm"}, [] { return AnySolver{"fast"}; });
    Solid::Sim sim{figure_eight(), {.dt = 0.1, .solver = AnySolver{"barnes-hut"}}};
    check_refusal({"theta"},
                  [&] { sim.set_settings({.dt = 0.2, .solver = BarnesHut{.theta = -1}}); });
    CHECK(sim.settings().dt == 0.1);
    CHECK(sim.settings().solver.name() == "barnes-hut");
    check_refusal({"dt", "float"}, [] { return SolidFloat::Sim{figure_eight(), {.dt = 1e-60}}; });
}

TEST_SUITE_END();
