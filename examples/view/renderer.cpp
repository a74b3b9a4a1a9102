#include "renderer.hpp"

#include <virial/io/file.hpp>

#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <new>
#include <string>

namespace view {

void Renderer::load(const Picture& picture) {
    spheres_.load(picture.spheres);
    sprites_.load(picture.sprites);
    ribbons_.load(picture.ribbons);
    rings_.load(picture.rings);
    cells_.load(picture.cells);
}

void Renderer::resize(int width, int height) {
    width_ = width;
    height_ = height;
    targets_.clear();
    targets_.emplace_back(width, height, GL_RGBA16F, true);
    for (int half = 1; half == 1 || std::min(width, height) >> half >= 8; ++half)
        targets_.emplace_back(std::max(1, width >> half), std::max(1, height >> half), GL_RGBA16F);
    targets_.emplace_back(width, height, GL_RGBA8);
}

void Renderer::draw(const Picture& picture, const Camera& camera, int width, int height) {
    if (width != width_ || height != height_) resize(width, height);
    timers_[0].time([&] { draw_bodies(picture, camera); });
    timers_[1].time([&] { add_bloom(); });
    timers_[2].time([&] { map_tones(); });
}

void Renderer::draw_bodies(const Picture& picture, const Camera& camera) {
    const auto height = static_cast<float>(height_);
    const auto use = [&](const gl::Program& program) {
        program.use();
        program.set("view", camera.view());
        program.set("projection", camera.projection(static_cast<float>(width_) / height));
        program.set("nearness", std::min(1.0F, camera.distance / Camera{}.distance));
        program.set("pixel", 2 / (Camera::focal_length * height));
    };
    targets_.front().draw_into();
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    use(sphere_);
    sphere_.set("light", picture.light);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, spheres_.bind());

    glDepthMask(GL_FALSE);
    glBlendFunc(GL_ONE, GL_ONE);
    use(ribbon_);
    ribbons_.bind();
    glMultiDrawArrays(GL_TRIANGLE_STRIP, picture.ribbon_starts.data(), picture.ribbon_counts.data(),
                      static_cast<GLsizei>(picture.ribbon_starts.size()));
    use(ring_);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, rings_.bind());
    use(cell_);
    cell_.set("brightness",
              std::min(1.0F, 4 / std::sqrt(static_cast<float>(picture.cells.size() + 1))));
    glDrawArraysInstanced(GL_LINES, 0, 24, cells_.bind());

    // The sprites together give about the same light, whatever their number and the zoom.
    const auto count = static_cast<float>(picture.sprites.size() + 1);
    const float size =
        std::max(3.0F, height / 720 * std::clamp(7 * std::pow(2e4F / count, 0.25F), 3.0F, 10.0F));
    const float spread = height / size * Camera{}.distance / camera.distance;
    use(sprite_);
    sprite_.set("size", size);
    sprite_.set("brightness", std::clamp(1.1F * spread * spread / count, 0.01F, 3.0F));
    glEnable(GL_PROGRAM_POINT_SIZE);
    glDrawArrays(GL_POINTS, 0, sprites_.bind());
    glDisable(GL_DEPTH_TEST);
}

void Renderer::add_bloom() {
    const auto blur = [&](std::size_t from, std::size_t to) {
        targets_[to].draw_into();
        targets_[from].sample_as(0);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    };
    const std::size_t smallest = targets_.size() - 2;
    nothing_.bind();
    blur_.use();
    glDisable(GL_BLEND);
    for (std::size_t i = 0; i < smallest; ++i) blur(i, i + 1);
    glEnable(GL_BLEND);
    glBlendColor(0, 0, 0, 0.68F);
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    for (std::size_t i = smallest; i > 1; --i) blur(i, i - 1);
    glDisable(GL_BLEND);
}

void Renderer::map_tones() {
    targets_.back().draw_into();
    targets_[1].sample_as(1);
    targets_[0].sample_as(0);
    tone_.use();
    tone_.set("bloom", 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Renderer::present() const {
    targets_.back().draw_into();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width_, height_, 0, 0, width_, height_, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
}

void Renderer::save(const std::filesystem::path& path) const {
    std::vector<unsigned char> pixels(3 * static_cast<std::size_t>(width_) *
                                      static_cast<std::size_t>(height_));
    targets_.back().draw_into();
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width_, height_, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    std::string png;
    const auto append = [](void* to, void* bytes, int count) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(bytes),
                                              static_cast<std::size_t>(count));
    };
    stbi_flip_vertically_on_write(1);
    if (stbi_write_png_to_func(append, &png, width_, height_, 3, pixels.data(), 3 * width_) == 0)
        throw std::bad_alloc{};
    virial::FileReplacement file{path};
    file.write(png);
    file.commit();
}

Renderer::StageSeconds Renderer::seconds() const {
    return {timers_[0].seconds(), timers_[1].seconds(), timers_[2].seconds()};
}

int Renderer::count_objects() {
    int count = 0;
    for (GLuint name = 1; name < 1 << 16; ++name)
        for (const auto exists : {glIsBuffer, glIsTexture, glIsVertexArray, glIsFramebuffer,
                                  glIsRenderbuffer, glIsProgram, glIsShader, glIsQuery})
            count += exists(name);
    return count;
}

} // namespace view
