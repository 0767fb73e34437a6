// ashsift: sort, scan, compaction and kernels on your own Vulkan device. docs/c.md is the manual.
// This file is generated from bindings/c/src.
//
// - A call that can fail returns a status, and ashsift_last_error has the message. A refused call changes nothing.
// - Start each struct as zeros, and set its struct_size, if it has one, to its sizeof. Leave what is optional as zeros.
//   An operation's name is optional too, and is what errors, plans and timings call it.
// - Each pointer is NULL or valid, and each string is UTF-8. Nothing is kept after a call unless its comment says so.
//   A text that a call gives is valid until that thread is given another.
// - What comes from a _create goes to its _destroy, once and in any order. Destroying NULL does nothing.
// - An operation's counts, indices, offsets and ids are views of ASHSIFT_U32. Its flags are that too, or packed.
//   docs/operations.md has the rules that all operations share.
// - A callback must return: no exception or longjmp may leave it.

#ifndef ASHSIFT_H
#define ASHSIFT_H

#include <stddef.h>
#include <stdint.h>

// These are Vulkan's own types, so this file needs no Vulkan header and goes with any.
typedef struct VkInstance_T *ashsift_vk_instance;
typedef struct VkPhysicalDevice_T *ashsift_vk_physical_device;
typedef struct VkDevice_T *ashsift_vk_device;
typedef struct VkQueue_T *ashsift_vk_queue;
typedef struct VkCommandBuffer_T *ashsift_vk_command_buffer;
typedef struct VkPipelineCache_T *ashsift_vk_pipeline_cache;
typedef struct VkDeviceMemory_T *ashsift_vk_device_memory;
typedef struct VkBuffer_T *ashsift_vk_buffer;
typedef struct VkImage_T *ashsift_vk_image;
typedef struct VkImageView_T *ashsift_vk_image_view;
typedef struct VkSampler_T *ashsift_vk_sampler;
typedef struct VkImageCreateInfo ashsift_vk_image_create_info;
typedef void (*ashsift_vk_function)(void);
typedef ashsift_vk_function (*ashsift_vk_get_instance_proc_addr)(ashsift_vk_instance instance, const char *name);

// As `levels`: all of them, down to one texel.
#define ASHSIFT_ALL_LEVELS 4294967295

// As the `format` of an import that is only sampled: any that is read as floats, a compressed one too.
#define ASHSIFT_FORMAT_ANY_FLOAT -1

// Bytes in GPU memory, for programs and tests that have no `VkBuffer` of their own. Any thread may use it. Reads and
// writes block, and take effect after every job that was submitted before them.
typedef struct ashsift_buffer ashsift_buffer;

// A Vulkan device, with ashsift's memory and pipelines on it. Any thread may use it.
typedef struct ashsift_gpu ashsift_gpu;

// A description of work. Operations take effect in the order in which they were added. One thread at a time may use it.
typedef struct ashsift_graph ashsift_graph;

// An image in the layout `GENERAL`, for programs and tests that have none of their own. Any thread may use it.
typedef struct ashsift_image ashsift_image;

// One use of a program in flight, so keep one for each frame in flight. One thread at a time may use it.
typedef struct ashsift_job ashsift_job;

// A compiled graph: its plan and its pipelines. Any thread may use it.
typedef struct ashsift_program ashsift_program;

// Where a pass's buffers and images lie in the job that is being recorded. It is valid for the one call.
typedef struct ashsift_recording ashsift_recording;

// Scratch memory for several jobs, also of different programs, whose runs are all on one queue. Any thread may use it.
typedef struct ashsift_scratch ashsift_scratch;

// `ASHSIFT_OK`, or an `ASHSIFT_ERROR_`. Later releases may add errors.
typedef int32_t ashsift_status;

// `ASHSIFT_FEATURE_` bits: a device's optional features, for your kernels and your SPIR-V.
typedef uint32_t ashsift_features;

// False if 0, and otherwise true.
typedef uint32_t ashsift_bool;

typedef struct {
    size_t struct_size;
    // Optional: the device's index in Vulkan's list, or a part of its name. It overrides `ASHSIFT_DEVICE`.
    const char *device;
    // Optional: `VK_API_VERSION_1_1` to `VK_API_VERSION_1_3`.
    uint32_t api_version;
    ashsift_features features;
    // Turns on the validation layer, for `ashsift_gpu_validation_messages`.
    ashsift_bool validation;
    // Fills scratch with garbage before every run, for tests.
    ashsift_bool poison_scratch;
} ashsift_headless_info;

typedef struct {
    size_t struct_size;
    // Valid until the `ashsift_gpu` is destroyed.
    const char *name;
    // Don't destroy those of a headless device.
    ashsift_vk_instance instance;
    ashsift_vk_physical_device physical_device;
    ashsift_vk_device device;
    uint32_t queue_family;
    // Those that are known to be enabled.
    ashsift_features features;
    // The limits that docs/limits.md explains.
    uint64_t buffer_bytes;
    uint64_t descriptor_bytes;
    uint64_t offset_alignment;
    uint32_t group_count[3];
    uint32_t invocations;
    uint32_t shared_bytes;
    uint32_t storage_buffers;
    uint32_t sampled_images;
    uint32_t storage_images;
} ashsift_gpu_properties;

typedef struct {
    size_t struct_size;
    // What is held now.
    uint64_t allocations;
    uint64_t allocated_bytes;
    uint64_t cached_pipelines;
    // What has been done so far.
    uint64_t allocations_made;
    uint64_t pipelines_created;
    uint64_t shaders_compiled;
    uint64_t submissions;
} ashsift_gpu_stats;

// An `ASHSIFT_MEMORY_`: who reads and writes an allocation.
typedef uint32_t ashsift_memory_location;

// The memory that one buffer needs. ashsift binds the buffer itself.
typedef struct {
    size_t struct_size;
    const char *name;
    // Its `VkMemoryRequirements`.
    uint64_t size;
    uint64_t alignment;
    uint32_t memory_type_bits;
    ashsift_memory_location location;
    // Whether it only carries data between the host and another buffer, once.
    ashsift_bool staging;
} ashsift_allocation_request;

typedef struct {
    ashsift_vk_device_memory memory;
    uint64_t offset;
    // The byte at `offset`, if the memory is mapped.
    void *mapped;
    // Whatever you need to free it, such as a `VmaAllocation`.
    void *token;
} ashsift_allocation;

// Fills `allocation` and returns `VK_SUCCESS`, or returns another `VkResult`. Any thread that calls ashsift may call it.
typedef int32_t (*ashsift_allocate_function)(void *user,
                                             const ashsift_allocation_request *request,
                                             ashsift_allocation *allocation);

// Takes back the allocation that has this token. The device no longer uses it.
typedef void (*ashsift_free_function)(void *user, void *token);

