// Writes the indirect command of a user's shader, within the device's limits.
#pragma no_twin // one thread does it all
#pragma reads WANTED // a command, or with `per_group` a count of items
#pragma writes COMMAND
#pragma updates STATUS // if bound, a command that is cut short fails the run
#pragma push most_items
#pragma push per_group
#pragma push most_x
#pragma push most_y
#pragma push most_z
#include "lib/status.glsl"

void main() {
    uvec3 groups = uvec3(WORD(WANTED, 0u), 1u, 1u), most = uvec3(pc.most_x, pc.most_y, pc.most_z);
    if (pc.per_group == 0u) {
        groups.yz = uvec2(WORD(WANTED, 1u), WORD(WANTED, 2u));
    } else {
        groups.x = div_ceil(min(groups.x, pc.most_items), pc.per_group);
    }
    if (any(equal(groups, uvec3(0u)))) groups = uvec3(0u);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        WORD(COMMAND, axis) = min(groups[axis], most[axis]);
        if (IS_BOUND(STATUS) && groups[axis] > most[axis]) FAIL(STATUS, axis, groups[axis])
    }
}
