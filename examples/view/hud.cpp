#include "hud.hpp"

#include <virial/integrators/any_integrator.hpp>

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cstddef>
#include <optional>
#include <utility>

namespace view {
namespace {

using virial::detail::join;

constexpr std::size_t plot_points = 600;
constexpr float margin = 12;

/// A window of its content's size at a place on the screen, given in shares of it.
bool begin_at(const char* name, ImVec2 place, ImGuiWindowFlags flags) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(
        {margin + place.x * (screen.x - 2 * margin), margin + place.y * (screen.y - 2 * margin)},
        ImGuiCond_Always, place);
    return ImGui::Begin(name, nullptr,
                        flags | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove |
                            ImGuiWindowFlags_NoFocusOnAppearing);
}
void begin_overlay(const char* name, ImVec2 place) {
    begin_at(name, place, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs);
}

void label(const char* text) {
    ImGui::TextDisabled("%-15s", text);
    ImGui::SameLine();
}

std::optional<std::string> choose(const char* name, const std::string& now, const auto& choices) {
    std::optional<std::string> chosen;
    if (!ImGui::BeginCombo(name, now.c_str())) return chosen;
    for (const auto& choice : choices)
        if (const std::string text{choice}; ImGui::Selectable(text.c_str(), text == now))
            chosen = text;
    ImGui::EndCombo();
    return chosen;
}

void draw_method(Controls& controls, const Status& status) {
    cli::Options& options = controls.options;
    if (const auto solver =
            choose("solver", status.solver, std::array{"auto", "direct", "barnes-hut", "fmm"})) {
        options.solver = *solver;
        options.theta = *solver == "barnes-hut" ? std::optional{0.6} : std::nullopt;
        options.tolerance.reset();
        controls.apply_method(join("solver ", *solver));
    }
    const auto slide = [&](const char* name, std::optional<double>& value, double low,
                           double high) {
        double shown = value.value_or(1e-2);
        if (ImGui::SliderScalar(name, ImGuiDataType_Double, &shown, &low, &high,
                                low < 0.01 ? "%.5f" : "%.2f",
                                ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
            value = shown;
        if (ImGui::IsItemDeactivatedAfterEdit())
            controls.apply_method(join(name, " ", value.value_or(shown)));
    };
    if (options.theta) slide("theta", options.theta, 0.1, 1.5);
    else if (status.solver != "direct") slide("tolerance", options.tolerance, 1e-5, 1e-1);
    if (const auto integrator =
            choose("integrator", status.integrator, virial::AnyIntegrator::names())) {
        options.integrator = *integrator;
        controls.apply_method(join("integrator ", *integrator));
    }
}

void draw_panel(Controls& controls, const Status& status) {
    if (begin_at("Settings", {1, 0}, 0)) {
        ImGui::PushItemWidth(12 * ImGui::GetFontSize());
        const std::string now = status.title.starts_with(cli::preset_prefix)
                                    ? status.title.substr(cli::preset_prefix.size())
                                    : "";
        if (const auto preset = choose("preset", now, cli::presets)) controls.switch_to(*preset);
        if (status.G) draw_method(controls, status);
        ImGui::SliderFloat("trails", &controls.look.trail_seconds, 0.5F, 30, "%.1f s",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
        if (ImGui::InputInt("follow", &controls.look.follow))
            controls.look.follow =
                std::clamp(controls.look.follow, -1, static_cast<int>(status.bodies) - 1);
        ImGui::Checkbox("colour by speed", &controls.look.by_speed);
        ImGui::Checkbox("cells of the tree", &controls.look.cells);
        ImGui::PopItemWidth();
    }
    ImGui::End();
}

void draw_keys() {
    begin_overlay("Keys", {0.5F, 0.5F});
    const auto row = [](const char* key, const char* effect) {
        label(key);
        ImGui::TextUnformatted(effect);
    };
    for (const Key& key : keys) row(key.label, key.effect);
    row("Drag", "turn the camera");
    row("Right drag", "move it");
    row("Wheel", "zoom");
    ImGui::TextDisabled("Keys are named by their place on a US keyboard.");
    ImGui::End();
}

void draw_stability(const virial::Stability& stability) {
    using enum virial::Stability::State;
    label("energy");
    const double percent = std::clamp(100 * stability.drift(), -1e9, 1e9);
    if (stability.state() == stable)
        ImGui::TextColored({0.35F, 0.95F, 0.45F, 1}, "stable %+.2g%%", percent);
    else if (stability.state() == damping)
        ImGui::TextColored({1, 0.85F, 0.2F, 1}, "damping, %.0f%% left", 100 * stability.retained());
    else ImGui::TextColored({1, 0.3F, 0.25F, 1}, "divergent %+.3g%%", percent);
}

void steer(Camera& camera) {
    const ImGuiIO& io = ImGui::GetIO();
    if (io.WantCaptureMouse) return;
    const float right = io.MouseDelta.x / io.DisplaySize.y;
    const float down = io.MouseDelta.y / io.DisplaySize.y;
    if (io.MouseDown[0]) camera.turn(4 * right, 4 * down);
    if (io.MouseDown[1]) camera.pan(right, down);
    camera.zoom(io.MouseWheel);
}

} // namespace

Hud::Hud(GLFWwindow* window) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowRounding = 6;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.WindowPadding = {12, 10};
    for (const ImGuiCol part :
         {ImGuiCol_WindowBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TitleBgCollapsed})
        style.Colors[part] = {0.06F, 0.07F, 0.12F, 0.72F};
    style.Colors[ImGuiCol_TextDisabled] = {0.55F, 0.6F, 0.72F, 1};
    style.Colors[ImGuiCol_FrameBg] = style.Colors[ImGuiCol_Button] = {0.16F, 0.2F, 0.33F, 0.6F};
    style.Colors[ImGuiCol_PlotLines] = {0.45F, 0.75F, 1, 1};
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
}

Hud::~Hud() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

bool Hud::takes_keys() { return ImGui::GetIO().WantTextInput; }

void Hud::observe(const Status& status) {
    for (std::size_t i = 0; i < seconds_.size(); ++i)
        seconds_[i] += 0.1 * (status.seconds[i] - seconds_[i]);
    if (!status.stability) return;
    if (std::exchange(reference_, status.stability->reference) != status.stability->reference)
        drifts_.clear();
    if (std::exchange(measurements_, status.measurements) == status.measurements) return;
    if (drifts_.size() == plot_points) drifts_.erase(drifts_.begin());
    drifts_.push_back(static_cast<float>(std::clamp(status.stability->drift(), -1e9, 1e9)));
}

void Hud::show_notice(std::string text) {
    notice_ = std::move(text);
    notice_time_ = Clock::now();
}

void Hud::draw(Controls& controls, const Status& status, const Renderer::StageSeconds& gpu,
               Camera& camera) {
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    steer(camera);
    if (controls.show_hud) {
        draw_readouts(status, gpu);
        draw_panel(controls, status);
    }
    if (controls.show_keys) draw_keys();
    draw_notice();
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Hud::draw_readouts(const Status& status, const Renderer::StageSeconds& gpu) const {
    begin_overlay("Readouts", {0, 0});
    const auto row = [](const char* name, const char* format, auto... values) {
        label(name);
        ImGui::Text(format, values...);
    };
    row("bodies", "%zu", status.bodies);
    row("time", "%.5g", status.time);
    row("speed", "%.3gx%s", status.clock.scale(), status.clock.is_paused() ? ", paused" : "");
    if (status.clock.is_reversed()) {
        ImGui::SameLine();
        ImGui::TextColored({1, 0.5F, 1, 1}, "<< reverse");
    }
    row("kinetic energy", "%.5g", status.kinetic_energy);
    if (status.G) row("G", "%.6g", *status.G);
    if (status.stability) {
        draw_stability(*status.stability);
        ImGui::PlotLines("##drift", drifts_.data(), static_cast<int>(drifts_.size()), 0, nullptr,
                         FLT_MAX, FLT_MAX, {19 * ImGui::GetFontSize(), 3 * ImGui::GetFontSize()});
    }
    for (std::size_t i = 0; i < seconds_.size(); ++i)
        row(std::string{zones::names[i]}.c_str(), "%7.3f ms CPU", 1e3 * seconds_[i]);
    row("picture", "%7.3f ms CPU", 1e3 * status.painting_seconds);
    for (std::size_t i = 0; i < gpu.size(); ++i)
        row(Renderer::stage_names[i], "%7.3f ms GPU", 1e3 * gpu[i]);
    ImGui::TextDisabled("F2 lists the keys");
    ImGui::End();
}

void Hud::draw_notice() const {
    // Long enough to read.
    const double left =
        1.5 + 0.04 * static_cast<double>(notice_.size()) - seconds_since(notice_time_);
    if (notice_.empty() || left <= 0) return;
    ImGui::PushStyleVar(ImGuiStyleVar_Alpha, static_cast<float>(std::min(1.0, 2 * left)));
    begin_overlay("Notice", {0.5F, 0.95F});
    ImGui::TextUnformatted(notice_.c_str());
    ImGui::End();
    ImGui::PopStyleVar();
}

} // namespace view
