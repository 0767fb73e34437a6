//! The library's messages name Rust's calls as remedies. This gives C's.

const REMEDIES: [(&str, &str); 22] = [
    ("Plan::usage", "ashsift_program_get_usage"),
    ("Graph::debug", "ashsift_graph_create_debug"),
    ("SharedScratch; make this one with Program::job", "shared scratch; create this one without \"scratch\""),
    ("make it with Program::timed_job", "create it with \"timed\""),
    ("with HostImage::with_levels", "in \"level_views\""),
    ("Round::pair", "ashsift_round_pair"),
    ("View::limit", "its count"),
    ("ImageImport::level", "ashsift_image_view_level"),
    ("Kernel::constant", "\"constants\""),
    ("with Kernel::includes", "in \"include\""),
    ("Job::messages", "ashsift_job_messages"),
    ("WorkgroupKernel::new", "\"group_size\""),
    ("start from Gpu::capabilities", "create the graph from this ashsift_gpu"),
    ("call bounded()", "set \"bounded\""),
    ("apply limited_by", "apply ashsift_view_limit"),
    ("; kernels can also come from a Bundle", ", which this build of the library lacks"),
    ("Features::", "ASHSIFT_FEATURE_"),
    ("DeviceOptions::allow_spirv", "\"allowed_spirv\""),
    ("HeadlessOptions::vulkan", "\"api_version\""),
    ("DeviceOptions::vulkan", "\"api_version\""),
    ("DeviceOptions::", "ashsift_device_info."),
    ("HeadlessOptions::", "ashsift_headless_info."),
];

pub(crate) fn in_terms_of_c(message: String) -> String {
    REMEDIES.iter().fold(message, |message, (rust, c)| message.replace(rust, c))
}
