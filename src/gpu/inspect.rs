//! Keeps what each pipeline was made from and what the driver made of it, for this repository's
//! checks of other GPUs' compilers.

use std::ffi::CStr;
use std::sync::Mutex;

use ash::khr::pipeline_executable_properties as executables;
use ash::vk;

use super::{Check, Gpu, lock};
use crate::error::Result;

/// A pipeline that has been created.
#[derive(Clone, Debug)]
pub struct Inspected {
    /// Its shader's name, or its operation's.
    pub name: String,
    /// The module as the driver got it.
    pub spirv: Vec<u32>,
    /// Its specialization constants, as `(id, bits)`.
    pub constants: Vec<(u32, u32)>,
    /// The driver's whole numbers about it, such as registers and spills, under the driver's own
    /// names. Empty without `VK_KHR_pipeline_executable_properties`.
    pub statistics: Vec<(String, u64)>,
}

pub(crate) struct Inspector {
    /// If the device has the extension and its feature enabled.
    functions: Option<executables::Device>,
    seen: Mutex<Vec<Inspected>>,
}

impl Inspector {
    pub(super) fn new(functions: Option<executables::Device>) -> Self {
        Self { functions, seen: Mutex::default() }
    }

    /// What pipelines must be created with.
    pub(super) fn flags(&self) -> vk::PipelineCreateFlags {
        self.functions.as_ref().map_or_else(Default::default, |_| vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
    }

    /// # Safety
    /// `pipeline` is this device's, and was created with [`flags`](Self::flags).
    pub(super) unsafe fn note(
        &self,
        pipeline: vk::Pipeline,
        name: &str,
        spirv: &[u32],
        constants: &[(u32, u32)],
    ) -> Result<()> {
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
        // SAFETY: the caller's promise. A compute pipeline has an executable 0.
        let listed = self.functions.as_ref().map(|them| unsafe { them.get_pipeline_executable_statistics(&info) });
        let listed = listed.transpose().check("vkGetPipelineExecutableStatisticsKHR")?;
        let statistics = listed.iter().flatten().filter_map(whole_number).collect();
        let (name, spirv, constants) = (name.to_owned(), spirv.to_vec(), constants.to_vec());
        lock(&self.seen).push(Inspected { name, spirv, constants, statistics });
        Ok(())
    }
}

fn whole_number(statistic: &vk::PipelineExecutableStatisticKHR<'_>) -> Option<(String, u64)> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;

    let name = statistic.name_as_c_str().map(CStr::to_string_lossy).ok()?.into_owned();
    // SAFETY: both formats fill the union's 64 bits.
    matches!(statistic.format, Format::INT64 | Format::UINT64).then(|| (name, unsafe { statistic.value.u64 }))
}

impl Gpu {
    /// The pipelines that have been created since the last call, on a device that was made with
    /// `HeadlessOptions::inspect`.
    #[doc(hidden)]
    pub fn take_inspected(&self) -> Vec<Inspected> {
        self.device.inspector.as_ref().map_or_else(Vec::new, |inspector| std::mem::take(&mut lock(&inspector.seen)))
    }
}
