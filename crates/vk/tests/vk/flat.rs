//! Flat kernels, in one pass and in several.

use crate::slats::Slats;
use occlude_vk::pack::flat::{Camera, Packets};
use occlude_vk::shaders::Kernel;
use occlude_vk::testing::{with_device, with_options};
use occlude_vk::{Device, DeviceOptions, Error, FlatJob, FlatRays, Job, Limits};
use std::time::Duration;

pub fn run<'a>(
    device: &Device,
    kernel: &str,
    slats: &Slats,
    rays: impl Into<FlatRays<'a>>,
) -> Result<Vec<bool>, Error> {
    let kernel = Kernel::named(kernel).unwrap();
    let packets = Packets::pack(&slats.triangles(), kernel.layout).unwrap();
    let job = FlatJob::new(device, &kernel, &packets, rays)?;
    job.time()?;
    job.answers()
}

fn check(device: &Device, kernel: &str, slats: usize, rays: usize) {
    let slats = Slats::new(slats);
    let (rays, expected) = slats.rays(rays);
    let rays = device.upload(&rays).unwrap();
    assert!(run(device, kernel, &slats, &rays).unwrap() == expected, "{kernel}");
}

#[test]
fn low_limits_split_the_mesh_and_the_rays_and_change_no_answer() {
    let limits = Limits {
        groups: [1; 3],
        storage_bytes: 4100,
        uniform_bytes: 1000,
        texels: 50,
        ..Default::default()
    };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        for kernel in ["unit-x1-f32-cbuffer", "unit-x4-f32-tbuffer", "unit-x4-f32-storage"] {
            check(device, kernel, 101, 333);
        }
    });
}

#[test]
fn a_mesh_beyond_the_loop_limit_of_a_software_driver_is_tested_to_its_end() {
    with_device(|device| check(device, "barycentric-x1-f32-storage", 70_000, 33));
}

#[test]
fn a_loop_that_is_split_into_short_submissions_gives_the_same_answers() {
    let limits = Limits { submission: Duration::ZERO, ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        check(device, "unit-x4-f32-storage", 5000, 5000);
    });
}

#[test]
fn no_triangles_and_no_rays_are_fine() {
    with_device(|device| {
        check(device, "unit-x4-f16-tbuffer", 0, 31);
        check(device, "unit-x4-f16-tbuffer", 3, 0);
    });
}

#[test]
fn a_camera_gives_the_answers_of_its_rays() {
    let camera = Camera { eye: [2.3, 0.4, -3.0], focal: 23.0, width: 37, height: 11 };
    let rays: Vec<_> = (0..37 * 11).map(|pixel| camera.ray(pixel % 37, pixel / 37)).collect();
    with_device(|device| {
        let (kernel, slats) = ("unit-x1-f32-cbuffer", Slats::new(5));
        let picture = run(device, kernel, &slats, camera).unwrap();
        assert!(picture.contains(&true) && picture.contains(&false));
        assert_eq!(run(device, kernel, &slats, &device.upload(&rays).unwrap()), Ok(picture));
    });
}

#[test]
fn misuse_is_an_error() {
    let [kernel, other] =
        ["unit-x1-f32-storage", "unit-x4-f32-storage"].map(|name| Kernel::named(name).unwrap());
    let packets = Packets::pack(&Slats::new(1).triangles(), kernel.layout).unwrap();
    let camera = |side| Camera { eye: [0.0; 3], focal: 1.0, width: side, height: side };
    with_device(|device| {
        let job = |kernel, side| FlatJob::new(device, kernel, &packets, camera(side));
        assert!(matches!(job(&other, 1), Err(Error::InvalidArgument(_))));
        assert!(matches!(job(&kernel, u32::MAX), Err(Error::TooLarge { .. })));
        assert_eq!(job(&kernel, 1).unwrap().answers(), Err(Error::Unfinished { ray: 0 }));
    });
}
