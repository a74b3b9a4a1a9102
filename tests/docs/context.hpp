#pragma once

// What the code in the docs takes for granted.

#include "compiled/solvers.hpp"

#include <virial/virial.hpp>

#include <glm/glm.hpp>

#include <array>
#include <cstddef>
#include <vector>

using Sim = virial::Simulation<3, virial::Direct, virial::Rk4>;

struct Particle {
    glm::vec3 position, acceleration;
    float mass;
};

extern virial::Bodies<3> bodies;
extern Sim sim;
extern virial::Gravity<3, virial::Fmm, virial::Plummer, float> gravity;
extern virial::RealTime<Sim> play;
extern std::vector<float> x, y, z, m, phi;
extern std::vector<glm::vec3> points, field;
extern double G, mass, seconds_since_last_frame;
extern std::size_t count, trail;
extern bool running;
extern Particle* device_pointer;
extern void* stream;
void draw(const virial::Vector<3>& position);
