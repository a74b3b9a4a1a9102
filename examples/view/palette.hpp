#pragma once

#include "picture.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace view {

inline Vec colour_of_component(std::size_t number) {
    static const std::array<Vec, 8> colours{Vec{1.0F, 0.58F, 0.2F},  Vec{0.12F, 0.42F, 1.0F},
                                            Vec{1.0F, 0.16F, 0.3F},  Vec{0.08F, 0.85F, 0.65F},
                                            Vec{0.6F, 0.25F, 1.0F},  Vec{0.95F, 0.75F, 0.12F},
                                            Vec{0.15F, 0.75F, 1.0F}, Vec{1.0F, 0.3F, 0.08F}};
    return colours[number == 0 ? 0 : 1 + (number - 1) % (colours.size() - 1)];
}

/// From blue at rest to gold at twice the root mean square speed.
inline Vec colour_of_speed(float share_of_rms) {
    static const std::array<Vec, 5> colours{Vec{0.03F, 0.14F, 1.0F}, Vec{0.07F, 0.28F, 1.1F},
                                            Vec{0.45F, 0.42F, 0.85F}, Vec{1.5F, 0.5F, 0.1F},
                                            Vec{1.6F, 0.85F, 0.25F}};
    const float place = std::clamp(2 * share_of_rms, 0.0F, 3.999F);
    const auto below = static_cast<std::size_t>(place);
    return colours[below] +
           (place - static_cast<float>(below)) * (colours[below + 1] - colours[below]);
}

} // namespace view
