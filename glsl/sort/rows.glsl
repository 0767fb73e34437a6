// A tile of keys, of which each thread holds up to ROWS in registers.
#ifndef ROWS_GLSL
#define ROWS_GLSL
#include "sort/field.glsl"

#pragma constant uint ROWS
#pragma number FEW_ROWS 4

const uint TILE = THREADS * ROWS;

// The tile's keys, and the rows that they fill in any thread.
uint tile_len, tile_rows;

// The rows that the code covers. A branch for each row would keep their accesses from overlapping.
uint coded_rows = ROWS;

// Runs `body` in a copy of its own if FEW_ROWS are enough for so many `keys`.
#define WITH_ROWS_FOR(keys, body) \
    if (ROWS > FEW_ROWS && (keys) <= FEW_ROWS * THREADS) { coded_rows = FEW_ROWS; body; } else { coded_rows = ROWS; body; }

// Runs `body` for each coded `row`.
#define EACH_ROW(body) [[unroll]] for (uint row = 0u; row < ROWS; row++) { if (row < coded_rows) { body; } }

// The same for `slot`, which consecutive threads take in turn, and which may lie past the tile's end.
#define EACH_SLOT(body) EACH_ROW({ uint slot = row * THREADS + gl_LocalInvocationIndex; body; })

// The same for those that don't. Leaving the guards out for a whole tile makes its stores slower on an H200.
#define EACH_LIVE_SLOT(body) EACH_SLOT(if (slot < tile_len) { body; })

#endif
