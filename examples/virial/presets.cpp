#include "presets.hpp"

#include "files.hpp"

#include <virial/models/disc.hpp>
#include <virial/models/hernquist_king.hpp>
#include <virial/models/merger.hpp>
#include <virial/models/orbits.hpp>
#include <virial/models/solar_system.hpp>
#include <virial/models/spheres.hpp>
#include <virial/models/star_system.hpp>

#include <algorithm>
#include <numbers>
#include <string_view>
#include <utility>

namespace cli {
namespace {

using namespace virial;

/// Each model takes the options that it knows, so that those left over can be refused.
template <class T>
T take(std::optional<T>& option, T fallback) {
    return std::exchange(option, std::nullopt).value_or(fallback);
}

template <class Model>
Model cloud(Model model, Options& left, double G) {
    model.count = take(left.count, model.count);
    model.seed = left.seed.value_or(model.seed);
    model.mass = take(left.shape.mass, model.mass);
    model.radius = take(left.shape.radius, model.radius);
    model.G = G;
    return model;
}

template <int Dim>
std::optional<Bodies<Dim>> in_any_dimension(std::string_view name, Options& left, double G) {
    if (name == "plummer") return plummer_sphere<Dim>(cloud(PlummerSphere{}, left, G));
    if (name == "uniform-sphere") return uniform_sphere<Dim>(cloud(UniformSphere{}, left, G));
    if (name == "cold-disc") {
        ColdDisc disc = cloud(ColdDisc{.softening = left.softening.value_or(0)}, left, G);
        disc.central_mass = 0.9 * disc.mass;
        disc.mass *= 0.1;
        return cold_disc<Dim>(disc);
    }
    if (name == "star-system") return star_system<Dim>(G);
    if (name == "kepler")
        return kepler_pair<Dim>({.eccentricity = take(left.shape.eccentricity, 0.5), .G = G});
    if (name == "pythagorean") return pythagorean<Dim>();
    if (name != "figure-eight") return std::nullopt;
    if (G != 1) fail("preset:figure-eight needs G = 1");
    return figure_eight<Dim>();
}

Galaxy galaxy_of(Options& left, double G, Preset& preset) {
    Galaxy model = cloud(Galaxy{}, left, G);
    model.toomre_q = take(left.shape.toomre_q, model.toomre_q);
    preset.softening = model.softening = left.softening.value_or(0.1 * model.radius);
    return model;
}

/// The options' lengths are in the units of the run, and the result's in units of `length`.
Encounter encounter_of(Shape& shape, Encounter orbit, double length) {
    orbit.pericentre = take(shape.pericentre, orbit.pericentre * length) / length;
    orbit.separation = take(shape.separation, orbit.separation * length) / length;
    orbit.eccentricity = take(shape.eccentricity, orbit.eccentricity);
    for (const auto& [option, spin] :
         {std::pair{&shape.spin1, &orbit.first}, {&shape.spin2, &orbit.second}}) {
        constexpr double degree = std::numbers::pi / 180;
        const std::vector<double> angles = std::exchange(*option, {});
        if (angles.size() > 2)
            fail("a spin has an inclination and an azimuth, but ", angles.size(),
                 " angles are given");
        if (!angles.empty())
            *spin = {angles[0] * degree, angles.size() > 1 ? angles[1] * degree : 0};
    }
    return orbit;
}

void merge_files(Options& left, std::optional<double> G, Snapshot& result) {
    const auto files = std::exchange(left.shape.galaxies, {});
    if (files.size() > 2) fail("a merger has two galaxies, but --galaxy names ", files.size());
    if (!left.shape.pericentre || !left.shape.separation)
        fail("with --galaxy, give --pericentre and --separation");
    Snapshot first = read_bodies(files.front(), left.columns);
    Snapshot second = files.size() == 1 ? first : read_bodies(files.back(), left.columns);
    if (!G && first.G != second.G)
        fail("the two galaxies' files differ in G; give --G if their units are the same");
    if (!G && !first.G && first.format != Format::text)
        fail(files.front(), " does not hold G; give --G or --units");
    result.G = G ? G : first.G;
    if (!G) result.units = first.units;
    result.bodies = merger(std::move(first.bodies), std::move(second.bodies),
                           encounter_of(left.shape, {}, 1), result.G.value_or(1));
}

void make_solid(std::string_view name, Options& left, std::optional<double> given_G,
                Preset& preset) {
    const double G = given_G.value_or(1);
    Snapshot& result = preset.snapshot;
    if (name == "hernquist") {
        result.bodies = hernquist_sphere(cloud(HernquistSphere{}, left, G));
    } else if (name == "king") {
        result.bodies = king_sphere(
            cloud(KingSphere{.depth = take(left.shape.depth, KingSphere{}.depth)}, left, G));
    } else if (name == "galaxy") {
        result.bodies = galaxy(galaxy_of(left, G, preset));
    } else if (name == "solar-system") {
        const Units lengths = result.units.value_or(units::au_day_solar_mass);
        result.bodies = solar_system(G, lengths);
        // The unit of mass is whatever gives this G.
        if (!result.units)
            result.units = {lengths.length, lengths.mass * G / lengths.G(), lengths.time};
    } else if (!left.shape.galaxies.empty()) {
        merge_files(left, given_G, result);
    } else {
        const Galaxy model = galaxy_of(left, G, preset);
        model.validate();
        result.bodies = merger(
            {model, take(left.shape.mass_ratio, 1.0), encounter_of(left.shape, {}, model.radius)});
    }
}

} // namespace

void require_no_shape(const Options& options, const char* remark) {
    const Shape& shape = options.shape;
    for (const auto& [given, name] : {std::pair{options.count.has_value(), "--count"},
                                      {shape.mass.has_value(), "--mass"},
                                      {shape.radius.has_value(), "--radius"},
                                      {shape.depth.has_value(), "--depth"},
                                      {shape.toomre_q.has_value(), "--toomre-q"},
                                      {shape.mass_ratio.has_value(), "--mass-ratio"},
                                      {shape.pericentre.has_value(), "--pericentre"},
                                      {shape.eccentricity.has_value(), "--eccentricity"},
                                      {shape.separation.has_value(), "--separation"},
                                      {!shape.spin1.empty(), "--spin1"},
                                      {!shape.spin2.empty(), "--spin2"},
                                      {!shape.galaxies.empty(), "--galaxy"}})
        if (given) fail(name, " does not apply to ", options.input, remark);
}

Preset make_preset(const Options& options, std::optional<double> G, std::optional<Units> units) {
    const std::string_view name = std::string_view{options.input}.substr(preset_prefix.size());
    if (std::ranges::find(presets, name) == presets.end())
        fail("there is no preset '", name, "'; use ", preset_list());
    Options left = options;
    Preset preset;
    Snapshot& result = preset.snapshot;
    result.G = G.value_or(1);
    result.units = units;
    if (options.dim == 2) {
        auto flat = in_any_dimension<2>(name, left, *result.G);
        if (!flat) fail("preset:", name, " exists only in 3D");
        result.bodies = with_dimension<3>(std::move(*flat));
    } else if (auto bodies = in_any_dimension<3>(name, left, *result.G)) {
        result.bodies = std::move(*bodies);
    } else {
        make_solid(name, left, G, preset);
    }
    require_no_shape(left, options.shape.galaxies.empty() || !left.shape.galaxies.empty()
                               ? ""
                               : " with --galaxy");
    return preset;
}

} // namespace cli
