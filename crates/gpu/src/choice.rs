//! The choice between the backends.

use crate::Gpu;
use occlude_trace::{DeviceKind, Error};
use occlude_vk::DeviceOptions;

/// The environment variable that names a device, where the caller names none.
pub const VARIABLE: &str = "OCCLUDE_DEVICE";

/// A line for each device of either backend, the unusable ones too.
pub fn devices() -> Result<Vec<String>, Error> {
    let mut lines = Vec::from_iter(cuda_devices()?.iter().map(ToString::to_string));
    match occlude_vk::devices() {
        Ok(vulkan) => drop(lines.splice(..0, vulkan.iter().map(ToString::to_string))),
        Err(Error::NoDriver(_)) if !lines.is_empty() => {}
        Err(error) => return Err(error),
    }
    Ok(lines)
}

/// Opens `cuda`, `cuda:N`, the Vulkan device of a number, or a device with `wanted` in its name.
///
/// Without any it takes the one that [`VARIABLE`] names, and otherwise the first of: a real GPU
/// on Vulkan, one on CUDA, and a software driver.
pub fn open(wanted: Option<&str>) -> Result<Gpu, Error> {
    open_with(&DeviceOptions { device: wanted.map(Into::into), ..Default::default() })
}

/// The same with Vulkan's options, of which CUDA heeds the device and the limits.
pub fn open_with(options: &DeviceOptions) -> Result<Gpu, Error> {
    let device = wanted(options);
    let on_cuda =
        |ordinal| occlude_cuda::Device::open_within(ordinal, options.limits).map(Gpu::Cuda);
    if let Some(ordinal) = device.as_deref().and_then(cuda_ordinal) {
        return on_cuda(ordinal);
    }
    let vulkan =
        occlude_vk::Device::open(&DeviceOptions { device: device.clone(), ..options.clone() });
    let cuda = match &vulkan {
        Ok(opened) if opened.kind() == DeviceKind::Software && device.is_none() => cuda_devices()?,
        Err(Error::NoDriver(_) | Error::NoDevice { .. }) => cuda_devices()?,
        _ => vec![],
    };
    let fits = |info: &&occlude_cuda::DeviceInfo| {
        info.rejected.is_none() && device.as_deref().is_none_or(|it| is_named(&info.name, it))
    };
    match (cuda.iter().find(fits), vulkan) {
        (Some(info), _) => on_cuda(info.ordinal),
        (None, Err(_)) if !cuda.is_empty() => {
            let found = devices()?.iter().map(|line| format!("  {line}")).collect();
            Err(Error::NoDevice { wanted: device, found })
        }
        (None, vulkan) => vulkan.map(Gpu::Vulkan),
    }
}

pub(crate) fn wanted(options: &DeviceOptions) -> Option<String> {
    options.device.clone().or_else(named_by_variable)
}

/// The device that [`VARIABLE`] names, if any.
pub fn named_by_variable() -> Option<String> {
    std::env::var(VARIABLE).ok().filter(|it| !it.is_empty())
}

/// As PyTorch writes it.
pub(crate) fn cuda_ordinal(wanted: &str) -> Option<usize> {
    match wanted.trim().to_lowercase().strip_prefix("cuda")? {
        "" => Some(0),
        rest => rest.strip_prefix(':')?.parse().ok(),
    }
}

/// A short number is a Vulkan device's, and no part of a name.
fn is_named(name: &str, wanted: &str) -> bool {
    let wanted = wanted.trim().to_lowercase();
    !matches!(wanted.parse::<usize>(), Ok(..100)) && name.to_lowercase().contains(&wanted)
}

/// Most machines have no CUDA driver, which is no fault.
fn cuda_devices() -> Result<Vec<occlude_cuda::DeviceInfo>, Error> {
    match occlude_cuda::devices() {
        Err(Error::NoDriver(_)) => Ok(vec![]),
        listed => listed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuda_devices_are_named_as_in_pytorch_or_by_their_model() {
        let ordinals = ["cuda", " CUDA:3", "cuda:", "cuda:-1", "cuda3", "3"].map(cuda_ordinal);
        assert_eq!(ordinals, [Some(0), Some(3), None, None, None, None]);
        let names = ["h100", "100", "0", "A100"].map(|wanted| is_named("NVIDIA H100", wanted));
        assert_eq!(names, [true, true, false, false]);
    }

    #[test]
    fn a_cuda_device_that_is_not_there_is_an_error_and_no_other_device() {
        let message = open(Some("cuda:999")).unwrap_err().to_string();
        assert!(
            message.contains("no usable CUDA driver") || message.contains("cuda:999"),
            "{message}"
        );
    }
}
