// Writes the first k keys and their indices: those before the cut, and then those that equal it, each in their order.
#pragma no_twin // a thread already works through consecutive keys
#pragma reads KEYS
#pragma reads BEFORE
#pragma reads EQUAL
#pragma reads STARTS // the exclusive sums of narrow.comp's COUNTS
#pragma writes TOP
#pragma writes INDICES
#pragma writes COUNT // if bound
#pragma push k
#pragma push runs // for each thread
#pragma push first_tile
#pragma push tiles
#include "lib/key.glsl"
#include "lib/piece.glsl"
#include "lib/workgroup.glsl"

uvec2 flags_of(uint run) {
    return uvec2(WORD(BEFORE, run), WORD(EQUAL, run));
}

void collect(uint run, uint bits, inout uint position) {
    for (; bits != 0u && position < pc.k; bits &= bits - 1u, position++) {
        uint at = run * 32u + findLSB(bits);
        uvec2 key = LOAD_KEY(KEYS, at);
        STORE_KEY(TOP, position, key)
        WORD(INDICES, position) = pc.first + at;
    }
}

void main() {
    if (IS_BOUND(COUNT) && gl_GlobalInvocationID.x == 0u) WORD(COUNT, 0u) = min(pc.k, live_total());
    uint tile = pc.first_tile + gl_WorkGroupID.x, live = div_ceil(this_piece().len, 32u);
    if (gl_WorkGroupID.x * THREADS * pc.runs >= live) return;
    uvec2 starts = uvec2(WORD(STARTS, tile), WORD(STARTS, pc.tiles + tile));
    uint first = (gl_WorkGroupID.x * THREADS + thread) * pc.runs, end = min(first + pc.runs, live);

    uvec2 own = uvec2(0u);
    for (uint run = first; run < end; run++) own += bitCount(flags_of(run));
    starts.x += workgroup_scan_values(own.x).before.value;
    starts.y += workgroup_scan_values(own.y).before.value;
    for (uint run = first; run < end && own != uvec2(0u); run++) {
        collect(run, flags_of(run).x, starts.x);
        collect(run, flags_of(run).y, starts.y);
    }
}
