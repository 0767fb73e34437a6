//! What a job's images are bound to, and the checks on that.

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};

use super::program::Compiled;
use crate::error::{Error, Result};
use crate::gpu::{Image, SamplerPair};
use crate::graph::{Dimensions, ImageAccess, ImageInfo, MAX_LEVELS, Range, Resource, ResourceKind, Use, Via};
use crate::image_format::ImageFormat;
use crate::overlap::{self, Claim, Overlap};

/// The layouts in which a shader can sample an image.
const SAMPLED_LAYOUTS: [Layout; 6] = [
    Layout::GENERAL,
    Layout::SHADER_READ_ONLY_OPTIMAL,
    Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
    Layout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
    Layout::DEPTH_READ_ONLY_OPTIMAL,
    Layout::READ_ONLY_OPTIMAL,
];

/// A `VkImage` of yours with its views, to [bind](crate::Job::bind_image) to an import.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct HostImage {
    image: vk::Image,
    /// Whether it is flat or an array of one layer is left to the import.
    info: ImageInfo,
    usage: Usage,
    layout: Layout,
    /// Of all levels, and then of each. Null where none was given.
    views: [vk::ImageView; 1 + MAX_LEVELS],
    sampler: vk::Sampler,
}

impl HostImage {
    /// An image that was created from `info`, and is in `layout` while the graph runs. ashsift never changes that. A
    /// storage image must be `GENERAL`. `view` has all of its levels and layers.
    ///
    /// # Safety
    /// For every job that this is bound to, and with all that the other methods go on to state:
    /// - The handles are of the job's device. They are alive whenever the job is recorded or submitted with this
    ///   bound, and until that work has ended.
    /// - Each view is `2D`, `2D_ARRAY` or `3D`, as the import is, and has only the colour or the depth aspect. One that is
    ///   stored to has no swizzle.
    /// - The format allows what the shaders and the sampler do with it.
    /// - What [`Span::new`](super::Span::new) asks about queues and shared memory holds for the image.
    pub unsafe fn new(image: vk::Image, info: &vk::ImageCreateInfo<'_>, layout: Layout, view: vk::ImageView) -> Self {
        let (format, vk::Extent3D { width, height, depth }) =
            (ImageFormat::of_number(info.format.as_raw()), info.extent);
        let [width, height, depth, layers] = [width, height, depth, info.array_layers].map(|side| side as usize);
        let own = match info.image_type {
            vk::ImageType::TYPE_2D if layers == 1 => ImageInfo::new_2d(format, [width, height]),
            vk::ImageType::TYPE_2D => ImageInfo::new_array(format, [width, height], layers),
            vk::ImageType::TYPE_3D => ImageInfo::new_3d(format, [width, height, depth]),
            // No import has a height of 0.
            _ => ImageInfo::new_2d(format, [width, 0]),
        };
        let own = own.with_levels(info.mip_levels as usize).with_samples(info.samples.as_raw() as usize);
        let views = std::array::from_fn(|index| if index == 0 { view } else { vk::ImageView::null() });
        Self { image, info: own, usage: info.usage, layout, views, sampler: vk::Sampler::null() }
    }

    /// A view of each mip level, from 0 on, for a graph that uses [single levels](crate::ImageImport::level). Those that
    /// it does not use may be null. An image of one level needs none.
    pub fn with_levels(mut self, views: &[vk::ImageView]) -> Self {
        self.views[1..].iter_mut().zip(views).for_each(|(own, view)| *own = *view);
        self
    }

    /// What shaders sample it with, which must take normalized coordinates. Without one they get the nearest texel,
    /// clamped to the edge.
    pub fn with_sampler(self, sampler: vk::Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// The views' format, if that is not the image's own.
    pub fn with_format(self, format: vk::Format) -> Self {
        Self { info: ImageInfo { format: ImageFormat::of_number(format.as_raw()), ..self.info }, ..self }
    }

    /// The view of the levels that `range` stands for.
    fn view(&self, range: Range) -> vk::ImageView {
        self.views[if range.bytes == self.info.levels as u64 * 4 { 0 } else { 1 + range.offset as usize / 4 }]
    }
}

/// What can be bound to an image's import: an [`&Image`](Image) or a [`raw::HostImage`](HostImage). The trait is sealed.
pub trait BindableImage: sealed::Sealed {}

impl BindableImage for &Image {}
impl BindableImage for HostImage {}

pub(super) mod sealed {
    pub trait Sealed {
        fn binding(&self) -> Bound;
    }

