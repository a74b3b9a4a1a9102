#pragma once

// What a run is to do and how far its files have come. A checkpoint holds it as its note.

#include "options.hpp"

#include <virial/io/snapshot.hpp>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cli {

/// Something that recurs: by steps, which a fixed step needs so that none is split, or by time.
struct Recurrence {
    std::uint64_t steps = 0;
    double interval = 0;
    double origin = 0;

    /// The first time that it is due after `now`, on the way to `end`.
    [[nodiscard]] double next_time(double now, double end) const {
        if (interval == 0) return end;
        const double stride = std::copysign(interval, end - now);
        double count = std::floor((now - origin) / stride);
        while ((origin + count * stride - now) / stride < 1e-9 && count < 0x1p52) ++count;
        const double next = origin + count * stride;
        return (end - next) / stride > 1e-9 && next != now ? next : end;
    }
    [[nodiscard]] std::uint64_t steps_left(std::uint64_t now) const {
        return steps == 0 ? ~std::uint64_t{0} : steps - now % steps;
    }
};

/// A CSV file that grows during a run.
struct Ledger {
    std::string path;
    std::uint64_t bytes = 0;
    std::string last_row;
};

struct Plan {
    double until = 0;
    bool finished = false;
    bool exact_energy = true;
    double first_energy = 0;
    double energy_scale = 0;
    double energy_lost = 0;

    std::string output;
    virial::WriteOptions writing;
    Ledger log;
    Recurrence log_every;
    Ledger snapshots; ///< The index in their folder.
    Recurrence snapshot_every;
    virial::Format snapshot_format = virial::Format::text;
    std::uint64_t snapshot_count = 0;
    Recurrence checkpoint_every;
    EventOptions events;
    Ledger event_log;
    std::uint64_t event_count = 0;

    /// Paths are stored relative to the checkpoint, so that their folder can be moved.
    [[nodiscard]] std::string to_note(const std::filesystem::path& checkpoint) const;
    /// Gives nothing for a note that another program wrote.
    static std::optional<Plan> from_note(const std::string& note,
                                         const std::filesystem::path& checkpoint);
};

} // namespace cli
