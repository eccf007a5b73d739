//! Seeded rays. The same seed gives the same rays on any number of threads.

mod leak;
mod sets;
mod view;

pub use leak::LeakRays;
pub use sets::RaySet;
pub use view::{to_light, view};

use fastrand::Rng;
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;

/// Makes the items of a range in parallel, each from a generator of its own.
fn generate<T: Send>(
    items: Range<usize>,
    seed: u64,
    make: impl Fn(usize, &mut Rng) -> T + Sync,
) -> Vec<T> {
    let stream = Rng::with_seed(seed).u64(..);
    let item = |index| make(index, &mut Rng::with_seed(stream ^ index as u64).fork());
    items.into_par_iter().map(item).collect()
}

fn point_in_box([min, max]: [DVec3; 2], rng: &mut Rng) -> DVec3 {
    min + (max - min) * DVec3::new(rng.f64(), rng.f64(), rng.f64())
}
