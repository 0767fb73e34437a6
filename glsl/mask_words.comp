// Turns a tile of FLAGS, one word each, into bits in OUTPUT and a count in SUMS. With SUMMED it
// also marks a tile that has a flag above 1.
//
// This is the only pass that reads the words: later ones move a thirty-second of the bytes.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "flags.glsl"
#include "workgroup.glsl"

WRITES(OUTPUT)
WRITES(SUMS)

void main() {
    Tile tile = this_tile();
    if (tile.len == 0u) return;

    Flags flags = read_flags(tile);
    if (thread * 32u < tile.len) WORD(OUTPUT, tile.start / 32u + thread) = flags.bits;
    Scanned all = workgroup_scan_values(uint(flags.wide), flags.sum);
    if (thread == 0u) {
        WORD(SUMS, tile.index) = all.shares.value;
        if (SUMMED != 0u) WORD(OUTPUT, wide_mark_of(tile.index)) = all.total.value;
    }
}
