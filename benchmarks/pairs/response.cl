typedef struct {
    float re, im;
} Complex;

typedef struct {
    Complex zero, pole;
} Section;

__kernel void response(__global const Section *restrict sections, int count, float spacing,
                       __global Complex *restrict out) {
    size_t me = get_global_id(0);
    float z_re = cos(spacing * me), z_im = sin(spacing * me);
    float re = 1, im = 0;
    for (int i = 0; i < count; i++) {
        float a = z_re - sections[i].zero.re, b = z_im - sections[i].zero.im;
        float c = z_re - sections[i].pole.re, d = z_im - sections[i].pole.im;
        float norm = c * c + d * d;
        float ratio_re = (a * c + b * d) / norm, ratio_im = (b * c - a * d) / norm;
        float next_re = re * ratio_re - im * ratio_im;
        im = re * ratio_im + im * ratio_re;
        re = next_re;
    }
    out[me].re = re;
    out[me].im = im;
}
