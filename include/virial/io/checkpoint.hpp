#pragma once

#include <virial/core/archive.hpp>
#include <virial/core/error.hpp>
#include <virial/core/policy.hpp>
#include <virial/forces/extra_force.hpp>
#include <virial/io/checkpoint_file.hpp>
#include <virial/io/snapshot.hpp>
#include <virial/simd/isa.hpp>

#include <concepts>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace virial {

/// What a checkpoint says before its state: enough to choose the type that loads it.
struct CheckpointInfo {
    int dimension = 0;
    std::string precision; ///< "float" or "double".
    double time = 0;
    double G = 1;
    std::string softening;
    std::vector<std::string> forces; ///< The names of the extra forces, in order.
    std::string note;                ///< Whatever the caller stored.

    void archive(Archive& archive) {
        archive("dimension", dimension);
        archive("precision", precision);
        archive.require(dimension == 2 || dimension == 3, "dimension");
        archive.require(precision == "float" || precision == "double", "precision");
        archive("time", time);
        archive("G", G);
        detail::validate_header(archive.context(), time, G, {});
        archive("kernel", softening);
        std::size_t count = forces.size();
        archive("forces", count);
        for (std::size_t i = 0; i < count; ++i)
            archive("force", archive.is_loading() ? forces.emplace_back() : forces[i]);
        archive("note", note);
    }
};

/// Reads only the start of the file.
inline CheckpointInfo checkpoint_info(const std::filesystem::path& path) {
    detail::CheckpointReader in{path};
    CheckpointInfo info;
    info.archive(in);
    return info;
}

namespace detail {

/// The bodies of a checkpoint. What follows them is not checked.
inline Snapshot read_checkpoint(const std::filesystem::path& path) {
    CheckpointReader in{path};
    CheckpointInfo info;
    info.archive(in);
    Snapshot snapshot;
    const auto read = [&]<int Dim, Precision Real>(Bodies<Dim, Real> bodies) {
        bodies.archive(in);
        snapshot.bodies = with_dimension<3>(std::move(bodies));
    };
    if (info.precision == "float")
        info.dimension == 2 ? read(Bodies<2, float>{}) : read(Bodies<3, float>{});
    else info.dimension == 2 ? read(Bodies<2>{}) : read(Bodies<3>{});
    snapshot.format = Format::checkpoint;
    snapshot.dimension = info.dimension;
    snapshot.time = info.time;
    snapshot.G = info.G;
    return snapshot;
}

} // namespace detail

inline namespace VIRIAL_ISA {

/// A `Simulation`, as far as a checkpoint needs it.
template <class Sim>
concept Checkpointable = requires(Sim& sim, Archive& archive) {
    sim.force_names();
    sim.archive_settings(archive);
    sim.archive_state(archive);
};

template <Checkpointable Sim>
CheckpointInfo checkpoint_info(const Sim& sim) {
    return {Sim::dimension,
            std::same_as<typename Sim::Scalar, float> ? "float" : "double",
            sim.time(),
            sim.settings().G,
            detail::name_of(sim.settings().softening),
            sim.force_names(),
            {}};
}

} // namespace VIRIAL_ISA

namespace detail::inline VIRIAL_ISA {

/// `bodies(archive)` saves the bodies, or says where they are.
template <Checkpointable Sim>
void save(const std::filesystem::path& path, const Sim& sim, std::string note, const auto& bodies) {
    CheckpointInfo info = checkpoint_info(sim);
    info.note = std::move(note);
    CheckpointWriter out{path};
    info.archive(out);
    bodies(out);
    Sim& unchanged = const_cast<Sim&>(sim); // Saving only reads.
    unchanged.archive_settings(out);
    unchanged.archive_state(out);
    out.commit();
}

/// Loads into a new simulation.
template <Checkpointable Sim>
void load(const std::filesystem::path& path, Sim& sim, const auto& bodies, const auto& prepare) {
    CheckpointReader in{path};
    CheckpointInfo saved;
    saved.archive(in);
    const CheckpointInfo own = checkpoint_info(sim);
    if (saved.dimension != own.dimension || saved.precision != own.precision)
        fail(in.context(), "it is in ", saved.dimension, "D and ", saved.precision,
             ", but the simulation is in ", own.dimension, "D and ", own.precision);
    auto settings = sim.settings();
    settings.G = saved.G;
    sim.set_settings(settings);
    bodies(in);
    sim.archive_settings(in);
    prepare(sim);
    if (saved.forces != sim.force_names()) {
        const auto list = [](const std::vector<std::string>& names) {
            std::string text;
            for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
            return text.empty() ? "none" : text;
        };
        fail(in.context(), "the extra forces that it needs are ", list(saved.forces),
             ", but those given are ", list(sim.force_names()));
    }
    sim.archive_state(in);
    in.finish();
}

} // namespace detail::inline VIRIAL_ISA

inline namespace VIRIAL_ISA {

/// Saves the state and every setting but the executor. A failure leaves the old file whole.
template <Checkpointable Sim>
void save_checkpoint(const std::filesystem::path& path, const Sim& sim, std::string note = {}) {
    static_assert(!Sim::is_distributed, "use mpi::save_checkpoint");
    detail::save(path, sim, std::move(note), [&](Archive& out) {
        const_cast<Bodies<Sim::dimension, typename Sim::Scalar>&>(sim.bodies()).archive(out);
    });
}

/// As `load_checkpoint`, but `prepare(sim)` adds the extra forces and may
/// set its executor.
template <Checkpointable Sim>
Sim load_checkpoint_with(const std::filesystem::path& path,
                         const std::invocable<Sim&> auto& prepare) {
    static_assert(!Sim::is_distributed, "use mpi::load_checkpoint");
    Sim sim{{}, {.dt = 1}};
    detail::load(
        path, sim, [&](Archive& in) { sim.edit([&](auto& bodies) { bodies.archive(in); }); },
        prepare);
    return sim;
}

/// The simulation as it was saved, which continues with the same bits. It needs the same extra
/// forces, in the same order. Those that have `archive` get their settings from the file.
template <Checkpointable Sim, ExtraForce<Sim::dimension, typename Sim::Scalar>... Forces>
Sim load_checkpoint(const std::filesystem::path& path, Forces... forces) {
    return load_checkpoint_with<Sim>(
        path, [&]([[maybe_unused]] Sim& sim) { (sim.add_force(std::move(forces)), ...); });
}

} // namespace VIRIAL_ISA
} // namespace virial
