typedef struct {
    float t;
    int index;
} Hit;

static Hit nearer(float along, float square, int index, Hit best) {
    if (square > 0) {
        Hit hit = {along - sqrt(square), index};
        if (hit.t > 0.01f && hit.t < best.t)
            return hit;
    }
    return best;
}

__kernel void raytrace(__global const float4 *restrict spheres, int count, int side,
                       __global float *restrict out) {
    int x = get_global_id(0), y = get_global_id(1);
    float pixel = 1.0f / side;
    float ox = 0, oy = 0, oz = 0;
    float dx = x * pixel - 0.5f, dy = y * pixel - 0.5f;
    float dz = rsqrt(dx * dx + dy * dy + 1);
    dx *= dz;
    dy *= dz;
    float light = 1;
    for (int bounce = 0; bounce < 3; bounce++) {
        Hit best = {1e30f, -1};
        for (int i = 0; i < count; i++) {
            float4 s = spheres[i];
            float px = s.x - ox, py = s.y - oy, pz = s.z - oz;
            float along = px * dx + py * dy + pz * dz;
            float square = along * along - (px * px + py * py + pz * pz) + s.w * s.w;
            best = nearer(along, square, i, best);
        }
        if (best.index < 0)
            break;
        ox += dx * best.t;
        oy += dy * best.t;
        oz += dz * best.t;
        float4 s = spheres[best.index];
        float nx = ox - s.x, ny = oy - s.y, nz = oz - s.z;
        float inverse = rsqrt(nx * nx + ny * ny + nz * nz);
        nx *= inverse;
        ny *= inverse;
        nz *= inverse;
        float twice = 2 * (dx * nx + dy * ny + dz * nz);
        dx -= nx * twice;
        dy -= ny * twice;
        dz -= nz * twice;
        light *= 0.75f;
    }
    out[y * side + x] = light * (2 + dy);
}
