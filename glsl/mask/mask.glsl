// What the consumers of a mask start from: their tile's bits, and the count before the tile.
#ifndef MASK_GLSL
#define MASK_GLSL
#include "prefix/board.glsl"
#include "mask/flags.glsl"
#include "prefix/before.glsl"

struct Mask {
    uint bits;   // of the elements that this thread owns
    uint rank;   // the count before those, within the tile
    uint count;  // of the tile
    uint before; // the count of all earlier tiles, once `place` has returned true
    bool wide;   // the tile has a flag above 1, so the counts of its bits are too low
};

// Every thread of the workgroup must call these two.
Mask read_mask(Tile tile) {
    uint marked = SUMMED && !DIRECT ? WORD(FLAGS, wide_mark_of(tile.index)) : 0u;
    Flags flags = read_flags(tile);
    // The wide threads are counted above the bits, of which there are fewer than 2^16.
    uint own = uint(bitCount(flags.bits)) | uint(DIRECT && flags.wide) << 16;
    Scanned owners = workgroup_scan_values(own, DIRECT ? 0u : share_before(tile.index).value, !DIRECT);
    if (SUMMED && DIRECT) marked = owners.total.value >> 16;
    bool wide = marked != 0u && tile.len > 0u;
    return Mask(flags.bits, owners.before.value, owners.total.value, owners.shares.value, wide);
}

// `exchange` for a mask.
bool place(inout uint group, inout Mask mask) {
    Sum before;
    bool is_done = exchange(group, Sum(mask.count, false), true, before);
    if (DIRECT) mask.before = before.value;
    return is_done;
}

#endif
