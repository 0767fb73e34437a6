// Reports a failure in words that `Graph::status` made. Only the first report of a run counts.
//
// They lie in the host's memory, where an atomic is slow, so let few threads report.
#ifndef STATUS_GLSL
#define STATUS_GLSL

// The mark goes last, because a host may look while another run is under way.
#define FAIL(NAME, first, second) \
    if (atomicExchange(WORD(NAME, 0u), 1u) == 0u) { \
        WORD(NAME, 1u) = first; \
        WORD(NAME, 2u) = second; \
        memoryBarrierBuffer(); \
        WORD(NAME, 3u) = 1u; \
    }

#endif
