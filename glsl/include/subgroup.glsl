// A thread's place in its subgroup and workgroup, at any subgroup width.
#ifndef SUBGROUP_GLSL
#define SUBGROUP_GLSL
#extension GL_KHR_shader_subgroup_ballot : require
#include "binding.glsl"

layout(local_size_x_id = LOCAL_SIZE_ID) in;

uint lanes;  // threads in a subgroup
uint lane;   // this thread among them
uint thread; // this thread in the workgroup, numbered subgroup by subgroup

// Call first in main. Lanes are counted, because Intel's drivers may run fewer than
// gl_SubgroupSize says, and Vulkan 1.1 does not tie gl_LocalInvocationIndex to subgroups.
void find_thread() {
    uvec4 present = subgroupBallot(true);
    lanes = subgroupBallotBitCount(present);
    lane = subgroupBallotExclusiveBitCount(present);
    thread = gl_SubgroupID * lanes + lane;
}

#endif
