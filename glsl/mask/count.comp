// Counts each tile of packed FLAGS. The flags already serve as the mask's bits.
//
// A tile of bits is too little work for a workgroup, so each subgroup takes tiles of its own,
// with no barrier.
#pragma writes TILE_COUNTS
#include "mask/flags.glsl"
#include "lib/subgroup_scan.glsl"

void main() {
    Piece piece = this_piece();
    uint tiles = pc.group_items / TILE;
    for (uint i = gl_SubgroupID; i < tiles; i += gl_NumSubgroups) {
        Tile tile = tile_of(piece, gl_WorkGroupID.x * tiles + i);
        uint count = 0u;
        for (uint word = lane; word < THREADS; word += 4u * lanes) {
            [[unroll]] for (uint ahead = 0u; ahead < 4u; ahead++) {
                count += bitCount(packed_flags(tile.start + (word + ahead * lanes) * 32u, tile.start + tile.len));
            }
        }
        count = subgroup_inclusive(count);
        if (lane == lanes - 1u && tile.len > 0u) WORD(TILE_COUNTS, tile.index) = count;
    }
}