// What you lend. docs/embedding.md has the whole contract. All of it stays valid until the last object that was made
// from the `ashsift_gpu` has been destroyed.
typedef struct {
    size_t struct_size;
    // Your `vkGetInstanceProcAddr`. ashsift calls Vulkan only through it.
    ashsift_vk_get_instance_proc_addr get_instance_proc_addr;
    // Created for Vulkan 1.1 or later.
    ashsift_vk_instance instance;
    ashsift_vk_physical_device physical_device;
    // It needs no feature or extension. With `vulkanMemoryModel` it needs `vulkanMemoryModelDeviceScope`.
    ashsift_vk_device device;
    // That of the command buffers that jobs are recorded into.
    uint32_t queue_family;
    // Optional, like all that follows: the instance's `apiVersion`.
    uint32_t api_version;
    // A queue of that family, for buffers and `ashsift_job_submit`. If another thread may be calling ashsift, use it
    // only in `ashsift_gpu_with_queue`. Without one, nothing is ever submitted, and buffers are host-visible.
    ashsift_vk_queue queue;
    // With both, all memory comes from you. It holds buffers, so keep it `bufferImageGranularity` from your images.
    ashsift_allocate_function allocate;
    ashsift_free_function free;
    void *allocator_user;
    ashsift_vk_pipeline_cache pipeline_cache;
    // Points to the features that are enabled. A shader that needs another is then refused.
    const ashsift_features *features;
    // Further extensions and capabilities that your shaders may use, such as "SPV_KHR_shader_clock".
    const char *const *allowed_spirv;
    size_t allowed_spirv_count;
    // Names objects and labels passes. The instance must have `VK_EXT_debug_utils`.
    ashsift_bool debug_utils;
    // Fills scratch with garbage before every run, for tests.
    ashsift_bool poison_scratch;
} ashsift_device_info;

// Its texts are valid until this thread calibrates again, or ends.
typedef struct {
    size_t struct_size;
    // What to store, for `ashsift_gpu_create_with_profile`.
    const char *profile;
    // A table of what it gains, for people to read.
    const char *gains;
} ashsift_calibration;

typedef struct {
    size_t struct_size;
    size_t bytes;
    // Optional: its contents, which are otherwise zeros.
    const void *data;
    // Optional: for errors, the allocator and debugging tools.
    const char *name;
    // Optional: `VkBufferUsageFlags` for index, vertex and indirect buffers. It always has storage, uniform and transfers.
    uint32_t usage;
} ashsift_buffer_info;

// Where some bytes lie.
typedef struct {
    ashsift_vk_buffer buffer;
    uint64_t offset;
    uint64_t bytes;
    // That of the first byte, or 0 if there is none.
    uint64_t address;
} ashsift_region;

typedef struct {
    size_t struct_size;
    // A `VkFormat` that storage images can have, 8-bit sRGB or BGRA, or depth.
    int32_t format;
    uint32_t width;
    uint32_t height;
    // Optional: makes it 3D.
    uint32_t depth;
    // Optional: makes it an array.
    uint32_t layers;
    // 0 means 1.
    uint32_t levels;
    // 0 means 1.
    uint32_t samples;
} ashsift_image_info;

// An image as a shader gets it.
typedef struct {
    ashsift_vk_image image;
    ashsift_vk_image_view view;
    // NULL outside a pass.
    ashsift_vk_sampler sampler;
    // A `VkImageLayout`.
    int32_t layout;
} ashsift_image_handles;

// The type of a view's elements: one of the constants from `ASHSIFT_U32` on, or an array or a struct of one graph's.
typedef uint64_t ashsift_type;

typedef struct {
    const char *name;
    // Its `offsetof`.
    size_t offset;
    ashsift_type type;
} ashsift_field;

// Elements, or packed flags, in a graph's resources. It is a plain value that needs no destroying, and serves its graph
// and the programs and jobs that are made from that. All zeros is no view.
typedef struct {
    uint64_t id;
} ashsift_view;

// An `ASHSIFT_CLEAR_`: what of a transient is zeros when a run starts.
typedef uint32_t ashsift_clearing;

// An imported image, or one of its levels. It is a plain value, as an `ashsift_view` is.
typedef struct {
    uint64_t id;
} ashsift_image_view;

// Names an element that a run leaves for the host. It is a plain value, as an `ashsift_view` is.
typedef struct {
    uint64_t id;
} ashsift_readout;

// `ASHSIFT_USE_` bits: the ways in which a buffer or an image is used, which is what barriers are made of.
typedef uint32_t ashsift_uses;

// Finds the runs of adjacent equal keys, and counts them. Each output needs room for a run for each key.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view keys;
    ashsift_view count;
    // Optional: gets each run's first key.
    ashsift_view run_keys;
    // Optional.
    ashsift_view lengths;
    // Optional: gets where each run starts, and then where the last ends.
    ashsift_view offsets;
    // Optional: gets the number of those offsets, to limit them by.
    ashsift_view offset_count;
} ashsift_run_lengths;

// How numbers combine: `ASHSIFT_SUM`, `ASHSIFT_MIN` or `ASHSIFT_MAX`. Integer sums wrap. Float minima and maxima ignore NaN.
typedef uint32_t ashsift_combine;

// Combines the numbers of each run of adjacent equal keys. The outputs need room for a run for each key.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_combine combine;
    ashsift_view keys;
    ashsift_view values;
    ashsift_view run_keys;
    ashsift_view results;
    // Gets the number of runs.
    ashsift_view count;
} ashsift_reduce_by_key;

// Combines the numbers of each segment `offsets[i]..offsets[i + 1]`. Offsets that fall fail the run.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_combine combine;
    ashsift_view values;
    ashsift_view offsets;
    ashsift_view results;
} ashsift_segmented_reduce;

// An `ASHSIFT_BINS_`.
typedef uint32_t ashsift_bins;

// Counts the numbers that fall in each bin. A bin includes its lower edge, and the last one its upper edge too. NaN and
// numbers outside the bins are ignored.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_bins bins;
    ashsift_view values;
    // Its length says how many bins there are.
    ashsift_view counts;
    // For `ASHSIFT_BINS_EVEN`. They are rounded to f32, or must be integers of the values' type.
    double low;
    double high;
    // For `ASHSIFT_BINS_WITH_EDGES`: one more than there are bins, and rising.
    ashsift_view edges;
} ashsift_histogram;

// Elements of any one type, of up to 256 bytes, that move along with keys or flags.
typedef struct {
    ashsift_view input;
    ashsift_view output;
} ashsift_column;

// A length, or two or three sides: `{n}`, `{width, height}`, `{width, height, depth}`. Zeros at the end are sides that
// you left out, so where a side may be 0, end with a depth: `{n, 1, 1}`.
typedef struct {
    size_t width;
    size_t height;
    size_t depth;
} ashsift_shape;

