// count.comp for a CPU.
#include "mask/flags.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (tile.len > 0u) WORD(TILE_COUNTS, tile.index) = count_flags(tile.start, tile.start + tile.len);
}
