// What the consumers of a mask start from: their tile's bits, and the count before the tile.
#ifndef MASK_GLSL
#define MASK_GLSL
#include "flags.glsl"
#include "prefix.glsl"

// This thread's share of the flags before the tile, read again from the flags themselves.
uint recount(Tile tile) {
    uint count = 0u;
    if (PACKED != 0u) {
        for (uint first = thread * 32u; first < tile.start; first += TILE) {
            count += bitCount(packed_flags(first, tile.start));
        }
        return count;
    }
    for (uint index = 0u; index < tile.index; index++) {
        uvec4 quads[ROWS];
        load_FLAGS(Tile(index, index * TILE, TILE, false), 0u, quads);
        [[unroll]] for (uint row = 0u; row < ROWS; row++) {
            uvec4 quad = SUMMED != 0u ? quads[row] : min(quads[row], 1u);
            count += quad.x + quad.y + quad.z + quad.w;
        }
    }
    return count;
}

struct Mask {
    uint bits;  // of the elements that this thread owns
    uint share; // this thread's share of the count of all earlier tiles
    bool wide;  // the tile has a flag above 1, so its bits do not tell the whole story
};

// Every thread of the workgroup must call this.
Mask read_mask(Tile tile) {
    uint mark = SUMMED != 0u && DIRECT == 0u ? WORD(FLAGS, wide_mark_of(tile.index)) : 0u;
    Flags flags = read_flags(tile);
    uint share = DIRECT != 0u ? recount(tile) : share_before(tile.index).value;
    if (SUMMED != 0u && DIRECT != 0u) mark = workgroup_total(Sum(uint(flags.wide), false)).value;
    return Mask(flags.bits, share, mark != 0u && tile.len > 0u);
}

#endif
