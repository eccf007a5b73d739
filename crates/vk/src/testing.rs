//! Devices for tests, which panic where a test should fail.

use crate::device::{Device, DeviceOptions};
use std::sync::Arc;

/// Runs `test` on the best device, under validation unless `OCCLUDE_VALIDATION=0` waives it.
///
/// # Panics
/// If there is no driver or no validation layer, if the layer reports anything up to the end of
/// the device's life, or if something made from the device outlives `test`.
pub fn with_device<T>(test: impl FnOnce(&Device) -> T) -> T {
    with_options(DeviceOptions::default(), test)
}

/// [`with_device`] on the device that `options` ask for.
pub fn with_options<T>(options: DeviceOptions, test: impl FnOnce(&Device) -> T) -> T {
    let validation = std::env::var_os("OCCLUDE_VALIDATION").is_none_or(|value| value != "0");
    let device = Device::open(&DeviceOptions { validation, ..options });
    let device = device.unwrap_or_else(|error| panic!("{error}"));
    let messages = device.context().opened.as_ref().map(|opened| opened.instance.messages.clone());
    let result = test(&device);
    let context = Arc::downgrade(device.context());
    drop(device);
    assert_eq!(context.strong_count(), 0, "something made from the device outlived the test");
    if let Some(Err(error)) = messages.map(|messages| messages.check()) {
        panic!("{error}");
    }
    result
}
