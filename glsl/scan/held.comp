// A scan without segments that reads its input once, for a CPU driver whose loads are slow. Each thread
// holds its tile while the workgroup is at the board.
#pragma no_twin // only CPU drivers run it
#pragma reads INPUT
#pragma writes OUTPUT
#pragma writes TOTAL // if bound, the last tile writes it
#pragma option INCLUSIVE // each result includes its own element
// At worst a thread stands in twice for each of lavapipe's 32, and takes a turn for each of these.
// That must stay within its 65,535 turns.
#pragma number THREAD_ELEMENTS 768
#include "prefix/board.glsl"

uvec4 held[THREAD_ELEMENTS / 4u];
bool holds; // what sum_of reads

#define QUAD_TO_SCAN(at) held[(at) % THREAD_ELEMENTS / 4u]
#define WORD_TO_SCAN(at) QUAD_TO_SCAN(at)[(at) % 4u]
#define SEEN_QUAD(at, quad) (holds ? QUAD_TO_SCAN(at) = quad : quad)
#define SEEN_WORD(at, word) (holds ? WORD_TO_SCAN(at) = word : word)
#include "scan/scan.serial.glsl"

uint starts_from(uint first, uint end) {
    return 0u;
}

Tile tile_in(uint group) {
    return sized_tile(this_piece(), group * THREADS + thread, THREAD_ELEMENTS);
}

Scanned add_up(uint group, bool is_own) {
    Tile tile = tile_in(group);
    holds = is_own;
    return workgroup_scan_values(sum_of(tile.start, tile.start + tile.len).value);
}

void main() {
    uint group = sign_in();
    if (is_dead(sized_tile(this_piece(), group, THREADS * THREAD_ELEMENTS))) {
        sign_out();
        return;
    }
    // Within the loop, this would make the scan a tenth slower.
    Scanned own = add_up(group, true);
    Sum total = own.total, before;
    while (!exchange(group, total, true, before)) total = group == own_group ? own.total : add_up(group, false).total;
    scan_from(tile_in(group), join(before, own.before));
}
