// Consecutive words for one thread. A subgroup's loads are far apart, but use every cache line in full.
#ifndef RUN_GLSL
#define RUN_GLSL

// Loads `count` words, a multiple of 4, from `first` on, into `words`. Those from `end` on repeat the last.
#define LOAD_RUN(NAME, first, end, count, words) \
    if (ALIGNED_AT(NAME, first) && (first) + (count) <= (end)) { \
        [[unroll]] for (uint quad_ = 0u; quad_ < (count) / 4u; quad_++) { \
            uvec4 four = QUAD_FROM(NAME, first, quad_); \
            [[unroll]] for (uint word_ = 0u; word_ < 4u; word_++) words[4u * quad_ + word_] = four[word_]; \
        } \
    } else { \
        [[unroll]] for (uint word_ = 0u; word_ < (count); word_++) words[word_] = WORD(NAME, min((first) + word_, (end) - 1u)); \
    }

#endif
