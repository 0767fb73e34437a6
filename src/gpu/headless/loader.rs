//! Finds the Vulkan loader, and says what to install on this operating system.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::error::{Error, Result};

/// What a message tells the user of one operating system to do.
pub(super) struct Advice {
    pub loader: &'static str,
    pub driver: &'static str,
    pub layer: &'static str,
}

pub(super) const ADVICE: Advice = if cfg!(target_os = "windows") {
    Advice {
        loader: "It comes with the driver.",
        driver: "Install the current graphics driver from your GPU's maker.",
        layer: "Install the Vulkan SDK.",
    }
} else if cfg!(target_vendor = "apple") {
    Advice {
        loader: "Install the Vulkan SDK, or run `brew install vulkan-loader`.",
        driver: "The driver is MoltenVK 1.3 or later, from the Vulkan SDK or `brew install molten-vk`.",
        layer: "Install the Vulkan SDK, or run `brew install vulkan-validationlayers`.",
    }
} else if cfg!(target_os = "android") {
    Advice {
        loader: "It is part of Android.",
        driver: "The phone's own driver must have Vulkan 1.1, which takes Android 9 or later.",
        layer: "Put libVkLayer_khronos_validation.so in the app's package.",
    }
} else {
    Advice {
        loader: "Install it (on Debian and Ubuntu: libvulkan1).",
        driver: "Install your GPU's Vulkan driver, or lavapipe to run on the CPU (on Debian and Ubuntu: mesa-vulkan-drivers).",
        layer: "Install the Vulkan SDK (on Debian and Ubuntu: vulkan-validationlayers).",
    }
};

/// The loader. It is never unloaded, because drivers leave threads and exit handlers behind.
pub(super) fn entry() -> Result<&'static ash::Entry> {
    static ENTRY: OnceLock<Result<ash::Entry>> = OnceLock::new();

    let load = || {
        let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
        let mut others = other_places(std::env::consts::OS, sdk.as_deref()).into_iter();
        // SAFETY: this runs the initializers of the system's Vulkan loader, as any Vulkan program does.
        let loaded = unsafe {
            ash::Entry::load().or_else(|error| others.find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error))
        };
        loaded.map_err(|error| Error::NoDevice {
            reason: format!("the Vulkan loader could not be loaded ({error}). {} {}", ADVICE.loader, ADVICE.driver),
        })
    };
    ENTRY.get_or_init(load).as_ref().map_err(Error::clone)
}

/// Where to look if the system's own search finds no loader.
fn other_places(system: &str, sdk: Option<&Path>) -> Vec<PathBuf> {
    // macOS searches neither Homebrew's folders nor the SDK's. MoltenVK works alone too, without layers.
    let (files, prefixes): (&[&str], &[&str]) = match system {
        "macos" => (&["libvulkan.1.dylib", "libMoltenVK.dylib"], &["/opt/homebrew", "/usr/local"]),
        "linux" => (&["libvulkan.so.1"], &[]),
        _ => (&[], &[]),
    };
    // An empty or relative VULKAN_SDK would load code from the current folder.
    let prefixes = sdk.filter(|sdk| sdk.has_root()).into_iter().chain(prefixes.iter().map(Path::new));
    files.iter().flat_map(|file| prefixes.clone().map(move |prefix| prefix.join("lib").join(file))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_mac_any_loader_comes_before_moltenvk_alone_and_the_sdks_first() {
        let places = other_places("macos", Some(Path::new("/sdk")));
        let loaders = ["/sdk", "/opt/homebrew", "/usr/local"].map(|prefix| format!("{prefix}/lib/libvulkan.1.dylib"));
        assert_eq!(places[..3], loaders.map(PathBuf::from));
        assert!(places[3..].contains(&"/opt/homebrew/lib/libMoltenVK.dylib".into()));
        assert_eq!(other_places("macos", Some(Path::new(""))), other_places("macos", None));
    }
}
