use std::process::{Command, Output};

use ashsift::raw::ash::vk;
use ashsift::{Gpu, Graph, HeadlessOptions, Program, Use};

use crate::support::{assert_refused, messages_of, with_gpu};

/// Records a fill and then a copy of what it wrote, with `declared` as the use in between.
fn messages_when_declaring(declared: Use) -> Vec<String> {
    messages_of(&HeadlessOptions::new(), |gpu| {
        let buffers = [(); 2].map(|()| gpu.buffer::<u32>(64).unwrap());
        let mut jobs = [true, false].map(|fills| {
            let mut graph = Graph::new("half", gpu.capabilities());
            let [a, b] = ["a", "b"].map(|name| graph.import::<u32>(name, 64).unwrap());
            if fills { graph.fill(a, 1u32) } else { graph.copy(a, b) }.unwrap();
            graph.declare_use(a, declared, Use::NONE).unwrap();
            graph.declare_use(b, Use::NONE, Use::NONE).unwrap();
            let mut job = Program::new(gpu, graph).unwrap().job().unwrap();
            job.bind(a, &buffers[0]).unwrap().bind(b, &buffers[1]).unwrap();
            job
        });
        let handles = gpu.raw_handles();
        let device = handles.device;
        // SAFETY: the command buffer is this device's, and is never submitted.
        unsafe {
            let pool = device
                .create_command_pool(
                    &vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family),
                    None,
                )
                .unwrap();
            let commands = device
                .allocate_command_buffers(
                    &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
                )
                .unwrap()[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default()).unwrap();
            jobs.iter_mut().for_each(|job| job.record(commands).unwrap());
            device.destroy_command_pool(pool, None);
        }
    })
}

#[test]
fn validation_reports_a_missing_barrier() {
    assert_eq!(messages_when_declaring(Use::COMPUTE_WRITE), Vec::<String>::new());
    let messages = messages_when_declaring(Use::NONE);
    assert!(messages.iter().any(|message| message.replace('-', "_").contains("READ_AFTER_WRITE")), "{messages:?}");
}

#[test]
#[should_panic(expected = "validation messages")]
fn the_tests_check_fails_on_a_message() {
    with_gpu(|gpu| {
        // SAFETY: the description is valid. The fence is leaked, for the layers to report.
        unsafe { gpu.raw_handles().device.create_fence(&vk::FenceCreateInfo::default(), None) }.unwrap();
    });
}

#[test]
#[should_panic(expected = "allocations outlived the test")]
fn the_tests_check_fails_on_a_leaked_allocation() {
    let mut kept = None;
    with_gpu(|gpu| kept = Some(gpu.buffer::<u32>(1).unwrap()));
}

#[test]
fn a_device_is_chosen_by_name() {
    let name = Gpu::headless().unwrap().name().to_owned();
    assert_eq!(Gpu::headless_with(&HeadlessOptions::new().device(&name.to_uppercase())).unwrap().name(), name);
    assert_refused(Gpu::headless_with(&HeadlessOptions::new().device("abacus")), &[r#""abacus""#, &name]);
}

/// Runs one of these tests in a process of its own.
fn run_alone(test: &str, variables: &[(&str, &str)]) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &format!("headless::{test}")]).envs(variables.iter().copied()).output().unwrap()
}

/// What [`a_device_is_chosen_by_name`] prints in a process with another environment.
fn failure_with(variables: &[(&str, &str)]) -> String {
    let output = run_alone("a_device_is_chosen_by_name", variables);
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stdout).into_owned()
}

#[test]
fn the_environment_chooses_a_device() {
    let output = failure_with(&[("ASHSIFT_DEVICE", "slide rule")]);
    assert!(output.contains("no usable Vulkan device matches") && output.contains("slide rule"), "{output}");
}

#[test]
fn without_a_driver_the_error_says_what_to_install() {
    let output =
        failure_with(&[("VK_DRIVER_FILES", "no-such-driver.json"), ("VK_ICD_FILENAMES", "no-such-driver.json")]);
    assert!(output.contains("NoDevice") && output.contains("mesa-vulkan-drivers"), "{output}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_loader_the_error_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libvulkan.so.1"), "").unwrap();
    let output = failure_with(&[("LD_LIBRARY_PATH", folder.path().to_str().unwrap())]);
    assert!(output.contains("NoDevice") && output.contains("libvulkan1"), "{output}");
}

#[test]
fn overwriting_the_handle_behind_the_queues_lock_does_no_harm() {
    with_gpu(|gpu| {
        *gpu.raw_handles().queue.unwrap().lock().unwrap() = vk::Queue::null();
        assert_eq!(gpu.upload(&[1u32, 2]).unwrap().read().unwrap(), [1, 2]);
    });
}

/// NVIDIA's driver loads libEGL, which leaves a destructor with a thread. That crashes at the
/// thread's end if another has had the driver unloaded meanwhile.
#[test]
fn a_thread_can_outlive_the_last_gpu() {
    let [first, second] = [(); 2].map(|()| Gpu::headless().unwrap());
    let in_the_driver = first.raw_handles().device.fp_v1_0().cmd_dispatch as usize;
    assert_eq!(first.upload(&[1u32, 2]).unwrap().read().unwrap(), [1, 2]);
    drop(first);
    std::thread::spawn(move || drop(second)).join().unwrap();

    if cfg!(target_os = "linux") {
        let address = |hex: &str| usize::from_str_radix(hex, 16).unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let mut ranges = maps.lines().filter_map(|line| line.split(' ').next()?.split_once('-'));
        let is_loaded = ranges.any(|(first, end)| (address(first)..address(end)).contains(&in_the_driver));
        assert!(is_loaded, "the driver was unloaded");
    }
}

#[test]
fn a_thread_can_outlive_the_last_gpu_where_no_other_test_holds_one() {
    let output = run_alone("a_thread_can_outlive_the_last_gpu", &[]);
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("1 passed"), "{}: {printed}", output.status);
}
