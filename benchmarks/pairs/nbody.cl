__kernel void nbody(__global const float4 *restrict bodies, int count, __global float *restrict out) {
    int me = get_global_id(0);
    float4 self = bodies[me];
    float ax = 0, ay = 0, az = 0;
    for (int i = 0; i < count; i++) {
        float4 other = bodies[i];
        float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
        float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
        float pull = other.w * inverse * inverse * inverse;
        ax += dx * pull;
        ay += dy * pull;
        az += dz * pull;
    }
    out[3 * me] = ax;
    out[3 * me + 1] = ay;
    out[3 * me + 2] = az;
}
