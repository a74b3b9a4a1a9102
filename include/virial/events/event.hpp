#pragma once

#include <virial/core/ids.hpp>
#include <virial/core/number.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace virial {

/// What to watch for. All is off by default. Two tracers never meet.
struct EventSettings {
    bool collisions = false;       ///< Two bodies touch, by their radii.
    double encounter_distance = 0; ///< Two bodies come within this.
    double escape_distance = 0;    ///< A body goes beyond this, from the centre of mass.
    /// Whether encounters and escapes that are under way at the start count too.
    bool from_start = true;

    void validate() const {
        require_valid(encounter_distance, Sign::non_negative, "the encounter distance");
        require_valid(escape_distance, Sign::non_negative, "the escape distance");
    }
    [[nodiscard]] bool any() const {
        return collisions || encounter_distance > 0 || escape_distance > 0;
    }
};

/// What `Events` has found.
struct Event {
    enum class Kind { encounter, collision, escape };

    Kind kind;
    double time;     ///< Of the nearest approach within the step, or else of the step's end.
    double distance; ///< At that time.
    BodyId first;    ///< The heavier of a pair.
    BodyId second;   ///< The lighter. For an escape, both are the one body.

    [[nodiscard]] std::string_view name() const {
        return std::array{"encounter", "collision", "escape"}[static_cast<std::size_t>(kind)];
    }
};

namespace detail {
using IndexPair = std::pair<std::uint32_t, std::uint32_t>;
}

} // namespace virial