// What a shader does with a view or an image: one of the constants from `ASHSIFT_INPUT` on. docs/kernels.md has the GLSL
// for each, under its name in lower case.
typedef uint32_t ashsift_role;

typedef struct {
    ashsift_role role;
    // What the GLSL calls it.
    const char *name;
    ashsift_view view;
    ashsift_image_view image;
    // Optional: gives each index so many consecutive elements.
    size_t channels;
    // Optional: an array's own shape, in place of the grid's.
    ashsift_shape shape;
} ashsift_argument;

// A value that the driver folds into the pipeline.
typedef struct {
    const char *name;
    ashsift_type type;
    const void *value;
} ashsift_constant;

// Gives the text of a file that GLSL includes, or NULL if there is none. It is called while the kernel is added, and the
// text is copied before the next call.
typedef const char *(*ashsift_include_function)(void *user, const char *name);

// A few lines of GLSL that run once for each cell of a grid. docs/kernels.md is the manual. They are trusted code.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_shape grid;
    // The statements.
    const char *body;
    const ashsift_argument *arguments;
    size_t argument_count;
    // Optional, like all that follows: functions, structs and globals.
    const char *functions;
    const ashsift_constant *constants;
    size_t constant_count;
    ashsift_include_function include;
    void *include_user;
    // Runs only the cells whose `index` is below this count.
    ashsift_view limit;
    // Lets the driver fold the grid's size into the code.
    ashsift_bool constant_grid;
} ashsift_kernel;

// Keeps, in order, the elements whose flag is nonzero, and counts them.
typedef struct {
    size_t struct_size;
    const char *name;
    // Unless there is a `predicate`.
    ashsift_view flags;
    // With `indices`, both are optional.
    ashsift_view input;
    ashsift_view output;
    ashsift_view count;
    // Optional: gets the index that each kept element had.
    ashsift_view indices;
    // Optional: more that is kept by the same flags.
    const ashsift_column *columns;
    size_t column_count;
    // Optional: appends from this position on, which the count then includes. It may be the count itself.
    ashsift_view start;
    // Optional: gets how many flags were nonzero, whether or not their elements fitted.
    ashsift_view passed_count;
    // Allows outputs that are too short. They get what fits, and the count is clamped.
    ashsift_bool bounded;
    // In place of `flags`: a kernel with a cell for each element, and a `bool keep` that starts as false.
    const ashsift_kernel *predicate;
} ashsift_compact;

// Moves each element to the bucket that its id names, and keeps the order within each. An id that names none drops it.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view ids;
    // With `indices`, both are optional.
    ashsift_view input;
    ashsift_view output;
    // Gets where each bucket starts, and then where the last ends. Its length says how many buckets there are.
    ashsift_view offsets;
    // Optional: gets the index that each element had.
    ashsift_view indices;
    // Optional: more that moves by the same ids.
    const ashsift_column *columns;
    size_t column_count;
    // Optional: a draw command for each bucket, whose `firstInstance` and `instanceCount` are written.
    ashsift_view draws;
} ashsift_partition;

// Gives element i so many outputs as `counts[i]` says, in order, and writes i to each. Too little room fails the run.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view counts;
    ashsift_view sources;
    // Gets the number of outputs.
    ashsift_view count;
    // Optional: gets which of its element's outputs each is.
    ashsift_view ranks;
    // Optional: gets how many outputs there would have been, and makes it `bounded`.
    ashsift_view needed_count;
    // Drops the outputs that don't fit, without failing the run.
    ashsift_bool bounded;
} ashsift_expand;

// `output[i]` becomes `source[indices[i]]`, or zeros if there is no such element.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view source;
    ashsift_view indices;
    ashsift_view output;
} ashsift_gather;

// `target[indices[i]]` becomes `values[i]`. Of equal indices the last wins, and one beyond the target is dropped.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view values;
    ashsift_view indices;
    ashsift_view target;
    // Optional: combines u32 or i32 values with what is there instead.
    ashsift_combine combine;
    // Promises that no two indices are equal, which is faster.
    ashsift_bool distinct;
} ashsift_scatter;

// The bits from `low` up to `high`, which is left out. 0 is the lowest.
typedef struct {
    uint32_t low;
    uint32_t high;
} ashsift_bit_range;

// Puts keys in order. Equal keys keep theirs, -0 equals +0, and NaNs come last in both directions.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view keys;
    // It may be the keys. With `indices` it is optional.
    ashsift_view sorted;
    // Optional: gets the index that each key had.
    ashsift_view indices;
    // Optional: what moves with the keys. An output may be its input.
    const ashsift_column *columns;
    size_t column_count;
    // Optional: sorts each segment `offsets[i]..offsets[i + 1]` on its own.
    ashsift_view offsets;
    // Optional: orders unsigned keys by these bits alone. Every 8 take a pass.
    const ashsift_bit_range *bits;
    ashsift_bool descending;
} ashsift_sort;

// Gives the first `k` keys of a sort, in a fraction of its time.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view keys;
    size_t k;
    ashsift_view top;
    // Gets `k`, or the number of keys if that is less.
    ashsift_view count;
    // Optional: gets the index that each of those keys has.
    ashsift_view indices;
    // Optional: what goes with the keys.
    const ashsift_column *columns;
    size_t column_count;
    // Takes the greatest keys, and not the least.
    ashsift_bool largest;
} ashsift_top_k;

// Writes for each needle how many of the sorted keys come before it.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view sorted_keys;
    ashsift_view needles;
    ashsift_view positions;
    // Also counts the keys that equal it.
    ashsift_bool upper_bound;
    // Says that the keys are sorted from the greatest on.
    ashsift_bool descending;
} ashsift_search;

// Finds each id's range among sorted u32 ids: `offsets[k]` becomes the number of those below k.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view sorted_keys;
    // n + 1 of them, for ids below n.
    ashsift_view offsets;
} ashsift_key_ranges;

// Gives each slot the number of flags before it, and counts them all.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view flags;
    ashsift_view offsets;
    ashsift_view count;
    // Optional: a value to add to every offset and to the count. It may be the count itself.
    ashsift_view start;
} ashsift_flag_offsets;

// Gives each number the sum, minimum or maximum of those before it.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_combine combine;
    ashsift_view input;
    // It may be the input.
    ashsift_view output;
    // Optional: flags at which the scan restarts.
    ashsift_view segment_flags;
    // Optional: gets the combination of all numbers, or of the last segment's.
    ashsift_view total;
    // Makes each result include its own number.
    ashsift_bool inclusive;
    // Makes a sum of f32 weights fit for sampling: it never falls, and stays level at a zero.
    ashsift_bool monotonic;
} ashsift_scan;

// Combines all numbers into one. No numbers give 0, or the greatest value for a minimum and the least for a maximum.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_combine combine;
    ashsift_view input;
    ashsift_view result;
} ashsift_reduce;

