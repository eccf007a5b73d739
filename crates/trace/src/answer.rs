//! The answers of the queries, as kernels write them and as callers get them.

use crate::error::Error;
use bytemuck::{Pod, Zeroable};
use occlude_pack::Hit;
use occlude_shaders::layout::UNFINISHED;

/// A closest hit and its instance, 20 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct InstanceHit {
    /// The hit, whose triangle is counted within the instance's mesh.
    pub hit: Hit,
    /// The caller's index of the instance, or 0 in a scene without instances.
    pub instance: u32,
}

/// What a query gives for a ray.
pub trait Answer: Copy + Default + Send + Sync + 'static {
    /// What the kernel writes.
    type Raw: Pod + Send + Sync;

    /// The answer, or `None` where the kernel did not finish.
    fn from_raw(raw: Self::Raw) -> Option<Self>;
}

impl Answer for bool {
    type Raw = u32;

    fn from_raw(raw: u32) -> Option<Self> {
        (raw <= 1).then_some(raw == 1)
    }
}

impl Answer for Option<Hit> {
    type Raw = Hit;

    fn from_raw(hit: Hit) -> Option<Self> {
        (hit.triangle != UNFINISHED).then_some((hit.triangle != Hit::NO_TRIANGLE).then_some(hit))
    }
}

impl Answer for Option<InstanceHit> {
    type Raw = InstanceHit;

    fn from_raw(raw: InstanceHit) -> Option<Self> {
        Option::<Hit>::from_raw(raw.hit).map(|hit| hit.and(Some(raw)))
    }
}

impl Answer for u32 {
    type Raw = u32;

    fn from_raw(count: u32) -> Option<Self> {
        (count != UNFINISHED).then_some(count)
    }
}

/// Turns what a kernel wrote into answers. `first` is the number of the first ray, for errors.
pub(crate) fn read_answers<A: Answer>(
    raw: &[A::Raw],
    answers: &mut [A],
    first: usize,
) -> Result<(), Error> {
    // With no early exit, this loop is vectorized.
    let mut finished = true;
    for (answer, &raw) in answers.iter_mut().zip(raw) {
        finished &= A::from_raw(raw).is_some();
        *answer = A::from_raw(raw).unwrap_or_default();
    }
    if finished {
        return Ok(());
    }
    let answered = raw.iter().take_while(|&&raw| A::from_raw(raw).is_some()).count();
    Err(Error::Unfinished { ray: first + answered })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_traversal_that_was_cut_short_is_an_error_that_names_the_first_such_ray() {
        let result = read_answers(&[1, 0, UNFINISHED, UNFINISHED], &mut [false; 4], 100);
        assert_eq!(result, Err(Error::Unfinished { ray: 102 }));
        let hit = Hit { t: 0.0, triangle: UNFINISHED, barycentrics: [0.0; 2] };
        assert_eq!(read_answers(&[hit], &mut [None::<Hit>], 7), Err(Error::Unfinished { ray: 7 }));
    }
}
