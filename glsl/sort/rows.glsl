// A tile of keys, of which each thread holds up to ROWS in registers.
#ifndef ROWS_GLSL
#define ROWS_GLSL
#include "sort/field.glsl"

#pragma constant uint ROWS
#pragma constant bool UNGUARDED // whole tiles have code of their own, which a CPU would pay for too

const uint TILE = THREADS * ROWS;

uint tile_len;

// Runs `body` for each `row` below `count`, until it is no longer `live`. In a whole tile all are.
#define EACH_ROW(count, live, body) \
    if (UNGUARDED && tile_len == TILE) { \
        [[unroll]] for (uint row = 0u; row < (count); row++) { body; } \
    } else { \
        [[unroll]] for (uint row = 0u; row < (count); row++) { if (live) { body; } } \
    }

// The same for `slot`, which consecutive threads take in turn, where an element has so many `words`.
#define EACH_SLOT(words, body) \
    EACH_ROW(ROWS * (words), row * THREADS + gl_LocalInvocationIndex < tile_len * (words), { \
        uint slot = row * THREADS + gl_LocalInvocationIndex; \
        body; \
    })

#endif
