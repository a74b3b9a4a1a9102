// Bodies in the device's memory. nvcc compiles this for a GPU, and g++ for Thrust's host back end.
#include "support/checks.hpp"
#include "support/clouds.hpp"

#include <virial/cuda/cuda.hpp>

#include <array>
#include <limits>
#include <span>
#include <vector>

using namespace virial;
using namespace test;

namespace {

namespace gpu = detail::gpu;

struct Particle {
    std::array<float, 3> position;
    float mass;
    std::array<float, 3> acceleration;
    float potential;

    bool operator==(const Particle&) const = default;
};

std::vector<Particle> particles(std::size_t count, std::size_t tracer_gap) {
    const Bodies<3, float> bodies = cloud(count);
    std::vector<Particle> all(count);
    for (std::size_t i = 0; i < count; ++i) {
        for (int k = 0; k < 3; ++k)
            all[i].position[static_cast<std::size_t>(k)] = bodies.positions()(i, k);
        all[i].mass = (i + 1) % tracer_gap == 0 ? 0 : bodies.masses()[i];
    }
    return all;
}

/// The first `targets` particles are not sources. With none, all are both.
void evaluate(auto& gravity, std::span<Particle> all, std::size_t targets = 0) {
    const auto rest = all.subspan(targets);
    const auto out = targets == 0 ? all : all.first(targets);
    const Sources<3, float> sources{view(rest, &Particle::position), view(rest, &Particle::mass)};
    const Field<3, float> field{view(out, &Particle::acceleration),
                                view(out, &Particle::potential)};
    if (targets == 0) gravity.evaluate(sources, field);
    else gravity.evaluate_at({view(out, &Particle::position)}, sources, field);
}

std::vector<Particle> on_device(std::vector<Particle> all, std::size_t targets = 0) {
    cuda::Tree solver;
#if defined(__CUDACC__)
    gpu::check(cudaStreamCreateWithFlags(&solver.stream, cudaStreamNonBlocking));
#endif
    Gravity<3, cuda::Tree, Plummer, float> gravity{{.G = 2, .solver = solver}};
    gpu::Buffer<Particle> there;
    gpu::transfer(there.room(all.size()), all.data(), all.size(), solver.stream);
    evaluate(gravity, {there.data(), all.size()}, targets);
    gpu::transfer(all.data(), there.data(), all.size(), solver.stream);
    return all;
}

using Schemes = IntegratorChoice<Verlet, ConstantAcceleration, Rk4, Yoshida4, BlockVerlet>;
using Resident = Simulation<3, cuda::Direct, Schemes, Spline>;

Resident resident(Bodies<3> bodies, Schemes integrator = {}, double time = 0) {
    return {
        std::move(bodies), {.dt = 1.0 / 64, .softening = {0.05}, .integrator = integrator}, time};
}

Bodies<3> mixed_cloud() {
    return cloud(200, [](Body<3>& body, std::size_t i, Random& random) {
        give_sizes(body, i, random);
        if (i % 7 == 0) body.mass = 0;
    });
}

} // namespace

TEST_SUITE_BEGIN("resident");

