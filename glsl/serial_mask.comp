// mask_words.comp and mask_bits.comp for a CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "serial_flags.glsl"

WRITES(OUTPUT)
WRITES(SUMS)

void main() {
    Tile tile = own_tile();
    if (tile.len == 0u) return;

    uint sum = 0u, wide = 0u, end = tile.start + tile.len;
    for (uint first = tile.start; first < end; first += 32u) {
        Flags flags = read_flags(first, end);
        if (PACKED == 0u) WORD(OUTPUT, first / 32u) = flags.bits;
        sum += flags.sum;
        wide |= uint(flags.wide);
    }
    WORD(SUMS, tile.index) = sum;
    if (SUMMED != 0u) WORD(OUTPUT, wide_mark_of(tile.index)) = wide;
}
