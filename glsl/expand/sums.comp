// Adds up each tile's counts.
#pragma no_twin // the outputs are most of the work
#pragma reads COUNTS
#pragma writes SUMS // of the piece's tiles
#pragma writes USED // the tiles, of all pieces, that have a sum
#pragma push first_tile
#include "expand/saturating.glsl"
#include "lib/piece.glsl"

void main() {
    Tile tile = sized_tile(this_piece(), gl_WorkGroupID.x, THREADS * THREAD_ELEMENTS);
    if (is_dead(tile)) return;
    uint counts[THREAD_ELEMENTS];
    LOAD_COUNTS(tile.start + thread * THREAD_ELEMENTS, tile.start + tile.len, counts)
    uint own = sum_of(counts);
    Scanned halves = workgroup_scan_values(own & 0xffffu, own >> 16);
    uint total = joined(halves.total.value, halves.shares.value);
    if (thread == 0u) WORD(SUMS, tile.index) = total;
    if (thread == 0u && tile.last) WORD(USED, 0u) = pc.first_tile + tile.index + 1u;
}