// Finds the first index of the least key, or `UINT32_MAX` if there is none but NaN.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view values;
    ashsift_view index;
} ashsift_arg_min;

// Finds the first index of the greatest key, or `UINT32_MAX` if there is none but NaN.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view values;
    ashsift_view index;
} ashsift_arg_max;

// Builds the offsets of lists from flags over slots, where every list has a start flag.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view element_flags;
    // What `ashsift_flag_offsets` gives for those.
    ashsift_view element_offsets;
    ashsift_view segment_start_flags;
    // Gets the exclusive sum of the start flags.
    ashsift_view segment_indices;
    // Gets `segment_count + 1` offsets, and needs room for one more than there are slots.
    ashsift_view segment_offsets;
    ashsift_view segment_count;
} ashsift_segment_offsets;

// Lays out one depth of a nested column. The first list starts at slot 0, whatever its flag says.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_view value_flags;
    ashsift_view element_flags;
    ashsift_view segment_start_flags;
    // These get the exclusive sums of their flags.
    ashsift_view value_offsets;
    ashsift_view element_offsets;
    // Gets each slot's list.
    ashsift_view segment_indices;
    // Gets `segment_count + 1` offsets, and needs room for one more than there are slots.
    ashsift_view segment_offsets;
    ashsift_view value_count;
    ashsift_view element_count;
    ashsift_view segment_count;
} ashsift_segmented_layout;

// GLSL that runs in workgroups of a size that you choose, with shared memory. It has no cell's own elements or flags.
typedef struct {
    size_t struct_size;
    const char *name;
    ashsift_shape groups;
    ashsift_shape group_size;
    const char *body;
    const ashsift_argument *arguments;
    size_t argument_count;
    // Optional, like all that follows: functions, structs, and global and shared variables.
    const char *functions;
    const ashsift_constant *constants;
    size_t constant_count;
    ashsift_include_function include;
    void *include_user;
    // Runs only so many groups.
    ashsift_view limit;
    // Or only enough groups for so many threads.
    ashsift_view covering;
} ashsift_workgroup_kernel;

// A buffer or an image that your SPIR-V uses.
typedef struct {
    ashsift_role role;
    uint32_t set;
    uint32_t binding;
    // For a parameter or an address, in place of those: its byte in the push constants.
    uint32_t offset;
    ashsift_view view;
    ashsift_image_view image;
} ashsift_binding;

typedef struct {
    uint32_t id;
    // `ASHSIFT_U32`, also for a boolean, `ASHSIFT_I32` or `ASHSIFT_F32`.
    ashsift_type type;
    const void *value;
} ashsift_specialization;

// A compute shader of your own, unmodified. It must be valid for the device, and touch only what `bindings` state.
typedef struct {
    size_t struct_size;
    const char *name;
    const void *code;
    size_t code_bytes;
    // Optional: in place of "main".
    const char *entry_point;
    // The workgroups, as for `vkCmdDispatch`.
    uint32_t groups[3];
    // Or those in a view of one `ASHSIFT_DISPATCH_COMMAND`.
    ashsift_view indirect;
    // Or enough for a thread along x for each of this count.
    ashsift_view for_each;
    const ashsift_binding *bindings;
    size_t binding_count;
    // Optional, like all that follows. Parameters and addresses go on top of them.
    const void *push_constants;
    size_t push_constant_bytes;
    const ashsift_specialization *constants;
    size_t constant_count;
    // Says that fewer groups than the GPU asks for will do, so that cutting them to the device's limit fails no run.
    ashsift_bool bounded;
} ashsift_spirv_kernel;

// A loop that runs so many times, or until the GPU finds that it is done. docs/iteration.md is the manual.
typedef struct {
    size_t struct_size;
    const char *name;
    // Adds a round's work to `graph`, and returns `ASHSIFT_OK` or the status of the call that failed. It is called two
    // or three times while the loop is added, and must add the same work each time.
    ashsift_status (*body)(void *user, ashsift_graph *graph);
    void *user;
    // With a condition, the most that it may take.
    uint32_t rounds;
    // Or a u32 parameter, as it is when the job is recorded or submitted.
    ashsift_view rounds_parameter;
    // Optional: ends the loop once this u32 is not 0. It is looked at before each round, the first too.
    ashsift_view until;
    // Or once this one is 0.
    ashsift_view until_zero;
    // Optional: gets how many rounds have run.
    ashsift_view rounds_run;
} ashsift_repeat;

typedef struct {
    ashsift_view view;
    // All that the commands do with it.
    ashsift_uses uses;
    // Whether they reach it by its device address.
    ashsift_bool by_address;
} ashsift_pass_buffer;

typedef struct {
    ashsift_image_view image;
    ashsift_uses uses;
} ashsift_pass_image;

// Commands of your own inside a graph, between the barriers that their stated uses need.
typedef struct {
    size_t struct_size;
    const char *name;
    // Is called whenever a job is recorded or submitted, on that thread. Of the graph's resources its commands touch
    // only those that are stated. They leave no render pass or query open, and each image in its layout.
    void (*record)(void *user, ashsift_vk_command_buffer commands, const ashsift_recording *recording);
    // It must stay valid for as long as that may happen.
    void *user;
    const ashsift_pass_buffer *buffers;
    size_t buffer_count;
    const ashsift_pass_image *images;
    size_t image_count;
} ashsift_pass;

typedef struct {
    size_t struct_size;
    size_t dispatches;
    // A run has up to two more, on entry and on exit.
    size_t barriers;
    // The device memory that each job takes for transients.
    uint64_t scratch_bytes;
    // Each pass and barrier on a line. It is valid until this thread is given another text.
    const char *text;
} ashsift_plan;

typedef struct {
    size_t struct_size;
    // Optional: in place of scratch of its own.
    const ashsift_scratch *scratch;
    // Takes timestamps, for `ashsift_job_timings`.
    ashsift_bool timed;
} ashsift_job_info;

// An image of yours. ashsift never changes its layout.
typedef struct {
    size_t struct_size;
    ashsift_vk_image image;
    // What it was created from. Its `pNext` and its queue families are not read.
    const ashsift_vk_image_create_info *create_info;
    // Of all levels and layers, with only the colour or the depth aspect.
    ashsift_vk_image_view view;
    // The `VkImageLayout` that it has while the graph runs. A storage image must be `GENERAL`.
    int32_t layout;
    // Optional, like all that follows: the views' `VkFormat`, if that is not the image's.
    int32_t view_format;
    // A view of each level, for a graph that uses single levels.
    const ashsift_vk_image_view *level_views;
    size_t level_view_count;
    // In place of one that gives the nearest texel.
    ashsift_vk_sampler sampler;
} ashsift_host_image;

