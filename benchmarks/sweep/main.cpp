// An argument keeps only the rows that contain it. A second is the most bodies.
#include "sweep.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>

namespace sweep {

using namespace virial;

namespace {
std::string wanted;
std::size_t limit = large;
} // namespace

void row(const std::string& feature, const char* yardstick, std::size_t most,
         const std::function<Times(std::size_t)>& measure) {
    if (feature.find(wanted) == std::string::npos) return;
    std::printf("| %s | %s |", feature.c_str(), yardstick);
    for (std::size_t count = 10; count <= large; count *= 100) {
        if (count <= std::min(most, limit)) {
            const Times times = measure(count);
            const double ratio = times.own / times.least;
            std::printf(ratio >= 2.05 ? " **%.1f**" : " %.1f", ratio);
            if (!wanted.empty())
                std::printf(" (%.3g ns a body)", 1e9 * times.own / static_cast<double>(count));
        }
        std::fputs(" |", stdout);
        std::fflush(stdout);
    }
    std::puts("");
}

const Bodies<3>& cluster(std::size_t count) {
    static std::map<std::size_t, Bodies<3>> made;
    Bodies<3>& all = made[count];
    if (!all.empty()) return all;
    const Bodies<3> even = king_sphere({.count = count, .seed = 77, .depth = 9});
    Random random{5};
    for (std::size_t i = 0; i < count; ++i) {
        Body<3> body = even[i];
        body.mass *= 0.3 * std::pow(random.uniform(), -0.7);
        body.position += 0.01 * random.uniform() * random.direction<3>();
        body.radius = 1e-7 * random.uniform();
        body.softening = 2 * softening * random.uniform();
        all.add(body);
    }
    return all;
}

const Bodies<3>& planets(std::size_t count) {
    static std::map<std::size_t, Bodies<3>> made;
    Bodies<3>& all = made[count];
    if (all.empty()) all = solar_system(1);
    Random random{6};
    while (all.size() < count) {
        const Orbit orbit = to_state({.semi_major_axis = 2.2 + random.uniform(),
                                      .eccentricity = 0.2 * random.uniform(),
                                      .inclination = 0.3 * random.uniform(),
                                      .true_anomaly = 6.28 * random.uniform()},
                                     all.masses()[0]);
        all.add({0, orbit.position, orbit.velocity});
    }
    return all;
}

} // namespace sweep

int main(int argc, char** argv) {
    if (argc > 1) sweep::wanted = argv[1];
    if (argc > 2) sweep::limit = std::strtoull(argv[2], nullptr, 10);
    std::puts("| Feature | Against | 10 | 1,000 | 1e5 | 1e7 |\n|---|---|---|---|---|---|");
    sweep::forces();
    sweep::steps();
    sweep::bodies();
}
