// Finds each workgroup's best element.
#pragma no_twin // a thread's loads are most of the work on any device
#pragma reads VALUES
#pragma writes BESTS // three words for each of the piece's workgroups
#pragma writes USED // the workgroups, of all pieces, that have written theirs
#pragma push first_group
#pragma option GREATEST
#pragma number THREAD_ELEMENTS 16 // words
#include "arg_reduce/best.glsl"
#include "lib/key.glsl"
#include "lib/tile.glsl"

TILE_LOADER(VALUES)

void main() {
    Tile own = sized_tile(this_piece(), gl_WorkGroupID.x, pc.group_items);
    if (is_dead(own)) return;

    // A thread meets its elements in order, so only a lesser one replaces its best.
    uvec2 best = uvec2(~0u);
    uint index = ~0u;
    for (uint done = 0u; done < own.len * KEY_WORDS; done += TILE) {
        Tile tile = Tile(0u, own.start * KEY_WORDS + done, min(own.len * KEY_WORDS - done, TILE), false);
        uvec4 quads[ROWS];
        load_VALUES(tile, 0u, quads);
        [[unroll]] for (uint i = 0u; i < THREAD_ELEMENTS; i += KEY_WORDS) {
            uint at = quad_of(i / 4u) * 4u + i % 4u;
            uvec2 key = uvec2(quads[i / 4u][i % 4u], KEY_WORDS == 2u ? quads[i / 4u][i % 4u | 1u] : 0u), order = ordered(key, has(GREATEST));
            bool is_better = all(bvec3(at < tile.len, !is_nan(key), any(bvec2(is_below(order, best), index == ~0u))));
            best = is_better ? order : best;
            index = is_better ? (tile.start + at) / KEY_WORDS : index;
        }
    }
    uvec3 found = workgroup_best(index == ~0u ? NONE : uvec3(KEY_WORDS == 2u ? best.y : ~0u, best.x, pc.first + index));
    if (thread < 3u) WORD(BESTS, gl_WorkGroupID.x * 3u + thread) = found[thread];
    if (thread == 0u && own.last) WORD(USED, 0u) = pc.first_group + gl_WorkGroupID.x + 1u;
}
