// Users' SPIR-V over buffers.
#include "harness.h"

#include "affine.h"

static ashsift_binding bindings[4];

// All but its groups. It adds 100, 2000 and the parameter to twice each of 1 to 12.
static ashsift_spirv_kernel affine_kernel(void) {
    static const uint32_t pushed[] = {100, 0};
    static const float factor = 2;
    static const ashsift_specialization constant = {3, ASHSIFT_F32, &factor};
    bindings[0] = (ashsift_binding){.role = ASHSIFT_INPUT, .view = WORDS(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)};
    bindings[1] = (ashsift_binding){.role = ASHSIFT_OUTPUT, .binding = 1, .view = words(12)};
    bindings[2] = (ashsift_binding){.role = ASHSIFT_UNIFORM, .set = 1, .binding = 2, .view = WORDS(2000)};
    bindings[3] = (ashsift_binding){.role = ASHSIFT_PARAMETER, .offset = 4, .view = parameter("term", ASHSIFT_U32)};
    return *INFO(spirv_kernel, .code = affine, .code_bytes = sizeof affine, .bindings = bindings, .binding_count = 4,
                 .push_constants = pushed, .push_constant_bytes = 8, .constants = &constant, .constant_count = 1);
}

static void check_two_groups_run(const ashsift_spirv_kernel *kernel) {
    uint32_t want[12];
    OK(ashsift_add_spirv_kernel(graph, kernel));
    compile();
    for (uint32_t term = 10000; term <= 20000; term += 10000) {
        for (uint32_t i = 0; i < 12; i++) want[i] = i < 8 ? 2 * (i + 1) + 2100 + term : UNTOUCHED;
        OK(ashsift_job_set(job, bindings[3].view, &term, sizeof term));
        run();
        HOLDS(bindings[1].view, want, 12);
    }
}

TEST(spirv_gets_buffers_uniforms_and_all_kinds_of_constants) {
    ashsift_spirv_kernel kernel = affine_kernel();
    memcpy(kernel.groups, (uint32_t[]){2, 1, 1}, sizeof kernel.groups);
    check_two_groups_run(&kernel);
}

TEST(spirv_takes_its_groups_from_a_command) {
    ashsift_spirv_kernel kernel = affine_kernel();
    kernel.indirect = INPUT(ASHSIFT_DISPATCH_COMMAND, ((uint32_t[]){2, 1, 1}));
    check_two_groups_run(&kernel);
}

TEST(spirv_takes_its_groups_from_a_count) {
    ashsift_spirv_kernel kernel = affine_kernel();
    kernel.for_each = WORDS(5);
    check_two_groups_run(&kernel);
}

TEST(spirv_that_is_described_wrongly_is_refused) {
    ashsift_spirv_kernel kernel = affine_kernel(), wrong;
    kernel.groups[0] = 2;
    REFUSED(ashsift_add_spirv_kernel(graph, &kernel), "\"groups\" has no y and no z");
    kernel.groups[1] = 1;
    REFUSED(ashsift_add_spirv_kernel(graph, &kernel), "\"groups\" has no z");
    kernel.groups[2] = 1;

    wrong = kernel;
    wrong.for_each = WORDS(5);
    REFUSED(ashsift_add_spirv_kernel(graph, &wrong), "only one of");
    wrong = kernel;
    wrong.entry_point = "absent";
    REFUSED(ashsift_add_spirv_kernel(graph, &wrong), "absent");
    wrong = kernel;
    wrong.code = "no SPIR-V at all, only text";
    wrong.code_bytes = 24;
    REFUSED(ashsift_add_spirv_kernel(graph, &wrong), "SPIR-V");
    wrong = kernel;
    wrong.constants = &(ashsift_specialization){3, ASHSIFT_F64, &(double){2}};
    REFUSED(ashsift_add_spirv_kernel(graph, &wrong), "constant 3 has the type 6");
    bindings[1].role = ASHSIFT_OUTPUT_FLAGS;
    REFUSED(ashsift_add_spirv_kernel(graph, &kernel), "\"bindings[1].role\" is 5");
}
