//! Bakes on a real driver.

use occlude_bake::{Fan, Probe, Surface};
use occlude_pack::Scene;
use occlude_vk::testing::with_options;
use occlude_vk::{DeviceOptions, Limits, Tracer};

/// A triangle overhead, and points in a row that runs out from under it.
fn roof_and_points(count: u32) -> (Scene, Vec<Probe>) {
    let roof = [[-1.0, -1.0, 1.0], [-1.0, 1.0, 1.0], [0.5, 0.0, 1.0]];
    let surface = Surface::new(&roof, &[[0, 1, 2]]).unwrap();
    let point = |i| [f64::from(i) / f64::from(count), 0.0, 0.0, 0.0, 0.0, 1.0];
    let points: Vec<_> = (0..count).map(point).collect();
    (Scene::pack(surface.triangles(), Default::default()).unwrap(), surface.point_probes(&points))
}

#[test]
fn the_result_is_the_same_at_any_batch_size() {
    let (scene, probes) = roof_and_points(150);
    let directions: Vec<_> = (0..97).map(|i| [f64::from(i) / 50.0 - 1.0, 0.1, 1.0]).collect();
    let weights: Vec<_> = (1..=97).map(|i| 1.0 / f64::from(i)).collect();
    let weighted = Fan::given(&directions, Some(&weights)).unwrap();
    let fans = [Fan::even(1).unwrap(), Fan::even(33).unwrap(), Fan::even(200).unwrap(), weighted];
    let bake = |limits| {
        with_options(DeviceOptions { limits, ..Default::default() }, |device| {
            let tracer = Tracer::new(device, &scene).unwrap();
            fans.each_ref().map(|fan| {
                let mut reported = 0;
                let values = occlude_bake::bake(&tracer, &probes, fan, f32::INFINITY, |done| {
                    reported += done
                });
                assert_eq!(reported, probes.len());
                values.unwrap()
            })
        })
    };
    let whole = bake(Limits::default());
    assert!(whole[1..].iter().all(|values| values[0] != values[149]));
    assert_eq!(bake(Limits { groups: [3; 3], ..Default::default() }), whole);
    assert_eq!(bake(Limits { storage_bytes: 4096, ..Default::default() }), whole);
}
