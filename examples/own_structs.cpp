// A debris ring in an engine that owns its bodies and its loop, and asks only for forces.
#include <virial/virial.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

struct Vec3 {
    float x, y, z;
};

struct Rock {
    Vec3 position, velocity, acceleration;
    float mass;
};

int main() {
    std::vector<Rock> rocks{{.position{}, .velocity{}, .acceleration{}, .mass = 1}};
    for (int i = 0; i < 2000; ++i) {
        const float angle = 2.39996F * static_cast<float>(i);
        const float r = 1 + static_cast<float>(i) / 4000;
        const float speed = 1 / std::sqrt(r);
        rocks.push_back({{r * std::cos(angle), r * std::sin(angle), 0},
                         {-speed * std::sin(angle), speed * std::cos(angle), 0},
                         {},
                         1e-7F});
    }

    using virial::view;
    virial::Gravity<3, virial::BarnesHut, virial::Plummer, float> gravity{
        {.softening = {.length = 0.01}}};
    const auto advance = [](Vec3& value, const Vec3& rate) {
        constexpr float dt = 1.0F / 60;
        value = {value.x + dt * rate.x, value.y + dt * rate.y, value.z + dt * rate.z};
    };
    for (int frame = 0; frame < 377; ++frame) {
        gravity.accelerations(view(rocks, &Rock::position), view(rocks, &Rock::mass),
                              view(rocks, &Rock::acceleration));
        for (Rock& rock : rocks) {
            advance(rock.velocity, rock.acceleration);
            advance(rock.position, rock.velocity);
        }
    }
    std::printf("after one orbit, the rock from (1, 0) is at (%.2f, %.2f)\n", rocks[1].position.x,
                rocks[1].position.y);
}
