// Puts a tile's tags in the stable order of their top bytes, in `stage`.
//
// A tag's rank among equal digits comes from one shared atomic, which is far cheaper than eight
// ballots. That is stable only if a subgroup's atomics are served in the order of its lanes, which no
// specification promises. So tags are made to rise in the right order, the stage is checked, and a
// tile that fails is ranked again by ballots.
//
// Every thread of the workgroup must make each call. The shader defines STAGE_WORDS, at least TILE.
#ifndef RANK_GLSL
#define RANK_GLSL
#include "lib/subgroup.glsl"
#include "sort/rows.glsl"

#pragma constant uint TEAM_PAIRS // a team of subgroups has one 16-bit counter for each digit
#pragma constant bool SCRAMBLED // see `SortTuning::scrambled`

shared uint stage[STAGE_WORDS];
shared uint counters[TEAM_PAIRS * RADIX];
shared uint is_disordered;

uint tags[ROWS], ranks[ROWS];
// Rows that hold a tag: in any thread, and in this one.
uint tile_rows, own_rows;

// Where subgroups are narrower than was planned for, those of a team take turns.
#define turns div_ceil(gl_NumSubgroups, 2u * TEAM_PAIRS)
#define team (gl_SubgroupID / turns)
#define COUNTER(tag) counters[team % TEAM_PAIRS * RADIX + ((tag) >> 24)]
#define counter_shift (team / TEAM_PAIRS * 16u)

// Which of the tile's elements `tags[row]` stands for. A subgroup's lie together.
uint place_of(uint row) {
    return (gl_SubgroupID * tile_rows + row) * lanes + lane;
}

// The caller fills in `tags` after this.
void begin_ranking() {
    tile_rows = div_ceil(tile_len, THREADS);
    own_rows = min(tile_rows, div_ceil(excess(tile_len, place_of(0u)), lanes));
    for (uint at = thread; at < TEAM_PAIRS * RADIX; at += THREADS) counters[at] = 0u;
}

void count_tags() {
    barrier();
    if (thread == 0u) is_disordered = 0u;
    for (uint turn = 0u; turn < turns * (SCRAMBLED ? 2u : 1u); turn++) {
        if (gl_SubgroupID % turns == turn % turns && (!SCRAMBLED || lane % 2u != turn / turns)) {
            EACH_ROW(ROWS, row < own_rows, ranks[row] = atomicAdd(COUNTER(tags[row]), 1u << counter_shift))
        }
        barrier();
    }
}

// How many tags have `digit`: in the first half of the teams, and in all.
uvec2 counts_of(uint digit) {
    uint halves = 0u;
    if (digit < RADIX) [[unroll]] for (uint pair = 0u; pair < TEAM_PAIRS; pair++) halves += counters[pair * RADIX + digit];
    return uvec2(halves & 0xffffu, (halves & 0xffffu) + (halves >> 16));
}

// Two exclusive sums over the digits, of which each call takes the next THREADS.
uvec2 sums_before(uvec2 own, inout uvec2 carry) {
    uvec2 before = uvec2(subgroupExclusiveAdd(own.x), subgroupExclusiveAdd(own.y));
    if (THREADS < RADIX) barrier();
    if (lane == lanes - 1u) {
        stage[2u * gl_SubgroupID] = before.x + own.x;
        stage[2u * gl_SubgroupID + 1u] = before.y + own.y;
    }
    barrier();
    before += carry;
    if (thread < RADIX) {
        for (uint other = 0u; other < min(gl_NumSubgroups, RADIX / lanes); other++) {
            uvec2 theirs = uvec2(stage[2u * other], stage[2u * other + 1u]);
            if (other < gl_SubgroupID) before += theirs;
            carry += theirs;
        }
    }
    return before;
}

// Turns the counters of `digit` into the slots where each team's tags start.
void start_digit(uint digit, uvec2 counts, uint slot) {
    uint halves = slot | (slot + counts.x) << 16;
    [[unroll]] for (uint pair = 0u; pair < TEAM_PAIRS; pair++) {
        uint own = counters[pair * RADIX + digit];
        counters[pair * RADIX + digit] = halves;
        halves += own;
    }
}

void stage_by_ballots() {
    [[dont_unroll]] for (uint step = 0u; step < turns * tile_rows; step++) {
        // Picked out, because a register has no index.
        uint tag = 0u, wanted = step % tile_rows;
        [[unroll]] for (uint row = 0u; row < ROWS; row++) tag = row == wanted ? tags[row] : tag;
        bool is_live = gl_SubgroupID % turns == step / tile_rows && wanted < own_rows;
        uvec4 equals = subgroupBallot(is_live);
        [[unroll]] for (uint bit = 24u; bit < 32u; bit++) {
            equals &= subgroupBallot((tag >> bit & 1u) == 0u) ^ (0u - (tag >> bit & 1u));
        }
        uint slot = (COUNTER(tag) >> counter_shift & 0xffffu) + subgroupBallotExclusiveBitCount(equals);
        barrier();
        if (is_live) {
            stage[slot] = tag;
            atomicAdd(COUNTER(tag), 1u << counter_shift);
        }
        barrier();
    }
}

// In the right order, the tags' bits under `telling` never fall.
void stage_tags(uint telling) {
    barrier();
    EACH_ROW(ROWS, row < own_rows, stage[COUNTER(tags[row]) + ranks[row] >> counter_shift & 0xffffu] = tags[row])
    barrier();
    if (telling << 8 == 0u) return;

    // With an odd number of rows, threads read from different banks.
    uint first = thread * ROWS, last = 0u;
    bool falls = false;
    EACH_ROW(ROWS, first + row < tile_len, {
        uint next = stage[first + row] & telling;
        falls = falls || next < last;
        last = next;
    })
    if (falls || (first + ROWS < tile_len && (stage[first + ROWS] & telling) < last)) atomicOr(is_disordered, 1u);
    barrier();
    if (is_disordered != 0u) stage_by_ballots();
}

#endif
