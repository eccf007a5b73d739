//! The suite and the BVH's leak test, end to end.

use crate::support::*;
use occlude_harness::{Error, Model, RaySet, Rays, SuiteOptions};
use occlude_shaders::{SpirvSet, spirv};
use occlude_vk::DeviceOptions;

#[test]
fn every_kernel_of_the_suite_is_timed_and_checked_on_every_set() {
    let mut options = SuiteOptions::default();
    (options.counters, options.host_rays) = (true, vec![10_000]);
    options.rays.extend([Rays::Set(RaySet::Axis), Rays::Light]);
    let (report, has_peer) =
        with_options(DeviceOptions { ray_tracing: true, ..Default::default() }, |device| {
            (
                quick_bench(device, &["*"]).suite(&[Model::blob(16, 1)], &options).unwrap(),
                has_ray_tracing(device),
            )
        });
    assert_eq!(report.results.len(), 5 * if has_peer { 12 } else { 10 });
    let builders = Vec::from_iter(report.builds.iter().map(|it| (&*it.builder, it.primitives)));
    assert_eq!(builders, [("occlude", 1024), ("driver", 1024)][..1 + usize::from(has_peer)]);
    for result in report.results.iter().filter(|result| result.kernel.starts_with("tree")) {
        assert!(result.errors.checked >= 1000 && result.errors.beyond_bound == 0, "{result:?}");
    }
    assert_eq!(report.host.len(), 3 + 5);
    assert!(
        report.host.iter().all(|trip| trip.errors.checked > 0 && trip.errors.beyond_bound == 0)
    );
    assert_eq!(report.counters.len(), 5);
    assert!(
        report
            .counters
            .iter()
            .all(|work| work.nodes >= 1.0 && (0.05..=1.0).contains(&work.active_lanes))
    );
    assert_eq!(report.pictures[0].name, "blob-heat");
}

#[test]
#[allow(unsafe_code, reason = "runs one program in the place of another")]
fn a_wrong_answer_from_host_to_host_is_a_fault() {
    // `visible` gives the opposite of `occluded`.
    let wrong =
        |name: &str| (name.into(), spirv(&name.replace("tree", "tree-visible")).unwrap().into());
    let programs =
        SpirvSet { programs: ["tree", "tree-plain"].map(wrong).into(), ..Default::default() };
    with_vulkan(|device| {
        // SAFETY: both programs take the same buffers and constants.
        let device = unsafe { device.vulkan().unwrap().clone().with_programs(programs) };
        let bench = quick_bench(&(&device).into(), &["tree"]);
        let report = bench.suite(&[Model::torus()], &SuiteOptions::default()).unwrap();
        let is_fault = |note: &&String| note.starts_with("FAULT") && note.contains("host to host");
        assert_eq!([report.notes.iter().filter(is_fault).count(), report.host.len()], [3, 3]);
    });
}

#[test]
fn the_tree_leaks_nothing_in_either_storage() {
    let models = [Model::blob(24, 5), Model::torus().far().unwrap(), case("t_junction.obj")];
    let report =
        with_device(|device| quick_bench(device, &["tree*"]).leaks(&models, 40_000).unwrap());
    assert_eq!([report.leaks.len(), report.parity.len()], [8 * models.len(), 2 * models.len()]);
    assert!(report.leaks.iter().all(|leaks| leaks.leaked == 0), "{report}");
    assert!(report.parity.iter().all(|parity| parity.even == 0), "{report}");
}

#[test]
fn the_tiled_rooms_leak_nothing_at_their_seams() {
    let report = with_device(|device| {
        quick_bench(device, &["tree", "tree-count"]).leaks(&Model::rooms(), 40_000).unwrap()
    });
    let (leaks, parity) = (report.leaks.iter(), report.parity.iter());
    let failed = leaks.map(|it| it.leaked).chain(parity.map(|it| it.even));
    assert_eq!(Vec::from_iter(failed), [0; 4], "{report}");
}

#[test]
fn an_instanced_scene_is_timed_and_checked_with_every_kernel_that_takes_it() {
    let field = [Model::blob(8, 1).instanced(400).unwrap()];
    with_options(DeviceOptions { ray_tracing: true, ..Default::default() }, |device| {
        let bench = quick_bench(device, &["*"]);
        let report = bench.suite(&field, &SuiteOptions::default()).unwrap();
        assert_eq!(report.results.len(), 3 * if has_ray_tracing(device) { 9 } else { 7 });
        assert_eq!(report.builds[0].primitives, 400);
        assert!(!report.has_fault(), "{report}");
        for result in report.results {
            assert_eq!((result.instances, result.triangles), (Some(400), 400 * 256));
            assert!(result.errors.false_hits + result.errors.false_misses < 5, "{result:?}");
            let bytes = result.bytes_per_instance.unwrap();
            assert!(
                result.kernel.starts_with("driver") || (112.0..=160.0).contains(&bytes),
                "{bytes}"
            );
        }
        let refused = bench.flat(&field).unwrap_err();
        assert_eq!(matches!(refused, Error::Instanced(_)), device.vulkan().is_some(), "{refused}");
    });
}

#[test]
fn an_open_mesh_is_refused_a_leak_test_and_borrows_the_torus_for_its_column() {
    let open = [case("flat_box.obj")];
    with_vulkan(|device| {
        let bench = quick_bench(device, &["barycentric-x1-f32-storage"]);
        assert!(matches!(bench.leaks(&open, 100), Err(Error::NotClosed(_))));
        let report = bench.flat(&open).unwrap();
        let leaks = report.results[0].leaks.as_ref().unwrap();
        assert!(leaks.scene == "torus" && leaks.leaked > 0, "{leaks:?}");
    });
}
