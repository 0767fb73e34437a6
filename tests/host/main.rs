//! ashsift as a guest on a device that these tests create, as a renderer would.

#[path = "../../examples/cull_and_draw/lend.rs"]
mod lend;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/cull_and_draw/vulkan/mod.rs"]
mod vulkan;

mod barriers;
mod device;
mod failure;
mod frames;
mod heap;
mod host;
mod memory;
mod names;
#[cfg(feature = "shaderc")]
mod particles;
mod spy;
mod steady;
mod teardown;
mod timings;
mod work;
