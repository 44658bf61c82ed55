#pragma once

struct Vec3 {
    float x, y, z;

    Vec3 operator+(const Vec3& o) const { return {x + o.x, y + o.y, z + o.z}; }
    Vec3 operator-(const Vec3& o) const { return {x - o.x, y - o.y, z - o.z}; }
    Vec3 operator*(float s) const { return {x * s, y * s, z * s}; }
    Vec3& operator+=(const Vec3& o) { return *this = *this + o; }
    float inner(const Vec3& o) const { return x * o.x + y * o.y + z * o.z; }
    float squared() const { return inner(*this); }
    Vec3 unit() const { return *this * rsqrt(squared()); }
};
