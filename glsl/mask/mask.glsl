// What the consumers of a mask start from: their tile's bits, and the count before the tile.
#ifndef MASK_GLSL
#define MASK_GLSL
#include "prefix/board.glsl"
#include "mask/flags.glsl"
#include "prefix/before.glsl"

// This thread's share of the flags before the tile, read again from the flags themselves.
uint recount(Tile tile) {
    uint count = 0u;
    if (PACKED) {
        for (uint first = thread * 32u; first < tile.start; first += TILE) {
            count += bitCount(packed_flags(first, tile.start));
        }
        return count;
    }
    for (uint index = 0u; index < tile.index; index++) {
        uvec4 quads[ROWS];
        load_FLAGS(Tile(index, index * TILE, TILE, false), 0u, quads);
        [[unroll]] for (uint row = 0u; row < ROWS; row++) {
            uvec4 quad = SUMMED ? quads[row] : min(quads[row], 1u);
            count += quad.x + quad.y + quad.z + quad.w;
        }
    }
    return count;
}

struct Mask {
    uint bits;   // of the elements that this thread owns
    uint rank;   // the count before those, within the tile
    uint count;  // of the tile
    uint before; // the count of all earlier tiles, once `place` has been called
    bool wide;   // the tile has a flag above 1, so the counts of its bits are too low
};

// Every thread of the workgroup must call these two.
Mask read_mask(Tile tile) {
    uint marked = SUMMED && !DIRECT ? WORD(FLAGS, wide_mark_of(tile.index)) : 0u;
    Flags flags = read_flags(tile);
    uint share = DIRECT ? uint(flags.wide) : share_before(tile.index).value;
    Scanned owners = workgroup_scan_values(bitCount(flags.bits), share);
    if (SUMMED && DIRECT) marked = owners.shares.value;
    bool wide = marked != 0u && tile.len > 0u;
    return Mask(flags.bits, owners.before.value, owners.total.value, owners.shares.value, wide);
}

void place(Tile tile, inout Mask mask) {
    if (!DIRECT) return;
    post(Sum(mask.count, false));
    Sum before;
    if (!collect(before)) before = workgroup_total(Sum(recount(tile), false));
    mask.before = before.value;
}

#endif
