// Gives the rows that a generated kernel keeps consecutive positions, within the kernel's own dispatch.
//
// Workgroups post their counts on a board, and stand in for each other, as in `glsl/prefix/board.glsl`.
// This one has private names only, and a count fits one word beside its mark.
//
// The kernel defines $THREADS, $ROWS, $POLLS, $WITHHOLD and $BOARD(at). A subgroup takes consecutive
// rows of a tile, so that ballots rank them.
#define $LANES ($THREADS / gl_NumSubgroups)
#define $OWN_MARK $BOARD(gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define $LANE gl_SubgroupInvocationID
const uint $MARK = 1u << 31, $NOBODY = ~0u;

shared uint $sums[$THREADS], $shared_mark, $first_missing;

uint $poster;                  // this thread, numbered subgroup by subgroup
uint $all_rows, $tile_rows;    // live ones in the dispatch, and those of a whole tile
uint $tile;                    // the one to run, which is another workgroup's while this one stands in
uint $tile_start, $tile_len;
uint $first_place, $own_rows;  // of this thread, in that tile
uint $last_mark, $patience, $stood_in_until;
uint $position;                // where the next row that this subgroup keeps goes
uint $kept_in_all;             // up to the end of this tile

// The tiles' slots come first, then the marks of their last runs, then the spans' slots.
uint $slot_of_span(uint span) { return 2u * gl_NumWorkGroups.x + span; }
bool $closes_span(uint tile) { return tile % $THREADS == $THREADS - 1u; }
bool $is_own() { return $tile == gl_WorkGroupID.x; }

// It gives this run's mark. As in `board.glsl`, nothing is worked out from the last one alone.
uint $post(uint slot, uint count) {
    uint word = ($MARK | count) ^ $last_mark;
    atomicExchange($BOARD(slot), word);
    return word & $MARK;
}

void $go_to(uint tile) {
    $tile = tile;
    $tile_start = tile * $tile_rows;
    $tile_len = min($all_rows - $tile_start, $tile_rows);
    // The last term is 0, which a compiler cannot tell. It would keep each row's place in a register.
    $first_place = gl_SubgroupID * ($tile_rows / gl_NumSubgroups) + $LANE + (tile >> 31);
    $own_rows = min((max($tile_len, $first_place) - $first_place + $LANES - 1u) / $LANES, $tile_rows / $THREADS);
}

// Says whether the workgroup has a tile. If none has, one thread `$writes_count` all the same.
bool $sign_in(uint all_rows, uint tile_rows) {
    uint own = gl_WorkGroupID.x;
    $poster = gl_SubgroupID * $LANES + $LANE, $last_mark = 0u;
    if (gl_NumWorkGroups.x > 1u && $poster == 0u) $last_mark = $OWN_MARK;
    $all_rows = all_rows, $tile_rows = tile_rows, $patience = $POLLS, $stood_in_until = 0u;
    $go_to(own);
    if ($tile_start < all_rows) return true;
    if (gl_NumWorkGroups.x > 1u && $poster == 0u) {
        $OWN_MARK = $post(own, 0u);
        $post($closes_span(own) ? $slot_of_span(own / $THREADS) : own, 0u);
    }
    return false;
}

// Where this thread's `nth` row lies in the tile, if it is one of its $own_rows.
uint $place(uint nth) { return $first_place + nth * $LANES; }
bool $is_whole() { return $tile_len == $ROWS * $THREADS; }

// The sum over all threads, and over the subgroups before this one.
uvec2 $add_up(uint share) {
    share = subgroupInclusiveAdd(share);
    if ($LANE == $LANES - 1u) $sums[gl_SubgroupID] = share;
    barrier();
    uvec2 sums = uvec2(0u);
    for (uint other = 0u; other < gl_NumSubgroups; other++) {
        if (other == gl_SubgroupID) sums.y = sums.x;
        sums.x += $sums[other];
    }
    return sums;
}

uint $read(uint slot, uint poster, inout uint missing) {
    uint word = atomicLoad($BOARD(slot), gl_ScopeDevice, 0, gl_SemanticsRelaxed);
    bool is_withheld = $WITHHOLD != 0u && poster >= $stood_in_until && poster % max($WITHHOLD, 1u) == 0u;
    if ((word & $MARK) == $shared_mark || is_withheld) missing = min(missing, poster);
    return word & ~$MARK;
}

// Adds up the first `spans`, and the tiles before this one in its own.
uint $collect(uint spans) {
    uint near = $tile - $tile % $THREADS + $poster, share, missing, tries = 0u;
    [[dont_unroll]] do {
        missing = $NOBODY;
        share = near < $tile ? $read(near, near, missing) : 0u;
        [[dont_unroll]] for (uint span = $poster; span < spans; span += $THREADS) {
            share += $read($slot_of_span(span), span * $THREADS + $THREADS - 1u, missing);
        }
    } while (missing != $NOBODY && ++tries < $patience);
    if (missing != $NOBODY) atomicMin($first_missing, missing);
    barrier();
    return $add_up(share).x;
}

// Takes a bit for each of the thread's rows. Returns whether they have their positions. If not, the
// kernel must run the tile that this has gone to, and call again.
bool $exchange_counts(uint kept) {
    if ($poster == 0u) {
        $shared_mark = $last_mark;
        $first_missing = $NOBODY;
    }
    uvec2 own = $add_up(bitCount(kept));
    uint before = 0u, missing = $NOBODY;
    if (gl_NumWorkGroups.x > 1u) {
        if ($poster == 0u) $OWN_MARK = $post($tile, own.x);
        bool closes = $closes_span($tile), reads = $is_own() && $tile > 0u;
        [[dont_unroll]] while (closes || reads) {
            before = $collect(closes ? 0u : $tile / $THREADS);
            missing = subgroupBroadcastFirst($first_missing);
            if (missing != $NOBODY || !closes) break;
            if ($poster == 0u) $post($slot_of_span($tile / $THREADS), before + own.x);
            closes = false;
            reads = reads && $tile >= $THREADS;
            barrier();
        }
    }
    $position = before + own.y;
    $kept_in_all = before + own.x;
    if (missing == $NOBODY && $is_own()) return true;

    barrier();
    if (missing == $NOBODY) $stood_in_until = max($stood_in_until, $tile + 1u);
    $patience = 0u;
    $go_to(missing == $NOBODY ? gl_WorkGroupID.x : missing);
    return false;
}

// The position of the thread's next row, if it `keeps` it. The subgroup calls this together.
uint $claim(bool keeps) {
    uvec4 all = subgroupBallot(keeps);
    uint position = $position + subgroupBallotExclusiveBitCount(all);
    $position += subgroupBallotBitCount(all);
    return position;
}

bool $writes_count() { return $poster == 0u && max($all_rows, 1u) - 1u - $tile_start < $tile_rows; }
