//! Measures which settings are fastest on whatever GPU is there, writes them as a profile, and prints what they gain.

use std::io::{self, IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use ashsift::unstable::{DeviceKind, Tuning};
use ashsift::{Gpu, Profile};

const HELP: &str = "\
Usage: calibrate [FILE] [OPTIONS]

Writes a profile to FILE, by default ashsift.profile, and replaces none but a profile. ASHSIFT_DEVICE chooses the device.

  --check         Only read FILE, and print it if this device accepts it.
  --from COLUMN   Start from the `desktop` or the `other` column of the tuning table, as an unknown GPU would.";

fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        return Ok(writeln!(io::stdout(), "{HELP}")?);
    }
    let (only_checks, column) = (arguments.contains("--check"), arguments.opt_value_from_str::<_, String>("--from")?);
    let path = match &arguments.finish()[..] {
        [] => PathBuf::from("ashsift.profile"),
        [path] if !path.to_string_lossy().starts_with('-') => path.into(),
        rest => bail!("unknown arguments {rest:?}; see --help"),
    };

    let gpu = Gpu::headless()?;
    let starting = |kind| gpu.with_capabilities(gpu.capabilities().with_tuning(Tuning::of(kind)));
    let gpu = match column.as_deref() {
        None => gpu,
        Some("desktop") => starting(DeviceKind::Desktop)?,
        Some("other") => starting(DeviceKind::Other)?,
        Some(other) => bail!("--from is {other:?}, but must be desktop or other"),
    };
    if only_checks {
        let profile = read(&gpu, &path).with_context(|| format!("cannot use {}", path.display()))?;
        return Ok(write!(io::stdout(), "{profile}")?);
    }
    calibrate(&gpu, &path).with_context(|| format!("cannot make {}", path.display()))
}

fn read(gpu: &Gpu, path: &Path) -> Result<Profile> {
    let profile = std::fs::read_to_string(path)?.parse()?;
    gpu.with_profile(&profile)?;
    Ok(profile)
}

/// Whether the file is empty, or starts like a profile of any version.
fn is_replaceable(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    std::fs::File::open(path)?.take(4096).read_to_end(&mut start)?;
    let text = String::from_utf8_lossy(&start);
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let title = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(start.is_empty() || title.is_some_and(|line| line.starts_with("ashsift profile ")))
}

fn calibrate(gpu: &Gpu, path: &Path) -> Result<()> {
    // The file is replaced in one step. Through a link, that is the file which it points to.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let (names_folder, old) = (path.to_string_lossy().ends_with(std::path::is_separator), target.metadata().ok());
    ensure!(!names_folder && old.as_ref().is_none_or(|old| old.is_file()), "it is not a regular file");
    ensure!(old.is_none() || is_replaceable(&target)?, "it exists, and is no profile; delete it or name another file");
    let folder = target.parent().context("it has no folder")?;
    // Before the wait, rather than after it.
    tempfile::tempfile_in(folder).context("its folder is missing or cannot be written to")?;

    let mut out = io::stdout();
    writeln!(out, "device: {}", gpu.name())?;
    let (started, is_watched, mut shown) = (Instant::now(), io::stderr().is_terminal(), None);
    let calibration = gpu.calibrate(|share| {
        let percent = (share * 100.0) as u32;
        if is_watched && shown.replace(percent) != Some(percent) {
            eprint!("{percent:3}%\r");
        }
        ControlFlow::Continue(())
    })?;

    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(calibration.profile.to_string().as_bytes())?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(&target)?;
    ensure!(read(gpu, path)? == calibration.profile, "it reads back as another profile");
    Ok(writeln!(out, "{calibration}\nwrote {} after {:.1?}", path.display(), started.elapsed())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_replaces_nothing_but_a_profile() -> Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        for text in ["", "ashsift profile 2\n", "\u{feff}# mine\r\n\r\nashsift profile 1\r\n"] {
            std::fs::write(&file, text)?;
            assert!(is_replaceable(file.path())?, "{text:?}");
        }
        std::fs::write(&file, "notes on my\nashsift profile 1")?;
        let error = calibrate(&Gpu::headless()?, file.path()).expect_err("it should refuse");
        assert!(error.to_string().contains("is no profile"), "{error}");
        assert_eq!(std::fs::read_to_string(&file)?, "notes on my\nashsift profile 1");
        Ok(())
    }
}
