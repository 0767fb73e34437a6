// One workgroup turns the tiles' sums into their first outputs, and writes the counts.
#pragma no_twin // there are few
#pragma updates SUMS // with room for a last quad, which gets the total
#pragma reads USED
#pragma writes GROUPS // that write.comp needs
#pragma writes COUNT
#pragma writes NEEDED // if bound
#pragma updates STATUS // likewise
#pragma push room
#pragma push slice
#include "expand/saturating.glsl"
#include "lib/status.glsl"

uvec4 live_sums(uint quad, uint used) {
    return QUAD(SUMS, quad) * uvec4(lessThan(4u * quad + uvec4(0u, 1u, 2u, 3u), uvec4(used)));
}

void main() {
    uint used = WORD(USED, 0u), quads = used / 4u + 1u, each = div_ceil(quads, THREADS);
    uint first = thread * each, end = min(first + each, quads), own = 0u;
    for (uint quad = first; quad < end; quad++) own = plus(own, sum_of(live_sums(quad, used)));
    uvec2 sums = saturating_scan(own);
    for (uint quad = first; quad < end; quad++) {
        uvec4 four = live_sums(quad, used);
        QUAD(SUMS, quad) = uvec4(sums.x, plus(sums.x, four.x), sum_of(uvec4(sums.x, four.xy, 0u)), sum_of(uvec4(sums.x, four.xyz)));
        sums.x = plus(sums.x, sum_of(four));
    }

    if (thread != 0u) return;
    WORD(GROUPS, 0u) = used + min(sums.y, pc.room) / pc.slice;
    WORD(COUNT, 0u) = min(sums.y, pc.room);
    if (IS_BOUND(NEEDED)) WORD(NEEDED, 0u) = sums.y;
    if (IS_BOUND(STATUS) && sums.y > min(pc.room, ~1u)) FAIL(STATUS, sums.y, 0u)
}
