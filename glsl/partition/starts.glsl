// Where a tile's elements of each of up to four buckets go.
#ifndef STARTS_GLSL
#define STARTS_GLSL

#pragma reads STARTS // by bucket, and then by tile: the exclusive sums of mask.comp's COUNTS
#pragma push tiles // of all pieces
#pragma push buckets
#pragma option FLAT // STARTS holds the counts themselves

shared uint flat_starts[5];

// Fills in `flat_starts` for `tile`, whose last word is then the end of all. Every thread of the workgroup must call it.
void add_up_counts(uint tile) {
    const uint TURNS = 4u;
    uint own = gl_LocalInvocationIndex;
    for (uint at = own; at < 5u; at += THREADS) flat_starts[at] = 0u;
    uvec4 all_tiles = uvec4(0u), earlier_tiles = uvec4(0u);
    for (uint first = own; first < pc.tiles; first += TURNS * THREADS) {
        // Clamped rather than guarded, so that the loads overlap.
        [[unroll]] for (uint i = 0u; i < 4u * TURNS; i++) {
            uint other = first + i / 4u * THREADS, bucket = i % 4u;
            uint count = WORD(STARTS, min(bucket, pc.buckets - 1u) * pc.tiles + min(other, pc.tiles - 1u));
            all_tiles[bucket] += other < pc.tiles && bucket < pc.buckets ? count : 0u;
            earlier_tiles[bucket] += other < tile ? count : 0u;
        }
    }
    barrier();
    uint earlier_buckets = 0u;
    [[unroll]] for (uint bucket = 0u; bucket < 4u; bucket++) {
        atomicAdd(flat_starts[bucket], earlier_buckets + earlier_tiles[bucket]);
        earlier_buckets += all_tiles[bucket];
    }
    atomicAdd(flat_starts[4], earlier_buckets);
    barrier();
}

#endif
