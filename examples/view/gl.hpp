#pragma once

// Owners of OpenGL objects.

#include "shaders.hpp"

#include <virial/core/error.hpp>

#include <Eigen/Core>
#include <epoxy/gl.h>

#include <array>
#include <cstddef>
#include <initializer_list>
#include <utility>
#include <vector>

namespace view::gl {

class Object {
public:
    using Create = void (*)(GLsizei, GLuint*);
    using Destroy = void (*)(GLsizei, const GLuint*);

    Object(Create create, Destroy destroy) : destroy_(destroy) { create(1, &name_); }
    Object(Object&& other) noexcept
        : name_(std::exchange(other.name_, 0)), destroy_(other.destroy_) {}
    Object& operator=(Object&&) = delete;
    ~Object() { destroy_(1, &name_); }

    operator GLuint() const { return name_; }

private:
    GLuint name_ = 0;
    Destroy destroy_;
};

/// Both stages are in one source, which tells them apart by VERTEX.
class Program {
public:
    explicit Program(const char* source) {
        for (const bool vertex : {true, false}) {
            const std::array parts{"#version 330 core\n", vertex ? "#define VERTEX\n" : "",
                                   shaders::common, source};
            const GLuint shader = glCreateShader(vertex ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
            glShaderSource(shader, parts.size(), parts.data(), nullptr);
            glCompileShader(shader);
            glAttachShader(name_, shader);
            glDeleteShader(shader);
        }
        glLinkProgram(name_);
        GLint linked = 0;
        glGetProgramiv(name_, GL_LINK_STATUS, &linked);
        if (linked != 0) return;
        std::array<char, 1000> log{};
        glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
        virial::fail("the OpenGL driver rejects a shader: ", log.data());
    }

    void use() const { glUseProgram(name_); }
    void set(const char* name, int value) const { glUniform1i(place(name), value); }
    void set(const char* name, float value) const { glUniform1f(place(name), value); }
    void set(const char* name, const Eigen::Vector3f& value) const {
        glUniform3fv(place(name), 1, value.data());
    }
    void set(const char* name, const Eigen::Matrix4f& value) const {
        glUniformMatrix4fv(place(name), 1, GL_FALSE, value.data());
    }

private:
    [[nodiscard]] GLint place(const char* name) const { return glGetUniformLocation(name_, name); }

    Object name_{[](GLsizei, GLuint* name) { *name = glCreateProgram(); },
                 [](GLsizei, const GLuint* name) { glDeleteProgram(*name); }};
};

/// Records of floats, each a vertex or an instance.
class Stream {
public:
    /// `widths` are the floats in each field.
    Stream(std::initializer_list<int> widths, bool instanced) {
        glBindVertexArray(layout_);
        glBindBuffer(GL_ARRAY_BUFFER, buffer_);
        int stride = 0;
        for (const int width : widths) stride += width * int{sizeof(float)};
        GLuint field = 0;
        std::size_t offset = 0;
        for (const int width : widths) {
            glEnableVertexAttribArray(field);
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            const auto* const start = reinterpret_cast<const void*>(offset);
            glVertexAttribPointer(field, width, GL_FLOAT, GL_FALSE, stride, start);
            glVertexAttribDivisor(field++, instanced ? 1 : 0);
            offset += static_cast<std::size_t>(width) * sizeof(float);
        }
    }

    template <class Record>
    void load(const std::vector<Record>& records) {
        count_ = static_cast<GLsizei>(records.size());
        glBindBuffer(GL_ARRAY_BUFFER, buffer_);
        glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(records.size() * sizeof(Record)),
                     records.data(), GL_STREAM_DRAW);
    }

    /// Returns the number of records.
    GLsizei bind() const { // NOLINT(modernize-use-nodiscard)
        glBindVertexArray(layout_);
        return count_;
    }

private:
    Object layout_{glGenVertexArrays, glDeleteVertexArrays};
    Object buffer_{glGenBuffers, glDeleteBuffers};
    GLsizei count_ = 0;
};

/// A texture to draw into.
class Target {
public:
    Target(int width, int height, GLint format, bool with_depth = false)
        : width_(width), height_(height) {
        glBindTexture(GL_TEXTURE_2D, texture_);
        glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, nullptr);
        for (const GLenum filter :
             std::array<GLenum, 2>{GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
            glTexParameteri(GL_TEXTURE_2D, filter, GL_LINEAR);
        for (const GLenum wrap : std::array<GLenum, 2>{GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
            glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
        draw_into();
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
        if (with_depth) {
            glBindRenderbuffer(GL_RENDERBUFFER, depth_);
            glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH_COMPONENT24, width, height);
            glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER, depth_);
        }
        if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
            virial::fail("OpenGL cannot draw a picture of ", width, " by ", height, " pixels");
    }

    void draw_into() const {
        glBindFramebuffer(GL_FRAMEBUFFER, frame_);
        glViewport(0, 0, width_, height_);
    }
    void sample_as(GLenum unit) const {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, texture_);
    }

private:
    Object frame_{glGenFramebuffers, glDeleteFramebuffers};
    Object texture_{glGenTextures, glDeleteTextures};
    Object depth_{glGenRenderbuffers, glDeleteRenderbuffers};
    int width_;
    int height_;
};

/// The time that the GPU takes for a stage. It is read frames later, so that nothing waits.
class Timer {
public:
    void time(const auto& draw) {
        GLint is_ready = 1;
        if (is_pending_) glGetQueryObjectiv(query_, GL_QUERY_RESULT_AVAILABLE, &is_ready);
        if (is_ready == 0) return draw();
        if (is_pending_) glGetQueryObjectui64v(query_, GL_QUERY_RESULT, &nanoseconds_);
        glBeginQuery(GL_TIME_ELAPSED, query_);
        draw();
        glEndQuery(GL_TIME_ELAPSED);
        is_pending_ = true;
    }
    [[nodiscard]] double seconds() const { return 1e-9 * static_cast<double>(nanoseconds_); }

private:
    Object query_{glGenQueries, glDeleteQueries};
    GLuint64 nanoseconds_ = 0;
    bool is_pending_ = false;
};

} // namespace view::gl
