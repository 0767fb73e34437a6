//! ashsift as a guest on a device that these tests create, as a renderer would.

mod barriers;
mod device;
mod failure;
mod frames;
mod heap;
mod host;
mod keep_alive;
mod memory;
mod names;
#[cfg(feature = "shaderc")]
mod particles;
mod resources;
mod spy;
mod status;
mod steady;
mod teardown;
mod timings;
mod work;

use ashsift_support::{self as support, lend, vulkan};
