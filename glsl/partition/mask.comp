// For up to four buckets: turns each run of 32 ids into a word of bits for each bucket, and counts the
// tile's. The columns then move without reading the ids again.
#pragma no_twin // a thread already works through consecutive ids
#pragma reads IDS
#pragma writes MASKS // a quad for each run
#pragma writes COUNTS // by bucket, and then by tile
#pragma push first_tile
#pragma push tiles // of all pieces
#pragma push buckets
#pragma number FEW 4
#pragma number RUN 32
#include "lib/piece.glsl"
#include "lib/run.glsl"

shared uint counts[FEW];

void main() {
    Tile tile = sized_tile(this_piece(), gl_WorkGroupID.x, THREADS * RUN);
    uint own = gl_LocalInvocationIndex, first = tile.start + own * RUN, end = tile.start + tile.len;
    if (own < FEW) counts[own] = 0u;
    uvec4 masks = uvec4(0u);
    if (first < end) {
        uint ids[RUN], low = 0u, high = 0u, kept = 0u;
        LOAD_RUN(IDS, first, end, RUN, ids)
        [[unroll]] for (uint i = 0u; i < RUN; i++) {
            low |= (ids[i] & 1u) << i;
            high |= (ids[i] >> 1 & 1u) << i;
            kept |= uint(ids[i] < pc.buckets) << i;
        }
        masks = uvec4(~low & ~high, low & ~high, ~low & high, low & high) & kept & ~0u >> RUN - min(end - first, RUN);
        QUAD(MASKS, gl_GlobalInvocationID.x) = masks;
    }
    barrier();
    for (uint bucket = 0u; bucket < pc.buckets; bucket++) atomicAdd(counts[bucket], bitCount(masks[bucket]));
    barrier();
    if (own < pc.buckets) WORD(COUNTS, own * pc.tiles + pc.first_tile + tile.index) = counts[own];
}
