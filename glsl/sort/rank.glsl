// Puts a tile's tags in the stable order of their top bytes, in `stage`.
//
// A tag's rank among equal digits comes from one shared atomic, which is far cheaper than eight
// ballots. That is stable only if a subgroup's atomics are served in the order of its lanes, which no
// specification promises. So tags are made to rise in the right order, the stage is checked, and a
// tile that fails is ranked again by ballots.
//
// Every thread of the workgroup must make each call.
#ifndef RANK_GLSL
#define RANK_GLSL
#include "lib/subgroup.glsl"
#include "sort/rows.glsl"

#pragma constant uint TEAM_PAIRS // a team of subgroups has one 16-bit counter for each digit
#pragma constant bool SCRAMBLED // see `SortTuning::scrambled`

shared uint stage[THREADS * ROWS];
shared uint counters[TEAM_PAIRS * RADIX];
shared uint is_disordered;

uint tags[ROWS], ranks[ROWS];
// A bit for each row in which this thread has a tag. If the caller clears some, then once the tags are
// counted, `tile_len` must become the number that are left.
uint own_rows;

#define HAS_TAG(row) ((own_rows >> (row) & 1u) != 0u)

// Where subgroups are narrower than was planned for, those of a team take turns.
#define turns div_ceil(gl_NumSubgroups, 2u * TEAM_PAIRS)
#define team (gl_SubgroupID / turns)
#define COUNTER(tag) counters[team % TEAM_PAIRS * RADIX + ((tag) >> 24)]
#define counter_shift (team / TEAM_PAIRS * 16u)

// Which of the tile's elements `tags[row]` stands for. A subgroup's lie together.
#define PLACE_OF(row) ((gl_SubgroupID * tile_rows + (row)) * lanes + lane)

void measure_rows(uint len) {
    tile_len = len;
    tile_rows = div_ceil(len, THREADS);
    own_rows = (1u << min(tile_rows, div_ceil(excess(len, PLACE_OF(0u)), lanes))) - 1u;
}

// The caller fills in `tags` after this.
void begin_ranking() {
    for (uint at = thread; at < TEAM_PAIRS * RADIX; at += THREADS) counters[at] = 0u;
    barrier();
}

// Whether all of the subgroup's tags have one digit, so that its atomics would go one by one.
bool are_alike() {
    uint first = subgroupBroadcastFirst(tags[0]), differences = tags[0] ^ first;
    if (IDS && own_rows + 1u != 1u << tile_rows) differences = ~0u;
#ifndef EMULATED_LANES
    if (subgroupBallotBitCount(subgroupBallot(differences >> 24 != 0u)) != 0u) return false;
#endif
    EACH_ROW(differences |= HAS_TAG(row) ? tags[row] ^ first : 0u)
    return subgroupBallotBitCount(subgroupBallot(differences >> 24 != 0u)) == 0u;
}

void count_tags() {
    if (thread == 0u) is_disordered = 0u;
    bool skips = turns == 1u && !SCRAMBLED && are_alike();
    if (skips) {
        atomicAdd(COUNTER(tags[0]), bitCount(own_rows) << counter_shift);
        EACH_ROW(ranks[row] = row * lanes + lane << counter_shift)
    }
    for (uint turn = 0u; turn < turns * (SCRAMBLED ? 2u : 1u); turn++) {
        if (!skips && gl_SubgroupID % turns == turn % turns && (!SCRAMBLED || lane % 2u != turn / turns)) {
            EACH_ROW(ranks[row] = atomicAdd(COUNTER(tags[row]), HAS_TAG(row) ? 1u << counter_shift : 0u))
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
        EACH_ROW(tag = row == wanted ? tags[row] : tag)
        bool is_live = gl_SubgroupID % turns == step / tile_rows && HAS_TAG(wanted);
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

// A barrier must follow `start_digit` first.
void stage_tags() {
    // No store comes between the loads, which would have to wait for it.
    EACH_ROW(ranks[row] = COUNTER(tags[row]) + ranks[row] >> counter_shift & 0xffffu)
    EACH_ROW(if (HAS_TAG(row)) stage[ranks[row]] = tags[row])
    barrier();
}

// In the right order, the tags' bits under `telling` never fall.
void check_stage(uint telling) {
    if (telling << 8 == 0u || tile_len == 0u) return;
    // With an odd number of rows, threads read from different banks.
    uint first = thread * coded_rows;
    bool falls = false;
    if (first + coded_rows < tile_len) {
        EACH_ROW(falls = any(bvec2(falls, (stage[first + row + 1u] & telling) < (stage[first + row] & telling))))
    } else if (first < tile_len) {
        EACH_ROW(falls = any(bvec2(falls, (stage[min(first + row + 1u, tile_len - 1u)] & telling) < (stage[min(first + row, tile_len - 1u)] & telling))))
    }
    if (falls) atomicOr(is_disordered, 1u);
    barrier();
    if (is_disordered != 0u) stage_by_ballots();
}

#endif
