#include "support/any_simulation.hpp"
#include "support/checks.hpp"

#include <virial/forces/fields.hpp>
#include <virial/io/formats.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/solar_system.hpp>

#include <cmath>

using namespace virial;
using namespace test;

namespace {

/// It has no name and no `archive`, and shows any change of the clock.
struct Tide {
    static constexpr bool velocity_dependent = false;

    static void accelerate(const State<3>& state, VectorView<3, double> a) {
        a(1, 0) += 1e-6 * std::sin(1e3 * state.time);
    }
};

/// What the files tests/io/version1_*.ckpt were saved from.
AnySim stored_simulation(const AnyIntegrator& integrator) {
    Bodies<3> bodies = solar_system();
    bodies.remove(8);
    bodies.set(9, {.position = {30, 0, 0},
                   .velocity = {0, 3e-3, 0},
                   .softening = 2,
                   .component = Component::star});
    AnySim sim{bodies,
               {.dt = 2,
                .G = 1.01,
                .softening = {1e-4},
                .solver = Automatic{1e-4},
                .integrator = integrator},
               -5};
    sim.add_force(Nfw{1e-6, 50});
    sim.set_pinned(0);
    sim.advance_to(25);
    return sim;
}

} // namespace

TEST_SUITE_BEGIN("checkpoints");

TEST_CASE("the checksum is XXH64") {
    CHECK(detail::checksum("", 0) == 0xef46db3751d8e999);
    CHECK(detail::checksum("abc", 0) == 0x44bc2cf5ad770999);
    CHECK(detail::checksum("Nobody inspects the spammish repetition", 0) == 0xfbcea83c8a378bf1);
}

TEST_CASE("every integrator continues from a checkpoint with the same bits") {
    const Scratch scratch;
    for (const std::string& name : AnyIntegrator::names()) {
        INFO(name);
        Bodies<3> bodies = solar_system();
        bodies.add({.position = {2, 0, 0}, .velocity = {0, 0.012, 0}});
        bodies.remove(bodies.add({}));
        AnySim whole{bodies,
                     {.dt = 0.3, .G = 0.9, .softening = {1e-3}, .integrator = AnyIntegrator{name}},
                     1};
        whole.add_force(PointMass{1e-6, 2, {1, 2, 3}});
        if (name != "gauss-radau") whole.add_force(Tide{});
        AnySim part = whole;
        whole.advance_to(20);
        part.advance_to(7.3);
        save_checkpoint(scratch.path / "c", part, "a note");
        AnySim again = name != "gauss-radau"
                           ? load_checkpoint<AnySim>(scratch.path / "c", PointMass{}, Tide{})
                           : load_checkpoint<AnySim>(scratch.path / "c", PointMass{});
        CHECK((again.time() == 7.3 && again.bodies() == part.bodies()));
        CHECK(read_snapshot(scratch.path / "c").bodies == part.bodies());
        again.advance_to(20);
        part.advance_to(20);
        CHECK((again.bodies() == part.bodies() && again.steps() == whole.steps()));
        // Where a call ends, the times of a force can differ in their last bit.
        CHECK(largest_miss(again.bodies(), whole.bodies()) < 1e-14);
        CHECK(again.add({}) == whole.add({}));
    }
    CHECK(checkpoint_info(scratch.path / "c").note == "a note");
}

TEST_CASE("a checkpoint is refused without its forces, or by another type") {
    const Scratch scratch;
    const auto path = scratch.path / "c";
    save_checkpoint(path, stored_simulation(Verlet{}));
    check_refusal({"needs are nfw", "given are none"}, [&] { load_checkpoint<AnySim>(path); });
    check_refusal({"given are point-mass"}, [&] { load_checkpoint<AnySim>(path, PointMass{}); });
    using Fixed = Simulation<3, Direct, Verlet>;
    check_refusal({"solver is auto", "direct"}, [&] { load_checkpoint<Fixed>(path, Nfw{}); });

    save_checkpoint(path, Fixed{figure_eight(), {.dt = 1}});
    CHECK(load_checkpoint<AnySim>(path).settings().solver.name() == "direct");
}

TEST_CASE("any damaged byte and any truncation is refused") {
    const Scratch scratch;
    const auto path = scratch.path / "c";
    save_checkpoint(path, AnySim{kepler_pair(), {.dt = 1}});
    const std::string bytes = detail::read_file(path);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        std::string damaged = bytes;
        damaged[i] = static_cast<char>(damaged[i] ^ (1 << i % 8));
        put_file(path, damaged);
        check_refusal({i < 4              ? "not a checkpoint"
                       : i >= 8 && i < 12 ? "version"
                                          : "corrupt"},
                      [&] { load_checkpoint<AnySim>(path); });
        put_file(path, bytes.substr(0, i));
        check_refusal({i < 4 ? "not a checkpoint" : "truncated"},
                      [&] { load_checkpoint<AnySim>(path); });
    }
}

TEST_CASE("checkpoints of version 1 open whole") {
    for (const std::string name : {"verlet", "gauss-radau", "wisdom-holman"}) {
        INFO(name);
        AnySim expected = stored_simulation(AnyIntegrator{name});
        const auto path =
            std::filesystem::path{VIRIAL_TESTS_DIR} / "io" / ("version1_" + name + ".ckpt");

        AnySim sim = load_checkpoint<AnySim>(path, Nfw{});
        auto settings = sim.settings();
        CHECK((sim.time() == 25 && sim.steps() == expected.steps() && sim.is_pinned(0)));
        CHECK((settings.dt == 2 && settings.G == 1.01 && settings.softening.length == 1e-4));
        CHECK((settings.solver.get_if<Automatic>()->tolerance == 1e-4 &&
               settings.integrator.name() == name));
        const Body<3> last = sim.bodies().get(9);
        CHECK((sim.bodies().find("Uranus") == 7 && last.softening == 2 &&
               last.component == Component::star));
        sim.advance_to(99);
        expected.advance_to(99);
        CHECK(largest_miss(sim.bodies(), expected.bodies()) < 1e-12);
    }
}

TEST_SUITE_END();
