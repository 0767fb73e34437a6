//! Images as a graph sees them. To the planner each mip level is one word of the resource.

use std::fmt;

use super::{Elements, Graph, Range, ResourceId, ResourceKind, Use};
use crate::error::{Error, Result};
use crate::image_format::ImageFormat;

/// An image of 65,536 texels has this many.
pub(crate) const MAX_LEVELS: usize = 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dimensions {
    Flat,
    Array,
    Volume,
}

/// The format and the size of an image, to [import](Graph::import_image) or to [make](crate::Gpu::image).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct ImageInfo {
    pub(crate) format: ImageFormat,
    pub(crate) dimensions: Dimensions,
    pub(crate) size: [usize; 3],
    pub(crate) levels: usize,
    pub(crate) samples: usize,
}

impl ImageInfo {
    /// A 2D image with one level.
    pub fn new_2d(format: ImageFormat, [width, height]: [usize; 2]) -> Self {
        Self { format, dimensions: Dimensions::Flat, size: [width, height, 1], levels: 1, samples: 1 }
    }

    /// An array of 2D layers. A cube is six.
    pub fn new_array(format: ImageFormat, [width, height]: [usize; 2], layers: usize) -> Self {
        Self { dimensions: Dimensions::Array, ..Self::new_3d(format, [width, height, layers]) }
    }

    /// A 3D image.
    pub fn new_3d(format: ImageFormat, size: [usize; 3]) -> Self {
        Self { format, dimensions: Dimensions::Volume, size, levels: 1, samples: 1 }
    }

    /// With this many mip levels.
    pub fn with_levels(self, levels: usize) -> Self {
        Self { levels, ..self }
    }

    /// With mip levels down to one texel.
    pub fn with_all_levels(self) -> Self {
        self.with_levels(self.most_levels())
    }

    /// With this many samples in each texel. Shaders can only fetch from such an image.
    pub fn with_samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// The format.
    pub fn format(&self) -> ImageFormat {
        self.format
    }

    /// The number of mip levels.
    pub fn levels(&self) -> usize {
        self.levels
    }

    /// The width, the height, and the depth or the layers of a level. Each halves and rounds down, except the layers.
    pub fn size(&self, level: usize) -> [usize; 3] {
        let [width, height, depth] = self.size.map(|side| (side >> level.min(31)).max(1));
        [width, height, if self.dimensions == Dimensions::Array { self.size[2] } else { depth }]
    }

    fn most_levels(&self) -> usize {
        let sides = &self.size[..if self.dimensions == Dimensions::Volume { 3 } else { 2 }];
        sides.iter().max().and_then(|side| side.checked_ilog2()).unwrap_or(0) as usize + 1
    }

    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let most_side = 1 << (MAX_LEVELS - 1);
        let problem = if self.size.iter().any(|side| !(1..=most_side).contains(side)) {
            format!("each side must be from 1 to {most_side}")
        } else if !(1..=self.most_levels()).contains(&self.levels) {
            format!("it can have from 1 to {} levels", self.most_levels())
        } else if !self.samples.is_power_of_two() || self.samples > 64 {
            "the samples must be a power of two up to 64".to_owned()
        } else if self.samples > 1 && (self.levels > 1 || self.dimensions == Dimensions::Volume) {
            "an image with several samples is not 3D, and has one level".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("{name:?} is {self}, but {problem}")))
    }

    pub(crate) fn check_level(&self, level: usize) -> Result<()> {
        if level < self.levels {
            return Ok(());
        }
        Err(Error::invalid(format!("there is no level {level} in an image that is {self}")))
    }
}

impl fmt::Display for ImageInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, size: [width, height, depth], levels, samples, .. } = self;
        write!(f, "{format:?} of {width} x {height}")?;
        match self.dimensions {
            Dimensions::Flat => {}
            Dimensions::Array => write!(f, " in {depth} layers")?,
            Dimensions::Volume => write!(f, " x {depth}")?,
        }
        write!(f, " with {levels} level{}", if *levels == 1 { "" } else { "s" })?;
        if *samples == 1 { Ok(()) } else { write!(f, " and {samples} samples") }
    }
}

/// A slot for an image that you own, from [`Graph::import_image`]. Pass it or its [levels](Self::level) to
/// kernels, and to [`Job::bind_image`](crate::Job::bind_image).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageImport {
    pub(crate) id: ResourceId,
    info: ImageInfo,
}

impl ImageImport {
    /// What it was imported as.
    pub fn info(&self) -> ImageInfo {
        self.info
    }

    /// One mip level. Hazards are tracked by level, so a kernel can write one from another.
    ///
    /// # Errors
    /// If the image has no such level.
    pub fn level(self, level: usize) -> Result<ImageView> {
        self.info.check_level(level)?;
        Ok(ImageView { import: self, first: level, levels: 1 })
    }
}

/// All levels of an [`ImageImport`], which converts to this, or [one](ImageImport::level).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageView {
    import: ImageImport,
    first: usize,
    pub(crate) levels: usize,
}

impl From<ImageImport> for ImageView {
    fn from(import: ImageImport) -> Self {
        Self { import, first: 0, levels: import.info.levels }
    }
}

impl ImageView {
    /// The [size](ImageInfo::size) of its first level, which serves as a kernel's grid.
    pub fn size(&self) -> [usize; 3] {
        self.import.info.size(self.first)
    }

    pub(crate) fn info(&self) -> ImageInfo {
        self.import.info
    }

    pub(crate) fn range(&self) -> Range {
        Range { resource: self.import.id, offset: self.first as u64 * 4, bytes: self.levels as u64 * 4 }
    }

    /// Its levels, for [`Arguments`](super::Arguments).
    pub(crate) fn elements(&self) -> Elements {
        Elements::of(self.range(), 4)
    }

    /// Checks that a shader can have it as a storage image.
    pub(crate) fn check_stored(&self, name: &str) -> Result<()> {
        let info = self.info();
        let problem = if !info.format.can_be_stored() || info.samples > 1 {
            "that can only be sampled"
        } else if self.levels > 1 {
            "a storage image is one level; choose it with ImageImport::level"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("{name:?} is {info}, but {problem}")))
    }
}

impl Graph {
    /// Declares a slot for an image that you own and [bind](crate::Job::bind_image). To change its size, build the
    /// graph again, which compiles nothing.
    ///
    /// # Errors
    /// If no image can be as `info` says.
    pub fn import_image(&mut self, name: &str, info: ImageInfo) -> Result<ImageImport> {
        info.check(name).map_err(|error| error.at(&self.place()))?;
        let whole = self.add_resource(name, info.levels as u64 * 4, ResourceKind::Image(info))?;
        Ok(ImageImport { id: whole.resource, info })
    }

    /// As [`declare_use`](Self::declare_use), for all levels of an image.
    pub fn declare_image_use(&mut self, import: ImageImport, before: Use, after: Use) -> Result<()> {
        self.declare(import.id, before, after)
    }
}