    #[expect(missing_debug_implementations, reason = "it cannot be named outside the crate")]
    pub struct Bound {
        pub(super) image: super::HostImage,
        /// Keeps one of ashsift's alive.
        pub(super) own: Option<super::Image>,
    }
}

use self::sealed::Bound;

impl sealed::Sealed for &Image {
    fn binding(&self) -> Bound {
        let parts = &self.parts;
        let views =
            std::array::from_fn(|index| parts.views.get(index).map_or(vk::ImageView::null(), |view| view.handle));
        let (image, sampler) = (parts.image.handle, vk::Sampler::null());
        let image = HostImage { image, info: parts.info, usage: parts.usage, layout: Layout::GENERAL, views, sampler };
        Bound { image, own: Some((*self).clone()) }
    }
}

impl sealed::Sealed for HostImage {
    fn binding(&self) -> Bound {
        Bound { image: *self, own: None }
    }
}

/// An image that some node touches.
struct Slot {
    resource: usize,
    info: ImageInfo,
    usage: Usage,
    /// The levels of each view that a descriptor has.
    views: Vec<Range>,
    is_written: bool,
    bound: Option<Bound>,
}

pub(super) struct Images {
    /// Ordered by resource.
    slots: Vec<Slot>,
    /// Room for a claim by each slot, so that checking allocates nothing.
    claims: Vec<Claim<vk::Image>>,
    /// `None` if nothing is sampled.
    samplers: Option<SamplerPair>,
    /// Whether the descriptors have yet to be written.
    stale: bool,
}

/// What a raw pass needs of an image, for each of its uses.
const RAW_USAGES: [(Use, Usage); 5] = [
    (Use::COMPUTE_WRITE.union(Use::VERTEX_SHADER_WRITE).union(Use::FRAGMENT_SHADER_WRITE), Usage::STORAGE),
    (Use::TRANSFER_READ, Usage::TRANSFER_SRC),
    (Use::TRANSFER_WRITE, Usage::TRANSFER_DST),
    (Use::COLOR_ATTACHMENT_READ, Usage::COLOR_ATTACHMENT),
    (Use::DEPTH_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT),
];

impl Images {
    pub fn new(program: &Compiled) -> Result<Self> {
        let plan = &program.plan;
        let slot = |(resource, uses): (&Resource, &Use)| match resource.kind {
            ResourceKind::Image(info) if !uses.is_empty() => {
                let (usage, views) = Default::default();
                Some(Slot { resource: resource.id.index, info, usage, views, is_written: uses.writes(), bound: None })
            }
            _ => None,
        };
        let slots: Vec<_> = plan.graph.resources.iter().zip(&plan.uses).filter_map(slot).collect();
        let mut images =
            Self { claims: Vec::with_capacity(slots.len()), stale: !slots.is_empty(), slots, samplers: None };
        let nodes = if images.stale { &plan.graph.nodes[..] } else { &[] };
        for access in nodes.iter().flat_map(|node| &node.accesses) {
            let Some(index) = images.slot_of(access.range.resource.index) else { continue };
            let slot = &mut images.slots[index];
            let Via::Image(kind) = access.via else {
                RAW_USAGES.iter().filter(|row| !access.uses.only(row.0).is_empty()).for_each(|row| slot.usage |= row.1);
                continue;
            };
            slot.usage |= if let ImageAccess::Stored(_) = kind { Usage::STORAGE } else { Usage::SAMPLED };
            if !slot.views.contains(&access.range) {
                slot.views.push(access.range);
            }
            if images.samplers.is_none() && matches!(kind, ImageAccess::Combined | ImageAccess::Sampler) {
                images.samplers = Some(program.gpu.samplers()?);
            }
        }
        Ok(images)
    }

    fn slot_of(&self, resource: usize) -> Option<usize> {
        self.slots.binary_search_by_key(&resource, |slot| slot.resource).ok()
    }

