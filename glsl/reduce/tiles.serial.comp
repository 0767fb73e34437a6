// tiles.comp for a CPU.
#include "reduce/values.serial.glsl"

uint starts_from(uint first, uint end) {
    return 0u;
}

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    Sum sum = sum_of(tile.start, tile.start + tile.len);
    if (IS_BOUND(TOTAL)) {
        WORD(TOTAL, 0u) = decode(unless_empty(sum.value, EMPTY));
    } else {
        STORE_SUM(SUMS, tile.index, sum);
    }
}
