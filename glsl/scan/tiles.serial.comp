// tiles.comp for a CPU.
#define QUAD_TO_SCAN(at) (IN_PLACE ? QUAD(OUTPUT, (at) / 4u) : QUAD(INPUT, (at) / 4u))
#define WORD_TO_SCAN(at) (IN_PLACE ? WORD(OUTPUT, at) : WORD(INPUT, at))
#include "prefix/before.serial.glsl"
#include "scan/scan.serial.glsl"
#include "scan/segments.serial.glsl"

void main() {
    Tile tile = own_tile();
    if (is_dead(tile)) return;

    scan_from(tile, DIRECT ? sum_of(0u, tile.start) : sum_before(tile.index));
}
