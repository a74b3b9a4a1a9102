#include "support/checks.hpp"
#include "support/property.hpp"

#include <virial/io/read_text.hpp>
#include <virial/io/write_text.hpp>

#include <bit>
#include <locale>

using namespace virial;
using namespace test;

namespace {

Bodies<3> expected() { return {{1.5, {2, -3, 4}, {5, 6, 7}}, {1000, {0, 0.25, 0}, {0, 0, -1}}}; }

void check_refused(const std::string& text, std::initializer_list<std::string_view> parts) {
    INFO(text);
    check_refusal(parts, [&] { return parse_table(text, {}, "t.csv"); });
}

struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
};

} // namespace

TEST_SUITE_BEGIN("io");

TEST_CASE("a table reads the same however it was saved or typed") {
    for (const std::string text : {
             "1.5 2 -3 4 5 6 7\n1000 0 .25 0 0 0 -1",
             "-1 1.5 2 -3 4 5 6 7\n-1 1.0D+03 0 2.5d-1 0 0 0 -1\n",
             "  1.5\t2  -3\t\t4 +5 6 7 # first\r\r1e3 0 0.25 0 0 0 \xE2\x88\x92"
             "1\r",
             "\xEF\xBB\xBFmass,x,y,z,vx,vy,vz\r\n1.5,2,-3,4,5,6,7\r\n,,,,,,\r\n1000,0,0.25,0,0,0,-"
             "1,\r\n",
             "sep=;\nMass;X;Y;Z;Vx;Vy;Vz\n1,5;2;-3;4;5;6;7\n1000;0;0,25;0;0;0;-1\n",
             "Cluster 7, run of 2021\nPositions x y and more in parsecs\n\nvz, vy, vx, z, y, x, "
             "M\n7, 6, 5, 4, -3, 2, 1.5\n# note\n-1, 0, 0, 0, 0.25, 0, 1000\n",
             "m [kg] x [m] y [m] z [m] v_x (m / s) v_y (m / s) v_z (m / s)\n1.5 2 -3 4 5 6 7\n1000 "
             "0 .25 0 0 0 -1\n",
             "\"mass\",\"x\",\"y\",\"z\",\"note\",\"vx\",\"vy\",\"vz\"\n\"1.5\",2,-3,4,\"a, "
             "\"\"b\"\"\nc\",5,6,7\n1000,0,.25,0,#f00,0,0,-1 # end\n",
             ",m,x,y,z,vx,vy,vz,colour\n0,1.5,2,-3,4,5,6,7,red\n1,1000,0,.25,0,0,0,-1,\n",
             "m\tx\ty\tz\tfull name\tvx\tvy\tvz\n1.5\t2\t-3\t4\tAlpha "
             "Cen\t5\t6\t7\n1000\t0\t.25\t0\t\t0\t0\t-1\n",
             "m\t\tx\ty\tz\tvx\tvy\tvz\n1.5\t\t2\t-3\t4\t5\t6\t7\n1000\t0\t.25\t0\t0\t0\t-1\n",
             "# x y z vx vy vz m\n2 -3 4 5 6 7 1.5\n0 .25 0 0 0 -1 1000\n",
             "# columns: x, y, z, vx, vy, vz, mass\n# seed 4\n2 -3 4 5 6 7 1.5\n0 .25 0 0 0 -1 "
             "1000\n",
             "Two bodies\n1.5,2,-3,4,5,6,7\n1000,0,.25,0,0,0,-1\n",
         }) {
        INFO(text);
        CHECK((parse_table(text).bodies == expected()));
    }
    CHECK((parse_table("2 -3 4 5 6 7 1.5\n0 .25 0 0 0 -1 1000", {"x y z vx vy vz m"}).bodies ==
           expected()));
}

TEST_CASE("no z means 2D, and no velocities mean rest") {
    const Snapshot flat = parse_table("1 2 3 4 5");
    CHECK(flat.dimension == 2);
    CHECK((flat.bodies[0] == Body<3>{1, {2, 3, 0}, {4, 5, 0}}));
    const Snapshot still =
        parse_table("name,id,mass [kg],x,y,z,radius,eps,age\nBody #1,7.0,1,2,3,4,5,6,old");
    CHECK((still.bodies.get(7) == Body<3>{1, {2, 3, 4}, {0, 0, 0}, 5, 6, "Body #1"}));
    CHECK(still.has_unit_labels);
    CHECK(still.ignored_columns == std::vector<std::string>{"age"});
    CHECK(parse_table("mass,x,y\n").bodies.empty());
}

