// segments.glsl for a CPU.
#ifndef SEGMENTS_SERIAL_GLSL
#define SEGMENTS_SERIAL_GLSL
#include "mask/flags.serial.glsl"
#include "reduce/values.serial.glsl"

uint starts_from(uint first, uint end) {
    return SEGMENTED ? read_flags(first, end).bits : 0u;
}

#endif
