// sums.comp for a CPU.
#include "scan/segments.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    Sum sum = sum_of(tile.start, tile.start + tile.len);
    STORE_SUM(SUMS, tile.index, sum);
}
