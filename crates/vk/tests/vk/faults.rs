//! A fault at any Vulkan call is an error that leaves nothing behind, and never a wrong answer.

use crate::injector::{Fault, Injector};
use crate::{flat, resident, slats::Slats};
use occlude_vk::ash::vk;
use occlude_vk::pack::Storage;
use occlude_vk::testing::with_options;
use occlude_vk::{Device, Error, Tracer};
use std::fmt::Debug;
use std::ops::ControlFlow::Continue;

const FAULTS: [Fault; 4] = [
    Fault::Memory(vk::Result::ERROR_OUT_OF_HOST_MEMORY),
    Fault::Memory(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
    Fault::Lost,
    Fault::SilentlyLost,
];

/// Runs `work` with the fault at its first call, then at its second, and so on to its end. Returns
/// how many of the runs failed.
fn fail_each_call<T: PartialEq + Debug>(
    injector: &Injector,
    fault: Fault,
    expected: &T,
    work: impl Fn() -> Result<T, Error>,
) -> usize {
    let mut failures = 0;
    // Twice each, as a failed run changes what is cached, and with it which call comes when.
    for at in (0..).flat_map(|at| [at, at]) {
        let (result, happened) = injector.with_fault(fault, at, &work);
        match (fault, result) {
            (Fault::Memory(_), Err(Error::OutOfMemory(_))) if happened => failures += 1,
            (Fault::Lost | Fault::SilentlyLost, Err(Error::DeviceLost)) if happened => {
                failures += 1
            }
            // A wait that runs out of memory is tried again, so the work may still succeed.
            (_, Ok(value)) if matches!(fault, Fault::Memory(_)) || !happened => {
                assert_eq!(&value, expected, "{fault:?} at call {at}");
            }
            (_, other) => panic!("{fault:?} at call {at} gave {other:?}"),
        }
        if !happened {
            break;
        }
    }
    failures
}

/// The same for every kind of fault. Validation reports whatever a failed run has leaked.
fn survives<S, T: PartialEq + Debug>(
    prepare: impl Fn(&Device) -> S,
    expected: T,
    work: impl Fn(&Device, &S) -> Result<T, Error>,
) {
    let injector = Injector::new();
    for fault in FAULTS {
        with_options(injector.options(), |device| {
            let prepared = prepare(device);
            let failures = fail_each_call(&injector, fault, &expected, || work(device, &prepared));
            assert!(failures > 0, "{fault:?} never happened");
        });
    }
}

#[test]
fn opening_a_device_can_fail_at_any_call() {
    let injector = Injector::new();
    let open = || Device::open(&injector.options()).map(drop);
    assert!(fail_each_call(&injector, FAULTS[0], &(), open) >= 4);
}

/// `occlude-gpu` takes a missing driver as the cue to use CUDA, where nothing would be validated.
#[test]
fn a_missing_validation_layer_is_not_a_missing_driver() {
    let (injector, absent) = (Injector::new(), Fault::Memory(vk::Result::ERROR_LAYER_NOT_PRESENT));
    let error = injector.with_fault(absent, 0, || Device::open(&injector.options())).0.unwrap_err();
    assert!(matches!(error, Error::Validation(_)), "{error:?}");
    assert!(error.to_string().contains("vulkan-validationlayers"), "{error}");
}

#[test]
fn a_transfer_can_fail_at_any_call() {
    // Large enough for an allocation of its own.
    let data: Vec<u64> = (0..600_000).collect();
    survives(
        |_| (),
        true,
        |device, ()| Ok(device.download::<u64>(&device.upload(&data)?)? == data),
    );
}

#[test]
fn a_flat_kernel_can_fail_at_any_call() {
    let slats = Slats::new(3);
    let (rays, expected) = slats.rays(9);
    let upload = |device: &Device| device.upload(&rays).unwrap();
    survives(upload, expected, |device, rays| {
        flat::run(device, "unit-x1-f32-tbuffer", &slats, rays)
    });
}

#[test]
fn loading_a_scene_and_tracing_can_fail_at_any_call() {
    let (scene, (rays, expected)) = (Slats::new(3).scene(Storage::Exact), Slats::new(3).rays(9));
    survives(|_| (), expected, |device, ()| Tracer::new(device, &scene)?.occluded(&rays));
}

#[test]
fn a_long_trace_can_fail_at_any_call_and_the_tracer_still_works() {
    let slats = Slats::new(1);
    let (rays, expected) = slats.rays(33_000);
    let load = |device: &Device| Tracer::new(device, &slats.scene(Storage::Exact)).unwrap();
    survives(load, true, |_, tracer| Ok(tracer.occluded(&rays)? == expected));
}

#[test]
fn batches_on_the_device_can_fail_at_any_call() {
    let (scene, (rays, expected)) = (Slats::new(3).scene(Storage::Exact), Slats::new(3).rays(9));
    let load = |device: &Device| Tracer::new(device, &scene).unwrap();
    survives(load, expected, |_, tracer| resident::in_batches(tracer, &rays, |_| Continue(())));
}

#[test]
fn a_second_small_trace_makes_nothing_and_submits_once() {
    let (injector, slats) = (Injector::new(), Slats::new(1));
    let rays = slats.rays(1000).0;
    with_options(injector.options(), |device| {
        let tracer = Tracer::new(device, &slats.scene(Storage::Exact)).unwrap();
        let calls = (0..).map_while(|at| {
            tracer.occluded(&rays).unwrap();
            let (result, happened) = injector.with_fault(FAULTS[0], at, || tracer.occluded(&rays));
            happened.then(|| result.err().map(|error| error.to_string()))
        });
        let calls: String = calls.flatten().collect();
        assert_eq!(calls.matches("vkQueueSubmit").count(), 1, "{calls}");
        assert!(!calls.contains("vkCreate") && !calls.contains("vkAllocate"), "{calls}");
    });
}
