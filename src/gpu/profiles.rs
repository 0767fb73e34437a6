//! Lends a [`Profile`] to a [`Gpu`].

use std::sync::Arc;

use super::Gpu;
use crate::capabilities::Capabilities;
use crate::error::Result;
use crate::tuning::{Profile, Tuning};

impl Gpu {
    /// Another handle to the same device, with the settings that [`calibrate`](Self::calibrate) found. Build graphs for
    /// the new handle's capabilities.
    ///
    /// # Errors
    /// [`Error::OtherDevice`](crate::Error::OtherDevice) if the profile was made on another device or driver.
    pub fn with_profile(&self, profile: &Profile) -> Result<Self> {
        let tuning = profile.applied(self.device.limits.identity, self.capabilities.tuning, self.cuts_loops())?;
        self.with_capabilities(Capabilities { tuning, ..*self.capabilities })
    }

    pub(crate) fn profile_of(&self, tuning: Tuning) -> Profile {
        Profile::of(self.device.limits.identity, tuning, self.cuts_loops())
    }

    /// Whether the driver may end a thread's loops early, as those that run on the CPU do.
    pub(crate) fn cuts_loops(&self) -> bool {
        self.device.limits.capabilities.cuts_loops
    }

    /// Another handle, whose pipelines neither crowd this one's cache nor outlast it.
    pub(crate) fn with_own_cache(&self) -> Self {
        Self { pipelines: Arc::default(), ..self.clone() }
    }
}
