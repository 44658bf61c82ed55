static float3 unit(float3 v) { return v * (1.0f / sqrt(v.x * v.x + v.y * v.y + v.z * v.z)); }

__kernel void lighting(__global const float *restrict vertices, __global const float *restrict view,
                       __global const float *restrict lights, int count, __global float *restrict out) {
    size_t me = get_global_id(0);
    float3 x = vload3(0, view), y = vload3(0, view + 4), z = vload3(0, view + 8);
    float3 p = vload3(2 * me, vertices), n = vload3(2 * me + 1, vertices);
    float3 position = x * p.x + y * p.y + z * p.z + vload3(0, view + 12);
    float3 normal = unit(x * n.x + y * n.y + z * n.z), to_eye = unit(-position), colour = 0.0f;
    for (int i = 0; i < count; i++) {
        float3 ray = unit(position - vload3(2 * i, lights));
        float facing = dot(ray, normal);
        float shine = fmax(dot(ray - 2.0f * facing * normal, to_eye), 0.0f);
        colour += vload3(2 * i + 1, lights) * (fmax(-facing, 0.0f) + shine * shine);
    }
    vstore3(colour, me, out);
}
