// Adds up tiles of the shader's INPUT.
#ifndef VALUES_GLSL
#define VALUES_GLSL
#include "lib/tile.glsl"
#include "lib/workgroup.glsl"

TILE_LOADER(INPUT)

uint sum_of_quads(uvec4 quads[ROWS]) {
    uint sum = IDENTITY;
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uint of_quad = encode(quads[row].x);
        [[unroll]] for (uint i = 1u; i < 4u; i++) of_quad = combine(of_quad, encode(quads[row][i]));
        sum = combine(sum, of_quad);
    }
    return sum;
}

// This thread's share of the sum of the tiles from `first` up to `end`, for workgroup_total.
Sum share_of_tiles(Piece piece, uint first, uint end) {
    uint share = IDENTITY;
    for (uint index = first; index < end; index++) {
        uvec4 quads[ROWS];
        load_INPUT(tile_of(piece, index), decode(IDENTITY), quads);
        share = combine(share, sum_of_quads(quads));
    }
    return Sum(share, false);
}

#endif
