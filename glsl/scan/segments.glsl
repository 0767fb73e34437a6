// Adds up tiles of the shader's INPUT, restarting at FLAGS if the scan is segmented.
#ifndef SEGMENTS_GLSL
#define SEGMENTS_GLSL
#include "mask/flags.glsl"
#include "reduce/values.glsl"

uint nibble(uint bits, uint row) {
    return bits >> (4u * row) & 15u;
}

bool starts_at(uint starts, uint row, uint i) {
    return SEGMENTED && (starts >> (4u * row + i) & 1u) != 0u;
}

// Gives the segment starts among this thread's quads, and among the elements that it owns.
void read_starts(Tile tile, out uint starts, out uint own_starts) {
    own_starts = 0u;
    if (SEGMENTED) own_starts = read_flags(tile).bits;
    starts = own_starts;
    if (SEGMENTED) {
        barrier();
        pool[thread] = own_starts;
        barrier();
        starts = 0u;
        [[unroll]] for (uint row = 0u; row < ROWS; row++) starts |= nibble(pool[owner_of(row)], nth_of_owner()) << (4u * row);
    }
}

uint quad_sum(uvec4 quad, uint starts, uint row) {
    uint sum = encode(quad.x);
    [[unroll]] for (uint i = 1u; i < 4u; i++) {
        sum = combine(starts_at(starts, row, i) ? IDENTITY : sum, encode(quad[i]));
    }
    return sum;
}

// Gives each thread the sums of the quads that it owns, and returns their total. It takes ROWS
// words of the pool.
Sum sum_for_owners(uvec4 quads[ROWS], uint starts, uint own_starts, out uint own_sums[ROWS]) {
    [[unroll]] for (uint row = 0u; row < ROWS; row++) own_sums[row] = quad_sum(quads[row], starts, row);
    barrier();
    [[unroll]] for (uint row = 0u; row < ROWS; row++) pool[row_place(row)] = own_sums[row];
    barrier();
    [[unroll]] for (uint i = 0u; i < ROWS; i++) own_sums[i] = pool[owned_place(i)];
    Sum owned = NOTHING;
    [[unroll]] for (uint i = 0u; i < ROWS; i++) {
        owned = join(owned, Sum(own_sums[i], nibble(own_starts, i) != 0u));
    }
    return owned;
}

// This thread's share of the last THREADS elements before the tile. If a segment starts among
// those, as it mostly does where segments are short, nothing further back matters.
Sum share_of_tail(Tile tile) {
    if (!SEGMENTED || tile.index == 0u) return NOTHING;
    uint at = tile.start - THREADS + thread, flag = flag_at(at);
    return Sum(encode(WORD(INPUT, at)), flag != 0u);
}

// share_of_tiles, with segments. Every thread of the workgroup must call this.
Sum share_of_segments(Piece piece, uint first, uint end) {
    if (!SEGMENTED) return share_of_tiles(piece, first, end);
    Sum share = NOTHING;
    for (uint index = first; index < end; index++) {
        Tile tile = tile_of(piece, index);
        uvec4 quads[ROWS];
        load_INPUT(tile, decode(IDENTITY), quads);
        // Order matters here, so the first thread takes over the earlier tiles' sum.
        if (index > first) share = workgroup_total(share);
        if (thread != 0u) share = NOTHING;
        uint starts, own_starts, own_sums[ROWS];
        read_starts(tile, starts, own_starts);
        share = join(share, sum_for_owners(quads, starts, own_starts, own_sums));
    }
    return share;
}

#endif
