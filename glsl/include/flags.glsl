// Reads a tile of FLAGS, words or packed, as one word of bits for each thread.
#ifndef FLAGS_GLSL
#define FLAGS_GLSL
#include "tile.glsl"

READS(FLAGS)
TILE_LOADER(FLAGS)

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

struct Flags {
    uint bits; // which of the elements that this thread owns are flagged
    uint sum;  // this thread's share of the tile's sum
    bool wide; // this thread saw a flag above 1
};

uint nibble_of(uvec4 quad) {
    uvec4 set = min(quad, 1u);
    return set.x | set.y << 1 | set.z << 2 | set.w << 3;
}

// Every thread of the workgroup must call this.
Flags read_flags(Tile tile) {
    if (PACKED != 0u) {
        uint bits = packed_flags(tile.start + thread * 32u, tile.start + tile.len);
        return Flags(bits, bitCount(bits), false);
    }
    uvec4 quads[ROWS];
    load_FLAGS(tile, 0u, quads);
    uint bits = 0u, sum = 0u, seen = 0u;
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uvec4 quad = quads[row];
        bits |= nibble_of(quad) << (4u * row);
        sum += quad.x + quad.y + quad.z + quad.w;
        seen |= quad.x | quad.y | quad.z | quad.w;
    }
    if (SUMMED == 0u) sum = bitCount(bits);
    if (BLOCKED == 0u) {
        // The owner of eight consecutive quads finds them in one row of eight consecutive threads.
        barrier();
        pool[padded(thread)] = bits;
        barrier();
        bits = 0u;
        [[unroll]] for (uint i = 0u; i < ROWS; i++) {
            uint quad = thread * ROWS + i;
            bits |= (pool[padded(quad % THREADS)] >> (4u * (quad / THREADS)) & 15u) << (4u * i);
        }
    }
    return Flags(bits, sum, SUMMED != 0u && seen > 1u);
}

// Where a stored mask keeps a word that says whether the tile has a flag above 1: after the bits.
uint wide_mark_of(Tile tile) {
    return div_ceil(pc.len, 32u) + tile.index;
}

#endif
