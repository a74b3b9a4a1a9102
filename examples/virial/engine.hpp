#pragma once

// The library behind one interface, so that the commands need not know the dimension, the softening
// policy or the precision.

#include <virial/core/bodies.hpp>
#include <virial/diagnostics/diagnostics.hpp>
#include <virial/integrators/any_integrator.hpp>
#include <virial/parallel/executor.hpp>
#include <virial/solvers/any_solver.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace cli {

struct Setup {
    virial::Bodies<3> bodies;
    int dim = 3;
    double G = 1;
    std::string kernel;
    std::optional<double> softening;
    virial::AnySolver solver;
    virial::AnyIntegrator integrator;
    virial::Executor executor;
    bool in_float = false;
    double start = 0;
    double dt = 1;
};

struct Timing {
    double seconds;
    virial::Interactions interactions;
};

class Engine {
public:
    virtual ~Engine() = default;

    [[nodiscard]] virtual double time() const = 0;
    [[nodiscard]] virtual std::uint64_t steps() const = 0;
    /// A system in 2D is given as lying in the plane z = 0.
    virtual virial::Diagnostics<3> diagnostics(bool exact) = 0;
    /// Steps toward `end`, but only until `steps()` is `last_step`.
    virtual void advance(double end, std::uint64_t last_step) = 0;
    virtual void write(const std::filesystem::path& path) const = 0;
    /// The best of `repeat` evaluations. The results go to `output`, unless that is empty.
    virtual Timing forces(bool potential, int repeat, const std::filesystem::path& output) = 0;
};

/// Each instance is compiled on its own, from engine.cpp.
template <int Dim, virial::SofteningPolicy Softening>
std::unique_ptr<Engine> make_engine(Setup setup);

} // namespace cli
