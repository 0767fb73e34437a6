// Blends one tile from front to back, with a thread for each pixel. The threads fetch a batch of spots together.
const uint BATCH = group_size.x * group_size.y;
shared Spot batch[BATCH];

// The shape is the inverse covariance as a sum of two squares: a scale for x, a shear, and a scale for y.
float alpha_of(Spot spot) {
    vec2 away = vec2(cell.xy) + 0.5 - spot.center;
    vec2 scaled = vec2(away.x - spot.shape.y * away.y, away.y) * spot.shape.xz;
    float alpha = min(spot.opacity * exp(-0.5 * dot(scaled, scaled)), 0.99);
    return alpha >= 1.0 / 255.0 ? alpha : 0.0;
}

void blend_tile() {
    vec3 color = vec3(0.0);
    // How much of what lies behind still shows.
    float clear = float(all(lessThan(cell.xy, picture_size())));
    uint end = offsets(group_index + 1);
    for (uint first = offsets(group_index); first < end; first += BATCH) {
        // This also waits for those that still read the last batch.
        if (workgroup_max(clear) < 1e-4) break;
        // Past the end it is out of range, which gives a spot with no opacity.
        batch[thread_index] = spots(first + thread_index < end ? ids(first + thread_index) : ~0u);
        barrier();
        for (uint nth = 0; nth < min(BATCH, end - first) && clear >= 1e-4; nth += 8) {
            [[unroll]] for (uint i = 0; i < 8; i++) {
                float alpha = alpha_of(batch[nth + i]);
                color += clear * alpha * batch[nth + i].color;
                clear -= clear * alpha;
            }
        }
    }
    picture_set(cell, vec4(color, 1.0));
}
