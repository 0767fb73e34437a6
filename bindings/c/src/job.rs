//! Jobs: binding, running and recording.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use ashsift::Job;
use ashsift::raw::ash::vk::{self, Handle};
use ashsift::raw::{HostImage, Span};

use crate::buffer::ashsift_buffer;
use crate::foreign::{self, Build, counted, give_object, object, object_mut, sized};
use crate::handles::{Handles, ashsift_image_view, ashsift_view};
use crate::image::ashsift_image;
use crate::program::{ashsift_program, ashsift_scratch};
use crate::results::Rows;
use crate::status::{Result, ashsift_bool, ashsift_status, destroy, guard, invalid};

/// One use of a program in flight, so keep one for each frame in flight. One thread at a time may use it.
pub struct ashsift_job {
    pub(crate) own: Job,
    pub(crate) handles: Arc<Handles>,
    pub(crate) timings: Rows,
}

/// The whole of a call on a job.
pub(crate) unsafe fn with_job(
    job: *mut ashsift_job,
    work: impl FnOnce(&mut Job, &Handles) -> Result,
) -> ashsift_status {
    guard(|| object_mut(job, "job").and_then(|job| work(&mut job.own, &job.handles)))
}

fn present<H: Handle + Copy>(handle: H, name: &str) -> Result<H> {
    if handle.is_null() { Err(invalid(format!("{name:?} is VK_NULL_HANDLE"))) } else { Ok(handle) }
}

#[repr(C)]
pub struct ashsift_job_info {
    pub struct_size: usize,
    /// Optional: in place of scratch of its own.
    pub scratch: *const ashsift_scratch,
    /// Takes timestamps, for `ashsift_job_timings`.
    pub timed: ashsift_bool,
}

/// `info` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_create(
    program: *const ashsift_program,
    info: *const ashsift_job_info,
    job: *mut *mut ashsift_job,
) -> ashsift_status {
    guard(|| {
        let ashsift_program { own: program, handles } = object(program, "program")?;
        let info = (!info.is_null()).then(|| sized(info, "info")).transpose()?;
        give_object(job, "job", || {
            let own = match info.map_or((None, 0), |info| (info.scratch.as_ref(), info.timed)) {
                (None, 0) => program.job(),
                (None, _) => program.timed_job(),
                (Some(scratch), 0) => scratch.0.job(program),
                (Some(scratch), _) => scratch.0.timed_job(program),
            };
            Ok(ashsift_job { own: own?, handles: handles.clone(), timings: Rows::default() })
        })
    })
}

/// It waits for what the job submitted itself. No submission of a recording of it may be pending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_destroy(job: *mut ashsift_job) {
    destroy(job);
}

/// Binds `bytes` of a buffer of yours, from a multiple of 4 on, until something else is bound. They must hold the whole
/// import, and cannot be `VK_WHOLE_SIZE`. The buffer needs `STORAGE_BUFFER` usage, or what `ashsift_program_get_usage` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_bind(
    job: *mut ashsift_job,
    imported: ashsift_view,
    buffer: vk::Buffer,
    offset: u64,
    bytes: u64,
) -> ashsift_status {
    with_job(job, |job, handles| {
        if bytes == vk::WHOLE_SIZE {
            return Err(invalid(
                "\"bytes\" is VK_WHOLE_SIZE, but must say how many there are, so that they can be checked",
            ));
        }
        job.bind(handles.import(imported)?, Span::new(present(buffer, "buffer")?, offset, bytes))?;
        Ok(())
    })
}

/// Binds a buffer of ashsift's, from `offset` to its end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_bind_buffer(
    job: *mut ashsift_job,
    imported: ashsift_view,
    buffer: *const ashsift_buffer,
    offset: usize,
) -> ashsift_status {
    with_job(job, |job, handles| {
        job.bind(handles.import(imported)?, &object(buffer, "buffer")?.part(offset, None)?)?;
        Ok(())
    })
}

/// An image of yours. ashsift never changes its layout.
#[repr(C)]
pub struct ashsift_host_image {
    pub struct_size: usize,
    pub image: vk::Image,
    /// What it was created from. Its `pNext` and its queue families are not read.
    pub create_info: *const vk::ImageCreateInfo<'static>,
    /// Of all levels and layers, with only the colour or the depth aspect.
    pub view: vk::ImageView,
    /// The `VkImageLayout` that it has while the graph runs. A storage image must be `GENERAL`.
    pub layout: i32,
    /// Optional, like all that follows: the views' `VkFormat`, if that is not the image's.
    pub view_format: i32,
    /// A view of each level, for a graph that uses single levels.
    pub level_views: *const vk::ImageView,
    pub level_view_count: usize,
    /// In place of one that gives the nearest texel.
    pub sampler: vk::Sampler,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_bind_host_image(
    job: *mut ashsift_job,
    imported: ashsift_image_view,
    image: *const ashsift_host_image,
) -> ashsift_status {
    with_job(job, |job, handles| {
        let own = sized(image, "image")?;
        let (created, layout) = (object(own.create_info, "create_info")?, vk::ImageLayout::from_raw(own.layout));
        let image = HostImage::new(present(own.image, "image")?, created, layout, own.view)
            .with_levels(counted(own.level_views, own.level_view_count, "level_views", "level_view_count")?)
            .with_sampler(own.sampler)
            .given((own.view_format != 0).then(|| vk::Format::from_raw(own.view_format)), HostImage::with_format);
        job.bind_image(handles.image_import(imported)?, image)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_bind_image(
    job: *mut ashsift_job,
    imported: ashsift_image_view,
    image: *const ashsift_image,
) -> ashsift_status {
    with_job(job, |job, handles| {
        job.bind_image(handles.image_import(imported)?, &object(image, "image")?.0)?;
        Ok(())
    })
}

/// Gives a parameter its value, for the next run and those after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_set(
    job: *mut ashsift_job,
    parameter: ashsift_view,
    value: *const c_void,
    bytes: usize,
) -> ashsift_status {
    with_job(job, |job, handles| {
        job.set_bytes(handles.parameter(parameter, "parameter")?.0, foreign::bytes(value, bytes, "value")?)?;
        Ok(())
    })
}

/// Records one run, with its barriers, outside a render pass. Afterwards, set your compute pipeline, its descriptor sets
/// and the push constants of all stages again. While a submission of the recording is pending, only record the job
/// again. Binding or destroying it makes `commands` invalid. A failure of the last run that you have not asked for is
/// returned once, and then nothing is recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_record(job: *mut ashsift_job, commands: vk::CommandBuffer) -> ashsift_status {
    with_job(job, |job, _| Ok(job.record(present(commands, "commands")?)?))
}

/// Runs it on the device's queue, and waits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_run(job: *mut ashsift_job) -> ashsift_status {
    with_job(job, |job, _| Ok(job.run()?))
}

/// Starts a run on the device's queue. Whatever would disturb it waits for it first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_submit(job: *mut ashsift_job) -> ashsift_status {
    with_job(job, |job, _| Ok(job.submit()?))
}

/// Waits for that run, or gives `ASHSIFT_ERROR_TIMEOUT`. 0 only looks, and `UINT64_MAX` never gives up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_job_wait(job: *mut ashsift_job, nanoseconds: u64) -> ashsift_status {
    with_job(job, |job, _| Ok(job.wait_timeout(Duration::from_nanos(nanoseconds))?))
}
