// Binary search.
#ifndef BISECT_GLSL
#define BISECT_GLSL

// Moves `low` to the first `middle` below `high` that is not `is_before`, or else to `high`. It ends
// whatever the data, and looks at no other index.
#define BISECT(low, high, is_before) \
    for (uint end_ = high; low < end_;) { \
        uint middle = low + (end_ - low) / 2u; \
        bool passes_ = is_before; \
        low = passes_ ? middle + 1u : low; \
        end_ = passes_ ? end_ : middle; \
    }

#endif
