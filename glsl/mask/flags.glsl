// Reads a tile of FLAGS, words or packed, as one word of bits for each thread.
#ifndef FLAGS_GLSL
#define FLAGS_GLSL
#include "mask/bits.glsl"
#include "lib/tile.glsl"

TILE_LOADER(FLAGS)

struct Flags {
    uint bits; // which of the elements that this thread owns are flagged
    uint sum;  // this thread's share of the tile's sum
    bool wide; // this thread saw a flag above 1
};

// Every thread of the workgroup must call this.
Flags read_flags(Tile tile) {
    if (PACKED) {
        uint bits = packed_flags(tile.start + thread * 32u, tile.start + tile.len);
        return Flags(bits, bitCount(bits), false);
    }
    uvec4 quads[ROWS];
    load_FLAGS(tile, 0u, quads);
    uint bits = 0u, sum = 0u, seen = 0u;
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uvec4 quad = quads[row];
        bits += nibble_of(quad) << (4u * row);
        sum += quad.x + quad.y + quad.z + quad.w;
        seen |= quad.x | quad.y | quad.z | quad.w;
    }
    if (!SUMMED) sum = bitCount(bits);
    // The owner of eight consecutive quads finds them in one row of eight consecutive threads.
    barrier();
    pool[padded(thread)] = bits;
    barrier();
    bits = 0u;
    uint first = padded(thread * ROWS % THREADS), row = thread * ROWS / THREADS;
    [[unroll]] for (uint i = 0u; i < ROWS; i++) bits |= (pool[first + i] >> (4u * row) & 15u) << (4u * i);
    return Flags(bits, sum, SUMMED && seen > 1u);
}

#endif
