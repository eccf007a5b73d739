//! The triangles that rays meet: those of the surface's flat mesh, and those of its instances.

use occlude_trace::InstanceHit;

/// A triangle of an instance. Instance 0 is the flat mesh, which alone is sampled and surveyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FaceId {
    pub instance: u32,
    pub triangle: u32,
}

/// A ray's closest hit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub t: f32,
    pub face: FaceId,
    pub barycentrics: [f32; 2],
}

impl FaceId {
    /// Its index in the flat mesh, if it lies there.
    pub fn flat(self) -> Option<u32> {
        (self.instance == 0).then_some(self.triangle)
    }
}

impl From<u32> for FaceId {
    fn from(triangle: u32) -> Self {
        Self { instance: 0, triangle }
    }
}

impl From<InstanceHit> for Hit {
    fn from(InstanceHit { hit, instance }: InstanceHit) -> Self {
        let face = FaceId { instance, triangle: hit.triangle };
        Self { t: hit.t, face, barycentrics: hit.barycentrics }
    }
}
