// A splat's colour, from TERMS spherical harmonics in the order and with the signs of Kerbl et al., 2023.
vec3 color_towards(vec3 direction) {
#if TERMS == 1
    vec3 sum = 0.2820947918 * harmonics;
#else
    float x = direction.x, y = direction.y, z = direction.z, flat_part = x * x + y * y;
    float basis[16] = {
        0.2820947918,
        -0.4886025119 * y, 0.4886025119 * z, -0.4886025119 * x,
        1.0925484306 * x * y, -1.0925484306 * y * z, 0.3153915653 * (2.0 * z * z - flat_part),
        -1.0925484306 * x * z, 0.5462742153 * (x * x - y * y),
        -0.5900435899 * y * (3.0 * x * x - y * y), 2.8906114426 * x * y * z, -0.4570457995 * y * (4.0 * z * z - flat_part),
        0.3731763326 * z * (2.0 * z * z - 3.0 * flat_part),
        -0.4570457995 * x * (4.0 * z * z - flat_part), 1.4453057213 * z * (x * x - y * y), -0.5900435899 * x * (x * x - 3.0 * y * y),
    };
    vec3 sum = vec3(0.0);
    [[unroll]] for (int term = 0; term < TERMS; term++) sum += basis[term] * harmonics[term];
#endif
    return max(sum + 0.5, 0.0);
}
