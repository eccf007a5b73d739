//! What only CUDA offers: foreign memory, callers' streams and forks. The harness tests the
//! kernels. These tests run on device 0 if `OCCLUDE_DEVICE` names CUDA, and else say that they
//! were skipped.

#![allow(unsafe_code, reason = "plays the part of another CUDA library")]

use cudarc::driver::{CudaContext, result};
use occlude_cuda::trace::pack::{Ray, Scene, Triangles};
use occlude_cuda::trace::query::Occluded;
use occlude_cuda::trace::{Buffer, CommandList, Tracer};
use occlude_cuda::{Device, Error, Stream};
use std::sync::Arc;

fn with_device(test: impl FnOnce(&Device)) {
    match std::env::var("OCCLUDE_DEVICE").is_ok_and(|device| device.starts_with("cuda")) {
        true => test(&Device::open(0).unwrap()),
        false => eprintln!("skipped, since OCCLUDE_DEVICE does not name CUDA"),
    }
}

/// A new stream of another library's.
fn foreign_stream(device: &Device) -> Stream {
    let stream = CudaContext::new(0).unwrap().new_stream().unwrap();
    // SAFETY: the result owns the stream, and each test orders its writes.
    unsafe { device.stream(stream.cu_stream() as usize) }.owned_by(stream)
}

fn roof(device: &Device) -> Tracer {
    let vertices = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
    let triangles = Triangles::indexed(&vertices, &[[0, 1, 2]]).unwrap();
    Tracer::new(device, &Scene::pack(&triangles, Default::default()).unwrap()).unwrap()
}

/// Rays of which one in `every` meets the roof.
fn rays(count: usize, every: usize) -> (Vec<Ray>, Vec<bool>) {
    let ray = |up| (Ray::new([0.2, 0.2, 0.0], [0.0, 0.0, if up { 1.0 } else { -1.0 }]), up);
    (0..count).map(|number| ray(number % every == 0)).unzip()
}

fn list(record: impl FnOnce(&mut CommandList) -> Result<(), Error>) -> CommandList {
    let mut list = CommandList::new();
    record(&mut list).unwrap();
    list
}

/// Keeps a stream busy for tens of milliseconds.
fn delay(stream: &Stream) {
    let buffer = stream.buffer(1 << 28).unwrap();
    stream.enqueue(list(|list| (0..400).try_for_each(|word| list.fill(&buffer, word)))).unwrap();
}

fn words(device: &Device, buffer: &Buffer) -> Vec<u32> {
    device.download(buffer).unwrap()
}

#[test]
fn threads_query_one_scene_on_streams_of_their_own() {
    with_device(|device| {
        let tracer = roof(device);
        let query = |every: usize| {
            let (stream, (rays, expected)) = (foreign_stream(device), rays(1000 * every, every));
            let rays = device.upload(&rays).unwrap();
            let enqueue = |_| {
                let answers = stream.buffer(4 * expected.len() as u64).unwrap();
                stream.enqueue(list(|it| tracer.record::<Occluded>(it, &rays, &answers))).unwrap();
                answers
            };
            let all = Vec::from_iter((0..100).map(enqueue));
            stream.synchronize().unwrap();
            assert!(all.iter().all(|it| device.download_answers::<bool>(it).unwrap() == expected));
        };
        std::thread::scope(|scope| {
            (2..6).for_each(|every| drop(scope.spawn(move || query(every))))
        });
    });
}

#[test]
fn foreign_memory_is_used_in_place_and_its_owner_outlives_the_work() {
    with_device(|device| {
        let (stream, memory) =
            (foreign_stream(device), Arc::new(device.upload(&[1u32; 4]).unwrap()));
        // SAFETY: the owner holds these eight bytes.
        let middle =
            unsafe { device.wrap(device.address(&memory).unwrap() + 4, 8, memory.clone()) };
        stream.enqueue(list(|list| list.fill(&middle, 7))).unwrap();
        drop(middle);
        assert_eq!(Arc::strong_count(&memory), 2);
        stream.synchronize().unwrap();
        assert_eq!((Arc::strong_count(&memory), words(device, &memory)), (1, vec![1, 7, 7, 1]));
    });
}

#[test]
fn a_stream_can_wait_for_another() {
    with_device(|device| {
        let (stream, buffer) = (foreign_stream(device), device.upload(&[1u32]).unwrap());
        delay(&stream);
        stream.enqueue(list(|list| list.fill(&buffer, 2))).unwrap();
        device.own_stream().wait_for(&stream).unwrap();
        assert_eq!(words(device, &buffer), [2]);
    });
}

#[test]
fn a_host_that_runs_ahead_reuses_a_streams_memory() {
    with_device(|device| {
        let stream = foreign_stream(device);
        delay(&stream);
        let address = |_| {
            let buffer = stream.buffer(1 << 24).unwrap();
            stream.enqueue(list(|list| list.fill(&buffer, 0))).unwrap();
            device.address(&buffer).unwrap()
        };
        assert!(std::collections::HashSet::<u64>::from_iter((0..50).map(address)).len() < 5);
    });
}

#[test]
fn calls_leave_the_threads_context_as_it_was() {
    with_device(|device| {
        let (rays, expected) = rays(10, 2);
        let query = || {
            assert_eq!(roof(device).occluded(&rays).unwrap(), expected);
            assert_eq!(result::ctx::get_current().unwrap(), None);
        };
        std::thread::scope(|scope| drop(scope.spawn(query)));
    });
}

#[test]
fn misuse_is_an_error_that_leaves_the_device_usable() {
    with_device(|device| {
        let others = Device::open(0).unwrap().buffer(4).unwrap();
        assert_eq!(device.execute(list(|list| list.fill(&others, 0))), Err(Error::WrongDevice));
        assert!(matches!(device.buffer(1 << 44), Err(Error::OutOfMemory(_))));
        assert!(matches!(Device::open(999), Err(Error::NoDevice { .. })));
        let (bytes, answers) = (device.buffer(64).unwrap(), device.buffer(4).unwrap());
        let (roof, askew) = (roof(device), bytes.slice(4..36).unwrap());
        let misaligned = device.execute(list(|it| roof.record::<Occluded>(it, &askew, &answers)));
        assert!(matches!(misaligned, Err(Error::InvalidArgument(_))), "{misaligned:?}");
        assert_eq!(words(device, &device.upload::<u32>(&[]).unwrap()), []);
        assert_eq!(words(device, &device.upload(&[3u32]).unwrap()), [3]);
    });
}

#[cfg(unix)]
#[test]
fn after_a_fork_each_call_is_an_error() {
    with_device(|device| {
        let buffer = device.buffer(4).unwrap();
        // SAFETY: the child ends without returning to the test runner.
        unsafe {
            let (child, mut status) = (libc::fork(), -1);
            if child == 0 {
                libc::alarm(10);
                let errors = [
                    device.buffer(4).err(),
                    device.own_stream().enqueue(CommandList::new()).err(),
                    Device::open(0).err(),
                ];
                drop(buffer);
                libc::_exit(errors.iter().any(|error| *error != Some(Error::Forked)).into());
            }
            libc::waitpid(child, &mut status, 0);
            assert_eq!(status, 0);
        }
    });
}
