#include "mpi/parts.hpp"
#include "support/checks.hpp"
#include "support/clouds.hpp"
#include "support/executors.hpp"

#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

using namespace virial;
using namespace test;

namespace {

using Sim = Simulation<3, mpi::Distributed<Trees>, IntegratorChoice<Verlet, Rk4>>;

Bodies<3> collision() {
    return merger({.galaxy = {.count = 3000}, .orbit = {.pericentre = 1, .separation = 10}});
}

Sim start(const Bodies<3>& bodies) { return {bodies, {.dt = 0.05, .softening = {0.2}}}; }

/// Each of these bodies is on exactly one rank, with all that a step leaves alone.
void check_whole(const Bodies<3>& own, const Bodies<3>& all) {
    std::vector<std::uint64_t> seen(all.size());
    for (std::size_t i = 0; i < own.size(); ++i) {
        Body<3> body = all.get(own.id(i));
        body.position = own[i].position;
        body.velocity = own[i].velocity;
        seen[all.index_of(own.id(i))] += body == own[i] ? 1U : 2U;
    }
    world().add_up(seen);
    CHECK(std::ranges::count(seen, 1U) == std::ssize(seen));
}

/// One folder for all ranks.
struct SharedFolder {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() /
        detail::join("virial-mpi-", world().gather(std::random_device{}())[0]);

    SharedFolder() {
        mpi::together([&] {
            if (mpi::rank() == 0) std::filesystem::create_directory(path);
        });
    }
    ~SharedFolder() {
        MPI_Barrier(MPI_COMM_WORLD);
        if (mpi::rank() == 0) std::filesystem::remove_all(path);
    }
};

} // namespace

TEST_CASE("no body is lost or doubled in 200 steps of a merger, and the energy holds") {
    Bodies<3> bodies = collision();
    for (BodyId id = 0; id < 3000; id += 97) {
        Body<3> body = bodies.get(id);
        body.name = detail::join("star ", id);
        body.radius = 0.1;
        bodies.set(id, body);
    }
    Sim sim = start(bodies);
    const Diagnostics<3> exact = diagnostics(bodies, 1, Plummer{0.2});
    const Diagnostics<3> first = sim.diagnostics();
    CHECK(relative_error(first.potential_energy, exact.potential_energy) < 1e-13);
    CHECK(relative_error(first.kinetic_energy, exact.kinetic_energy) < 1e-14);
    CHECK((first.angular_momentum - exact.angular_momentum).norm() <
          1e-12 * exact.angular_momentum.norm());
    CHECK((first.centre_of_mass - exact.centre_of_mass).norm() < 1e-12);
    Simulation<3, Direct, Verlet> serial{bodies, {.dt = 0.05, .softening = {0.2}}};
    CHECK(relative_error(*suggested_step(sim), *suggested_step(serial)) < 1e-2);

    sim.step();
    const Bodies<3> early = sim.bodies();
    sim.advance_to(10, 20, [&](Sim& now) { check_whole(now.bodies(), bodies); });
    CHECK(sim.steps() == 200);
    CHECK(relative_error(sim.diagnostics().energy(), exact.energy()) < 1e-3);
    CHECK(relative_error(sim.estimated_diagnostics().energy(), exact.energy()) < 1e-3);
    CHECK(sim.bodies().size() * mpi::ranks() < 3000 * 3 / 2);
    int newcomers = 0;
    for (std::size_t i = 0; i < sim.bodies().size(); ++i)
        newcomers += early.contains(sim.bodies().id(i)) ? 0 : 1;
    CHECK((world().total(newcomers) > 100) == (mpi::ranks() > 1));
}

TEST_CASE("the bodies follow the paths of one process") {
    const Bodies<3> bodies = cloud(600);
    Sim sim{part_of(bodies),
            {.dt = 0.02, .softening = {0.1}, .solver = {Fmm{1e-6}}, .integrator = Rk4{}}};
    Simulation<3, Direct, Rk4> serial{bodies, {.dt = 0.02, .softening = {0.1}}};
    sim.add_force(Nfw{});
    serial.add_force(Nfw{});
    sim.advance_to(0.25);
    serial.advance_to(0.25);
    for (std::size_t i = 0; i < sim.bodies().size(); ++i)
        CHECK((sim.bodies()[i].position - serial.bodies().get(sim.bodies().id(i)).position).norm() <
              1e-7);
    CHECK(relative_error(sim.extra_energy(), serial.extra_energy()) < 1e-7);
}

