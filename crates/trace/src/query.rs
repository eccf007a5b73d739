//! The queries, as types for [`Tracer::query`](crate::Tracer::query) and
//! [`Tracer::record`](crate::Tracer::record). Each reads [`Ray`](occlude_pack::Ray)s.

use crate::answer::{Answer, InstanceHit};
use crate::arrays::SurfaceHit;
use occlude_pack::Hit;
use occlude_shaders::ProgramId::{self, *};

/// What is asked of each ray. The types of this module are all that there are.
pub trait Query: sealed::Programs {
    /// What it gives for a ray.
    type Answer: Answer;
}

pub(crate) mod sealed {
    use super::ProgramId;

    pub trait Programs {
        /// For exact storage, compact storage and instances.
        const PROGRAMS: [ProgramId; 3];
        const NEEDS_PRIMITIVE_IDS: bool;
    }
}

macro_rules! queries {
    ($($(#[$doc:meta])* $name:ident -> $answer:ty, ids: $ids:literal, $programs:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Query for $name {
            type Answer = $answer;
        }

        impl sealed::Programs for $name {
            const PROGRAMS: [ProgramId; 3] = $programs;
            const NEEDS_PRIMITIVE_IDS: bool = $ids;
        }
    )*};
}

queries! {
    /// Whether the ray is blocked: the any-hit query of a shadow ray.
    Occluded -> bool, ids: false, [Tree, TreeCompact, TreeInstanced];
    /// The closest hit. Among instances, its triangle is counted within its mesh.
    Closest -> Option<Hit>, ids: true, [TreeClosest, TreeCompactClosest, TreeInstancedClosest];
    /// The closest hit, and its instance.
    ClosestInstance -> Option<InstanceHit>, ids: true,
        [TreeClosestInstance, TreeCompactClosestInstance, TreeInstancedClosestInstance];
    /// The closest hit, its instance and its normal. The scene must have exact storage.
    ClosestSurface -> SurfaceHit, ids: true, [ArrayClosest, ArrayClosest, ArrayInstancedClosest];
    /// How many times the ray crosses a surface.
    Count -> u32, ids: true, [TreeCount, TreeCompactCount, TreeInstancedCount];
    /// Whether the ray's origin lies inside a closed mesh. The rest of the ray is not read.
    Contains -> bool, ids: true, [TreeContains, TreeCompactContains, TreeInstancedContains];
    /// Whether the ends of the ray's range see each other. Either may lie on a surface.
    Visible -> bool, ids: false, [TreeVisible, TreeCompactVisible, TreeInstancedVisible];
}
