// Linked into each program that runs under AddressSanitizer, so that it reports only leaks of ashsift's or its own.

// The globals of a driver that was unloaded would look like leaks.
int dlclose(void *library) {
    (void)library;
    return 0;
}

// The layer's records outlive their device, and the shaderc crate never frees the result of a compilation that fails.
const char *__lsan_default_suppressions(void) {
    return "leak:libVkLayer_khronos_validation\nleak:shaderc_compile_into_spv";
}

const char *__lsan_default_options(void) { return "print_suppressions=0"; }
