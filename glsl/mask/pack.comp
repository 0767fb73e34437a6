// Turns a tile of FLAGS, one word each, into bits and a count. With SUMMED it also marks a tile
// that has a flag above 1.
//
// This is the only pass that reads the words: later ones move a thirty-second of the bytes.
#pragma writes MASK
#pragma writes TILE_COUNTS
#include "mask/flags.glsl"
#include "lib/workgroup.glsl"

void main() {
    Tile tile = this_tile();
    if (tile.len == 0u) return;

    Flags flags = read_flags(tile);
    if (thread * 32u < tile.len) WORD(MASK, tile.start / 32u + thread) = flags.bits;
    Scanned all = workgroup_scan_values(uint(flags.wide), flags.sum);
    if (thread == 0u) {
        WORD(TILE_COUNTS, tile.index) = all.shares.value;
        if (SUMMED) WORD(MASK, wide_mark_of(tile.index)) = all.total.value;
    }
}