typedef struct {
    const char *name;
    uint64_t nanoseconds;
} ashsift_timing;

#define ASHSIFT_OK 0

// The arguments break a rule of the call.
#define ASHSIFT_ERROR_INVALID 1

// The request is more than the device or the library can hold.
#define ASHSIFT_ERROR_TOO_LARGE 2

// GLSL did not compile, or a shader needs what the device has not enabled.
#define ASHSIFT_ERROR_SHADER 3

// A run met data that has no right result. It wrote nothing outside its outputs, and the job can run again.
#define ASHSIFT_ERROR_RUN 4

// There is no Vulkan loader, or no device that can run ashsift.
#define ASHSIFT_ERROR_NO_DEVICE 5

// The device, or this build of the library, lacks something that the call needs.
#define ASHSIFT_ERROR_UNSUPPORTED 6

// The call submits work, but no queue was lent.
#define ASHSIFT_ERROR_NO_QUEUE 7

#define ASHSIFT_ERROR_OUT_OF_MEMORY 8

// Everything that was made from the device can only be destroyed.
#define ASHSIFT_ERROR_DEVICE_LOST 9

// A wait ended before the work did.
#define ASHSIFT_ERROR_TIMEOUT 10

// A Vulkan call failed in some other way.
#define ASHSIFT_ERROR_VULKAN 11

// A fault of ashsift's own. Please report it, and destroy the object that the call was changing.
#define ASHSIFT_ERROR_INTERNAL 12

// A profile was made on another device or driver. Go on without it, or calibrate again.
#define ASHSIFT_ERROR_OTHER_DEVICE 13

// Your callback asked to stop.
#define ASHSIFT_ERROR_CANCELLED 14

#define ASHSIFT_FEATURE_INT8 1

#define ASHSIFT_FEATURE_INT16 2

#define ASHSIFT_FEATURE_INT64 4

#define ASHSIFT_FEATURE_FLOAT16 8

#define ASHSIFT_FEATURE_FLOAT64 16

#define ASHSIFT_FEATURE_STORAGE_8BIT 32

#define ASHSIFT_FEATURE_STORAGE_16BIT 64

#define ASHSIFT_FEATURE_INT64_ATOMICS 128

// `shaderBufferFloat32Atomics` and `shaderBufferFloat32AtomicAdd`.
#define ASHSIFT_FEATURE_FLOAT_ATOMICS 256

// `bufferDeviceAddress`. A lent allocator's memory must then allow addresses.
#define ASHSIFT_FEATURE_DEVICE_ADDRESSES 512

#define ASHSIFT_FEATURE_SCALAR_LAYOUT 1024

// `VK_KHR_shader_float_controls`, which matters most on Metal. From Vulkan 1.2 on, it need not be stated.
#define ASHSIFT_FEATURE_FLOAT_CONTROLS 2048

#define ASHSIFT_FEATURE_IMAGE_READ_WITHOUT_FORMAT 4096

#define ASHSIFT_FEATURE_IMAGE_WRITE_WITHOUT_FORMAT 8192

// Only the device uses it. Prefer device-local memory.
#define ASHSIFT_MEMORY_DEVICE 1

// The host writes it, so it must be coherent and mapped. Prefer device-local memory, unless it is for staging.
#define ASHSIFT_MEMORY_UPLOAD 2

// The host reads it, so it must be coherent and mapped. Prefer cached memory.
#define ASHSIFT_MEMORY_READ_BACK 3

// Numbers: what scans and reductions take.
#define ASHSIFT_U32 1

#define ASHSIFT_I32 2

#define ASHSIFT_F32 3

// Keys are numbers, or one of these three, which a kernel sees as a `uvec2` of their bits.
#define ASHSIFT_U64 4

#define ASHSIFT_I64 5

#define ASHSIFT_F64 6

// Four bytes, which a kernel sees as a `vec4` from 0 to 1.
#define ASHSIFT_RGBA8 7

// Arrays of 2 to 4 numbers, with no padding.
#define ASHSIFT_UVEC2 8

#define ASHSIFT_UVEC3 9

#define ASHSIFT_UVEC4 10

#define ASHSIFT_IVEC2 11

#define ASHSIFT_IVEC3 12

#define ASHSIFT_IVEC4 13

#define ASHSIFT_VEC2 14

#define ASHSIFT_VEC3 15

#define ASHSIFT_VEC4 16

// Four columns of four floats.
#define ASHSIFT_MAT4 17

// `VkDrawIndirectCommand`. A kernel sees its fields as `instance_count` and so on.
#define ASHSIFT_DRAW_COMMAND 18

// `VkDrawIndexedIndirectCommand`.
#define ASHSIFT_DRAW_INDEXED_COMMAND 19

// `VkDispatchIndirectCommand`.
#define ASHSIFT_DISPATCH_COMMAND 20

// Whatever the run reads before it has written it. That costs a fill only where it may happen.
#define ASHSIFT_CLEAR_WHERE_READ 0

#define ASHSIFT_CLEAR_ALWAYS 1

// What the run has not written shows what the memory held before.
#define ASHSIFT_CLEAR_NEVER 2

// No use that needs a barrier from ashsift, because a barrier, a semaphore or a fence of yours lies in between.
#define ASHSIFT_USE_NONE 0

#define ASHSIFT_USE_COMPUTE_READ 1

#define ASHSIFT_USE_COMPUTE_WRITE 2

#define ASHSIFT_USE_COMPUTE_UNIFORM 4

#define ASHSIFT_USE_INDIRECT_COMMAND 8

#define ASHSIFT_USE_VERTEX_INPUT 16

#define ASHSIFT_USE_INDEX_INPUT 32

#define ASHSIFT_USE_VERTEX_SHADER_READ 64

#define ASHSIFT_USE_VERTEX_SHADER_WRITE 128

#define ASHSIFT_USE_FRAGMENT_SHADER_READ 256

#define ASHSIFT_USE_FRAGMENT_SHADER_WRITE 512

#define ASHSIFT_USE_TRANSFER_READ 1024

#define ASHSIFT_USE_TRANSFER_WRITE 2048

// Read by the CPU through a mapping, after a fence.
#define ASHSIFT_USE_HOST_READ 4096

// Written by the CPU through a mapping, before the submission or after its fence.
#define ASHSIFT_USE_HOST_WRITE 8192

// Read by any command at all: for stages that have no name here, such as mesh shaders.
#define ASHSIFT_USE_DEVICE_READ 16384

// Written by any command at all.
#define ASHSIFT_USE_DEVICE_WRITE 32768

#define ASHSIFT_USE_COLOR_ATTACHMENT_READ 65536

#define ASHSIFT_USE_COLOR_ATTACHMENT_WRITE 131072

#define ASHSIFT_USE_DEPTH_ATTACHMENT_READ 262144

#define ASHSIFT_USE_DEPTH_ATTACHMENT_WRITE 524288

