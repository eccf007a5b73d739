//! Devices for tests that hold on any backend, which panic where a test should fail.

use crate::choice::{cuda_ordinal, wanted};
use crate::{DeviceOptions, Gpu, open_with};

/// Runs `test` on the device that [`VARIABLE`](crate::VARIABLE) names. Unless that is `cuda` or
/// `cuda:N`, this is [`occlude_vk::testing::with_device`], with all its checks.
pub fn with_device<T>(test: impl FnOnce(&Gpu) -> T) -> T {
    with_options(DeviceOptions::default(), test)
}

/// [`with_device`] on the device that `options` ask for.
pub fn with_options<T>(options: DeviceOptions, test: impl FnOnce(&Gpu) -> T) -> T {
    let options = DeviceOptions { device: wanted(&options), ..options };
    match options.device.as_deref().and_then(cuda_ordinal) {
        Some(_) => test(&open_with(&options).unwrap_or_else(|error| panic!("{error}"))),
        None => occlude_vk::testing::with_options(options, |device| test(&device.into())),
    }
}