TEST_CASE("threads, diagnostics and a checkpoint leave the bits alone") {
    const SharedFolder folder;
    Sim plain = start(collision());
    plain.step(12);
    Sim sim = start(collision());
    auto settings = sim.settings();
    settings.executor = Backward{};
    sim.set_settings(settings);
    sim.advance_to(0.25, 2, [&](Sim& now) {
        static_cast<void>(now.estimated_diagnostics());
        mpi::save_checkpoint(folder.path / "a.ckpt", now, "note");
    });
    Sim loaded = mpi::load_checkpoint<Sim>(folder.path / "a.ckpt");
    sim.step(7);
    loaded.step(8);
    CHECK((sim.bodies() == plain.bodies()));
    CHECK((loaded.bodies() == plain.bodies()));
    CHECK(checkpoint_info(folder.path / "a.ckpt").note == "note");
    const std::filesystem::directory_iterator parts{folder.path / "a.ckpt.parts"};
    CHECK(static_cast<std::size_t>(std::distance(parts, {})) == mpi::ranks());
}

TEST_CASE("one rank may change its bodies, and an error on one stops all at the last good step") {
    Sim sim = start(cloud(300));
    sim.step(2);
    const bool is_last = mpi::rank() + 1 == mpi::ranks();
    if (is_last) CHECK(sim.add({.position = {9.9e99, 0, 0}, .velocity = {8e98, 0, 0}}) == 300);
    check_refusal({"body 300", "overflows"}, [&] { sim.step(5); });
    CHECK(sim.steps() == 4);
    if (sim.bodies().contains(300)) sim.remove(300);
    sim.step();
    CHECK(world().total(sim.bodies().size()) == 300);

    check_refusal({"my own"}, [&] {
        sim.advance_to(1, 1, [&](Sim& /*sim*/) {
            if (is_last) throw std::runtime_error{"my own"};
        });
    });
    CHECK_FALSE(sim.advance_to(1, 1, [&](Sim& /*sim*/) { return !is_last; }));
    CHECK(sim.steps() == 7);
    check_refusal({"dt"},
                  [&] { Sim{{}, {.dt = is_last ? std::numeric_limits<double>::infinity() : 1}}; });
    if (mpi::ranks() == 1) return;
    check_refusal({"ranks differ"}, [&] { sim.step(is_last ? 2 : 1); });
    check_refusal({"softening"}, [&] { Sim{{}, {.dt = 1, .softening = {is_last ? 1.0 : 2.0}}}; });
    check_refusal({"ids must differ"},
                  [] { start(plummer_sphere({.count = 50, .seed = mpi::rank()})); });
}

TEST_CASE("a generated model is the same on any number of ranks") {
    const auto model = [](std::size_t count, std::uint64_t seed) {
        return plummer_sphere({.count = count, .seed = seed, .mass = 2});
    };
    const Bodies<3> own = mpi::generate(140'000, 5, model);
    const Bodies<3> all = mpi::generate(140'000, 5, model, MPI_COMM_SELF);
    check_whole(own, all);
    CHECK((own.empty() || own[0] == all.get(own.id(0))));
    CHECK(relative_error(total_mass(all), 2) < 1e-14);
    CHECK(all[0].position != all[46'667].position);
}

TEST_CASE("snapshots go out a file a rank, and come back in parts from one file or from several") {
    const SharedFolder folder;
    Bodies<3> bodies = collision();
    Body<3> odd = bodies.get(11);
    odd.mass *= 3;
    odd.softening = 0.3;
    bodies.set(11, odd);
    for (const bool one_rank : {false, true}) {
        const auto path = folder.path / (one_rank ? "one.gadget2" : "all.gadget2");
        CHECK(mpi::write_snapshot(path, part_of(bodies, one_rank), {.time = 2, .G = 3}).empty() ==
              (one_rank && mpi::rank() + 1 < mpi::ranks()));
        for (const Snapshot& read :
             {mpi::read_snapshot(path), mpi::read_snapshot(path, {}, MPI_COMM_SELF)}) {
            CHECK((read.time == 2 && read.G == 3));
            for (std::size_t i = 0; i < read.bodies.size(); ++i)
                REQUIRE((read.bodies[i] == bodies.get(read.bodies.id(i))));
        }
        const Bodies<3> own = mpi::read_snapshot(path).bodies;
        check_whole(own, bodies);
        CHECK(own.size() <= bodies.size() / mpi::ranks() + 6);
    }
    check_refusal({"cannot read"}, [&] { mpi::read_snapshot(folder.path / "none.gadget"); });
    check_refusal({".gadget2"}, [&] { mpi::write_snapshot(folder.path / "a.csv", bodies); });
}
