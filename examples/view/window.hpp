#pragma once

#include <virial/core/error.hpp>

#include <epoxy/gl.h>

#include <GLFW/glfw3.h>

#include <memory>

namespace view {

/// A window with a current OpenGL 3.3 context.
class Window {
public:
    Window(int width, int height, bool visible) {
        if (glfwInit() == GLFW_FALSE)
            virial::fail("there is no display to open a window on; to draw into files, run it "
                         "under xvfb-run");
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
        glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
        handle_.reset(glfwCreateWindow(width, height, "virial", nullptr, nullptr));
        if (!handle_) virial::fail("the display does not offer OpenGL 3.3");
        glfwMakeContextCurrent(handle_.get());
        glfwSwapInterval(visible ? 1 : 0);
    }

    operator GLFWwindow*() const { return handle_.get(); }

private:
    std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> handle_{
        nullptr, [](GLFWwindow* /*all*/) { glfwTerminate(); }};
};

} // namespace view
