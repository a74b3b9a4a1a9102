#pragma once

// The library behind one interface, so that the commands need not know the dimension, the softening
// policy or the precision.

#include "report.hpp"
#include "setup.hpp"

#include <virial/diagnostics/diagnostics.hpp>
#include <virial/events/events.hpp>
#include <virial/solvers/problem.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace cli {

struct Timing {
    double seconds;
    virial::Interactions interactions;
};

using Respond = std::function<virial::Response(const virial::Event&)>;

class Engine {
public:
    virtual ~Engine() = default;

    [[nodiscard]] virtual double time() const = 0;
    [[nodiscard]] virtual std::uint64_t steps() const = 0;
    /// A system in 2D is given as lying in the plane z = 0.
    virtual virial::Diagnostics<3> diagnostics(bool exact) = 0;
    [[nodiscard]] virtual virial::Bodies<3> bodies() const = 0;
    /// Those of 10, 50 and 90% of the mass.
    [[nodiscard]] virtual std::vector<double> radii() const = 0;
    /// Returns the file that this process has written, if any.
    [[nodiscard]] virtual std::filesystem::path
    write(const std::filesystem::path& path, const virial::WriteOptions& options) const = 0;

    /// The start of a report: what is computed, and how.
    [[nodiscard]] virtual Report describe() const = 0;
    [[nodiscard]] virtual virial::AnyIntegrator integrator() const = 0;

    [[nodiscard]] virtual double dt() const = 0;
    virtual void set_dt(double dt) = 0;
    virtual std::optional<double> suggested_step(double accuracy) = 0;

    virtual void watch(const virial::EventSettings& settings, double energy_lost) = 0;
    /// Takes up to `steps` toward `end`. Returns false if an event stopped it.
    virtual bool advance(double end, std::uint64_t steps, const Respond& respond) = 0;
    virtual void save(const std::filesystem::path& path, std::string note) const = 0;

    [[nodiscard]] virtual double energy_lost() const = 0;

    /// The best of `repeat` evaluations. The results go to `output`, unless that is empty.
    virtual Timing forces(bool potential, int repeat, const std::filesystem::path& output) = 0;
};

Report description(std::size_t bodies, int dim, double G, std::string_view kernel,
                   std::string_view solver);

/// Each instance is compiled on its own, from the program's engine.cpp.
template <int Dim>
std::unique_ptr<Engine> make_engine(Setup setup);

inline std::unique_ptr<Engine> start_engine(Setup setup) {
    return setup.dim == 2 ? make_engine<2>(std::move(setup)) : make_engine<3>(std::move(setup));
}

} // namespace cli
