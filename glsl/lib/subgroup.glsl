// A thread's place in its subgroup and workgroup, at any subgroup width.
//
// Only this file enables subgroup functions, so one that emulated.glsl lacks fails its tests.
#ifndef SUBGROUP_GLSL
#define SUBGROUP_GLSL

#ifdef EMULATED_LANES
#include "lib/emulated.glsl"
#define UNIFORM(value) (value)
#else
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

// A value that all threads have. Knowing that, a compiler keeps it and its branches in scalar registers.
#define UNIFORM(value) subgroupBroadcastFirst(value)
// Threads in a subgroup. Intel's drivers may run fewer than gl_SubgroupSize says.
#define lanes (THREADS / gl_NumSubgroups)

// This thread in its subgroup.
#define lane gl_SubgroupInvocationID
#endif

// This thread in the workgroup, numbered subgroup by subgroup, which Vulkan 1.1 does not promise
// of gl_LocalInvocationIndex.
#define thread (gl_SubgroupID * lanes + lane)

#endif