#define ASHSIFT_USE_COMPUTE (ASHSIFT_USE_COMPUTE_READ | ASHSIFT_USE_COMPUTE_WRITE)

#define ASHSIFT_USE_COLOR_ATTACHMENT (ASHSIFT_USE_COLOR_ATTACHMENT_READ | ASHSIFT_USE_COLOR_ATTACHMENT_WRITE)

#define ASHSIFT_USE_DEPTH_ATTACHMENT (ASHSIFT_USE_DEPTH_ATTACHMENT_READ | ASHSIFT_USE_DEPTH_ATTACHMENT_WRITE)

// Any use, on the device or by the host. It is the default.
#define ASHSIFT_USE_ANY (((ASHSIFT_USE_DEVICE_READ | ASHSIFT_USE_DEVICE_WRITE) | ASHSIFT_USE_HOST_READ) | ASHSIFT_USE_HOST_WRITE)

#define ASHSIFT_SUM 1

#define ASHSIFT_MIN 2

#define ASHSIFT_MAX 3

// Each integer is its own bin's number.
#define ASHSIFT_BINS_OF_IDS 1

// The bins divide `low` to `high` evenly.
#define ASHSIFT_BINS_EVEN 2

// The bins lie between `edges`.
#define ASHSIFT_BINS_WITH_EDGES 3

// In a grid kernel, the cell's own element. In your SPIR-V, a storage buffer.
#define ASHSIFT_INPUT 1

#define ASHSIFT_OUTPUT 2

#define ASHSIFT_UPDATE 3

// In a grid kernel, the cell's own flag as a `bool`.
#define ASHSIFT_INPUT_FLAGS 4

#define ASHSIFT_OUTPUT_FLAGS 5

// In GLSL, functions that reach any element.
#define ASHSIFT_INPUT_ARRAY 6

#define ASHSIFT_OUTPUT_ARRAY 7

#define ASHSIFT_UPDATE_ARRAY 8

// In GLSL, the one element of any view. In your SPIR-V, a parameter among the push constants.
#define ASHSIFT_PARAMETER 9

// These take an `image` in place of a `view`.
#define ASHSIFT_SAMPLED_IMAGE 10

#define ASHSIFT_INPUT_IMAGE 11

#define ASHSIFT_OUTPUT_IMAGE 12

#define ASHSIFT_UPDATE_IMAGE 13

// In your SPIR-V, the sampler that an `image` is bound with.
#define ASHSIFT_SAMPLER 14

// In your SPIR-V, a uniform buffer.
#define ASHSIFT_UNIFORM 15

// A view's device address: a `uvec2` in GLSL, and a push constant in your SPIR-V.
#define ASHSIFT_INPUT_ADDRESS 16

#define ASHSIFT_OUTPUT_ADDRESS 17

#define ASHSIFT_UPDATE_ADDRESS 18

// A view that is reached through an address in the data. It needs no name or binding.
#define ASHSIFT_ALSO_READS 19

#define ASHSIFT_ALSO_WRITES 20

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The whole message of the last call that failed on this thread, or "". It stays valid until another fails there, or a
// loop is added.
const char *ashsift_last_error(void);

// The library's version, such as "0.1.0".
const char *ashsift_version(void);

// Creates a device of its own: a discrete GPU if there is one, and at worst lavapipe. `info` is optional.
ashsift_status ashsift_gpu_create_headless(const ashsift_headless_info *info, ashsift_gpu **gpu);

void ashsift_gpu_destroy(ashsift_gpu *gpu);

ashsift_status ashsift_gpu_get_properties(const ashsift_gpu *gpu, ashsift_gpu_properties *properties);

ashsift_status ashsift_gpu_get_stats(const ashsift_gpu *gpu, ashsift_gpu_stats *stats);

// Calls `use_queue` while no other thread's call of ashsift can submit. It must not call ashsift itself.
ashsift_status ashsift_gpu_with_queue(const ashsift_gpu *gpu,
                                      void (*use_queue)(void *user, ashsift_vk_queue queue),
                                      void *user);

// Takes what the validation layer has said since the last call, as lines. A right program gets "".
ashsift_status ashsift_gpu_validation_messages(const ashsift_gpu *gpu, const char **text);

// Borrows your device. ashsift never destroys it, and never waits for it or a queue to go idle.
ashsift_status ashsift_gpu_create(const ashsift_device_info *info, ashsift_gpu **gpu);

// Measures which settings are fastest on this device. It needs a queue, some seconds, and up to 512 MiB of device
// memory. docs/calibration.md is the manual.
//
// `progress` is optional. It is called often, on this thread, with a share that rises from 0 to 1. If it returns
// false, the call ends with `ASHSIFT_ERROR_CANCELLED`.
ashsift_status ashsift_gpu_calibrate(const ashsift_gpu *gpu,
                                     ashsift_bool (*progress)(void *user, float share),
                                     void *user,
                                     ashsift_calibration *calibration);

// Creates another handle to the same device, with the settings in a profile's text, whose `bytes` include no NUL.
// Create graphs from the new one. Either can be destroyed first, and buffers and images work with both.
//
// A damaged profile gives `ASHSIFT_ERROR_INVALID`, and one for another device or driver `ASHSIFT_ERROR_OTHER_DEVICE`.
ashsift_status ashsift_gpu_create_with_profile(const ashsift_gpu *gpu,
                                               const char *profile,
                                               size_t bytes,
                                               ashsift_gpu **tuned);

ashsift_status ashsift_buffer_create(const ashsift_gpu *gpu, const ashsift_buffer_info *info, ashsift_buffer **buffer);

// Its memory lasts until no graph or job uses it.
void ashsift_buffer_destroy(ashsift_buffer *buffer);

ashsift_status ashsift_buffer_write(ashsift_buffer *buffer, size_t offset, const void *data, size_t bytes);

ashsift_status ashsift_buffer_read(const ashsift_buffer *buffer, size_t offset, void *data, size_t bytes);

// Gives its `VkBuffer`, which is valid until it is destroyed.
ashsift_status ashsift_buffer_get_region(const ashsift_buffer *buffer, ashsift_region *region);

// It starts as zeros. Shaders sample the nearest texel, unless it is `linear`. It needs a queue, and no lent allocator.
ashsift_status ashsift_image_create(const ashsift_gpu *gpu,
                                    const ashsift_image_info *info,
                                    ashsift_bool linear,
                                    ashsift_image **image);

// Its memory lasts until no job uses it.
void ashsift_image_destroy(ashsift_image *image);

// Overwrites all of a level, row by row.
ashsift_status ashsift_image_write(ashsift_image *image, size_t level, const void *data, size_t bytes);

// Reads all of a level, row by row.
ashsift_status ashsift_image_read(const ashsift_image *image, size_t level, void *data, size_t bytes);

