// Each thread finds one needle's place among the sorted keys.
#pragma no_twin // threads already work alone
#pragma reads KEYS
#pragma reads LIVE_KEYS // their GPU-side length, if bound
#pragma reads NEEDLES // unbound for each position's own index
#pragma writes POSITIONS
#pragma push len_of_keys // before any limit
#pragma option UPPER // it goes after equal keys
#pragma option DESCENDING
#include "lib/bisect.glsl"
#include "lib/key.glsl"
#include "lib/piece.glsl"

bool comes_first(uvec2 key, uvec2 needle) {
    uvec2 order = ordered(key, has(DESCENDING));
    return is_below(order, needle) != all(bvec2(has(UPPER), order == needle));
}

void main() {
    uint own = gl_GlobalInvocationID.x, position = 0u;
    if (own >= this_piece().len) return;
    uvec2 needle = ordered(IS_BOUND(NEEDLES) ? LOAD_KEY(NEEDLES, own) : uvec2(pc.first + own, 0u), has(DESCENDING));
    uint live = IS_BOUND(LIVE_KEYS) ? min(pc.len_of_keys, WORD(LIVE_KEYS, 0u)) : pc.len_of_keys;
    BISECT(position, live, comes_first(LOAD_KEY(KEYS, middle), needle))
    WORD(POSITIONS, own) = position;
}
