#pragma once

#include "runner.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace view {

/// What keys and the panel act on.
struct Controls {
    cli::Options options;
    Runner runner{options};
    Look look{};
    bool show_hud = !options.no_hud;
    bool show_keys = false;
    bool quit = false;
    std::vector<std::string> notices{}; ///< Not yet shown.

    /// Only the method, the dimension and the threads carry over.
    void switch_to(std::string_view preset) {
        const cli::Options last = std::exchange(options, {});
        options.input = virial::detail::join(cli::preset_prefix, preset);
        options.solver = last.solver;
        options.integrator = last.integrator;
        options.tolerance = last.tolerance;
        options.theta = last.theta;
        if (cli::exists_in_2d(preset)) options.dim = last.dim;
        options.threads = last.threads;
        look.follow = -1;
        runner.post([next = options](Runner& running) {
            running.open(next);
            return next.input;
        });
    }

    void switch_to_next() {
        const auto* const now = std::ranges::find_if(cli::presets, [&](std::string_view name) {
            return options.input == virial::detail::join(cli::preset_prefix, name);
        });
        switch_to(now + 1 < cli::presets.end() ? now[1] : cli::presets[0]);
    }

    void apply_method(const std::string& notice) {
        runner.post([method = options, notice](Runner& running) {
            running.scene().set_method(method);
            return notice;
        });
    }

    void change_speed(bool up) {
        runner.post([up](Runner& running) {
            virial::FrameClock& clock = running.scene().clock();
            up ? clock.faster() : clock.slower();
            return virial::detail::join("speed ", clock.speed(), "x");
        });
    }

    void change_G(bool up) {
        runner.post([up](Runner& running) {
            return virial::detail::join("G = ", running.scene().change_G(up));
        });
    }

    void pause() {
        runner.post([](Runner& running) {
            virial::FrameClock& clock = running.scene().clock();
            clock.set_paused(!clock.is_paused());
            return clock.is_paused() ? "paused" : "running";
        });
    }

    void reverse() {
        runner.post([](Runner& running) {
            running.scene().clock().reverse();
            return running.scene().clock().is_reversed() ? "time runs backward"
                                                         : "time runs forward";
        });
    }

    void toggle(bool& flag, const char* on, const char* off) {
        flag = !flag;
        notices.emplace_back(flag ? on : off);
    }

    /// Goes through the bodies, and then to none.
    void follow_next(std::size_t bodies) {
        look.follow = look.follow + 1 < static_cast<int>(bodies) ? look.follow + 1 : -1;
        notices.push_back(look.follow < 0 ? "following no body"
                                          : virial::detail::join("following body ", look.follow));
    }
};

/// GLFW names a key by its place on a US keyboard, whatever the layout.
struct Key {
    int key;
    int modifiers;
    const char* label;
    const char* effect;
    void (*act)(Controls&, const Status&);
};

inline constexpr std::array keys{
    Key{GLFW_KEY_SPACE, 0, "Space", "pause", [](Controls& c, const Status&) { c.pause(); }},
    Key{GLFW_KEY_PERIOD, 0, ".", "double the speed",
        [](Controls& c, const Status&) { c.change_speed(true); }},
    Key{GLFW_KEY_COMMA, 0, ",", "halve the speed",
        [](Controls& c, const Status&) { c.change_speed(false); }},
    Key{GLFW_KEY_PERIOD, GLFW_MOD_SHIFT, "Shift+.", "double G",
        [](Controls& c, const Status&) { c.change_G(true); }},
    Key{GLFW_KEY_COMMA, GLFW_MOD_SHIFT, "Shift+,", "halve G",
        [](Controls& c, const Status&) { c.change_G(false); }},
    Key{GLFW_KEY_G, GLFW_MOD_CONTROL | GLFW_MOD_SHIFT, "Ctrl+Shift+G", "reverse time",
        [](Controls& c, const Status&) { c.reverse(); }},
    Key{GLFW_KEY_N, 0, "N", "next preset", [](Controls& c, const Status&) { c.switch_to_next(); }},
    Key{GLFW_KEY_F, 0, "F", "follow the next body",
        [](Controls& c, const Status& status) { c.follow_next(status.bodies); }},
    Key{GLFW_KEY_F, GLFW_MOD_SHIFT, "Shift+F", "follow no body",
        [](Controls& c, const Status&) { c.follow_next(0); }},
    Key{GLFW_KEY_T, 0, "T", "show the tree's cells",
        [](Controls& c, const Status&) { c.toggle(c.look.cells, "cells shown", "cells hidden"); }},
    Key{GLFW_KEY_C, 0, "C", "colour by speed or component",
        [](Controls& c, const Status&) {
            c.toggle(c.look.by_speed, "colour by speed", "colour by component");
        }},
    Key{GLFW_KEY_F1, 0, "F1", "show the HUD",
        [](Controls& c, const Status&) { c.toggle(c.show_hud, "HUD shown", "HUD hidden"); }},
    Key{GLFW_KEY_F2, 0, "F2", "list the keys",
        [](Controls& c, const Status&) { c.toggle(c.show_keys, "keys shown", "keys hidden"); }},
    Key{GLFW_KEY_ESCAPE, 0, "Esc", "quit", [](Controls& c, const Status&) { c.quit = true; }}};

} // namespace view
