// Loops, whose bodies are callbacks.
#include "harness.h"

// The state is a number, which each round doubles and adds its index to. `done` is set once it has reached 100.
typedef struct {
    ashsift_view state, done;
} doubling;

static ashsift_status double_it(void *user, ashsift_graph *own) {
    const doubling *views = user;
    ashsift_argument arguments[] = {
        {.role = ASHSIFT_INPUT, .name = "now"},
        {.role = ASHSIFT_OUTPUT, .name = "next"},
        {.role = ASHSIFT_PARAMETER, .name = "turn"},
        {.role = ASHSIFT_OUTPUT, .name = "done", .view = views->done},
    };
    ashsift_status status = ashsift_round_pair(own, views->state, &arguments[0].view, &arguments[1].view);
    if (status == ASHSIFT_OK) status = ashsift_round_index(own, &arguments[2].view);
    if (status != ASHSIFT_OK) return status;
    return ashsift_add_kernel(own, INFO(kernel, .grid = {1}, ARGUMENTS(arguments),
                                        .body = "next = 2 * now + turn; done = uint(next >= 100);"));
}

static uint32_t doubled(uint32_t value, uint32_t rounds) {
    for (uint32_t turn = 0; turn < rounds; turn++) value = 2 * value + turn;
    return value;
}

TEST(a_loop_runs_so_many_rounds) {
    doubling fixed = {WORDS(1), WORDS(0)}, chosen = {WORDS(3), WORDS(0)};
    ashsift_view rounds = parameter("rounds", ASHSIFT_U32);
    ADD(repeat, .body = double_it, .user = &fixed, .rounds = 9);
    ADD(repeat, .body = double_it, .user = &chosen, .rounds_parameter = rounds);
    compile();
    OK(ashsift_job_set(job, rounds, &(uint32_t){4}, 4));
    run();
    HOLDS_WORDS(fixed.state, doubled(1, 9));
    HOLDS_WORDS(chosen.state, doubled(3, 4));
}

TEST(a_loop_ends_when_the_gpu_says_so) {
    doubling until = {WORDS(1), WORDS(0)}, never_begun = {WORDS(1), WORDS(0)};
    ashsift_view rounds = words(1);
    ADD(repeat, .body = double_it, .user = &until, .rounds = 50, .until = until.done, .rounds_run = rounds);
    ADD(repeat, .body = double_it, .user = &never_begun, .rounds = 50, .until_zero = never_begun.done);
    run();
    HOLDS_WORDS(rounds, 6);
    HOLDS_WORDS(until.state, doubled(1, 6));
    HOLDS_WORDS(never_begun.state, 1);
}

static ashsift_status twice(void *user, ashsift_graph *own) {
    return ashsift_add_repeat(own, INFO(repeat, .body = double_it, .user = user, .rounds = 2));
}

TEST(loops_nest) {
    doubling views = {WORDS(1), WORDS(0)};
    ADD(repeat, .body = twice, .user = &views, .rounds = 3);
    run();
    HOLDS_WORDS(views.state, doubled(doubled(doubled(1, 2), 2), 2));
}

// Fills `user[0]`, declares `user[1]`, and then fails for a reason of its own.
static ashsift_status give_up(void *user, ashsift_graph *own) {
    ashsift_view *views = user;
    ashsift_status status = ashsift_add_fill(own, views[0], &(uint32_t){9}, 4);
    if (status == ASHSIFT_OK) status = ashsift_graph_transient(own, "inner", ASHSIFT_U32, 1, 0, &views[1]);
    return status == ASHSIFT_OK ? 77 : status;
}

TEST(a_body_that_fails_gives_its_status_and_leaves_the_graph_as_it_was) {
    ashsift_view views[2] = {WORDS(1)}, later;
    FAILS(TRY_ADD(repeat, .body = give_up, .user = views, .rounds = 2), 77, "the body returned 77");
    REFUSED(TRY_ADD(repeat, .body = double_it, .user = &(doubling){views[0], {0}}, .rounds = 2),
            "ashsift_add_repeat: in the body: ashsift_add_kernel: \"done\" is not set");
    // It takes the place of the body's transient, whose handle must not come to mean it.
    OK(ashsift_graph_transient(graph, "later", ASHSIFT_U32, 1, 0, &later));
    REFUSED(ashsift_add_copy(graph, views[0], views[1]), "\"target\"");
    run();
    HOLDS_WORDS(views[0], 1);
}

static ashsift_status compile_early(void *user, ashsift_graph *own) { return ashsift_program_create(gpu, own, user); }

TEST(loops_that_are_described_wrongly_are_refused) {
    doubling views = {WORDS(1), WORDS(0)};
    ashsift_view view;
    REFUSED(ashsift_round_index(graph, &view), "only a loop's body has a round");
    REFUSED(TRY_ADD(repeat, .body = compile_early, .user = &program, .rounds = 1), "from within a loop's body");
    REFUSED(TRY_ADD(repeat, .body = double_it, .user = &views, .rounds = 1,
                    .rounds_parameter = parameter("rounds", ASHSIFT_U32)),
            "only one of \"rounds\" and \"rounds_parameter\"");
    REFUSED(TRY_ADD(repeat, .body = double_it, .user = &views, .rounds_parameter = parameter("real", ASHSIFT_F32)),
            "holds f32, but must hold u32");
    REFUSED(TRY_ADD(repeat, .body = double_it, .user = &views, .rounds = 1, .until = views.done,
                    .until_zero = views.state),
            "a loop has one condition");
    REFUSED(TRY_ADD(repeat, .body = double_it, .user = &views, .until = views.done), "\"rounds\" is 0");
}
