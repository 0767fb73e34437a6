// tile_sums.comp for a CPU.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "serial_values.glsl"

WRITES(SUMS)
WRITES(TOTAL)

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    Sum sum = sum_of(tile.start, tile.start + tile.len);
    if (has(OPTION_TOTAL)) {
        WORD(TOTAL, 0u) = decode(sum.value);
    } else {
        STORE_SUM(SUMS, tile.index, sum);
    }
}
