// Which rows a thread has, and the ways in which they are read and written.
#include "lib/piece.glsl"
#include "lib/status.glsl"

layout(local_size_x = GROUP) in;

#define TILE (GROUP * ROWS)
#define THREAD gl_LocalInvocationIndex

uint base; // the tile's first row, within the piece
uint live; // its rows

// Where this thread's nth row lies in the tile. On a GPU, neighbouring threads take neighbouring rows.
uint place_of(uint nth) {
    return CONSECUTIVE != 0 ? THREAD * ROWS + nth : nth * GROUP + THREAD;
}

uint row_of(uint nth) {
    return base + place_of(nth);
}

bool is_live(uint nth) {
    return CONSECUTIVE != 0 || place_of(nth) < live;
}

// The byte of a binding's first word at which its data starts.
#define SKEW(NAME) (pc.skews >> (2u * BINDING_##NAME) & 3u)
#define FROM_BYTE(NAME, at) (WORD(NAME, (SKEW(NAME) + (at)) / 4u) >> (SKEW(NAME) + (at)) % 4u * 8u)
#define LOW_BYTES(count) ((1u << 8u * (count)) - 1u)

// Writes the bits of `mask`. Other threads, or other data, may own the rest of the word.
#define MERGE(NAME, index, value, mask) { \
    atomicAnd(WORD(NAME, index), ~(mask)); \
    atomicOr(WORD(NAME, index), value); \
}

#define STORE_NARROW(NAME, at, BYTES, value) if (is_live(nth)) { \
    uint byte = SKEW(NAME) + (at); \
    MERGE(NAME, byte / 4u, (value & LOW_BYTES(BYTES)) << byte % 4u * 8u, LOW_BYTES(BYTES) << byte % 4u * 8u) \
}

// A thread that stored its own row of several words would write each cache sector several times.
// So the tile's rows meet in shared memory, from where neighbouring threads store neighbouring
// words. Rows of an even size are padded, to spread them over the banks.
#define DECLARE_STAGE(NAME, SIZE) shared uint NAME##_stage[TILE * SIZE / 32u * 33u];
#define STAGED(NAME, SIZE, at) NAME##_stage[(at) + (SIZE % 2u == 0u ? (at) / 32u : 0u)]

#define FLUSH_WORDS(NAME, SIZE) \
    [[unroll]] for (uint i = 0u; i < ROWS * SIZE; i++) { \
        uint word = i * GROUP + THREAD; \
        if (word < live * SIZE) WORD(NAME, base * SIZE + word) = STAGED(NAME, SIZE, word); \
    }

// Only the tile's first and last word can be partial.
#define FLUSH_NARROW(NAME, SIZE, BYTES) \
    for (uint word = THREAD; word * 4u < SKEW(NAME) + live * SIZE * BYTES; word += GROUP) { \
        uint value = 0u, mask = 0u; \
        [[unroll]] for (uint byte = 0u; byte < 4u; byte += BYTES) { \
            uint at = (word * 4u + byte - SKEW(NAME)) / BYTES; \
            if (at < live * SIZE) { \
                value |= (STAGED(NAME, SIZE, at) & LOW_BYTES(BYTES)) << 8u * byte; \
                mask |= LOW_BYTES(BYTES) << 8u * byte; \
            } \
        } \
        uint index = base / 4u * SIZE * BYTES + word; \
        if (mask == ~0u) WORD(NAME, index) = value; else MERGE(NAME, index, value, mask) \
    }

// A thread keeps the flag of its nth row in bit n. No subgroup is involved, so any width works.
#if CONSECUTIVE && ROWS == 32
#define DECLARE_FLAGS(NAME) uint NAME##_own = 0u;
#define FLUSH_FLAGS(NAME) if (THREAD * 32u < live) WORD(NAME, base / 32u + THREAD) = NAME##_own;
#else
#define DECLARE_FLAGS(NAME) uint NAME##_own = 0u; shared uint NAME##_all[GROUP / 32u * 33u];
#define FLUSH_FLAGS(NAME) \
    NAME##_all[THREAD + THREAD / 32u] = NAME##_own; \
    barrier(); \
    if (THREAD * 32u < live) { \
        uint bits = 0u, first = THREAD * 32u; \
        [[unroll]] for (uint bit = 0u; bit < 32u; bit++) { \
            uint owner = (first + bit) / ROWS; \
            uint at = CONSECUTIVE != 0 ? owner + owner / 32u : first % GROUP / 32u * 33u + bit; \
            bits |= (NAME##_all[at] >> (CONSECUTIVE != 0 ? (first + bit) % ROWS : first / GROUP) & 1u) << bit; \
        } \
        WORD(NAME, base / 32u + THREAD) = bits; \
    }
#endif

// Defines NAME_note(fails, numbers). One thread of the workgroup reports what it has noted.
#define DECLARE_CHECK(NAME) \
    shared uint NAME##_claimed; \
    uvec3 NAME##_noted = uvec3(0u); \
    uint NAME##_note(bool fails, uvec2 numbers) { NAME##_noted = fails ? uvec3(numbers, 1u) : NAME##_noted; return 0u; }

#define REPORT(NAME) \
    if (THREAD == 0u) NAME##_claimed = 0u; \
    barrier(); \
    if (NAME##_noted.z != 0u && atomicExchange(NAME##_claimed, 1u) == 0u) FAIL(NAME, NAME##_noted.x, NAME##_noted.y)

// Defines NAME(row, count): the last of `count` segments that starts at or before `row`, and the
// row's place in it. `start` reads the start of segment `middle`.
#define SEARCH(NAME, start) \
    uvec2 NAME(uint row, uint count) { \
        uint low = 0u, first = 0u; \
        while (count > low + 1u) { \
            uint middle = low + (count - low) / 2u; \
            uint found = start; \
            if (found <= row) { low = middle; first = found; } else { count = middle; } \
        } \
        return uvec2(low, row - first); \
    }
