// Storage buffers at any 4-byte offset. Every shader has this file, through `abi::header`.
//
// A descriptor starts at an aligned address at or below the range that was asked for, and ends
// exactly with it. The words in between are the binding's shift, known once buffers are bound.
#ifndef BINDING_GLSL
#define BINDING_GLSL
#extension GL_EXT_control_flow_attributes : require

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
// For what workgroups of one dispatch hand each other.
#define SHARES(NAME) BUFFER(coherent, NAME, BINDING_##NAME)

// Whether the dispatch was given a range for NAME. If not, it must leave NAME alone.
#define IS_BOUND(NAME) ((pc.bound & 1u << BINDING_##NAME) != 0u)

#define WORD(NAME, index) NAME##_words[NAME##_shift() + (index)]
// Quads, counted from a word that is ALIGNED_AT.
#define QUAD_FROM(NAME, word, index) NAME##_quads[(NAME##_shift() + (word)) / 4u + (index)]
#define ALIGNED_AT(NAME, word) ((NAME##_shift() + (word)) % 4u == 0u)
#define QUAD(NAME, index) QUAD_FROM(NAME, 0u, index)
#define ALIGNED(NAME) ALIGNED_AT(NAME, 0u)
// The words before the first that starts a cache line.
#define LEAD(NAME) ((0u - NAME##_shift()) % LINE_WORDS)
// Whether NAME starts a 32-byte sector, so that quads stored in order fill whole ones.
#define ON_SECTOR(NAME) (NAME##_shift() % 8u == 0u)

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
