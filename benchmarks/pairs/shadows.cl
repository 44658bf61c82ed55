// Spheres with shadows and reflections.
#define BOUNCES 3
#define NEAR 0.01f
#define FAR 1000.0f
#define AMBIENT 0.125f
#define SUN_X 0.48f
#define SUN_Y 0.64f
#define SUN_Z (-0.6f)

// The index of the nearest sphere that the ray from o along d meets, or -1.
static int trace(global const float4* spheres, int count, float ox, float oy, float oz, float dx,
                 float dy, float dz, float* nearest) {
  float best = FAR;
  int index = -1;
  for (int i = 0; i < count; ++i) {
    const float4 sphere = spheres[i];
    const float cx = sphere.x - ox, cy = sphere.y - oy, cz = sphere.z - oz;
    const float along = cx * dx + cy * dy + cz * dz;
    const float squared = cx * cx + cy * cy + cz * cz;
    const float excess = squared - sphere.w * sphere.w;
    const float discriminant = along * along - excess;
    if (discriminant > 0.0f) {
      const float t = along - sqrt(discriminant);
      if (t > NEAR && t < best) {
        best = t;
        index = i;
      }
    }
  }
  *nearest = best;
  return index;
}

kernel void shadows(global float4* restrict image, global const float4* restrict spheres,
                    global const float4* restrict materials, int count, int side) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float pixel = 1.0f / side;
  const float u = x * pixel - 0.5f, v = 0.5f - y * pixel;
  const float to_unit = rsqrt(u * u + v * v + 1.0f);
  float ox = 0.0f, oy = 0.0f, oz = 0.0f;
  float dx = u * to_unit, dy = v * to_unit, dz = to_unit;
  float red = 0.0f, green = 0.0f, blue = 0.0f, share = 1.0f;

  for (int bounce = 0; bounce < BOUNCES; ++bounce) {
    float t;
    const int index = trace(spheres, count, ox, oy, oz, dx, dy, dz, &t);
    if (index < 0) {
      red += (0.5f + dx * 0.125f) * share;
      green += (0.625f + dy * 0.125f) * share;
      blue += (0.875f + dz * 0.125f) * share;
      break;
    }
    ox += dx * t;
    oy += dy * t;
    oz += dz * t;
    const float4 sphere = spheres[index], material = materials[index];
    float nx = ox - sphere.x, ny = oy - sphere.y, nz = oz - sphere.z;
    const float inverse = rsqrt(nx * nx + ny * ny + nz * nz);
    nx *= inverse;
    ny *= inverse;
    nz *= inverse;

    const float facing = nx * SUN_X + ny * SUN_Y + nz * SUN_Z;
    float light = AMBIENT;
    if (facing > 0.0f && trace(spheres, count, ox, oy, oz, SUN_X, SUN_Y, SUN_Z, &t) < 0)
      light += facing;
    const float weight = share * light;
    red += material.x * weight;
    green += material.y * weight;
    blue += material.z * weight;
    share *= material.w;

    const float twice = 2.0f * (dx * nx + dy * ny + dz * nz);
    dx -= nx * twice;
    dy -= ny * twice;
    dz -= nz * twice;
  }
  image[y * side + x] = (float4)(red, green, blue, 1.0f);
}
