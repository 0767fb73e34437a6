// The first half of a monotonic sum: an inclusive float sum that gives 0 at each zero. A running
// maximum of its bits then never falls, and stays level at the zeros.
#ifndef WEIGHTS_GLSL
#define WEIGHTS_GLSL
#include "lib/operator.glsl"
#include "lib/status.glsl"

#pragma updates STATUS // with WEIGHTS, an element that is negative or NaN is reported
#pragma constant bool WEIGHTS

// The greatest of the elements that this thread has seen, as bits, less negative zeros.
uint greatest_weight = 0u;

// What is stored for an element whose sum is `sum`.
uint unless_weightless(uint sum, uint element) {
    if (!WEIGHTS) return sum;
    if (element == SIGN) element = 0u;
    greatest_weight = max(greatest_weight, element);
    return element == 0u ? 0u : sum;
}

bool saw_bad_weight() {
    return WEIGHTS && greatest_weight > 0x7f800000u;
}

void report_bad_weight() {
    FAIL(STATUS, greatest_weight, 0u)
}

#endif
