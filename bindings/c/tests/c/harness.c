// Runs every test, or those with the first argument in their names.
#include "harness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ashsift_gpu *gpu;
ashsift_graph *graph;
ashsift_program *program;
ashsift_job *job;

static struct {
    const char *name;
    void (*body)(void);
} tests[256];
static size_t test_count;

static struct held {
    ashsift_buffer *buffer;
    ashsift_view view;
    size_t bytes;
    void *copy;
} held[128];
static size_t held_count;

static jmp_buf end_of_test;
static uint64_t random_state;

void enlist(const char *name, void (*test)(void)) {
    if (test_count == COUNT(tests)) abort();
    tests[test_count].name = name;
    tests[test_count++].body = test;
}

void fail(const char *file, int line, const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("%s:%d: ", file, line);
    vprintf(format, values);
    puts("");
    va_end(values);
    longjmp(end_of_test, 1);
}

void check_status(const char *file, int line, ashsift_status got, ashsift_status want, const char *part) {
    const char *message = got == ASHSIFT_OK ? "" : ashsift_last_error();
    if (got != want || !strstr(message, part)) fail(file, line, "got %d '%s', not %d '%s'", got, message, want, part);
}

void check_words(const char *file, int line, const void *got, const void *want, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 4) {
        uint32_t own, other;
        memcpy(&own, (const char *)got + at, 4);
        memcpy(&other, (const char *)want + at, 4);
        if (own != other) fail(file, line, "word %zu is %u (%#x), not %u (%#x)", at / 4, own, own, other, other);
    }
}

uint32_t random_below(uint32_t bound) {
    random_state = random_state * 6364136223846793005u + 1;
    return (uint32_t)((random_state >> 32) * bound >> 32);
}

void fill_random(uint32_t *words, size_t len, uint32_t bound) {
    for (size_t i = 0; i < len; i++) words[i] = random_below(bound);
}

ashsift_buffer *upload(const void *data, size_t bytes) {
    CHECK(held_count < COUNT(held));
    held[held_count] = (struct held){.bytes = bytes};
    OK(ashsift_buffer_create(gpu, INFO(buffer_info, .bytes = bytes, .data = data), &held[held_count].buffer));
    return held[held_count++].buffer;
}

ashsift_view input(ashsift_type type, const void *data, size_t bytes) {
    ashsift_view view;
    OK(ashsift_graph_buffer(graph, upload(data, bytes), type, &view));
    return held[held_count - 1].view = view;
}

ashsift_view output(ashsift_type type, size_t bytes) {
    static uint32_t untouched[8 * LEN];
    CHECK(bytes <= sizeof untouched);
    for (size_t i = 0; i < bytes / 4; i++) untouched[i] = UNTOUCHED;
    return input(type, untouched, bytes);
}

ashsift_view words(size_t len) { return output(ASHSIFT_U32, 4 * len); }

const void *contents(ashsift_view view) {
    struct held *own = held;
    for (; own->view.id != view.id; own++) CHECK(own + 1 < held + held_count);
    own->copy = realloc(own->copy, own->bytes);
    OK(ashsift_buffer_read(own->buffer, 0, own->copy, own->bytes));
    return own->copy;
}

ashsift_view imported(const char *name, ashsift_type type, size_t len) {
    ashsift_view view;
    OK(ashsift_graph_import(graph, name, type, len, &view));
    return view;
}

ashsift_view parameter(const char *name, ashsift_type type) {
    ashsift_view view;
    OK(ashsift_graph_parameter(graph, name, type, &view));
    return view;
}

static void forget_program(void) {
    ashsift_program_destroy(program);
    ashsift_job_destroy(job);
    program = NULL;
    job = NULL;
}

void compile(void) {
    forget_program();
    OK(ashsift_program_create(gpu, graph, &program));
    OK(ashsift_job_create(program, NULL, &job));
}

void run(void) {
    if (!job) compile();
    OK(ashsift_job_run(job));
}

void clean_up(void) {
    ashsift_graph_destroy(graph);
    graph = NULL;
    forget_program();
    for (; held_count > 0; held_count--) {
        ashsift_buffer_destroy(held[held_count - 1].buffer);
        free(held[held_count - 1].copy);
    }
}

static int passes(void (*test)(void)) {
    const char *messages;
    if (setjmp(end_of_test)) {
        clean_up();
        ashsift_gpu_validation_messages(gpu, &messages);
        return 0;
    }
    random_state = 1;
    OK(ashsift_graph_create(gpu, "test", &graph));
    test();
    clean_up();
    OK(ashsift_gpu_validation_messages(gpu, &messages));
    if (*messages) fail(__FILE__, __LINE__, "%s", messages);
    return 1;
}

int main(int argc, char **argv) {
    size_t ran = 0, failed = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    ashsift_headless_info *info =
        INFO(headless_info, .features = ASHSIFT_FEATURE_DEVICE_ADDRESSES, .validation = 1, .poison_scratch = 1);
    if (ashsift_gpu_create_headless(info, &gpu) != ASHSIFT_OK) {
        puts(ashsift_last_error());
        return 1;
    }
    for (size_t i = 0; i < test_count; i++) {
        if (argc > 1 && !strstr(tests[i].name, argv[1])) continue;
        int passed = passes(tests[i].body);
        printf("%s %s\n", passed ? "ok    " : "FAILED", tests[i].name);
        ran++;
        failed += !passed;
    }
    ashsift_gpu_destroy(gpu);
    printf("%zu of %zu tests passed\n", ran - failed, ran);
    return failed > 0 || ran == 0;
}
