// One header for the host and the kernel, with no #ifdef.
#pragma once
#include <Eigen/Geometry>
#include <ostream>
#include <vector>

struct Body {
    Eigen::Quaternionf orientation;
    Eigen::Vector3f position, velocity;
    Eigen::Vector3f momentum;  // angular
    Eigen::Matrix3f inertia;   // in the body's own frame

    void advance(float dt) {
        const Eigen::Matrix3f rotation = orientation.toRotationMatrix();
        const Eigen::Vector3f spin = rotation * (inertia.inverse() * (rotation.transpose() * momentum));
        orientation = Eigen::AngleAxisf(spin.norm() * dt, spin.normalized()) * orientation;
        velocity -= 9.81f * dt * Eigen::Vector3f::UnitZ();
        position += dt * velocity;
    }
};

// Both compilers check this, so the two sides agree on the buffer.
static_assert(sizeof(Body) == 96 && alignof(Body) == 16);

// No kernel reaches the rest, so it may use whatever the host has.

inline std::vector<Body> thrown_bricks(int count) {
    std::vector<Body> bodies;
    for (int i = 0; i < count; ++i) {
        const float share = float(i) / count;
        bodies.push_back({Eigen::Quaternionf::Identity(), {0, 0, 2}, {1, share, 5}, {share, 4, 1},
                          Eigen::Vector3f(1, 2, 3).asDiagonal()});
    }
    return bodies;
}

inline std::ostream& operator<<(std::ostream& out, const Body& body) {
    return out << "at " << body.position.transpose() << ", turned by " << body.orientation;
}
