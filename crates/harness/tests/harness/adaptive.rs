//! A large mesh starts in the device's BVH, and is packed once that pays.

use crate::support::*;
use occlude_harness::{Model, RaySet};
use occlude_pack::Storage;
use occlude_pack::assembly::{Assembly, Packed, Shape};
use occlude_vk::{AdaptiveTracer, DeviceOptions, Limits};
use std::borrow::Cow::Borrowed;
use std::sync::LazyLock;

static LARGE: LazyLock<Model> = LazyLock::new(|| Model::blob(354, 1));

fn assembled(model: &Model, storage: Storage) -> Packed {
    let positions = Vec::from_iter(model.vertices.iter().map(|it| it.map(f64::from)));
    let flattened = Assembly::from(Shape::new(&positions, &model.indices)).flatten().unwrap();
    flattened.pack(occlude_pack::SceneOptions { storage, ..Default::default() }, None).unwrap()
}

#[test]
fn the_packer_takes_over_at_the_break_even_and_gives_the_same_answers() {
    let (packed, rays) =
        (assembled(&LARGE, Storage::Exact), RaySet::Ao.rays(&LARGE, 1000, 1).unwrap());
    with_device(|device| {
        let adaptive = AdaptiveTracer::with_break_even(device, Borrowed(&packed), 2500).unwrap();
        adaptive.expect(2000).unwrap();
        let answers = [true, true, false, false].map(|is_deferred| {
            let tracer = adaptive.for_rays(1000).unwrap();
            assert_eq!(packed.deferred().is_some(), is_deferred);
            assert_eq!(tracer.contains(&[]).is_err(), is_deferred);
            tracer.occluded(&rays).unwrap()
        });
        assert!(answers.iter().all(|it| *it == answers[0]) && share(&answers[0]) > 0.01);
    });
}

#[test]
fn a_device_that_cannot_build_gets_a_packed_scene() {
    let packed = assembled(&LARGE, Storage::Exact);
    let limits = Limits { group_threads: 128, ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        let adaptive =
            AdaptiveTracer::with_break_even(device, Borrowed(&packed), u64::MAX).unwrap();
        let size = adaptive.for_rays(1).unwrap().buffer().size();
        assert_eq!(size, packed.scene().unwrap().bytes().len() as u64);
    });
}

#[test]
fn small_and_compact_meshes_are_packed_at_once() {
    assert!(assembled(&Model::torus(), Storage::Exact).deferred().is_none());
    assert!(assembled(&LARGE, Storage::Compact).deferred().is_none());
}

#[test]
fn long_diagonal_triangles_are_not_tight() {
    let tightness =
        |c| soup([[glam::Vec3::ZERO, glam::Vec3::X, c]]).triangles().unwrap().tightness();
    assert_eq!(tightness(glam::Vec3::Y), 0.5);
    assert!(tightness(glam::Vec3::splat(100.0)) < 0.01);
}
