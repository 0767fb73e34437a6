// Moves the elements of INPUT that a tile of a mask keeps to their place in OUTPUT, counted from
// START. If WIDTH is 0 it writes their indices. OUTPUT is one window of the whole output; what
// lands elsewhere is dropped. The last tile writes TOTAL and PASSED.
//
// Workgroups along y share a tile, when its elements are wide or there are few tiles.
#version 450
#extension GL_GOOGLE_include_directive : require
#define POOL_WORDS 4u
#include "landing.glsl"
#include "mask.glsl"

// Up to this many kept elements, listing them is faster than visiting every one.
const uint DENSE = TILE * 3u / 8u;

// For a whole tile of single words that all land. The threads take consecutive words and skip
// those that are not kept. The others are consecutive in the output too, so nothing is staged.
void move_dense(Tile tile, uint own_bits, uint own_target) {
    barrier();
    put_pair(thread, own_bits, own_target);
    barrier();
    const uint NOWHERE = ~0u;
    const uint STEP = THREADS * IN_FLIGHT;
    for (uint base = gl_WorkGroupID.y * STEP; base < TILE; base += gl_NumWorkGroups.y * STEP) {
        uint fetched[IN_FLIGHT], targets[IN_FLIGHT];
        [[unroll]] for (uint i = 0u; i < IN_FLIGHT; i++) {
            uint at = i * THREADS + thread;
            uvec2 owner = get_pair(base / 32u + at / 32u);
            uint bit = 1u << (at % 32u);
            bool moves = (owner.x & bit) != 0u;
            targets[i] = moves ? owner.y + bitCount(owner.x & (bit - 1u)) : NOWHERE;
            fetched[i] = moves ? fetch(tile.start + base + at, 0u) : 0u;
        }
        [[unroll]] for (uint i = 0u; i < IN_FLIGHT; i++) {
            if (targets[i] != NOWHERE) WORD(OUTPUT, targets[i]) = fetched[i];
        }
    }
}

// Moves the first `count` elements that the pool lists to the positions from `target` on.
void move_words(uint count, uint target) {
    const uint LOADS = WORDS == 1u ? POOL_WORDS : IN_FLIGHT;
    uint words = count * WORDS;
    for (uint base = thread; base < words; base += THREADS * LOADS) {
        uint fetched[LOADS];
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            uint at = base + i * THREADS;
            fetched[i] = at < words ? fetch(pool[padded(at / WORDS)], at % WORDS) : 0u;
        }
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            if (base + i * THREADS < words) WORD(OUTPUT, target * WORDS + base + i * THREADS) = fetched[i];
        }
    }
}

// The quads in an element, or 0 if it is not made of whole ones.
const uint QUADS = WIDTH % 4u == 0u ? WIDTH / 4u : 0u;

// The same for such elements, where both views are aligned.
void move_quads(uint count, uint target) {
    const uint LOADS = 4u;
    uint each = max(QUADS, 1u), quads = count * each;
    for (uint base = thread; base < quads; base += THREADS * LOADS) {
        uvec4 fetched[LOADS];
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            uint at = min(base + i * THREADS, quads - 1u);
            fetched[i] = QUAD(INPUT, pool[padded(at / each)] * each + at % each);
        }
        [[unroll]] for (uint i = 0u; i < LOADS; i++) {
            if (base + i * THREADS < quads) QUAD(OUTPUT, target * each + base + i * THREADS) = fetched[i];
        }
    }
}

// The kept elements are listed in shared memory, as many at a time as fit. Consecutive threads
// then write consecutive words, and only kept elements are read.
void move_listed(Tile tile, uint bits, uint rank, Landing landing) {
    uint share = div_ceil(landing.count, gl_NumWorkGroups.y);
    uint begin = landing.begin + gl_WorkGroupID.y * share;
    uint end = min(begin + share, landing.begin + landing.count);
    for (; begin < end; begin += POOL_SIZE) {
        uint stop = min(begin + POOL_SIZE, end);
        barrier();
        for (; bits != 0u && rank < stop; bits &= bits - 1u, rank++) {
            if (rank >= begin) pool[padded(rank - begin)] = tile.start + thread * THREAD_ELEMENTS + findLSB(bits);
        }
        barrier();
        uint target = landing.target + begin - landing.begin;
        if (QUADS != 0u && ALIGNED(INPUT) && ALIGNED(OUTPUT)) {
            move_quads(stop - begin, target);
        } else {
            move_words(stop - begin, target);
        }
    }
}

void main() {
    Tile tile = this_tile();
    uint mark = next_mark();
    if (is_dead(tile)) {
        post_nothing(mark);
        return;
    }

    uint start = start_position();
    Mask mask = read_mask(tile);
    place(tile, mark, mask);
    if (tile.last && thread == 0u && gl_WorkGroupID.y == 0u) write_counts(start, mask.before + mask.count);

    Landing landing = landing_of(start, mask.before, mask.count);
    if (landing.count == 0u) return;
    if (WORDS == 1u && tile.len == TILE && landing.count == mask.count && mask.count > DENSE) {
        move_dense(tile, mask.bits, landing.target + mask.rank);
    } else {
        move_listed(tile, mask.bits, mask.rank, landing);
    }
}
