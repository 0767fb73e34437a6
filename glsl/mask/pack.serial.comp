// pack.comp for a CPU.
#include "mask/flags.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (tile.len == 0u) return;

    uint sum = 0u, wide = 0u, end = tile.start + tile.len;
    for (uint first = tile.start; first < end; first += 32u) {
        Flags flags = read_flags(first, end);
        WORD(MASK, first / 32u) = flags.bits;
        sum += flags.sum;
        wide |= uint(flags.wide);
    }
    WORD(TILE_COUNTS, tile.index) = sum;
    if (SUMMED) WORD(MASK, wide_mark_of(tile.index)) = wide;
}
