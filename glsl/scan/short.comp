// Scans a short input without segments, in one dispatch.
//
// Such a scan takes as long as one thread's instructions, so here each thread has few elements.
#pragma no_twin // it needs a board
#pragma reads INPUT
#pragma reads START // if bound, it is added to every result
#pragma writes OUTPUT
#pragma writes TOTAL // if bound, the last tile writes it
#pragma option INCLUSIVE // each result includes its own element
#pragma number SHORT_RUN 8 // a thread's consecutive elements
#include "lib/run.glsl"
#include "prefix/board.glsl"

void main() {
    uint group = sign_in();
    Tile tile = sized_tile(this_piece(), group, THREADS * SHORT_RUN);
    if (is_dead(tile)) {
        sign_out();
        return;
    }
    uint start = IS_BOUND(START) ? WORD(START, 0u) : IDENTITY;

    uint sums[SHORT_RUN], first, end;
    Scanned owners;
    Sum before;
    [[dont_unroll]] do {
        tile = sized_tile(this_piece(), group, THREADS * SHORT_RUN);
        first = tile.start + thread * SHORT_RUN, end = tile.start + tile.len;
        if (first < end) {
            LOAD_RUN(INPUT, first, end, SHORT_RUN, sums)
        }
        uint owned = IDENTITY;
        [[unroll]] for (uint i = 0u; i < SHORT_RUN; i++) {
            sums[i] = owned = combine(owned, first + i < end ? encode(sums[i]) : IDENTITY);
        }
        owners = workgroup_scan_values(owned, IDENTITY);
    } while (!exchange(group, owners.total, true, before));

    start = combine(start, before.value);
    if (tile.last && thread == 0u && IS_BOUND(TOTAL)) {
        WORD(TOTAL, 0u) = decode(IS_BOUND(START) || live_total() > 0u ? combine(start, owners.total.value) : EMPTY);
    }
    start = combine(start, owners.before.value);
    uint results[SHORT_RUN];
    [[unroll]] for (uint i = 0u; i < SHORT_RUN; i++) {
        uint exclusive = i == 0u ? (EMPTY != IDENTITY && first == 0u ? EMPTY : start) : combine(start, sums[excess(i, 1u)]);
        results[i] = decode(has(INCLUSIVE) ? combine(start, sums[i]) : exclusive);
    }
    if (ALIGNED(OUTPUT) && first + SHORT_RUN <= end) {
        [[unroll]] for (uint i = 0u; i < SHORT_RUN; i += 4u) {
            QUAD(OUTPUT, (first + i) / 4u) = uvec4(results[i], results[i + 1u], results[i + 2u], results[i + 3u]);
        }
    } else {
        [[unroll]] for (uint i = 0u; i < SHORT_RUN; i++) {
            if (first + i < end) WORD(OUTPUT, first + i) = results[i];
        }
    }
}
