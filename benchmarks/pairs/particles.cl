__kernel void particles(__global const float *restrict before, int steps, float dt,
                        __global float *restrict out) {
    int first = 6 * get_global_id(0);
    before += first;
    out += first;
    float x = before[0], y = before[1], z = before[2];
    float vx = before[3], vy = before[4], vz = before[5];
    const float kx = 0.5f * dt, ky = -9.75f * dt, kz = 0.25f * dt;
    for (int i = 0; i < steps; i++) {
        vx += kx;
        vy += ky;
        vz += kz;
        x += vx * dt;
        y += vy * dt;
        z += vz * dt;
        if (y < 0) {
            y = -y;
            vy *= -0.5f;
        }
    }
    out[0] = x;
    out[1] = y;
    out[2] = z;
    out[3] = vx;
    out[4] = vy;
    out[5] = vz;
}
