// What every test uses: one headless device under validation, a fresh graph, and checks.
#ifndef HARNESS_H
#define HARNESS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <ashsift.h>

#ifdef __cplusplus
extern "C" {
#endif

// More than one workgroup takes, and a multiple of nothing.
enum { LEN = 5003 };

// What `output` starts as, in each word.
#define UNTOUCHED 0xdeadbeefu

extern ashsift_gpu *gpu;
extern ashsift_graph *graph;
// These two are NULL until `compile`.
extern ashsift_program *program;
extern ashsift_job *job;

#define TEST(name)                                                                                                     \
    static void name(void);                                                                                            \
    __attribute__((constructor)) static void enlist_##name(void) { enlist(#name, name); }                              \
    static void name(void)

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, "%s is false", #condition))
#define OK(call) FAILS(call, ASHSIFT_OK, "")
// The call gives that status, with a message that has `part` in it.
#define FAILS(call, status, part) check_status(__FILE__, __LINE__, call, status, part)
#define REFUSED(call, part) FAILS(call, ASHSIFT_ERROR_INVALID, part)
#define SAME(got, want, bytes) check_words(__FILE__, __LINE__, got, want, bytes)
// A view from `input` or `output` starts with `len` elements of the array `want`.
#define HOLDS(view, want, len) SAME(contents(view), want, (len) * sizeof *(want))

#ifndef __cplusplus
// A pointer to an `ashsift_KIND` with its size and these fields.
#define INFO(kind, ...) (&(ashsift_##kind){.struct_size = sizeof(ashsift_##kind), __VA_ARGS__})
#define TRY_ADD(kind, ...) ashsift_add_##kind(graph, INFO(kind, __VA_ARGS__))
#define ADD(kind, ...) OK(TRY_ADD(kind, __VA_ARGS__))
#define INPUT(type, array) input(type, array, sizeof(array))
#define WORDS(...) INPUT(ASHSIFT_U32, ((uint32_t[]){__VA_ARGS__}))
#define HOLDS_WORDS(view, ...) HOLDS(view, ((uint32_t[]){__VA_ARGS__}), COUNT(((uint32_t[]){__VA_ARGS__})))
#define ARGUMENTS(array) .arguments = array, .argument_count = COUNT(array)
#endif

void enlist(const char *name, void (*test)(void));
// Ends the test.
__attribute__((noreturn, format(printf, 3, 4))) void fail(const char *file, int line, const char *format, ...);
void check_status(const char *file, int line, ashsift_status got, ashsift_status want, const char *part);
void check_words(const char *file, int line, const void *got, const void *want, size_t bytes);

// The same numbers in every run of a test.
uint32_t random_below(uint32_t bound);
void fill_random(uint32_t *words, size_t len, uint32_t bound);

// All that these give lasts until the test ends.
ashsift_buffer *upload(const void *data, size_t bytes);
ashsift_view input(ashsift_type type, const void *data, size_t bytes);
ashsift_view output(ashsift_type type, size_t bytes);
ashsift_view words(size_t len);
const void *contents(ashsift_view view);
ashsift_view imported(const char *name, ashsift_type type, size_t len);
ashsift_view parameter(const char *name, ashsift_type type);

// Replaces `program` and `job`.
void compile(void);
// Compiles, unless there is a job, and runs it.
void run(void);
// Destroys the graph, the program, the job and the buffers, as the end of a test does.
void clean_up(void);

#ifdef __cplusplus
}
#endif

#endif
