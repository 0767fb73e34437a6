// Moves the elements that a tile of a mask keeps to their place in the output.
//
// Workgroups along y share a tile of wider elements than a word.
#pragma reads INPUT
#pragma reads START // if bound, the position of the first element that is kept
#pragma writes OUTPUT // one window of the whole output; what lands elsewhere is dropped
#pragma writes COUNT // if bound, the last tile writes the position after the last element
#pragma writes PASSED // if bound, the last tile writes how many the mask keeps
#pragma updates STATUS // if bound, the last tile reports elements that find no room
#pragma push window_first // the first position that OUTPUT holds
#pragma push window_end // the position after its last
#pragma push room // positions in the whole output
#pragma constant uint WIDTH // words in an element; 0 to write indices, with no INPUT
#define POOL_WORDS (WIDTH > 1u ? 4u : 8u)
#include "compact/landing.glsl"
#include "mask/mask.glsl"

TILE_LOADER(INPUT)

// Up to this many kept elements, listing them is faster than loading every one.
const uint SPARSE = TILE / 8u;

// What a thread holds of a tile of single words.
struct Staged {
    uvec4 quads[ROWS];
    uint kept;                 // a nibble for each row
    uint ranks[ROWS];          // of each quad
    uint row_ranks[ROWS + 1u]; // at which each row starts
};

// Packs two rows together in the pool, so that consecutive threads write consecutive words.
void move_rows(Staged staged, uint first, uint target) {
    barrier();
    [[unroll]] for (uint each = 0u; each < 2u; each++) {
        uint row = first + each, rank = staged.ranks[row] - staged.row_ranks[first];
        [[unroll]] for (uint i = 0u; i < 4u; i++) {
            if ((staged.kept >> (4u * row + i) & 1u) != 0u) pool[rank++] = staged.quads[row][i];
        }
    }
    barrier();
    uint count = staged.row_ranks[first + 2u] - staged.row_ranks[first];
    for (uint at = thread; at < count; at += THREADS) WORD(OUTPUT, target + staged.row_ranks[first] + at) = pool[at];
}

// For a tile of single words that all land. It is loaded whole, and with DIRECT already is.
void move_staged(Tile tile, Mask mask, uint target, Staged staged) {
    if (WIDTH != 0u && !DIRECT) load_INPUT(tile, 0u, staged.quads);
    barrier();
    put_pair(thread, mask.bits, mask.rank);
    barrier();
    staged.kept = 0u;
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        uvec2 owner = get_pair(owner_of(row));
        uint first_bit = 4u * nth_of_owner();
        staged.kept |= (owner.x >> first_bit & 15u) << (4u * row);
        staged.ranks[row] = owner.y + bitCount(owner.x & ((1u << first_bit) - 1u));
        staged.row_ranks[row] = get_pair(row * THREADS / ROWS).y;
        if (WIDTH == 0u) staged.quads[row] = pc.first + tile.start + quad_of(row) * 4u + uvec4(0u, 1u, 2u, 3u);
    }
    staged.row_ranks[ROWS] = mask.count;

    // Mesa unrolls no loop around another, and would keep the arrays in memory.
    move_rows(staged, 0u, target);
    move_rows(staged, 2u, target);
    if (FILLED_ROWS == 4u) return;
    move_rows(staged, 4u, target);
    move_rows(staged, 6u, target);
}

// Moves the first `count` elements that the pool lists to the positions from `target` on.
void move_words(uint count, uint target) {
    const uint LOADS = 8u;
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
    uint group = sign_in();
    Tile tile = tile_of(this_piece(), group);
    if (is_dead(tile)) {
        sign_out();
        return;
    }
    uint start = start_position();
    Mask mask;
    Staged staged;
    [[dont_unroll]] for (;; tile = tile_of(this_piece(), group)) {
        mask = read_mask(tile);
        // These loads are under way while the workgroup waits for the others.
        if (DIRECT && WIDTH == 1u && mask.count > SPARSE) load_INPUT(tile, 0u, staged.quads);
        if (place(group, mask)) break;
    }
    if (tile.last && thread == 0u && gl_WorkGroupID.y == 0u) write_counts(start, mask.before + mask.count);

    Landing landing = landing_of(start, mask.before, mask.count);
    if (landing.count == 0u) return;
    if (WORDS == 1u && landing.count == mask.count && mask.count > SPARSE) {
        move_staged(tile, mask, landing.target, staged);
    } else {
        move_listed(tile, mask.bits, mask.rank, landing);
    }
}
