#pragma once

#include "picture.hpp"

#include <Eigen/Geometry>

#include <algorithm>
#include <cmath>

namespace view {

/// It orbits a point, with z up.
struct Camera {
    /// 1 / tan of half the vertical angle of view.
    static constexpr float focal_length = 2.75F;

    Vec target = Vec::Zero();
    float distance = 2.7F;
    float azimuth = -0.9F;
    float elevation = 0.75F;

    static Camera for_dimension(int dim) {
        return dim == 3 ? Camera{}
                        : Camera{.distance = 3.3F, .azimuth = -1.5708F, .elevation = 1.5707F};
    }

    void turn(float right, float down) {
        azimuth -= right;
        elevation = std::clamp(elevation + down, -1.5707F, 1.5707F);
    }
    /// By shares of the picture's height.
    void pan(float right, float down) {
        target += 2 * distance / focal_length * (rotation().transpose() * Vec{-right, down, 0});
    }
    void zoom(float clicks) {
        distance = std::clamp(distance * std::pow(0.87F, clicks), 1e-3F, 1e3F);
    }

    [[nodiscard]] Eigen::Matrix4f view() const {
        return (Eigen::Translation3f{0, 0, -distance} * Eigen::Affine3f{rotation()} *
                Eigen::Translation3f{-target})
            .matrix();
    }

    /// It sees infinitely far.
    [[nodiscard]] Eigen::Matrix4f projection(float aspect) const {
        Eigen::Matrix4f matrix = Eigen::Matrix4f::Zero();
        matrix(0, 0) = focal_length / aspect;
        matrix(1, 1) = focal_length;
        matrix(2, 2) = matrix(3, 2) = -1;
        matrix(2, 3) = -0.02F * distance;
        return matrix;
    }

private:
    [[nodiscard]] Eigen::Matrix3f rotation() const {
        const Vec back{std::cos(elevation) * std::cos(azimuth),
                       std::cos(elevation) * std::sin(azimuth), std::sin(elevation)};
        const Vec right{-std::sin(azimuth), std::cos(azimuth), 0};
        Eigen::Matrix3f rows;
        rows << right.transpose(), back.cross(right).transpose(), back.transpose();
        return rows;
    }
};

} // namespace view
