//! In a large dispatch each thread takes several rays, and idle lanes are refilled. No answer may change.

use crate::arrays::{array, flags};
use crate::support::*;
use occlude_gpu::Gpu;
use occlude_harness::{BvhJob, Model, RaySet};
use occlude_pack::Ray;
use occlude_shaders::layout::{MOST_ROWS, RAY_STRIDE, TAIL_GROUPS, TRACE_GROUP};
use occlude_trace::arrays::{Array, Element, Operand, Rays, Results};
use occlude_trace::query::{ClosestInstance, Count, Occluded, Query, Visible};
use occlude_trace::{Buffer, Tracer};
use std::fmt::Debug;

/// Enough for groups of every number of rows, and a last row that is not full.
const MANY: usize =
    ((MOST_ROWS - 1) * TAIL_GROUPS * TRACE_GROUP + 3 * MOST_ROWS * RAY_STRIDE + 37) as usize;

/// Runs of parallel, scattered and empty rays. Their count is a prime, so repeats fall on other lanes.
fn mixed_rays(model: &Model) -> Vec<Ray> {
    let segments = RaySet::Segments.rays(model, 1009, 1).unwrap();
    let vary = |(index, segment): (usize, Ray)| match index / 150 {
        0 | 1 => Ray::new(segment.origin, [0.3, 1.0, 0.2]),
        2 | 3 if index % 5 != 0 => segment.with_range(0.0, 0.0),
        _ => segment,
    };
    segments.into_iter().enumerate().map(vary).collect()
}

fn first_difference<T: PartialEq>(many: &[T], few: &[T]) -> Option<usize> {
    assert_eq!(many.len(), MANY);
    many.iter().zip(few.iter().cycle()).position(|(a, b)| a != b)
}

fn assert_repeats<Q: Query>(device: &Gpu, tracer: &Tracer, rays: [&Buffer; 2]) -> Vec<Q::Answer>
where
    Q::Answer: PartialEq + Debug,
{
    let [few, many] = rays.map(|rays| run(BvhJob::query::<Q>(device, tracer, rays)));
    assert!(few.iter().any(|answer| *answer != few[0]));
    assert_eq!(first_difference(&many, &few), None, "{}", std::any::type_name::<Q>());
    few
}

#[test]
fn many_rays_in_one_dispatch_get_the_answers_that_they_get_in_a_small_one() {
    with_device(|device| {
        if !device.work_stealing() {
            return eprintln!("skipped, since this device has no work stealing");
        }
        for model in [Model::torus(), Model::pipes(20), Model::blob(2, 1).instanced(4).unwrap()] {
            let scene = model.pack(Default::default()).unwrap();
            assert_eq!(scene.has_oriented_nodes(), model.name == "pipes");
            let tracer = Tracer::new(device, &scene).unwrap();
            let few = mixed_rays(&model);
            let many = Vec::from_iter(few.iter().cycle().take(MANY).copied());
            let rays = [&device.upload(&few).unwrap(), &device.upload(&many).unwrap()];
            let blocked = assert_repeats::<Occluded>(device, &tracer, rays);
            assert_within_bound("few rays", &model.oracle().unwrap(), &few, &blocked);
            assert_repeats::<ClosestInstance>(device, &tracer, rays);
            assert_repeats::<Count>(device, &tracer, rays);
            assert_repeats::<Visible>(device, &tracer, rays);

            let words = array(device, &many, Element::F32, [0, 0, 8]);
            let operands =
                [0, 4, 3, 7].map(|first| Operand::Array(Array { first, ..words.clone() }));
            let arrays = Rays { shape: [1, 1, MANY as u64], operands, scene_origin: None };
            let gathered = flags(&tracer, &arrays, |to| Results::Occluded(to));
            assert_eq!(first_difference(&gathered, &blocked), None, "arrays");
        }
    });
}
