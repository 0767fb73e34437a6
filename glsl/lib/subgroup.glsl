// A thread's place in its subgroup and workgroup, at any subgroup width.
#ifndef SUBGROUP_GLSL
#define SUBGROUP_GLSL
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_ballot : require

// Threads in a subgroup. Intel's drivers may run fewer than gl_SubgroupSize says.
#define lanes (THREADS / gl_NumSubgroups)

// This thread in its subgroup.
#define lane gl_SubgroupInvocationID

// This thread in the workgroup, numbered subgroup by subgroup, which Vulkan 1.1 does not promise
// of gl_LocalInvocationIndex.
#define thread (gl_SubgroupID * lanes + lane)

// barrier(), for one subgroup.
void subgroup_barrier() {
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

#endif
