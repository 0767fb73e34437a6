// Storage buffers at any 4-byte offset.
//
// A descriptor starts at an aligned address at or below the range that was asked for, and ends
// exactly with it. The words in between are the binding's shift, known once buffers are bound.
#ifndef BINDING_GLSL
#define BINDING_GLSL
#extension GL_EXT_control_flow_attributes : require
#include "abi.glsl"

#define SHIFT_OF(number) ((pc.shifts[(number) / 4u] >> (8u * ((number) % 4u))) & 0xffu)

// Declares NAME twice over one binding: as words, and as quads of four words. The shift is worked
// out once, because drivers would repeat that in every guarded access.
#define BUFFER(qualifiers, NAME, number) \
    layout(binding = number) qualifiers buffer NAME##_Words { uint NAME##_words[]; }; \
    layout(binding = number) qualifiers buffer NAME##_Quads { uvec4 NAME##_quads[]; }; \
    uint NAME##_shifted = SHIFT_OF(number); \
    uint NAME##_shift() { return NAME##_shifted; }

#define READS(NAME) BUFFER(readonly, NAME, BINDING_##NAME)
#define WRITES(NAME) BUFFER(, NAME, BINDING_##NAME)

#define WORD(NAME, index) NAME##_words[NAME##_shift() + (index)]
// Only where ALIGNED(NAME) holds.
#define QUAD(NAME, index) NAME##_quads[NAME##_shift() / 4u + (index)]
#define ALIGNED(NAME) (NAME##_shift() % 4u == 0u)

bool has(uint option) {
    return (pc.options & option) != 0u;
}

uint div_ceil(uint a, uint b) {
    return a / b + uint(a % b != 0u);
}

// a - b, or 0 if b is larger.
uint excess(uint a, uint b) {
    return max(a, b) - b;
}

#endif