TEST_CASE("structs on the device get the bits that structs on the host get") {
    Gravity<3, SolverChoice<cuda::Tree>, Plummer, float> copying{{.G = 2}};
    for (const std::size_t tracer_gap : {1U, 3U, 10'000U})
        for (const std::size_t targets : {0U, 100U}) {
            std::vector<Particle> expected = particles(3000, tracer_gap);
            evaluate(copying, expected, targets);
            CHECK((expected[0].potential < 0) == (tracer_gap > 1));
            CHECK((on_device(particles(3000, tracer_gap), targets) == expected));
        }
    CHECK(on_device({}).empty());
}

TEST_CASE("bad input on the device is refused by name") {
    std::vector<Particle> all = particles(500, 10);
    all[77].position = all[3].position;
    check_refusal({"body 3 and body 77", "same point"}, [&] { on_device(all); });
    check_refusal({"target 3 and body 67"}, [&] { on_device(all, 10); });
    all[5].position[1] = std::numeric_limits<float>::quiet_NaN();
    check_refusal({"body 5: position y"}, [&] { on_device(all); });
    check_refusal({"target 5: position y"}, [&] { on_device(all, 10); });
}

TEST_CASE("each integrator moves the bodies on the device as it does on the host") {
    for (const std::string& name : Schemes::names()) {
        INFO(name);
        Resident there = resident(mixed_cloud(), Schemes{name});
        Simulation<3, Direct, Schemes, Spline> here{
            mixed_cloud(), {.dt = 1.0 / 64, .softening = {0.05}, .integrator = Schemes{name}}};
        const auto both = [&](const auto& change) {
            change(there);
            change(here);
            there.advance_to(there.time() + 0.04);
            here.advance_to(here.time() + 0.04);
            for (std::size_t i = 0; i < here.bodies().size(); ++i) {
                REQUIRE((there.bodies().positions()[i] - here.bodies().positions()[i]).norm() <
                        1e-13);
                REQUIRE((there.bodies().velocities()[i] - here.bodies().velocities()[i]).norm() <
                        1e-13);
            }
        };
        both([](auto& /*sim*/) {});
        both([](auto& sim) { sim.step(), sim.remove(3); });
        both([](auto& sim) {
            sim.step(), sim.change_velocities([](VectorView<3, double> v) { v(0, 0) += 1; });
        });
        both([](auto& sim) { sim.step(), sim.set_pinned(5); });
        both([](auto& sim) { sim.set_pinned(5, false), sim.step(), sim.add_force(Nfw{}); });
    }
}

TEST_CASE("the bodies stay on the device until they are read") {
    for (const Schemes& integrator : {Schemes{Verlet{}}, Schemes{Rk4{}}}) {
        Resident sim = resident(mixed_cloud(), integrator);
        const double* on_host = sim.bodies().positions().axis(0).data();
        const double start = *on_host;
        for (int i = 0; i < 3; ++i) sim.step();
        CHECK(*on_host == start);
        CHECK(sim.interactions().bodies > 0);
        CHECK(sim.bodies().positions()(0, 0) != start);
    }
}

TEST_CASE("reading, copying, saving and starting anew all keep the bits") {
    Resident plain = resident(mixed_cloud());
    plain.step(6);
    Resident sim = resident(mixed_cloud());
    sim.step(2);
    static_cast<void>(sim.estimated_diagnostics());
    sim.step();
    Resident copy = sim;
    const Scratch folder;
    save_checkpoint(folder.path / "a.ckpt", sim);
    Resident loaded = load_checkpoint<Resident>(folder.path / "a.ckpt");
    Resident anew = resident(sim.bodies(), {}, sim.time());
    for (Resident* other : {&sim, &copy, &loaded, &anew}) {
        other->step(3);
        CHECK((other->bodies() == plain.bodies()));
    }
}

TEST_CASE("a step that overflows on the device names the body, and leaves the last good state") {
    Resident sim = resident(
        {{.mass = 1}, {.mass = 1, .position = {9.9e99, 0, 0}, .velocity = {2.6e99, 0, 0}}});
    check_refusal({"t = 0.03125", "body 1", "position x"}, [&] { sim.step(5); });
    CHECK(sim.steps() == 2);
    CHECK(relative_error(sim.bodies().positions()(1, 0), 9.9e99 + 2.6e99 / 32) < 1e-15);
}

#if defined(__CUDACC__)

TEST_CASE("views on both sides are refused") {
    std::vector<Particle> all = particles(10, 100);
    gpu::Buffer<float> mass;
    Gravity<3, cuda::Tree, Plummer, float> gravity;
    check_refusal({"mass", "GPU"}, [&] {
        gravity.accelerations(view(all, &Particle::position), {mass.room(10), 10},
                              view(all, &Particle::acceleration));
    });
}

TEST_CASE("too little memory is refused") {
    check_refusal({"too little memory"}, [] { gpu::Buffer<char>{}.room(std::size_t{1} << 42); });
    CHECK(on_device(particles(10, 100))[0].potential < 0);
}

#else

namespace {
int allocations_left = -1; ///< Negative for any number.
int allocations = 0;
} // namespace

void* operator new(std::size_t size, std::align_val_t alignment,
                   const std::nothrow_t& /*unused*/) noexcept {
    ++allocations;
    if (allocations_left == 0) return nullptr;
    if (allocations_left > 0) --allocations_left;
    return operator new(size, alignment);
}

TEST_CASE("wherever memory runs out, the state stays as it was; a warm step takes none") {
    const Simulation<3, cuda::Tree, Rk4, Plummer, float> start{cloud(400),
                                                               {.dt = 0.01, .softening = {0.05}}};
    auto plain = start;
    plain.step();
    for (int allowed = 0;; ++allowed) {
        auto sim = start;
        allocations_left = allowed;
        try {
            sim.step();
        } catch (const Error& error) {
            CHECK(std::string_view{error.what()}.starts_with("the GPU has too little memory"));
        }
        allocations_left = -1;
        if (sim.steps() == 1) {
            CHECK(allowed > 10);
            break;
        }
        CHECK((sim.bodies() == start.bodies()));
        sim.step();
        CHECK((sim.bodies() == plain.bodies()));
    }
    const int before = allocations;
    plain.step(3);
    CHECK(allocations == before);
}

#endif

TEST_SUITE_END();
