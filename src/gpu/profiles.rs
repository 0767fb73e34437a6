//! Lends a [`Profile`] to a [`Gpu`].

use std::sync::Arc;

use super::Gpu;
use crate::capabilities::Capabilities;
use crate::error::Result;
use crate::tuning::{Profile, Tuning};

impl Gpu {
    /// Another handle to the same device, with the settings that [`calibrate`](Self::calibrate) found. Build graphs for
    /// the new handle's capabilities. It replaces any profile that this handle has.
    ///
    /// # Errors
    /// [`Error::OtherDevice`](crate::Error::OtherDevice) if the profile was made on another device or driver.
    pub fn with_profile(&self, profile: &Profile) -> Result<Self> {
        let unprofiled = self.unprofiled.clone().unwrap_or_else(|| self.profile_of(self.capabilities.tuning).into());
        let apply = |tuning, own: &Profile| own.applied(self.device.limits.identity, tuning, self.cuts_loops());
        let tuning = [&unprofiled, profile].into_iter().try_fold(self.capabilities.tuning, apply)?;
        Ok(Self {
            unprofiled: Some(unprofiled),
            ..self.with_capabilities(Capabilities { tuning, ..*self.capabilities })?
        })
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
