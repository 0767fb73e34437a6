//! [`Profile`], and its text.

use std::fmt;
use std::str::FromStr;

use super::{PROFILE_SETTINGS, ProfileSetting, Tuning};
use crate::error::{Error, Result};

const TITLE: &str = "ashsift profile";
const VERSION: u32 = 1;
const END: &str = "end";

/// The device and the driver that a profile is for, as the numbers that [`IDENTITY`] names.
pub(crate) type Identity = [u32; 4];
const IDENTITY: [&str; 4] = ["vendor", "device", "driver", "driver_version"];

/// The settings that [`Gpu::calibrate`](crate::Gpu::calibrate) found fastest on one device and driver.
///
/// Store it with `to_string`, read it with `parse`, and lend it to [`Gpu::with_profile`](crate::Gpu::with_profile).
/// Later releases read it too. It changes only speed, and the rounding of float sums. `docs/calibration.md` has the
/// format.
///
/// ```
/// let text = "ashsift profile 1\nvendor = 0x10de\ndevice = 0x2330\ndriver = 0x4\ndriver_version = 0x1\nend\n";
/// assert_eq!(text.parse::<ashsift::Profile>()?.to_string(), text);
/// # Ok::<(), ashsift::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    identity: Identity,
    /// For each of [`PROFILE_SETTINGS`].
    values: Vec<Option<u32>>,
}

impl Profile {
    /// All that a profile can say of `tuning`.
    pub(crate) fn of(identity: Identity, tuning: Tuning, cuts_loops: bool) -> Self {
        let value = |own: &ProfileSetting| own.value_in(tuning).filter(|_| own.applies(&tuning, cuts_loops));
        Self { identity, values: PROFILE_SETTINGS.iter().map(value).collect() }
    }

    /// `tuning` with these settings, if they are for the device that has `identity`.
    pub(crate) fn applied(&self, identity: Identity, tuning: Tuning, cuts_loops: bool) -> Result<Tuning> {
        if let Some(at) = (0..IDENTITY.len()).find(|&at| self.identity[at] != identity[at]) {
            let (name, stored, own) = (IDENTITY[at], self.identity[at], identity[at]);
            let reason = format!("the profile is for {name} {stored:#x}, but this is {name} {own:#x}; calibrate again");
            return Err(Error::OtherDevice { reason });
        }
        let effective = self.settings().filter(|(setting, _)| setting.applies(&tuning, cuts_loops));
        Ok(effective.fold(tuning, |tuning, (setting, value)| setting.applied(tuning, value)))
    }

    fn settings(&self) -> impl Iterator<Item = (&'static ProfileSetting, u32)> {
        PROFILE_SETTINGS.iter().zip(&self.values).filter_map(|(setting, value)| Some((setting, (*value)?)))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{TITLE} {VERSION}")?;
        IDENTITY.iter().zip(self.identity).try_for_each(|(name, value)| writeln!(f, "{name} = {value:#x}"))?;
        self.settings().try_for_each(|(setting, value)| writeln!(f, "{} = {value}", setting.name))?;
        writeln!(f, "{END}")
    }
}

impl FromStr for Profile {
    type Err = Error;

    /// # Errors
    /// [`Error::Invalid`], with the line, if the text is damaged, out of range, or of a later version.
    fn from_str(text: &str) -> Result<Self> {
        let refuse = |line: usize, reason: String| Error::invalid(format!("line {line} of the profile: {reason}"));
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let bare = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or("").trim());
        let mut lines = (1..).zip(bare).filter(|(_, line)| !line.is_empty());

        let (first, title) = lines.next().ok_or_else(|| refuse(1, "it is empty".into()))?;
        check_title(title).map_err(|reason| refuse(first, reason))?;
        let Some((end, _)) = lines.clone().find(|(_, line)| *line == END) else {
            return Err(refuse(
                lines.last().map_or(first, |own| own.0),
                format!("it is cut short here, before {END:?}"),
            ));
        };
        let mut draft = Draft { identity: Default::default(), values: vec![None; PROFILE_SETTINGS.len()] };
        for (number, line) in lines.filter(|own| own.0 != end) {
            let read =
                if number < end { draft.read(line) } else { Err(format!("{} comes after {END:?}", quoted(line))) };
            read.map_err(|reason| refuse(number, reason))?;
        }
        draft.finish().map_err(|reason| refuse(end, reason))
    }
}

/// What the lines so far have said.
struct Draft {
    identity: [Option<u32>; 4],
    values: Vec<Option<u32>>,
}

impl Draft {
    fn read(&mut self, line: &str) -> Result<(), String> {
        let Some((name, text)) = line.split_once('=').map(|(name, text)| (name.trim(), text.trim())) else {
            return Err(format!("{} is not NAME = NUMBER", quoted(line)));
        };
        let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16));
        let (place, allowed) = if let Some(at) = IDENTITY.iter().position(|own| *own == name) {
            (&mut self.identity[at], None)
        } else if let Some(at) = PROFILE_SETTINGS.iter().position(|own| own.name == name) {
            (&mut self.values[at], Some(PROFILE_SETTINGS[at].values))
        } else {
            return Err(format!("there is no setting {}", quoted(name)));
        };
        let value = value.map_err(|_| format!("{name} is {}, which is no unsigned 32-bit number", quoted(text)))?;
        if let Some(allowed) = allowed.filter(|allowed| !allowed.contains(&value)) {
            return Err(format!("{name} is {value}, but must be one of {allowed:?}"));
        }
        place.replace(value).map_or(Ok(()), |_| Err(format!("{name} is given twice")))
    }

    fn finish(self) -> Result<Profile, String> {
        match self.identity.iter().position(Option::is_none) {
            Some(at) => Err(format!("it ends without having given {}", IDENTITY[at])),
            None => Ok(Profile { identity: self.identity.map(Option::unwrap_or_default), values: self.values }),
        }
    }
}

fn check_title(line: &str) -> Result<(), String> {
    match line.strip_prefix(TITLE).and_then(|rest| rest.trim().parse().ok()) {
        Some(1..=VERSION) => Ok(()),
        Some(version @ 1..) => Err(format!(
            "it has version {version}, but this release reads up to {VERSION}; upgrade, or calibrate again"
        )),
        _ => Err(format!("it must be UTF-8 and start with \"{TITLE} {VERSION}\", not {}", quoted(line))),
    }
}

/// Only its start, since any file may be taken for a profile.
fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
