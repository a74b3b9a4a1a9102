#pragma once

// The library behind one interface, so that the commands need not know the dimension, the softening
// policy or the precision.

#include "setup.hpp"

#include <virial/diagnostics/diagnostics.hpp>
#include <virial/solvers/problem.hpp>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

namespace cli {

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

inline std::unique_ptr<Engine> start_engine(Setup setup) {
    return with_policies(setup, [&]<int Dim, class Softening>() {
        return make_engine<Dim, Softening>(std::move(setup));
    });
}

} // namespace cli