TEST_CASE("a Princeton universe is 2D and in SI units") {
    const std::string rows = "2.5e11\n 1.496e11 0 0 2.98e4 5.974e24 earth.gif\n0 0 0 0 1.989e30 "
                             "255 255 0\n\nThe Earth and the Sun.\n";
    const Snapshot table = parse_table("2\n" + rows);
    CHECK(table.dimension == 2);
    CHECK(table.G == si::G);
    CHECK((table.bodies == Bodies<3>{{5.974e24, {1.496e11, 0, 0}, {0, 2.98e4, 0}}, {1.989e30}}));
    const std::string counted = "2\n0.0\n1.5 2 -3 4 5 6 7\n1000 0 .25 0 0 0 -1\n";
    check_refused(counted, {"line 3", "name the columns"});
    const Snapshot named = parse_table(counted, {"m x y z vx vy vz"});
    CHECK((named.bodies == expected()));
    CHECK(!named.G);
    check_refused("1\n" + rows, {"line 4", "more bodies"});
    check_refused("9999999999\n1\n0 0 0 0 1 a.gif\n", {"9999999999", "there are 1"});
}

TEST_CASE("a bad or ambiguous table is refused with its line and the cause") {
    check_refused("", {"t.csv", "no table"});
    check_refused("hello\n", {"t.csv, line 1", "neither a header"});
    check_refused({"m\0,\0", 4}, {"UTF-16"});
    check_refused("m,x,y\n1,,3\n", {"line 2", "x is empty"});
    check_refused("m,x,y\n1,2\n", {"line 2", "y is empty"});
    check_refused("m\tx\ty\n1\t\t3\n", {"line 2", "x is empty"});
    check_refused("m,x,y\n\n1,2,3\r\n1,5,2,3\n", {"line 4", "4 fields"});
    check_refused("m,x,y,name\n1,2,3,\"a\nb\"\n1,2,abc,c\n", {"line 4", "y is 'abc'"});
    check_refused("m x y\n1,5 2 3\n", {"line 2", "decimal comma"});
    check_refused("m;x;y\n1,5;2;3\n1.234;2;3\n", {"line 3", "decimal comma"});
    check_refused("m,x,y\n-1,2,3\n", {"line 2", "mass", "negative"});
    check_refused("m,x,y\n1,nan,3\n", {"line 2", "x must be finite"});
    check_refused("id,m,x,y\n4,1,2,3\n4,1,2,4\n", {"line 3", "also on line 2"});
    check_refused("id,m,x,y\n1.5,1,2,3\n", {"line 2", "whole number"});
    check_refused("x,y,z\n1,2,3\n", {"line 1", "no column named mass"});
    check_refused("m,x,y,vx\n1,2,3,4\n", {"no column named vy"});
    check_refused("m,mass,x,y\n1,2,3,4\n", {"'m' and 'mass'"});
    check_refused("m,x [au],y [km]\n1,2,3\n", {"same unit"});
    check_refused("1 2 3 4 5 6\n", {"line 1", "has 6"});
    check_refused("a b c d e\n1 2 3 4 5\n", {"line 1", "looks like a header"});
    check_refused("1 2\n1 2 3 4 5\n", {"line 1", "whole row"});
    check_refused("1 2 3 4 5\n1 2 3 4\n", {"line 2", "4 fields"});
    check_refusal({"missing.csv", "No such file"}, [] { return read_table("missing.csv"); });
}

TEST_CASE("property: any bodies and names come back bit for bit, under a decimal comma too") {
    const Scratch scratch;
    const std::locale old = std::locale::global({std::locale::classic(), new DecimalComma});
    check_property([&](const std::vector<std::uint64_t>& numbers) {
        const auto name = rc::gen::container<std::string>(
            rc::gen::elementOf(std::string{"a1 \t\r\n,;\"'#=+-@\xC3\xA9"}));
        Bodies<2> bodies;
        for (const std::uint64_t bits : numbers) {
            const auto x = std::bit_cast<double>(bits * 0x9e3779b97f4a7c15);
            if (is_valid(x))
                bodies.add({std::abs(x), {x, -x}, {x / 3, 0}, std::abs(x), 0.1, *name});
        }
        if (!bodies.empty()) bodies.remove(0);
        write_text(scratch.path / "a.csv", bodies);
        RC_ASSERT(bool{read_text<2>(scratch.path / "a.csv") == bodies});
    });
    std::locale::global(old);
}

TEST_CASE("the written form is fixed, and a formula stays text") {
    const Scratch scratch;
    write_text(scratch.path / "a.csv", Bodies<3>{{0.1, {1e22, 2, 3}, {4, 5, 6}, 0, 0, "=SUM(A1)"}});
    CHECK(detail::read_file(scratch.path / "a.csv") ==
          "id,mass,x,y,z,vx,vy,vz,name\n0,0.1,1e+22,2,3,4,5,6,\"'=SUM(A1)\"\n");
}

TEST_CASE("a write that fails leaves the old file whole, and a link stays a link") {
    const Scratch scratch;
    const auto path = scratch.path / "a.csv";
    write_text(path, expected());
    FileReplacement{path}.write("never committed");
    CHECK((read_text(path) == expected()));
    CHECK(std::distance(std::filesystem::directory_iterator{scratch.path}, {}) == 1);
    check_refusal({"cannot write", "No such file"},
                  [&] { write_text(scratch.path / "no" / "a.csv", expected()); });

    std::filesystem::create_symlink(path, scratch.path / "link.csv");
    write_text(scratch.path / "link.csv", Bodies<3>{});
    CHECK(read_text(path).empty());
}

TEST_SUITE_END();
