#include "hud.hpp"

#include "viewer.hpp"
#include "virial/snapshot_folder.hpp"
#include "window.hpp"

#include <virial/io/file.hpp>

#include <array>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

namespace view {
namespace {

namespace fs = std::filesystem;

class Viewer {
public:
    explicit Viewer(const cli::Options& options)
        : window_(options.size[0], options.size[1], !options.frames), controls_{options} {
        controls_.runner.make_frame(0, controls_.look, picture_);
        take_picture();
    }

    void run() {
        glfwSetWindowUserPointer(window_, this);
        controls_.runner.start();
        while (!controls_.quit && glfwWindowShouldClose(window_) == GLFW_FALSE) {
            const auto start = Clock::now();
            glfwPollEvents();
            if (controls_.runner.exchange(controls_.look, picture_, controls_.notices))
                take_picture();
            for (const std::string& notice : std::exchange(controls_.notices, {})) {
                cli::note(notice);
                hud_.show_notice(notice);
            }
            std::array<int, 2> size{};
            glfwGetFramebufferSize(window_, &size[0], &size[1]);
            if (size[0] > 0 && size[1] > 0) {
                draw(size);
                renderer_.present();
                glfwSwapBuffers(window_);
            }
            // For a display that does not wait for its refresh.
            std::this_thread::sleep_until(start + std::chrono::milliseconds{4});
        }
        controls_.runner.stop();
    }

    /// Simulates and draws in turn, so that the frames do not depend on the machine's speed.
    void run_frames(int frames, double rate, std::array<int, 2> size, const fs::path& folder) {
        for (int frame = 0; frame < frames; ++frame) {
            controls_.runner.make_frame(1 / rate, controls_.look, picture_);
            take_picture();
            if (folder.empty() && frame + 1 < frames) continue;
            // The HUD takes two passes to find its size.
            for (int pass = frame == 0 || folder.empty() ? 0 : 2; pass < 3; ++pass) {
                draw(size);
                glFinish();
            }
            if (!folder.empty())
                save(folder / cli::numbered("frame", static_cast<std::size_t>(frame), ".png"));
        }
    }

    void save(const fs::path& file) const { renderer_.save(file); }

    [[nodiscard]] cli::Report report() const {
        const Status& status = picture_.status;
        cli::Report report{{"input", status.title},
                           {"bodies", status.bodies},
                           {"time", status.time},
                           {"scale", status.clock.scale()},
                           {"paused", status.clock.is_paused()},
                           {"kinetic_energy", status.kinetic_energy}};
        if (status.G && status.stability)
            report.update({{"G", *status.G},
                           {"energy_drift", status.stability->drift()},
                           {"solver", status.solver},
                           {"integrator", status.integrator}});
        for (std::size_t i = 0; i < zones::names.size(); ++i)
            report["seconds"][std::string{zones::names[i]}] = status.seconds[i];
        report["gl_objects"] = Renderer::count_objects();
        return report;
    }

private:
    static GLFWwindow* with_keys(GLFWwindow* window) {
        glfwSetKeyCallback(
            window, [](GLFWwindow* from, int key, int /*scancode*/, int action, int modifiers) {
                auto* const self = static_cast<Viewer*>(glfwGetWindowUserPointer(from));
                if (self == nullptr || action != GLFW_PRESS || Hud::takes_keys()) return;
                for (const Key& known : keys)
                    if (known.key == key && known.modifiers == modifiers)
                        known.act(self->controls_, self->picture_.status);
            });
        return window;
    }

    void take_picture() {
        renderer_.load(picture_);
        hud_.observe(picture_.status);
        if (std::exchange(title_, picture_.status.title) != picture_.status.title) {
            camera_ = Camera::for_dimension(picture_.status.dim);
            glfwSetWindowTitle(window_, ("virial: " + title_).c_str());
        }
        if (picture_.followed) camera_.target = *picture_.followed;
    }

    void draw(std::array<int, 2> size) {
        renderer_.draw(picture_, camera_, size[0], size[1]);
        hud_.draw(controls_, picture_.status, renderer_.seconds(), camera_);
        if (const GLenum error = glGetError(); error != GL_NO_ERROR)
            virial::fail("OpenGL reports the error ", error);
    }

    Window window_;
    Controls controls_;
    Renderer renderer_;
    Hud hud_{with_keys(window_)}; ///< ImGui passes the keys on to the callback that it finds.
    Picture picture_;
    Camera camera_;
    std::string title_;
};

/// Checks where the pictures go, and makes the folder if that is what they go in.
fs::path prepare_folder(const cli::Options& options) {
    fs::path path = options.screenshot;
    if (path.empty()) return {};
    if (path.extension() == ".png" || path.extension() == ".PNG") {
        const virial::FileReplacement trial{path};
        return {};
    }
    if (!options.frames || (path.has_extension() && !fs::is_directory(path)))
        virial::fail("--screenshot takes a .png file, or with --frames a folder, but got ",
                     path.string());
    if (fs::exists(path / cli::numbered("frame", 0, ".png")))
        virial::fail(path.string(), " already holds frames; remove them or name another folder");
    return path;
}

} // namespace

cli::Report show(const cli::Options& options) {
    const fs::path folder = prepare_folder(options);
    Viewer viewer{options};
    if (!folder.empty()) cli::make_folder(folder);
    if (options.frames)
        viewer.run_frames(*options.frames, options.frame_rate, options.size, folder);
    else viewer.run();
    if (folder.empty() && !options.screenshot.empty()) viewer.save(options.screenshot);
    return viewer.report();
}

} // namespace view