    /// Checks that `bound` suits the import. Returns its slot, unless binding would change nothing.
    pub fn check(&self, program: &Compiled, import: &Resource, bound: &Bound) -> Result<Option<usize>> {
        let Some(index) = self.slot_of(import.id.index) else { return Ok(None) };
        let (slot, image) = (&self.slots[index], &bound.image);
        let is_stored = !slot.views.is_empty() && slot.usage.contains(Usage::STORAGE);
        let is_one_layer = bound.own.is_none()
            && (image.info.dimensions, slot.info.dimensions) == (Dimensions::Flat, Dimensions::Array);
        let dimensions = if is_one_layer { Dimensions::Array } else { image.info.dimensions };

        let problem =
            if bound.own.as_ref().is_some_and(|own| !Arc::ptr_eq(&own.parts.image.device, &program.gpu.device)) {
                "belongs to another Gpu".to_owned()
            } else if image.image == vk::Image::null() {
                "is null".to_owned()
            } else if !slot.info.format.admits(image.info.format)
                || slot.info != (ImageInfo { format: slot.info.format, dimensions, ..image.info })
            {
                format!("is {}, but was imported as {}", image.info, slot.info)
            } else if !image.usage.contains(slot.usage) {
                let why = if bound.own.is_some() { ", which the device does not offer for its format" } else { "" };
                format!("lacks the usage {:?}{why}", slot.usage & !image.usage)
            } else if is_stored && image.layout != Layout::GENERAL {
                format!("has the layout {:?}, but a storage image must have GENERAL", image.layout)
            } else if !slot.views.is_empty() && !SAMPLED_LAYOUTS.contains(&image.layout) {
                format!("has the layout {:?}, in which it cannot be sampled", image.layout)
            } else if let Some(range) = slot.views.iter().find(|range| image.view(**range) == vk::ImageView::null()) {
                match range.bytes == slot.info.levels as u64 * 4 {
                    true => "has a null view".to_owned(),
                    false => format!("has no view of level {}; give it with HostImage::with_levels", range.offset / 4),
                }
            } else {
                // Only an image that was kept alive is known to be the same: drivers reuse handles.
                let pair = slot.bound.as_ref().and_then(|old| old.own.as_ref()).zip(bound.own.as_ref());
                let is_same =
                    pair.is_some_and(|(old, new)| Arc::ptr_eq(&old.parts, &new.parts) && old.filter == new.filter);
                return Ok((!is_same).then_some(index));
            };
        Err(Error::invalid(format!("the image for {:?} {problem}", import.name)))
    }

    /// The job must not be in flight, because this may free the image that was bound.
    pub fn set(&mut self, slot: usize, bound: Bound) {
        (self.slots[slot].bound, self.stale) = (Some(bound), true);
    }

    /// Checks that every image is bound, and that none that is written is bound twice.
    pub fn check_together(&mut self, resources: &[Resource]) -> Result<()> {
        self.claims.clear();
        for &Slot { resource: owner, is_written: written, ref bound, .. } in &self.slots {
            let bound = bound
                .as_ref()
                .ok_or_else(|| Error::invalid(format!("no image is bound to {:?}", resources[owner].name)))?;
            self.claims.push(Claim { space: bound.image.image, start: 0, end: 1, owner, written });
        }
        overlap::find(&mut self.claims).map_or(Ok(()), |Overlap { writer, other, .. }| {
            let (writer, other) = (&resources[writer].name, &resources[other].name);
            Err(Error::invalid(format!(
                "{writer:?} is written, but its image is bound to {other:?} too; import it once"
            )))
        })
    }

    /// Whether any has been bound since the last call.
    pub fn take_change(&mut self) -> bool {
        std::mem::take(&mut self.stale)
    }

    /// The image that `range` is of, and what a descriptor of those levels holds.
    pub fn place(&self, range: Range) -> (vk::Image, vk::DescriptorImageInfo) {
        let bound = self.slot_of(range.resource.index).and_then(|slot| self.slots[slot].bound.as_ref());
        let Bound { image, own } = bound.expect("`check_together` has seen that every used image is bound");
        let filter = own.as_ref().map_or(vk::Filter::NEAREST, |own| own.filter);
        let shared = self.samplers.as_ref().filter(|_| image.sampler == vk::Sampler::null());
        let sampler = shared.map_or(image.sampler, |pair| pair[filter.as_raw() as usize].handle);
        (image.image, vk::DescriptorImageInfo { sampler, image_view: image.view(range), image_layout: image.layout })
    }

    /// Whether the job writes an image of ashsift's whose memory the host may map.
    pub fn writes_host_memory(&self) -> bool {
        let written = self.slots.iter().filter(|slot| slot.is_written);
        written.filter_map(|slot| slot.bound.as_ref()?.own.as_ref()).any(|own| own.parts.memory.may_be_host_visible())
    }
}
