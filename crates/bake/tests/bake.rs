//! What only the library offers. The command's tests cover the values of bakes.

use occlude_bake::{Baker, Directions, Error, Progress, Sample, Side, Surface, quietly};
use occlude_gpu::testing::{with_device, with_options};
use occlude_vk::{DeviceOptions, Limits};
use std::ops::ControlFlow;

/// A floor that faces up, and a roof over a part of it.
const POSITIONS: [[f64; 3]; 6] =
    [[0., 0., 0.], [2., 0., 0.], [0., 2., 0.], [0., 0., 1.], [1., 0., 1.], [0., 1., 1.]];
const TRIANGLES: [[u32; 3]; 2] = [[0, 1, 2], [3, 4, 5]];

#[test]
fn samples_look_from_either_side_of_a_face() {
    let surface = Surface::new(&POSITIONS, &TRIANGLES).unwrap();
    let suns = Directions::given(&[[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]], Some(&[1.0, 10.0])).unwrap();
    with_device(|device| {
        let baker = Baker::new(device, &surface).unwrap();
        let open = |triangle, side| {
            let cells: Vec<_> = Sample::grid(triangle, side, 2).collect();
            baker.samples(&cells, &suns, f64::INFINITY, quietly)
        };
        assert_eq!(open(0, Side::Front).unwrap(), [0.0, 1.0, 1.0, 1.0]);
        assert_eq!(open(0, Side::Back).unwrap(), [10.0; 4]);
        assert_eq!(open(1, Side::Back).unwrap(), [0.0; 4]);
        assert!(matches!(open(2, Side::Front), Err(Error::InvalidArgument(_))));
        let cancelled = baker.vertices(&suns, None, |_| ControlFlow::Break(()));
        assert_eq!(cancelled.unwrap_err(), occlude_vk::Error::Cancelled.into());
    });
}

#[test]
fn the_result_is_the_same_at_any_batch_size() {
    let surface = Surface::new(&POSITIONS, &TRIANGLES).unwrap();
    let samples: Vec<_> = Sample::grid(0, Side::Front, 12).collect();
    let directions: Vec<_> = (0..97).map(|i| [f64::from(i) / 50.0 - 1.0, 0.1, 1.0]).collect();
    let weights: Vec<_> = (1..=97).map(|i| 1.0 / f64::from(i)).collect();
    let weighted = Directions::given(&directions, Some(&weights));
    let sets = [Directions::even(1), Directions::even(33), Directions::even(200), weighted];
    let bake = |limits| {
        with_options(DeviceOptions { limits, ..Default::default() }, |device| {
            let baker = Baker::new(device, &surface).unwrap();
            sets.clone().map(|set| {
                let mut reported = 0;
                let report = |progress: Progress| {
                    reported = progress.done;
                    ControlFlow::Continue(())
                };
                let values = baker.samples(&samples, &set.unwrap(), f64::INFINITY, report);
                assert_eq!(reported, samples.len() as u64);
                values.unwrap()
            })
        })
    };
    let whole = bake(Limits::default());
    assert!(whole[1..].iter().all(|values| values[0] != values[11]));
    assert_eq!(bake(Limits { groups: [3; 3], ..Default::default() }), whole);
    assert_eq!(bake(Limits { storage_bytes: 4096, ..Default::default() }), whole);
}

#[test]
fn bad_weights_are_named() {
    let why = |weights: &[f64]| {
        Directions::given(&[[0.0, 0.0, 1.0]; 2], Some(weights)).unwrap_err().to_string()
    };
    assert!(why(&[1.0]).contains("1 weights for 2 directions"));
    assert!(why(&[1.0, f64::NAN]).starts_with("weight 1 "));
    assert!(why(&[1.0, -1.0]).starts_with("weight 1 "));
    assert!(why(&[f64::MAX; 2]).contains("sum"));
}
