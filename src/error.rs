//! The crate's one error type.

/// The result of any fallible call in ashsift.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused or failed. A refused call changes nothing.
///
/// Match on the variant; the wording of messages may change between releases.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arguments break a rule of the call.
    #[error("{}{reason}", prefix(place))]
    #[non_exhaustive]
    Invalid {
        /// The graph and the operation, such as `cull/visible`. Empty outside a graph.
        place: String,
        /// What is wrong, with the numbers.
        reason: String,
    },
    /// The request is well formed, but more than the device or the library can hold.
    #[error("{}{reason}", prefix(place))]
    #[non_exhaustive]
    TooLarge {
        /// The graph and the operation. Empty outside a graph.
        place: String,
        /// What is too large, and the limit.
        reason: String,
    },
    /// GLSL did not compile, or a shader needs what the device has not enabled.
    #[error("{}{log}", prefix(place))]
    #[non_exhaustive]
    Shader {
        /// The graph and the operation that the shader belongs to.
        place: String,
        /// The compiler's messages.
        log: String,
    },
    /// A run met data that has no right result, which only the GPU could see. Its outputs are not
    /// to be trusted, but it wrote nothing outside them, and the job can run again.
    #[error("{}{reason}", prefix(place))]
    #[non_exhaustive]
    Run {
        /// The graph and the first operation that failed.
        place: String,
        /// What it met, with the numbers and the remedy.
        reason: String,
    },
    /// There is no Vulkan loader, or no device that can run ashsift.
    #[error("{reason}")]
    #[non_exhaustive]
    NoDevice {
        /// What is missing, and what to install.
        reason: String,
    },
    /// The device, or this build of the crate, lacks something that the call needs.
    #[error("{reason}")]
    #[non_exhaustive]
    Unsupported {
        /// What is lacking.
        reason: String,
    },
    /// The call submits work, but the [`Gpu`](crate::Gpu) was lent no queue.
    #[error("this call submits work, but the Gpu was lent no queue")]
    NoQueue,
    /// Host or device memory ran out.
    #[error("out of memory: {reason}")]
    #[non_exhaustive]
    OutOfMemory {
        /// What was being allocated.
        reason: String,
    },
    /// The driver has lost the device. Everything made from this `Gpu` can only be dropped.
    #[error("the Vulkan device was lost")]
    DeviceLost,
    /// A wait ended before the work did. The work is still in flight.
    #[error("the wait timed out before the GPU had finished")]
    Timeout,
    /// A [`Profile`](crate::Profile) was made on another device or driver. Go on without it, or calibrate again.
    #[error("{reason}")]
    #[non_exhaustive]
    OtherDevice {
        /// What differs.
        reason: String,
    },
    /// The caller's own callback asked to stop.
    #[error("the call was cancelled")]
    Cancelled,
    /// A Vulkan call failed in some other way.
    #[error("{call} failed with {name}")]
    #[non_exhaustive]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// Its `VkResult`.
        code: i32,
        /// The name of that result.
        name: String,
    },
}

fn prefix(place: &str) -> String {
    if place.is_empty() { String::new() } else { format!("{place}: ") }
}

impl Error {
    /// Makes an [`Error::Invalid`], for an [`Operation`](crate::Operation) of your own to return.
    /// [`Graph::add`](crate::Graph::add) fills in the place.
    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid { place: String::new(), reason: reason.into() }
    }

    pub(crate) fn too_large(reason: impl Into<String>) -> Self {
        Self::TooLarge { place: String::new(), reason: reason.into() }
    }

    pub(crate) fn shader(log: String) -> Self {
        Self::Shader { place: String::new(), log }
    }

    pub(crate) fn unsupported(reason: impl Into<String>) -> Self {
        Self::Unsupported { reason: reason.into() }
    }

    /// Says where the error arose, unless a more deeply nested call already has.
    #[must_use]
    pub fn at(mut self, outer: &str) -> Self {
        if let Self::Invalid { place, .. } | Self::TooLarge { place, .. } | Self::Shader { place, .. } = &mut self
            && place.is_empty()
        {
            *place = crate::text::one_line(outer);
        }
        self
    }
}
