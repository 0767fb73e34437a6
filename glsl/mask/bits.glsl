// FLAGS as bits: a caller's packed flags, or a stored mask.
#ifndef BITS_GLSL
#define BITS_GLSL

#pragma reads FLAGS
#pragma push flag_bit // where packed flags start in their first word
#pragma constant bool PACKED // the flags are bits rather than words
#pragma constant bool SUMMED // flags are added up as they are, rather than counted if nonzero
#pragma number THREAD_ELEMENTS 32 // a thread owns one word of a tile's mask

// The flag of one element, as it is stored.
uint flag_at(uint at) {
    uint bit = pc.flag_bit + at;
    return PACKED ? WORD(FLAGS, bit / 32u) >> (bit % 32u) & 1u : WORD(FLAGS, at);
}

// Up to 32 packed flags from `first`, which is a multiple of 32. Those from `end` on read as 0.
uint packed_flags(uint first, uint end) {
    uint count = min(excess(end, first), 32u);
    // Clamped rather than guarded, because a load behind a branch cannot overlap its neighbours.
    uint last_word = excess(pc.flag_bit + pc.len, 1u) / 32u;
    uint low = WORD(FLAGS, min(first / 32u, last_word));
    uint high = pc.flag_bit != 0u ? WORD(FLAGS, min(first / 32u + 1u, last_word)) : 0u;
    uint bits = low >> pc.flag_bit | high << 1 << (31u - pc.flag_bit);
    return count == 32u ? bits : bits & ((1u << count) - 1u);
}

// With SUMMED, a flag above 1 spoils its tile's bits, which are then not used.
uint nibble_of(uvec4 quad) {
    uvec4 set = SUMMED ? quad : min(quad, 1u);
    return (set.w * 2u + set.z) * 4u + (set.y * 2u + set.x);
}

// Where a stored mask keeps a word that says whether the tile has a flag above 1: after the bits.
uint wide_mark_of(uint tile) {
    return div_ceil(pc.len, 32u) + tile;
}

#endif
