//! What each device offers.

use crate::driver::{self, call, get};
use cudarc::driver::sys::CUdevice_attribute::*;
use occlude_shaders::ptx::LEAST_CAPABILITY;
use occlude_trace::{DeviceKind, Error};
use std::ffi::CStr;
use std::fmt;

/// A device as the driver describes it. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in [`devices`], which is its number in every CUDA library of this process.
    pub ordinal: usize,
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: DeviceKind,
    /// The size of its memory.
    pub memory_bytes: u64,
    /// The driver's version of CUDA, such as `CUDA 12.4`.
    pub driver: String,
    /// Why it cannot be used, if it cannot.
    pub rejected: Option<&'static str>,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ordinal, name, kind, driver, .. } = self;
        write!(f, "cuda:{ordinal}: {name} ({kind}, {driver})")?;
        self.rejected.map_or(Ok(()), |reason| write!(f, ", not usable: {reason}"))
    }
}

/// Every CUDA device that this process sees, the unusable ones too.
pub fn devices() -> Result<Vec<DeviceInfo>, Error> {
    let version = driver::start()?;
    // SAFETY: the driver has started, and these are its ordinals.
    unsafe { (0..get!(cuDeviceGetCount())?).map(|ordinal| describe(ordinal, version)).collect() }
}

/// # Safety
/// The driver has started.
unsafe fn describe(ordinal: i32, [major, minor]: [u32; 2]) -> Result<DeviceInfo, Error> {
    let mut name = [0u8; 256];
    // SAFETY: the caller's promise. The name's last byte stays zero.
    unsafe {
        let device = get!(cuDeviceGet(ordinal))?;
        let attribute = |attribute| get!(cuDeviceGetAttribute(attribute, device));
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        let capability = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? as u32;
        Ok(DeviceInfo {
            ordinal: ordinal as usize,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            kind: match attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED)? {
                0 => DeviceKind::Discrete,
                _ => DeviceKind::Integrated,
            },
            memory_bytes: get!(cuDeviceTotalMem_v2(device))? as u64,
            driver: format!("CUDA {major}.{minor}"),
            rejected: if capability < LEAST_CAPABILITY {
                Some("its compute capability is under 7.0")
            } else if attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
                Some("it has no stream-ordered allocator")
            } else {
                None
            },
        })
    }
}
