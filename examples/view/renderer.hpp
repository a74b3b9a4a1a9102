#pragma once

#include "camera.hpp"
#include "gl.hpp"
#include "picture.hpp"

#include <array>
#include <filesystem>
#include <vector>

namespace view {

/// Draws a picture into a target of high range, adds bloom, and maps the tones. It makes its OpenGL
/// objects for a size of window, and none for a scene.
class Renderer {
public:
    static constexpr std::array stage_names{"bodies", "bloom", "tone mapping"};
    using StageSeconds = std::array<double, stage_names.size()>;

    void load(const Picture& picture);
    /// Leaves the finished image as the target, so that more can be drawn on it.
    void draw(const Picture& picture, const Camera& camera, int width, int height);
    /// Copies that image to the window, or to a PNG file.
    void present() const;
    void save(const std::filesystem::path& path) const;

    [[nodiscard]] StageSeconds seconds() const;
    /// Asks the driver how many objects are alive.
    [[nodiscard]] static int count_objects();

private:
    void resize(int width, int height);
    void draw_bodies(const Picture& picture, const Camera& camera);
    void add_bloom();
    void map_tones();

    gl::Program sphere_{shaders::sphere};
    gl::Program sprite_{shaders::sprite};
    gl::Program ribbon_{shaders::ribbon};
    gl::Program ring_{shaders::ring};
    gl::Program cell_{shaders::cell};
    gl::Program blur_{shaders::blur};
    gl::Program tone_{shaders::tone};
    gl::Stream spheres_{{4, 4}, true};
    gl::Stream sprites_{{4, 4}, false};
    gl::Stream ribbons_{{4, 3, 3}, false};
    gl::Stream rings_{{4, 4}, true};
    gl::Stream cells_{{3, 3}, true};
    gl::Stream nothing_{{}, false};
    /// The scene, then its halves for the bloom, and last the finished image.
    std::vector<gl::Target> targets_;
    std::array<gl::Timer, stage_names.size()> timers_;
    int width_ = 0;
    int height_ = 0;
};

} // namespace view
