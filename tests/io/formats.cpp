// Gadget, Tipsy and Horizons. tests/program/test_readers.py covers HDF5 and other programs.
#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/core/random.hpp>
#include <virial/diagnostics/diagnostics.hpp>
#include <virial/io/formats.hpp>

#include <algorithm>
#include <cstring>
#include <limits>
#include <string>

using namespace virial;
using namespace test;

namespace {

/// Numbers as a little-endian machine holds them, made without the library.
template <class T>
std::string raw(std::initializer_list<T> numbers) {
    return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(T)};
}

std::string block(const std::string& bytes) {
    const std::string size = raw({static_cast<int>(bytes.size())});
    return size + bytes + size;
}

template <class T>
std::string with(std::string bytes, std::size_t offset, T value) {
    return bytes.replace(offset, sizeof value, raw({value}));
}

/// A gas body with its own mass, and a disc body with that of the header, at t = 1/2.
std::string gadget_file(unsigned first_id = 7) {
    std::string header = raw({1, 0, 1, 0, 0, 0}) + raw({0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.5});
    header.resize(256);
    return block(header) + block(raw<float>({1, 2, 3, 4, 5, 6})) +
           block(raw<float>({-1, -2, -3, -4, -5, -6})) + block(raw({first_id, first_id - 3})) +
           block(raw({0.25F})) + block(raw({99.0F}));
}

std::string tipsy_file() {
    return raw({2.0}) + raw({2, 3, 0, 1, 1, 12345}) + raw<float>({1, 2, 3, 4, 5, 6, 7, 0.5, -9}) +
           raw<float>({2, 0, 0, 1, 0, 0, 0, 8, 8, 0.25, -9});
}

Snapshot read_bytes(const std::string& bytes, const char* name = "file") {
    const Scratch scratch;
    put_file(scratch.path / name, bytes);
    return read_snapshot(scratch.path / name);
}

void check_bytes_refused(const std::string& bytes, std::string_view cause,
                         const char* name = "file") {
    check_refusal({name, cause}, [&] { read_bytes(bytes, name); });
}

/// Mixed types, scattered ids, tracers, and numbers that float holds.
Bodies<3> mixed_bodies(std::uint64_t seed, std::size_t count) {
    Random random{seed};
    const auto number = [&] { return static_cast<double>(random.bits() % 4096) / 64; };
    Bodies<3> bodies;
    std::vector<BodyId> ids;
    for (std::size_t i = 0; i < count; ++i) {
        const auto type = static_cast<Component>(random.bits() % 6);
        bodies.add({.mass = type == Component::disc   ? 2
                            : type == Component::star ? 0
                                                      : number(),
                    .position = {number(), -number(), number()},
                    .velocity = {number(), number(), -number()},
                    .softening = 1 + number(),
                    .component = type});
        ids.push_back(
            static_cast<BodyId>((random.bits() >> (seed % 2 == 0 ? 24 : 50)) * count + i));
    }
    bodies.set_ids(ids);
    return bodies;
}

const std::string horizons_header = "Target body name: Mars (499)   {source: mar097}\n"
                                    "Center body name: Sun (10)     {source: DE441}\n"
                                    "Output units    : KM-S\nReference frame : ICRF\n";
const std::string labelled_rows =
    "JDTDB\n   X     Y     Z\n****\n$$SOE\n"
    "2460000.5 = A.D. 2023-Feb-25 00:00:00.0000 TDB \n"
    " X =-1.5E+08 Y = 2.0E+07 Z = 3.0E+00\n VX= 1.0E+00 VY=-2.0E+01 VZ= 0.0E+00\n LT= 1.0E+00\n";

} // namespace

TEST_SUITE_BEGIN("formats");

TEST_CASE("a Gadget file made by hand, alone and as one of two") {
    const Snapshot file = read_bytes(gadget_file());
    CHECK((file.format == Format::gadget1 && file.time == 0.5 && !file.G && !file.units));
    CHECK(file.bodies.get(7) == Body<3>{.mass = 0.25,
                                        .position = {1, 2, 3},
                                        .velocity = {-1, -2, -3},
                                        .component = Component::gas});
    CHECK(file.bodies.get(4) == Body<3>{.mass = 3,
                                        .position = {4, 5, 6},
                                        .velocity = {-4, -5, -6},
                                        .component = Component::disc});

    const Scratch scratch;
    const auto part = [](unsigned id) {
        return with(with(with(gadget_file(id), 128, 2), 100, 2), 108, 2);
    };
    put_file(scratch.path / "snap.0", part(7));
    check_refusal({"snap.1"}, [&] { read_snapshot(scratch.path / "snap.0"); });
    put_file(scratch.path / "snap.1", part(20));
    for (const char* name : {"snap", "snap.0", "snap.1"}) {
        const Bodies<3> bodies = read_snapshot(scratch.path / name).bodies;
        REQUIRE(bodies.size() == 4);
        CHECK((bodies.id(3) == 17 && bodies[3] == file.bodies[1]));
    }
}

