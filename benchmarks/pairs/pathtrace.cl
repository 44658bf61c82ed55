// With LINKED defined, each shape is behind a pointer, as on the C++ side.
enum { SPHERE, PLANE };
enum { MATTE, METAL, GLASS };

typedef struct { float x, y, z; } Vec3;
// `value` is a metal's roughness or a glass's index.
typedef struct { int kind; Vec3 albedo; float value; } Material;
// A sphere's centre and radius, or a plane's normal and distance.
typedef struct __attribute__((aligned(8))) { int kind, material; Vec3 at; float size; } Shape;
typedef struct {
    int count;
    Shape shapes[32];
    Material materials[32];
    __global const Shape *links[32];
} Scene;

float3 load(__global const Vec3 *v) { return (float3)(v->x, v->y, v->z); }
float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
float3 unit(float3 v) { return v * rsqrt(inner(v, v)); }
float3 reflected(float3 v, float3 normal) { return v - normal * (2 * inner(v, normal)); }

float next(uint *state) {
    *state = *state * 1664525u + 1013904223u;
    uint mixed = (*state ^ *state >> 15) * 2246822519u;
    return (mixed >> 8) * (1.0f / (1 << 24));
}

float3 any_direction(uint *state) {
    float z = 2 * next(state) - 1, angle = 6.2831853f * next(state), radius = sqrt(1 - z * z);
    return (float3)(radius * cos(angle), radius * sin(angle), z);
}

void add(__global Scene *scene, int kind, float3 at, float size, int surface, float3 albedo, float value) {
    int i = scene->count++;
    Shape shape = {kind, i, {at.x, at.y, at.z}, size};
    Material material = {surface, {albedo.x, albedo.y, albedo.z}, value};
    scene->shapes[i] = shape;
    scene->materials[i] = material;
    scene->links[i] = &scene->shapes[i];
}

__kernel void pathtrace_setup(__global Scene *scene) {
    scene->count = 0;
    add(scene, PLANE, (float3)(0, 1, 0), 0, MATTE, 0.5f, 0);
    add(scene, SPHERE, (float3)(-2.1f, 1, 0), 1, MATTE, (float3)(0.7f, 0.25f, 0.15f), 0);
    add(scene, SPHERE, (float3)(0, 1, 0), 1, GLASS, 1, 1.5f);
    add(scene, SPHERE, (float3)(2.1f, 1, 0), 1, METAL, (float3)(0.8f, 0.7f, 0.4f), 0.02f);
    for (int i = 0; i < 24; ++i) {
        float angle = i * 0.2617994f, across = cos(angle), along = sin(angle);
        float3 color = 0.5f + 0.4f * (float3)(across, along, -across);
        float3 at = (float3)(3.8f * across, 0.3f, 2.6f * along);
        add(scene, SPHERE, at, 0.3f, i % 3, color, i % 3 == GLASS ? 1.5f : 0.2f);
    }
}

float3 ray_color(float3 origin, float3 direction, __global const Scene *scene, uint *state) {
    const float near = 0.001f;
    float3 tint = 1;
    for (int depth = 12; depth > 0; --depth) {
        float far = 1000;
        float3 point, normal;
        int found = -1;
        for (int i = 0; i < scene->count; ++i) {
#ifdef LINKED
            __global const Shape *shape = scene->links[i];
#else
            __global const Shape *shape = &scene->shapes[i];
#endif
            float3 at = load(&shape->at);
            switch (shape->kind) {
            case SPHERE: {
                float3 offset = at - origin;
                float along = inner(offset, direction);
                float square = along * along - inner(offset, offset) + shape->size * shape->size;
                if (square < 0) break;
                float half_chord = sqrt(square);
                float t = along - half_chord > near ? along - half_chord : along + half_chord;
                if (t <= near || t >= far) break;
                far = t;
                point = origin + direction * t;
                normal = (point - at) * (1 / shape->size);
                found = shape->material;
                break;
            }
            case PLANE: {
                float t = (shape->size - inner(at, origin)) / inner(at, direction);
                if (!(t > near && t < far)) break;
                far = t;
                point = origin + direction * t;
                normal = at;
                found = shape->material;
                break;
            }
            }
        }
        if (found < 0) {
            float up = 0.5f * (direction.y + 1);
            return tint * ((1 - up) + (float3)(0.4f, 0.6f, 1) * up);
        }
        __global const Material *material = &scene->materials[found];
        switch (material->kind) {
        case MATTE:
            tint *= load(&material->albedo);
            direction = unit(normal + any_direction(state) * 0.999f);
            break;
        case METAL:
            tint *= load(&material->albedo);
            direction = unit(reflected(direction, normal) + any_direction(state) * material->value);
            if (!(inner(direction, normal) > 0)) return 0;
            break;
        case GLASS: {
            float index = material->value;
            bool enters = inner(direction, normal) < 0;
            normal = enters ? normal : -normal;
            float ratio = enters ? 1 / index : index, cos_in = -inner(direction, normal);
            float cos_out_squared = 1 - ratio * ratio * (1 - cos_in * cos_in);
            float root = (1 - index) / (1 + index), head_on = root * root, rest = 1 - cos_in;
            float share = head_on + (1 - head_on) * rest * rest * rest * rest * rest;
            if (next(state) < share || cos_out_squared < 0)
                direction = unit(reflected(direction, normal));
            else
                direction = unit(direction * ratio + normal * (ratio * cos_in - sqrt(cos_out_squared)));
            break;
        }
        }
        origin = point;
    }
    return 0;
}

__kernel void pathtrace(__global const Scene *scene, int width, int height, int samples,
                        __global float *picture) {
    int x = get_global_id(0), y = get_global_id(1);
    uint state = (y * width + x) * 2654435761u;
    float3 sum = 0;
    for (int sample = 0; sample < samples; ++sample) {
        float right = (x + next(&state) - 0.5f * width) / width;
        float down = (y + next(&state) - 0.5f * height) / width;
        float3 direction = unit((float3)(right, -0.19f - down, -1));
        sum += ray_color((float3)(0, 2.2f, 8.5f), direction, scene, &state);
    }
    vstore3(sum * (1.0f / samples), y * width + x, picture);
}