// Gives its `VkImage` and a view of all levels, which are valid until it is destroyed.
ashsift_status ashsift_image_get_handles(const ashsift_image *image, ashsift_image_handles *handles);

// Declares an array. For a struct that is only moved, an array of `sizeof / 4` `ASHSIFT_U32` will do.
ashsift_status ashsift_type_array(ashsift_graph *graph, ashsift_type element, size_t len, ashsift_type *type);

// Declares a struct of up to 1,024 `bytes`, which kernels see with the same names. List every field, padding too.
ashsift_status ashsift_type_struct(ashsift_graph *graph,
                                   const char *name,
                                   size_t bytes,
                                   const ashsift_field *fields,
                                   size_t field_count,
                                   ashsift_type *type);

ashsift_status ashsift_graph_create(const ashsift_gpu *gpu, const char *name, ashsift_graph **graph);

// Creates a graph for finding a fault: its jobs allow `ashsift_job_read` and `ashsift_job_messages`.
ashsift_status ashsift_graph_create_debug(const ashsift_gpu *gpu, const char *name, ashsift_graph **graph);

// Its programs, and its views for their jobs, stay valid.
void ashsift_graph_destroy(ashsift_graph *graph);

// Declares a slot for `len` elements of a buffer that you bind to each job.
ashsift_status ashsift_graph_import(ashsift_graph *graph,
                                    const char *name,
                                    ashsift_type type,
                                    size_t len,
                                    ashsift_view *view);

// Declares `len` elements of the job's scratch memory.
ashsift_status ashsift_graph_transient(ashsift_graph *graph,
                                       const char *name,
                                       ashsift_type type,
                                       size_t len,
                                       ashsift_clearing clearing,
                                       ashsift_view *view);

// Declares a transient of `len` packed flags.
ashsift_status ashsift_graph_transient_flags(ashsift_graph *graph, const char *name, size_t len, ashsift_view *view);

// Declares one read-only element, for `ashsift_job_set`.
ashsift_status ashsift_graph_parameter(ashsift_graph *graph, const char *name, ashsift_type type, ashsift_view *view);

// Declares a read-only copy of the elements in `data`, such as a small look-up table.
ashsift_status ashsift_graph_constant(ashsift_graph *graph,
                                      const char *name,
                                      ashsift_type type,
                                      const void *data,
                                      size_t bytes,
                                      ashsift_view *view);

// Gives a view of all of a buffer, which every job then uses with no bind.
ashsift_status ashsift_graph_buffer(ashsift_graph *graph,
                                    const ashsift_buffer *buffer,
                                    ashsift_type type,
                                    ashsift_view *view);

// Declares a slot for an image that you bind to each job.
ashsift_status ashsift_graph_import_image(ashsift_graph *graph,
                                          const char *name,
                                          const ashsift_image_info *info,
                                          ashsift_image_view *view);

// Keeps a copy of a view of one element, as it is at this point of a run, for `ashsift_job_get`.
ashsift_status ashsift_graph_readout(ashsift_graph *graph, ashsift_view value, ashsift_readout *readout);

// `len` elements or flags of `whole`, from any `first` on.
ashsift_status ashsift_view_slice(ashsift_graph *graph,
                                  ashsift_view whole,
                                  size_t first,
                                  size_t len,
                                  ashsift_view *view);

// Joins one or more views of one type, without moving data.
ashsift_status ashsift_view_concat(ashsift_graph *graph,
                                   const ashsift_view *parts,
                                   size_t part_count,
                                   ashsift_view *view);

// The first `min(count, len)` elements or flags of `whole`. `count` is one u32, which is read when the GPU gets there.
ashsift_status ashsift_view_limit(ashsift_graph *graph, ashsift_view whole, ashsift_view count, ashsift_view *view);

// The same bytes as elements of another type.
ashsift_status ashsift_view_cast(ashsift_graph *graph, ashsift_view whole, ashsift_type type, ashsift_view *view);

// `len` flags from a bit of `words` on, least significant first. They go wherever flags do.
ashsift_status ashsift_view_packed_flags(ashsift_graph *graph,
                                         ashsift_view words,
                                         size_t bit_offset,
                                         size_t len,
                                         ashsift_view *view);

// The `instanceCount` of a view of one draw command, to write a count to. For another field, cast to u32 and slice.
ashsift_status ashsift_view_instance_count(ashsift_graph *graph, ashsift_view command, ashsift_view *view);

// Gives the number of its elements or flags. For a limited view that is its capacity.
ashsift_status ashsift_view_len(const ashsift_graph *graph, ashsift_view view, size_t *len);

// One mip level of an import. Hazards are tracked by level, so a kernel can write one from another.
ashsift_status ashsift_image_view_level(ashsift_graph *graph,
                                        ashsift_image_view imported,
                                        size_t level,
                                        ashsift_image_view *view);

// Narrows the barriers around a recording to what these uses of an import need. `before` is the last write and every read
// since. `after` is every read up to the next write, and that write.
ashsift_status ashsift_graph_declare_use(ashsift_graph *graph,
                                         ashsift_view imported,
                                         ashsift_uses before,
                                         ashsift_uses after);

// As `ashsift_graph_declare_use`, for all levels of an image.
ashsift_status ashsift_graph_declare_image_use(ashsift_graph *graph,
                                               ashsift_image_view imported,
                                               ashsift_uses before,
                                               ashsift_uses after);

// Sets every element of `target` to the one in `value`.
ashsift_status ashsift_add_fill(ashsift_graph *graph, ashsift_view target, const void *value, size_t bytes);

// Copies `source` to the start of `target`.
ashsift_status ashsift_add_copy(ashsift_graph *graph, ashsift_view source, ashsift_view target);

ashsift_status ashsift_add_run_lengths(ashsift_graph *graph, const ashsift_run_lengths *info);

ashsift_status ashsift_add_reduce_by_key(ashsift_graph *graph, const ashsift_reduce_by_key *info);

ashsift_status ashsift_add_segmented_reduce(ashsift_graph *graph, const ashsift_segmented_reduce *info);

ashsift_status ashsift_add_histogram(ashsift_graph *graph, const ashsift_histogram *info);

ashsift_status ashsift_add_compact(ashsift_graph *graph, const ashsift_compact *info);

ashsift_status ashsift_add_partition(ashsift_graph *graph, const ashsift_partition *info);

ashsift_status ashsift_add_expand(ashsift_graph *graph, const ashsift_expand *info);

ashsift_status ashsift_add_gather(ashsift_graph *graph, const ashsift_gather *info);

ashsift_status ashsift_add_scatter(ashsift_graph *graph, const ashsift_scatter *info);

ashsift_status ashsift_add_sort(ashsift_graph *graph, const ashsift_sort *info);

ashsift_status ashsift_add_top_k(ashsift_graph *graph, const ashsift_top_k *info);

