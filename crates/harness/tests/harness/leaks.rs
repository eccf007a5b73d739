//! Many more aimed rays than the oracle could judge, all of which must be blocked.

#![allow(unsafe_code, reason = "runs the SPIR-V under test")]

use crate::fast_math;
use crate::support::*;
use occlude_harness::{LeakRays, Model, Oracle};
use occlude_pack::flat::{Kernel, Packets};
use occlude_pack::{Ray, Storage};
use occlude_shaders::ProgramId;
use occlude_shaders::layout::BLOCKED;

const RAYS: usize = 100_000;

fn closed_meshes() -> [Model; 3] {
    [case("t_junction.obj"), Model::torus(), Model::blob(8, 1).far().unwrap()]
}

fn aimed_at(stored: &Oracle) -> Vec<Ray> {
    LeakRays::new("", stored, 1).unwrap().batch(0..RAYS)
}

fn leaks(blocked: impl IntoIterator<Item = bool>) -> usize {
    blocked.into_iter().filter(|&blocked| !blocked).count()
}

#[test]
fn no_aimed_ray_leaks_from_the_bvh() {
    with_device(|device| {
        for model in closed_meshes() {
            for storage in [Storage::Exact, Storage::Compact] {
                let who = format!("{} in {storage:?} storage", model.name);
                let ((tracer, oracle), scene) =
                    (tree(device, &model, storage), packed(&model, storage));
                let rays = aimed_at(&oracle);
                assert_eq!(leaks(tracer.occluded(&rays).unwrap()), 0, "{who}");
                // SAFETY: these are a whole scene's bytes.
                let words: Vec<u32> =
                    unsafe { dispatch(device, ProgramId::TreeInclude, scene.bytes(), &rays) };
                assert_eq!(
                    leaks(words.iter().map(|&word| word == BLOCKED)),
                    0,
                    "the include, {who}"
                );
                if let Some((blocked, hits)) = fast_math::queries(scene.bytes(), &rays) {
                    let both = blocked.into_iter().chain(hits.iter().map(Option::is_some));
                    assert_eq!(leaks(both), 0, "fast math, {who}");
                }
            }
        }
    });
}

#[test]
#[ignore = "`cargo xtask portability` builds what it needs"]
fn no_aimed_ray_leaks_from_a_flat_kernel_under_fast_math() {
    for model in closed_meshes() {
        for name in ["watertight-x4-f32-storage", "watertight-x4-q16-storage"] {
            let triangles = model.triangles().unwrap();
            let packets = Packets::pack(&triangles, Kernel::named(name).unwrap().layout).unwrap();
            let rays = aimed_at(&Oracle::moved(&triangles, |vertex| packets.snap(vertex)));
            let blocked = fast_math::flat(name, &packets, &rays).unwrap();
            assert_eq!(leaks(blocked), 0, "{name} on {}", model.name);
        }
    }
}

#[test]
#[ignore = "`cargo xtask portability` builds what it needs"]
fn the_driver_under_test_steals_work() {
    assert!(with_device(|device| device.work_stealing()));
}

#[test]
#[ignore = "`cargo xtask portability` builds what it needs"]
fn fast_math_leaks_without_the_pins() {
    let model = case("t_junction.obj");
    let (scene, rays) = (packed(&model, Storage::Exact), leak_rays(&model, RAYS));
    assert!(leaks(fast_math::occluded("unpinned", scene.bytes(), &rays).unwrap()) > 0);
}
