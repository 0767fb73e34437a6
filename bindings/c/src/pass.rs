//! Raw passes.

use std::ffi::{c_char, c_void};

use ashsift::raw::ash::vk;
use ashsift::raw::{Pass, Recording, Region};

use crate::buffer::ashsift_region;
use crate::foreign::{User, counted, function, give, object};
use crate::graph::ashsift_graph;
use crate::handles::{ashsift_image_view, ashsift_view};
use crate::image::ashsift_image_handles;
use crate::ops::add;
use crate::status::{Result, ashsift_bool, ashsift_status, guard, invalid};
use crate::uses::{ashsift_uses, uses};

/// Where a pass's buffers and images lie in the job that is being recorded. It is valid for the one call.
pub struct ashsift_recording<'a>(&'a Recording<'a>);

#[repr(C)]
pub struct ashsift_pass_buffer {
    pub view: ashsift_view,
    /// All that the commands do with it.
    pub uses: ashsift_uses,
    /// Whether they reach it by its device address.
    pub by_address: ashsift_bool,
}

#[repr(C)]
pub struct ashsift_pass_image {
    pub image: ashsift_image_view,
    pub uses: ashsift_uses,
}

/// Commands of your own inside a graph, between the barriers that their stated uses need.
#[repr(C)]
pub struct ashsift_pass {
    pub struct_size: usize,
    pub name: *const c_char,
    /// Is called whenever a job is recorded or submitted, on that thread. Of the graph's resources its commands touch
    /// only those that are stated. They leave no render pass or query open, and each image in its layout.
    pub record: Option<
        unsafe extern "C" fn(user: *mut c_void, commands: vk::CommandBuffer, recording: *const ashsift_recording<'_>),
    >,
    /// It must stay valid for as long as that may happen.
    pub user: *mut c_void,
    pub buffers: *const ashsift_pass_buffer,
    pub buffer_count: usize,
    pub images: *const ashsift_pass_image,
    pub image_count: usize,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_add_pass(graph: *mut ashsift_graph, info: *const ashsift_pass) -> ashsift_status {
    add(graph, info, |views, info| {
        let (record, user) = (function(info.record, "record")?, User(info.user));
        let mut pass = Pass::new("pass", move |own| record(user.get(), own.commands, &ashsift_recording(own)));
        for (nth, own) in counted(info.buffers, info.buffer_count, "buffers", "buffer_count")?.iter().enumerate() {
            let (name, state) =
                (format!("buffers[{nth}]"), if own.by_address != 0 { Pass::address } else { Pass::buffer });
            pass = state(pass, views.elements(own.view, &name)?.0, uses(own.uses, &name)?);
        }
        for (nth, own) in counted(info.images, info.image_count, "images", "image_count")?.iter().enumerate() {
            let name = format!("images[{nth}]");
            pass = pass.image(views.image(own.image, &name)?, uses(own.uses, &name)?);
        }
        Ok(pass)
    })
}

fn stated<T: Copy>(all: &[T], nth: usize) -> Result<T> {
    all.get(nth).copied().ok_or_else(|| invalid(format!("\"nth\" is {nth}, but the pass states {}", all.len())))
}

/// Gives where `buffers[nth]` lies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_recording_buffer(
    recording: *const ashsift_recording<'_>,
    nth: usize,
    region: *mut ashsift_region,
) -> ashsift_status {
    guard(|| {
        let Region { buffer, offset, bytes, address, .. } = stated(object(recording, "recording")?.0.buffers, nth)?;
        give(region, "region", || Ok(ashsift_region { buffer, offset, bytes, address }))
    })
}

/// Gives what `images[nth]` is bound to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashsift_recording_image(
    recording: *const ashsift_recording<'_>,
    nth: usize,
    handles: *mut ashsift_image_handles,
) -> ashsift_status {
    guard(|| {
        let (image, own) = stated(object(recording, "recording")?.0.images, nth)?;
        let (view, sampler, layout) = (own.image_view, own.sampler, own.image_layout.as_raw());
        give(handles, "handles", || Ok(ashsift_image_handles { image, view, sampler, layout }))
    })
}