ashsift_status ashsift_add_search(ashsift_graph *graph, const ashsift_search *info);

ashsift_status ashsift_add_key_ranges(ashsift_graph *graph, const ashsift_key_ranges *info);

ashsift_status ashsift_add_flag_offsets(ashsift_graph *graph, const ashsift_flag_offsets *info);

ashsift_status ashsift_add_scan(ashsift_graph *graph, const ashsift_scan *info);

ashsift_status ashsift_add_reduce(ashsift_graph *graph, const ashsift_reduce *info);

ashsift_status ashsift_add_arg_min(ashsift_graph *graph, const ashsift_arg_min *info);

ashsift_status ashsift_add_arg_max(ashsift_graph *graph, const ashsift_arg_max *info);

ashsift_status ashsift_add_segment_offsets(ashsift_graph *graph, const ashsift_segment_offsets *info);

ashsift_status ashsift_add_segmented_layout(ashsift_graph *graph, const ashsift_segmented_layout *info);

// The GLSL is compiled by `ashsift_program_create`.
ashsift_status ashsift_add_kernel(ashsift_graph *graph, const ashsift_kernel *info);

ashsift_status ashsift_add_workgroup_kernel(ashsift_graph *graph, const ashsift_workgroup_kernel *info);

ashsift_status ashsift_add_spirv_kernel(ashsift_graph *graph, const ashsift_spirv_kernel *info);

ashsift_status ashsift_add_repeat(ashsift_graph *graph, const ashsift_repeat *info);

// In a loop's body: gives two views that change places after each round. `now` starts as `state`, and `state` ends as the
// last round's `next`.
ashsift_status ashsift_round_pair(ashsift_graph *graph,
                                  ashsift_view state,
                                  ashsift_view *now,
                                  ashsift_view *next);

// In a loop's body: gives the round's number, from 0, as a view of one u32 to read.
ashsift_status ashsift_round_index(ashsift_graph *graph, ashsift_view *view);

ashsift_status ashsift_add_pass(ashsift_graph *graph, const ashsift_pass *info);

// Gives where `buffers[nth]` lies.
ashsift_status ashsift_recording_buffer(const ashsift_recording *recording, size_t nth, ashsift_region *region);

// Gives what `images[nth]` is bound to.
ashsift_status ashsift_recording_image(const ashsift_recording *recording, size_t nth, ashsift_image_handles *handles);

// Compiles the graph as it is now. A graph that differs only in its lengths finds all its pipelines in the cache.
ashsift_status ashsift_program_create(const ashsift_gpu *gpu, const ashsift_graph *graph, ashsift_program **program);

void ashsift_program_destroy(ashsift_program *program);

ashsift_status ashsift_program_get_plan(const ashsift_program *program, ashsift_plan *plan);

// Gives the `VkBufferUsageFlags` that a buffer needs to be bound to `imported`. They are 0 if nothing touches that.
ashsift_status ashsift_program_get_usage(const ashsift_program *program, ashsift_view imported, uint32_t *usage);

// Allocates enough for any one of `programs`.
ashsift_status ashsift_scratch_create(const ashsift_gpu *gpu,
                                      const ashsift_program *const *programs,
                                      size_t program_count,
                                      ashsift_scratch **scratch);

// Its memory lasts until its last job is destroyed.
void ashsift_scratch_destroy(ashsift_scratch *scratch);

// `info` is optional.
ashsift_status ashsift_job_create(const ashsift_program *program, const ashsift_job_info *info, ashsift_job **job);

// It waits for what the job submitted itself. No submission of a recording of it may be pending.
void ashsift_job_destroy(ashsift_job *job);

// Binds `bytes` of a buffer of yours, from a multiple of 4 on, until something else is bound. They must hold the whole
// import, and cannot be `VK_WHOLE_SIZE`. The buffer needs `STORAGE_BUFFER` usage, or what `ashsift_program_get_usage` says.
ashsift_status ashsift_job_bind(ashsift_job *job,
                                ashsift_view imported,
                                ashsift_vk_buffer buffer,
                                uint64_t offset,
                                uint64_t bytes);

// Binds a buffer of ashsift's, from `offset` to its end.
ashsift_status ashsift_job_bind_buffer(ashsift_job *job,
                                       ashsift_view imported,
                                       const ashsift_buffer *buffer,
                                       size_t offset);

ashsift_status ashsift_job_bind_host_image(ashsift_job *job,
                                           ashsift_image_view imported,
                                           const ashsift_host_image *image);

ashsift_status ashsift_job_bind_image(ashsift_job *job, ashsift_image_view imported, const ashsift_image *image);

// Gives a parameter its value, for the next run and those after it.
ashsift_status ashsift_job_set(ashsift_job *job, ashsift_view parameter, const void *value, size_t bytes);

// Records one run, with its barriers, outside a render pass. Afterwards, set your compute pipeline, its descriptor sets
// and the push constants of all stages again. While a submission of the recording is pending, only record the job
// again. Binding or destroying it makes `commands` invalid. A failure of the last run that you have not asked for is
// returned once, and then nothing is recorded.
ashsift_status ashsift_job_record(ashsift_job *job, ashsift_vk_command_buffer commands);

// Runs it on the device's queue, and waits.
ashsift_status ashsift_job_run(ashsift_job *job);

// Starts a run on the device's queue. Whatever would disturb it waits for it first.
ashsift_status ashsift_job_submit(ashsift_job *job);

// Waits for that run, or gives `ASHSIFT_ERROR_TIMEOUT`. 0 only looks, and `UINT64_MAX` never gives up.
ashsift_status ashsift_job_wait(ashsift_job *job, uint64_t nanoseconds);

// Gives `ASHSIFT_ERROR_RUN`, once, if a run that has ended failed. Ask after your fence: it does not wait.
ashsift_status ashsift_job_status(ashsift_job *job);

// Gives what the last run left in a readout. It waits for a submitted run. For a recorded one, wait for your fence.
ashsift_status ashsift_job_get(ashsift_job *job, ashsift_readout readout, void *value, size_t bytes);

// Gives each operation's GPU time in the last run of a `timed` job, or none if no run has finished. They add up to the
// run's. They are valid until this is called again or the job is destroyed.
ashsift_status ashsift_job_timings(ashsift_job *job, const ashsift_timing **timings, size_t *count);

// For a debug graph: copies the elements that the last run left in any view, up to its GPU-side length, to `data`, which
// has room for `bytes`. Gives their number.
ashsift_status ashsift_job_read(ashsift_job *job,
                                ashsift_view view,
                                void *data,
                                size_t bytes,
                                size_t *len);

// For a debug graph: gives what its kernels printed in the last run, as lines.
ashsift_status ashsift_job_messages(ashsift_job *job, const char **text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* ASHSIFT_H */