TEST_CASE("a Tipsy file made by hand, with and without the header's padding") {
    for (const std::string& bytes : {tipsy_file(), tipsy_file().erase(28, 4)}) {
        const Snapshot file = read_bytes(bytes);
        CHECK(file.time == 2);
        CHECK(file.bodies ==
              Bodies<3>{{.mass = 1, .position = {2, 3, 4}, .velocity = {5, 6, 7}, .softening = 0.5},
                        {.mass = 2,
                         .position = {0, 0, 1},
                         .softening = 0.25,
                         .component = Component::star}});
    }
}

TEST_CASE("what a format can hold survives a round trip, in either byte order and precision") {
    const Scratch scratch;
    check_property(
        [&](std::uint64_t seed, bool big, bool single) {
            const Bodies<3> bodies = mixed_bodies(seed, seed % 10 == 1 ? 9000 : seed % 40);
            const WriteOptions options{.time = -1.5,
                                       .G = 7,
                                       .units = units::gadget,
                                       .byte_order = big ? std::endian::big : std::endian::little,
                                       .single_precision = single};
            const auto again = [&](const char* name) {
                write_snapshot(scratch.path / name, bodies, options);
                return read_snapshot(scratch.path / name);
            };
            RC_ASSERT(again("a.csv").bodies == bodies);
            for (const char* name : {"a.gadget", "a.gadget2"}) {
                const Snapshot file = again(name);
                RC_ASSERT(file.time == -1.5 && file.G == 7 && file.units == units::gadget &&
                          file.bodies.size() == bodies.size());
                for (std::size_t i = 0; i < bodies.size(); ++i) {
                    Body<3> body = bodies[i];
                    if (file.format == Format::gadget1) body.softening = 0;
                    RC_ASSERT(file.bodies.get(bodies.id(i)) == body);
                }
            }
            const Snapshot tipsy = again("a.tipsy");
            std::size_t next = 0;
            for (const Component kind : {Component::gas, Component::halo, Component::star})
                for (std::size_t i = 0; i < bodies.size(); ++i) {
                    Body<3> body = bodies[i];
                    if (body.component == Component::boundary) body.component = Component::halo;
                    if (body.component > Component::halo) body.component = Component::star;
                    if (body.component == kind) RC_ASSERT(tipsy.bodies[next++] == body);
                }
            RC_ASSERT(tipsy.time == -1.5 && next == tipsy.bodies.size());
        },
        40);
}

TEST_CASE("Gadget keeps every bit, and the dimension") {
    const Scratch scratch;
    Bodies<3> fine = mixed_bodies(3, 50);
    fine.add({0.1, {1.0 / 3, -1e-30, 0}, {1e30, -0.7, 1 - 1e-16}, 0, 0.3});
    for (const char* name : {"a.gadget", "a.gadget2"}) {
        write_snapshot(scratch.path / "a.gadget", fine, {.format = format_by_name(name)});
        Body<3> body = read_snapshot(scratch.path / "a.gadget").bodies.get(fine.id(50));
        if (format_by_name(name) == Format::gadget1) body.softening = 0.3;
        CHECK(body == fine[50]);
    }
    const Bodies<2> flat{{0.1, {1.0 / 3, 1e-80}, {1e80, -0.7}}};
    write_snapshot(scratch.path / "a.gadget", flat);
    const Snapshot file = read_snapshot(scratch.path / "a.gadget");
    CHECK((file.dimension == 2 && with_dimension<2>(file.bodies) == flat));
    check_refusal({"body 0", "range of float"},
                  [&] { write_snapshot(scratch.path / "a.tipsy", flat); });
    check_refusal({"write_hdf5"}, [&] { write_snapshot(scratch.path / "a.hdf5", flat); });
    CHECK(std::distance(std::filesystem::directory_iterator{scratch.path}, {}) == 1);
}

