#include "scene.hpp"

#include "compiled/solvers.hpp"
#include "painter.hpp"
#include "virial/report.hpp"
#include "virial/setup.hpp"

#include <virial/realtime/real_time.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace view {
namespace {

using namespace virial;

constexpr double steps_a_second = 120;

/// The viewer asks less of the forces than a run does.
cli::Options with_default_tolerance(cli::Options options) {
    if (!options.tolerance && !options.theta && options.solver != Direct::name)
        options.tolerance = 1e-2;
    return options;
}

/// A step at which the inner bodies go round in about six seconds.
double choose_dt(const cli::Setup& setup) {
    const auto bodies = by_distance(setup.bodies);
    const std::size_t inner = std::max<std::size_t>(1, bodies.size() / 4);
    double mass = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        mass += bodies[i].second;
        const double r = bodies[i].first;
        if (i >= inner && r > 0 && setup.G * mass > 0)
            return r * std::sqrt(r / (setup.G * mass)) / steps_a_second;
    }
    return 1 / steps_a_second;
}

template <int Dim, SofteningPolicy Softening>
class LiveScene final : public Scene {
public:
    LiveScene(cli::Setup setup, const RealTimeSettings& settings)
        : play_(cli::simulation_of<Dim, Softening, double>(std::move(setup)), settings),
          painter_(play_.bodies()) {}

    int advance(double seconds) override {
        const int steps = std::abs(play_.frame(seconds));
        unmeasured_ += steps;
        return steps;
    }

    void paint(const Look& look, Picture& picture) override {
        play_.trails().set_lifetime(look.trail_seconds);
        const auto position = [&](std::size_t i) { return play_.position(i); };
        const Bodies<Dim>& bodies = play_.bodies();
        painter_.paint(bodies, position, play_.trails(), play_.trail_time(), look, picture);
        for (const Shockwave<Dim>& wave : play_.shockwaves())
            picture.rings.push_back({painter_.place(wave.impact.position),
                                     painter_.length(wave.radius),
                                     painter_.colour(bodies.index_of(wave.impact.body)) *
                                         static_cast<float>(0.4 * wave.opacity),
                                     0.05F});
        if (const auto& wall = play_.wall())
            picture.rings.push_back({painter_.place(position(wall->centre_in(bodies))),
                                     painter_.length(wall->radius), Vec{0.003F, 0.006F, 0.02F},
                                     0.008F});

        // The energy of many bodies costs as much as a step.
        if (measurements_ == 0 || unmeasured_ >= (painter_.is_few(bodies) ? 1 : 20)) measure();
        Status& status = picture.status;
        const auto settings = play_.simulation().settings();
        status.time = play_.simulation().time();
        status.kinetic_energy = energies_.kinetic_energy;
        status.G = settings.G;
        status.stability = {energies_.energy(), play_.reference_energy()};
        status.measurements = measurements_;
        status.solver = settings.solver.name();
        status.integrator = settings.integrator.name();
    }

    FrameClock& clock() override { return play_.clock(); }

    double change_G(bool up) override {
        up ? play_.double_G() : play_.halve_G();
        measure();
        return play_.G();
    }

    void set_method(const cli::Options& options) override {
        auto settings = play_.simulation().settings();
        settings.solver = cli::choose_solver(with_default_tolerance(options));
        if (!options.integrator.empty()) settings.integrator = AnyIntegrator{options.integrator};
        play_.edit([&](auto& simulation) { simulation.set_settings(settings); });
        measure();
    }

private:
    void measure() {
        energies_ = play_.diagnostics();
        unmeasured_ = 0;
        ++measurements_;
    }

    RealTime<cli::AnySimulation<Dim, Softening, double>> play_;
    Painter<Dim> painter_;

    Diagnostics<Dim> energies_;
    std::uint64_t measurements_ = 0;
    int unmeasured_ = 0; ///< Steps.
};

} // namespace

std::unique_ptr<Scene> start_simulation(cli::Options options) {
    const bool is_cloud = options.input == "preset:plummer" ||
                          options.input == "preset:uniform-sphere" ||
                          options.input == "preset:cold-disc" ||
                          options.input == "preset:hernquist" || options.input == "preset:king";
    if (is_cloud) {
        options.count = options.count.value_or(20'000);
        options.softening = options.softening.value_or(0.03);
    }
    cli::Setup setup = cli::load(with_default_tolerance(options));
    const std::size_t count = setup.bodies.size();
    if (count == 0) fail("there are no bodies to show");
    if (!setup.softening && count > few_bodies && setup.kernel == Plummer::name &&
        setup.integrator.pace() == Pace::single) {
        setup.softening = 0.04 * by_distance(setup.bodies)[count / 2].first;
        cli::note("softening by ", *setup.softening, "; set --softening for another length");
    }
    const bool is_default = options.input == cli::default_scene;
    if (!options.dt) setup.dt = is_default && setup.G == 1 ? 1 / steps_a_second : choose_dt(setup);

    RealTimeSettings settings{.rate = std::abs(setup.dt) * steps_a_second,
                              .trails = count <= few_bodies ? count : 0};
    if (const double radius = options.wall.value_or(is_default ? SoftWall{}.radius : 0);
        radius != 0) {
        // The wall's constants are for a radius of 25 and a second for the unit of time.
        settings.wall = {radius, SoftWall{}.stiffness / square(settings.rate), setup.bodies.id(0)};
        settings.wall_damping /= settings.rate;
        settings.shockwaves.least_interval = 0.4;
        const double size = std::abs(radius) / SoftWall{}.radius;
        settings.shockwaves.final_radius *= size;
        settings.shockwaves.least_speed *= size / settings.rate;
    }
    return cli::with_kernel(setup, [&]<SofteningPolicy Softening>() -> std::unique_ptr<Scene> {
        if (setup.dim == 2)
            return std::make_unique<LiveScene<2, Softening>>(std::move(setup), settings);
        return std::make_unique<LiveScene<3, Softening>>(std::move(setup), settings);
    });
}

} // namespace view
