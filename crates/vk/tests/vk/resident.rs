//! Queries from device buffers to device buffers.

use crate::slats::Slats;
use occlude_trace::backend::Command;
use occlude_vk::pack::{Hit, Ray, Storage};
use occlude_vk::query::{Closest, Occluded};
use occlude_vk::testing::with_device;
use occlude_vk::{CommandList, Device, DeviceOptions, Error, Progress, Tracer};
use std::ops::{ControlFlow, Range};

pub fn at_once(tracer: &Tracer, rays: &[Ray]) -> Vec<bool> {
    let (device, mut list) = (tracer.device(), CommandList::new());
    let answers = device.answer_buffer::<bool>(rays.len() as u64).unwrap();
    tracer.record::<Occluded>(&mut list, &device.upload(rays).unwrap(), &answers).unwrap();
    device.execute(list).unwrap();
    device.download_answers(&answers).unwrap()
}

pub fn in_batches(
    tracer: &Tracer,
    rays: &[Ray],
    progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Vec<bool>, Error> {
    let (device, count) = (tracer.device(), rays.len() as u64);
    let (rays, answers) = (device.upload(rays)?, device.answer_buffer::<bool>(count)?);
    let record = |list: &mut CommandList, batch: Range<u64>| {
        let rays = rays.slice_of::<Ray>(batch.clone())?;
        tracer.record::<Occluded>(list, &rays, &answers.slice_of::<u32>(batch)?)
    };
    tracer.run_batches(count, record, progress)?;
    device.download_answers(&answers)
}

#[test]
fn submissions_run_in_order_and_outlive_all_that_made_them() {
    let slats = Slats::new(11);
    let (rays, _) = slats.rays(100);
    let device = Device::open(&DeviceOptions { validation: true, ..Default::default() }).unwrap();
    let tracer = Tracer::new(&device, &slats.scene(Storage::Compact)).unwrap();
    let expected = tracer.closest(&rays).unwrap();
    let [hits, copy] = [(); 2].map(|()| device.answer_buffer::<Option<Hit>>(100).unwrap());
    let [mut first, mut second] = [(); 2].map(|()| CommandList::new());
    tracer.record::<Closest>(&mut first, &device.upload(&rays).unwrap(), &hits).unwrap();
    second.copy(&hits, &copy).unwrap();
    let [first, second] = [first, second].map(|list| device.submit(list).unwrap());
    drop((tracer, hits));
    assert_eq!(device.download_answers(&copy), Ok(expected));
    drop((device, copy));
    assert!(first.is_finished());
    second.wait().unwrap();
}

#[test]
fn the_device_keeps_its_batch_size_for_a_scene_and_distrusts_it_for_another() {
    // Empty lists take no time, so the size can only grow.
    let first_batch = |tracer: &Tracer, rays| {
        let mut first = None;
        let record = |_: &mut _, batch: Range<u64>| {
            first.get_or_insert(batch.end);
            Ok(())
        };
        tracer.run_batches(rays, record, |_| ControlFlow::Continue(())).unwrap();
        first.unwrap()
    };
    with_device(|device| {
        let scene = Slats::new(1).scene(Storage::Exact);
        let [one, other] = [(); 2].map(|()| Tracer::new(device, &scene).unwrap());
        let unknown = first_batch(&one, 1 << 26);
        assert!(first_batch(&one.clone(), 1 << 26) > unknown);
        assert_eq!(first_batch(&other, 1 << 26), unknown);
    });
}

#[test]
fn batches_cover_the_rays_and_can_be_cancelled() {
    let slats = Slats::new(3);
    let (rays, blocked) = slats.rays(40_001);
    with_device(|device| {
        let tracer = Tracer::new(device, &slats.scene(Storage::Exact)).unwrap();
        assert!(in_batches(&tracer, &rays, |_| ControlFlow::Continue(())) == Ok(blocked));
        assert_eq!(in_batches(&tracer, &rays, |_| ControlFlow::Break(())), Err(Error::Cancelled));
    });
}

#[test]
fn safe_code_can_neither_spoil_a_scene_nor_overrun_a_buffer() {
    with_device(|device| {
        let tracer = Tracer::new(device, &Slats::new(1).scene(Storage::Exact)).unwrap();
        let (scene, list) = (tracer.buffer(), &mut CommandList::new());
        let [rays, odd, word] = [64, 33, 4].map(|bytes| device.buffer(bytes).unwrap());
        let mut upload = CommandList::new();
        // SAFETY: the result is never queried.
        unsafe { Tracer::record_upload(device, &Slats::new(1).scene(Storage::Exact), &mut upload) }
            .unwrap();
        let [Command::Copy { from, to }] = upload.commands() else { panic!("{upload:?}") };
        for (refused, why) in [
            (device.write(from, &[0u32]), "scene"),
            (device.write(to, &[0u32]), "scene"),
            (device.write(&scene.slice(16..32).unwrap(), &[0u32]), "scene"),
            (list.fill(scene, 0), "scene"),
            (tracer.record::<Occluded>(list, &rays, scene), "scene"),
            (tracer.record::<Occluded>(list, &rays, &word), "room for 1"),
            (tracer.record::<Occluded>(list, &odd, &word), "whole number"),
            (tracer.record::<Occluded>(list, &rays, &rays.slice(32..64).unwrap()), "overlaps"),
            (list.fill(&odd, 0), "aligned"),
        ] {
            assert!(refused.is_err_and(|error| error.to_string().contains(why)), "{why}");
        }
        with_device(|other| {
            let mut list = CommandList::new();
            tracer.record::<Occluded>(&mut list, &rays, &other.buffer(8).unwrap()).unwrap();
            assert_eq!(device.execute(list), Err(Error::WrongDevice));
        });
    });
}
