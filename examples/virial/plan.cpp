#include "plan.hpp"

#include <virial/core/error.hpp>

#include <nlohmann/json.hpp>

#include <string_view>
#include <utility>

namespace cli {
namespace {

constexpr std::string_view plan_mark = "virial run\n";

/// Calls `field(key, value)` for all that is stored. The keys are part of the checkpoint format.
void for_plan_fields(Plan& plan, virial::Units& units, int& byte_order, double& G,
                     const auto& field) {
    field("until", plan.until);
    field("finished", plan.finished);
    field("exact energy", plan.exact_energy);
    field("first energy", plan.first_energy);
    field("energy scale", plan.energy_scale);
    field("energy lost", plan.energy_lost);
    field("output", plan.output);
    field("format", *plan.writing.format);
    field("byte order", byte_order);
    field("single precision", plan.writing.single_precision);
    field("softening", plan.writing.softening);
    field("G", G);
    field("unit length", units.length);
    field("unit mass", units.mass);
    field("unit time", units.time);
    for (const auto& [key, ledger] : {std::pair<std::string, Ledger*>{"log", &plan.log},
                                      {"snapshots", &plan.snapshots},
                                      {"event log", &plan.event_log}}) {
        field(key, ledger->path);
        field(key + " bytes", ledger->bytes);
        field(key + " last row", ledger->last_row);
    }
    for (const auto& [key, every] : {std::pair<std::string, Recurrence*>{"log", &plan.log_every},
                                     {"snapshot", &plan.snapshot_every},
                                     {"checkpoint", &plan.checkpoint_every}}) {
        field(key + " steps", every->steps);
        field(key + " interval", every->interval);
        field(key + " origin", every->origin);
    }
    field("snapshot format", plan.snapshot_format);
    field("snapshot count", plan.snapshot_count);
    field("on collision", plan.events.on_collision);
    field("encounter distance", plan.events.encounter_distance);
    field("on encounter", plan.events.on_encounter);
    field("escape distance", plan.events.escape_distance);
    field("on escape", plan.events.on_escape);
    field("event count", plan.event_count);
}

void move_paths(Plan& plan, const std::filesystem::path& checkpoint, bool to_relative) {
    namespace fs = std::filesystem;
    const fs::path folder = fs::weakly_canonical(fs::absolute(checkpoint)).parent_path();
    for (std::string* path :
         {&plan.output, &plan.log.path, &plan.snapshots.path, &plan.event_log.path}) {
        if (path->empty() || fs::is_other(*path)) continue;
        const fs::path whole = fs::absolute(*path);
        *path = (to_relative ? fs::proximate(whole.parent_path(), folder) / whole.filename()
                             : folder / *path)
                    .lexically_normal()
                    .string();
    }
}

} // namespace

std::string Plan::to_note(const std::filesystem::path& checkpoint) const {
    Plan plan = *this;
    move_paths(plan, checkpoint, true);
    virial::Units units = writing.units.value_or(virial::Units{0, 0, 0});
    int byte_order = !writing.byte_order ? 0 : writing.byte_order == std::endian::little ? 1 : 2;
    double G = writing.G.value_or(1);
    nlohmann::json all;
    for_plan_fields(plan, units, byte_order, G,
                    [&](const std::string& key, const auto& value) { all[key] = value; });
    std::string note{plan_mark};
    nlohmann::json::to_cbor(all, note);
    return note;
}

std::optional<Plan> Plan::from_note(const std::string& note,
                                    const std::filesystem::path& checkpoint) {
    if (!note.starts_with(plan_mark)) return std::nullopt;
    Plan plan;
    plan.writing.format = virial::Format::text;
    virial::Units units;
    int byte_order = 0;
    const auto all = nlohmann::json::from_cbor(note.substr(plan_mark.size()));
    for_plan_fields(plan, units, byte_order, plan.writing.G.emplace(),
                    [&](const std::string& key, auto& value) { all.at(key).get_to(value); });
    if (units.length > 0) plan.writing.units = units;
    if (byte_order != 0)
        plan.writing.byte_order = byte_order == 1 ? std::endian::little : std::endian::big;
    move_paths(plan, checkpoint, false);
    return plan;
}

} // namespace cli
