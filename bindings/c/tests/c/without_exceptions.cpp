// Built without exceptions, a call that fails prints its message and aborts.
#include <ashsift.hpp>

int main() {
    ashsift_headless_info info{};
    info.device = "no such GPU";
    ashsift::Gpu::headless(info);
}
