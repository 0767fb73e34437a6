// Adds up each tile's counts.
#pragma no_twin // the outputs are most of the work
#pragma reads COUNTS
#pragma writes SUMS // of the piece's tiles
#pragma writes USED // the tiles, of all pieces, that have a sum
#pragma push first_tile
#include "expand/saturating.glsl"
#include "lib/tile.glsl"

TILE_LOADER(COUNTS)

void main() {
    Tile tile = this_tile();
    if (is_dead(tile)) return;
    uvec4 counts[ROWS];
    load_COUNTS(tile, 0u, counts);
    uint total = saturating_scan(sum_of(counts[0])).y;
    if (thread == 0u) WORD(SUMS, tile.index) = total;
    if (thread == 0u && tile.last) WORD(USED, 0u) = pc.first_tile + tile.index + 1u;
}
