// The frame loop of a game, without the drawing: a star system kept on screen by a wall.
#include <virial/virial.hpp>

#include <cstdio>

int main() {
    using namespace virial;
    RealTime play{Simulation<3, Direct, Verlet, RadiusPlummer>{star_system(), {.dt = 1.0 / 120}},
                  {.wall = SoftWall{}}};
    play.halve_G(); // The outer bodies now fly out.

    std::size_t impacts = 0;
    for (int frame = 0; frame < 3600; ++frame) {
        play.frame(1.0 / 60); // The measured time since the last frame.
        impacts += play.impacts().size();
        // Draw play.position(i) for each body, play.trails() and play.shockwaves().
    }
    const double books = play.diagnostics().energy() + play.removed_energy();
    std::printf("%zu impacts removed %.1f of energy; the books are off by %.0e\n", impacts,
                play.removed_energy(), books / play.reference_energy() - 1);
}
