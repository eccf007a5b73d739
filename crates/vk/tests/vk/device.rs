//! Devices, buffers and validation.

use occlude_vk::testing::{with_device, with_options};
use occlude_vk::{CommandList, Device, DeviceOptions, Error, Limits, devices};

#[test]
fn a_listed_device_opens_by_its_name_and_an_unknown_name_lists_them() {
    let name = devices().unwrap().pop().unwrap().name;
    let named = |name: &str| DeviceOptions { device: Some(name.into()), ..Default::default() };
    with_options(named(&name), |device| assert_eq!(device.info().name, name));
    let message = Device::open(&named("abacus")).err().unwrap().to_string();
    assert!(message.contains("abacus") && message.contains(&name), "{message}");
}

#[test]
fn buffers_of_any_size_come_back_as_they_went() {
    with_device(|device| {
        for len in [0, 1, 17, (32 << 20) + 5] {
            let data: Vec<u8> = (0..len).map(|i| (i % 251) as u8).collect();
            assert!(device.download::<u8>(&device.upload(&data).unwrap()).unwrap() == data);
        }
    });
}

#[test]
fn commands_are_ordered_and_timed() {
    with_device(|device| {
        let [from, to] = [(); 2].map(|()| device.upload(&[1u32, 2, 3]).unwrap());
        let mut list = CommandList::new();
        list.fill(&from, 7).unwrap();
        list.copy(&from.slice(0..4).unwrap(), &to.slice(4..8).unwrap()).unwrap();
        let recording = device.prepare(list).unwrap();
        let time = device.time(|commands| commands.execute(&recording));
        assert!(!time.unwrap().is_zero());
        assert_eq!(device.download::<u32>(&to).unwrap(), [1, 7, 3]);
    });
}

#[test]
fn a_copy_out_of_bounds_or_across_devices_is_refused() {
    with_device(|device| {
        let buffer = device.buffer(8).unwrap();
        assert!(matches!(device.write(&buffer, &[0u8; 9]), Err(Error::InvalidArgument(_))));
        with_device(|other| assert_eq!(other.download::<u8>(&buffer), Err(Error::WrongDevice)));
    });
}

#[test]
fn a_buffer_beyond_the_limit_names_both_sizes() {
    let limits = Limits { allocation_bytes: 4096, ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        let message = device.buffer(8192).err().unwrap().to_string();
        assert!(message.contains("8192") && message.contains("4096"), "{message}");
        assert!(matches!(device.buffer(u64::MAX), Err(Error::TooLarge { .. })));
    });
}

#[test]
fn a_missing_barrier_is_a_validation_error() {
    let device = Device::open(&DeviceOptions { validation: true, ..Default::default() }).unwrap();
    let buffer = device.buffer(16).unwrap();
    let handle = device.descriptor(&buffer).unwrap().buffer;
    let result = device.run(|commands| {
        let raw = commands.next_raw();
        for value in [1, 2] {
            // SAFETY: the range lies in the buffer, and the error stops the submission.
            unsafe { device.raw().2.cmd_fill_buffer(raw, handle, 0, 16, value) };
        }
        Ok(())
    });
    let message = result.unwrap_err().to_string();
    assert!(message.contains("WRITE-AFTER-WRITE"), "{message}");
}
