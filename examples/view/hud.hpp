#pragma once

#include "renderer.hpp"

#include "controls.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace view {

/// The readouts, the panel, the list of keys and the notices, drawn with Dear ImGui.
class Hud {
public:
    explicit Hud(GLFWwindow* window);
    Hud(const Hud&) = delete;
    Hud& operator=(const Hud&) = delete;
    ~Hud();

    /// Takes in the status of each new picture.
    void observe(const Status& status);
    void show_notice(std::string text);
    void draw(Controls& controls, const Status& status, const Renderer::StageSeconds& gpu,
              Camera& camera);

    [[nodiscard]] static bool takes_keys();

private:
    void draw_readouts(const Status& status, const Renderer::StageSeconds& gpu) const;
    void draw_notice() const;

    std::vector<float> drifts_;
    std::uint64_t measurements_ = 0;
    double reference_ = 0;
    zones::Seconds seconds_{}; ///< Averaged over some frames.
    std::string notice_;
    Clock::time_point notice_time_;
};

} // namespace view
