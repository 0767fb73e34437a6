// Moves the elements of INPUT that a tile of a mask keeps to their place in OUTPUT, counted from
// START. If WIDTH is 0 it writes their indices. OUTPUT is one window of the whole output; what
// lands elsewhere is dropped. The last tile writes TOTAL and PASSED.
//
// The kept elements are first listed in shared memory. Consecutive threads then write consecutive
// words, and only kept elements are read, whatever their size. Workgroups along y share a tile.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "mask.glsl"

READS(INPUT)
READS(START)
WRITES(OUTPUT)
WRITES(TOTAL)
WRITES(PASSED)

const uint WORDS = WIDTH == 0u ? 1u : WIDTH;
#define IN_FLIGHT 8u

shared uint list[LIST + LIST / 32u];

// `element` counts within the piece.
uint fetch(uint element, uint word) {
    return WIDTH == 0u ? pc.first + element : WORD(INPUT, element * WORDS + word);
}

// Writes the first `count` listed elements from word `target` of OUTPUT on.
void move_listed(uint count, uint target) {
    uint words = count * WORDS;
    // Starting this many words early gives each subgroup whole cache lines to write.
    uint skew = (OUTPUT_shift() + target) % 32u;
    for (uint base = 0u; base < words + skew; base += THREADS * IN_FLIGHT) {
        uint fetched[IN_FLIGHT];
        [[unroll]] for (uint i = 0u; i < IN_FLIGHT; i++) {
            uint word = base + i * THREADS + thread - skew;
            fetched[i] = word < words ? fetch(list[padded(word / WORDS)], word % WORDS) : 0u;
        }
        [[unroll]] for (uint i = 0u; i < IN_FLIGHT; i++) {
            uint word = base + i * THREADS + thread - skew;
            if (word < words) WORD(OUTPUT, target + word) = fetched[i];
        }
    }
}

void main() {
    find_thread();
    Tile tile = this_tile();
    if (is_dead(tile)) return;

    uint start = has(OPTION_START) ? min(WORD(START, 0u), pc.room) : 0u;
    Mask mask = read_mask(tile);
    uint bits = mask.bits;
    uint kept;
    uint rank = workgroup_scan_values(bitCount(bits), kept);
    if (tile.last && thread == 0u && gl_WorkGroupID.y == 0u) {
        if (has(OPTION_TOTAL)) WORD(TOTAL, 0u) = start + min(mask.before + kept, pc.room - start);
        if (has(OPTION_PASSED)) WORD(PASSED, 0u) = mask.before + kept;
    }

    // The ranks within the tile that land in the window, and of those, this workgroup's share.
    uint position = start + min(mask.before, pc.room - start);
    uint share = div_ceil(kept, gl_NumWorkGroups.y);
    uint begin = max(excess(pc.window_first, position), gl_WorkGroupID.y * share);
    uint end = min(excess(pc.window_end, position), min(gl_WorkGroupID.y * share + share, kept));
    uint rank_zero = position - pc.window_first; // may wrap; adding a rank from `begin` on undoes that
    uint first_owned = tile.start + thread * THREAD_ELEMENTS;

    if (BLOCKED != 0u) {
        for (; bits != 0u && rank < end; bits &= bits - 1u, rank++) {
            if (rank < begin) continue;
            uint element = first_owned + findLSB(bits);
            for (uint word = 0u; word < WORDS; word++) {
                WORD(OUTPUT, (rank_zero + rank) * WORDS + word) = fetch(element, word);
            }
        }
        return;
    }
    for (; begin < end; begin += LIST) {
        uint stop = min(begin + LIST, end);
        for (; bits != 0u && rank < stop; bits &= bits - 1u, rank++) {
            if (rank >= begin) list[padded(rank - begin)] = first_owned + findLSB(bits);
        }
        barrier();
        move_listed(stop - begin, (rank_zero + begin) * WORDS);
        barrier();
    }
}