TEST_CASE("truncated, corrupt and absurd binary files are refused by cause") {
    const std::string gadget = gadget_file();
    for (std::size_t size = 4; size < gadget.size() - 12; size += 3)
        check_bytes_refused(gadget.substr(0, size), "truncated");
    for (std::size_t size = 16; size < tipsy_file().size(); size += 5)
        check_bytes_refused(tipsy_file().substr(0, size), "truncated");
    check_bytes_refused(with(gadget, 8, 2'000'000'000), "counts need 6000000006 numbers");
    check_bytes_refused(with(gadget, 8, -5), "limit");
    check_bytes_refused(with(gadget, 260, 255), "ends with 255");
    check_bytes_refused(with(gadget, 264, -1), "truncated");
    check_bytes_refused(with(gadget, 268, std::numeric_limits<float>::quiet_NaN()),
                        "body 7: position x");
    check_bytes_refused(with(gadget, 44, -3.0), "mass of type 2");
    check_bytes_refused(with(gadget, 84, 1.0), "cosmological");
    check_bytes_refused(with(gadget, 128, 3), "one of 3 files");
    check_bytes_refused(with(gadget, 0, 77), "not a Gadget file", "a.gadget");
    check_bytes_refused(with(tipsy_file(), 8, 3), "total count");
    check_bytes_refused(with(with(tipsy_file(), 8, 2'000'000'001), 20, 2'000'000'000), "truncated");
    check_bytes_refused(tipsy_file() + "1234", "beyond");
}

TEST_CASE("Horizons tables, labelled or as CSV") {
    const std::string csv =
        "  JDTDB,  Calendar Date (TDB),  X,  Y,  Z,  VX,  VY,  VZ,\r\n*****\r\n$$SOE\r\n"
        "2460000.5, A.D. 2023-Feb-25 00:00:00.0000, -1.5E+08, 2.0E+07, 3, 1, -20, 0,\r\n";
    for (const std::string& rows : {labelled_rows, csv}) {
        const std::string text = horizons_header + rows;
        const Ephemeris table = parse_horizons(text + "$$EOE\n");
        CHECK((table.centre == "Sun (10)" && table.frame == "ICRF" &&
               table.units == Units{1e3, 1, 1}));
        CHECK((table.rows.size() == 1 && table.rows[0].julian_date == 2460000.5));
        CHECK(table.body(0, 5) == Body<3>{.mass = 5,
                                          .position = {-1.5e8, 2e7, 3},
                                          .velocity = {1, -20, 0},
                                          .name = "Mars (499)"});
        CHECK(read_bytes(text + "$$EOE").bodies == Bodies<3>{table.body()});
        check_bytes_refused(text, "$$EOE");
        check_bytes_refused(rows + "$$EOE", "Output units");
    }
    check_bytes_refused(horizons_header + "$$SOE\n2460000.5 = A.D.\n EC= 0.1 QR= 1.0\n$$EOE",
                        "line 6: the row has no X");
    check_bytes_refused(horizons_header + labelled_rows + " X = 1\n$$EOE", "date of its own");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("published" * doctest::skip(!std::filesystem::exists(VIRIAL_DATA_DIR)));

TEST_CASE("Gadget's two galaxies") {
    const Bodies<3> bodies = read_snapshot(data_file("galaxy_littleendian.dat")).bodies;
    CHECK(std::ranges::count(bodies.components(), Component::halo) == 40'000);
    CHECK(std::ranges::count(bodies.components(), Component::disc) == 20'000);
    CHECK(std::abs(total_mass(bodies) - 46.5039423) < 5e-8);
    CHECK(std::abs(kinetic_energy(bodies) - 420817.0329) < 5e-5);
    CHECK(std::abs(potential_energy(bodies, units::gadget_G, Plummer{0.4}) + 737103.3198) < 5e-5);
}

TEST_CASE("Bonsai's Tipsy file") {
    const Bodies<3> bodies = read_snapshot(data_file("model3_child_compact.tipsy")).bodies;
    CHECK(std::ranges::count(bodies.components(), Component::halo) == 20'000);
    CHECK(std::ranges::count(bodies.components(), Component::star) == 2000);
    CHECK(std::abs(total_mass(bodies) - 97.27809) < 5e-6);
}

TEST_CASE("Ceres from Horizons") {
    const Ephemeris table = read_horizons(data_file("horizons_csv_Ceres.txt"));
    REQUIRE(table.rows.size() == 4);
    CHECK((table.rows[0].julian_date == 2459740.5 &&
           table.rows[0].position.x() == -0.8354726583796999));
    CHECK((table.name == "1 Ceres (A801 AA)" && table.units == units::au_day_solar_mass));
}

TEST_SUITE_END();
