// Calibrating, and lending a profile back.
#include "harness.h"

static ashsift_bool note(void *user, float share) { return *(float *)user = share, 1; }
static ashsift_bool cancel(void *user, float share) { return ++*(int *)user, share < 0; }

TEST(a_calibrated_profile_is_lent_back) {
    float share = 0;
    ashsift_calibration calibration = {.struct_size = sizeof calibration};
    OK(ashsift_gpu_calibrate(gpu, note, &share, &calibration));
    CHECK(share == 1 && strstr(calibration.gains, "Sort"));

    ashsift_gpu *tuned;
    size_t bytes = strlen(calibration.profile);
    REFUSED(ashsift_gpu_create_with_profile(gpu, calibration.profile, bytes - 4, &tuned), "cut short");
    OK(ashsift_gpu_create_with_profile(gpu, calibration.profile, bytes, &tuned));
    ashsift_graph_destroy(graph);
    OK(ashsift_graph_create(tuned, "tuned", &graph));
    ashsift_gpu_destroy(tuned);
    ashsift_view sorted = words(3);
    ADD(sort, .keys = WORDS(3, 1, 2), .sorted = sorted);
    run();
    HOLDS_WORDS(sorted, 1, 2, 3);
}

TEST(calibration_can_be_cancelled_and_checks_its_arguments_first) {
    int calls = 0;
    ashsift_calibration calibration = {0};
    REFUSED(ashsift_gpu_calibrate(gpu, cancel, &calls, &calibration), "struct_size");
    REFUSED(ashsift_gpu_calibrate(gpu, cancel, &calls, NULL), "\"calibration\" is NULL");
    calibration.struct_size = sizeof calibration;
    FAILS(ashsift_gpu_calibrate(gpu, cancel, &calls, &calibration), ASHSIFT_ERROR_CANCELLED, "cancelled");
    CHECK(calls == 1 && !calibration.profile);
}

TEST(a_profile_for_another_device_has_a_status_of_its_own) {
    const char *text = "ashsift profile 1\nvendor = 1\ndevice = 2\ndriver = 3\ndriver_version = 4\nend\n";
    ashsift_gpu *tuned = NULL;
    FAILS(ashsift_gpu_create_with_profile(gpu, text, strlen(text), &tuned), ASHSIFT_ERROR_OTHER_DEVICE, "vendor 0x1");
    CHECK(!tuned);
}
