//! Finding the system's Vulkan loader.

use crate::error::no_driver;
use occlude_trace::Error;
use std::path::Path;

/// The Vulkan SDK and Homebrew on Intel, Homebrew on Apple silicon, and MacPorts. `dlopen` searches
/// none of them on a current macOS.
const MACOS_PREFIXES: [&str; 3] = ["/usr/local", "/opt/homebrew", "/opt/local"];

pub(crate) fn load() -> Result<ash::Entry, Error> {
    // SAFETY: this is the system's loader.
    let found = unsafe { ash::Entry::load() }.map_err(no_driver);
    if cfg!(target_os = "macos") {
        let sdk = std::env::var("VULKAN_SDK").ok();
        let prefixes = sdk.as_deref().into_iter().chain(MACOS_PREFIXES);
        return found.or_else(|error| load_installed(prefixes).ok_or(error));
    }
    found
}

fn load_installed<'a>(prefixes: impl IntoIterator<Item = &'a str>) -> Option<ash::Entry> {
    prefixes.into_iter().find_map(|prefix| {
        // SAFETY: this is where the loader is installed.
        unsafe { ash::Entry::load_from(Path::new(prefix).join("lib/libvulkan.1.dylib")) }.ok()
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_loader_is_found_under_any_prefix_by_the_name_that_macos_gives_it() {
        let _loaded = load().unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let loader = maps.split_whitespace().find(|word| word.contains("/libvulkan.so")).unwrap();
        let prefix = tempfile::tempdir().unwrap();
        let prefixes = ["/absent", prefix.path().to_str().unwrap()];
        assert!(load_installed(prefixes).is_none());
        std::fs::create_dir(prefix.path().join("lib")).unwrap();
        std::os::unix::fs::symlink(loader, prefix.path().join("lib/libvulkan.1.dylib")).unwrap();
        assert!(load_installed(prefixes).is_some());
    }
}
