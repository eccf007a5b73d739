//! A query and its answer, laid out as the kernels read and write them.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;

/// A ray, 32 bytes. It is blocked by a triangle hit at `tmin < t < tmax`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Ray {
    /// The point at `t = 0`.
    pub origin: [f32; 3],
    /// The start of the range. A negative value counts as 0.
    pub tmin: f32,
    /// The step for one unit of `t`. It need not have length one.
    pub direction: [f32; 3],
    /// The end of the range, which may be infinite.
    pub tmax: f32,
}

impl Ray {
    /// A ray with the range 0 to infinity.
    pub fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { origin, tmin: 0.0, direction, tmax: f32::INFINITY }
    }

    /// The open segment between two points.
    pub fn between(from: [f32; 3], to: [f32; 3]) -> Self {
        Self::new(from, [0, 1, 2].map(|axis| to[axis] - from[axis])).with_range(0.0, 1.0)
    }

    /// An `f64` ray, made relative to a scene's local origin and then rounded once.
    pub fn from_f64(
        origin: [f64; 3],
        direction: [f64; 3],
        [tmin, tmax]: [f64; 2],
        scene_origin: [f64; 3],
    ) -> Self {
        let origin = DVec3::from(origin) - DVec3::from(scene_origin);
        Self::new(origin.as_vec3().into(), direction.map(|x| x as f32))
            .with_range(tmin as f32, tmax as f32)
    }

    /// The same ray over another range.
    pub fn with_range(self, tmin: f32, tmax: f32) -> Self {
        Self { tmin, tmax, ..self }
    }

    /// Whether anything could block this ray: it has no NaN, a finite origin,
    /// a finite direction that is not zero or subnormal, and a range that is not empty.
    pub fn is_traceable(&self) -> bool {
        self.origin.iter().chain(&self.direction).all(|x| x.is_finite())
            && self.direction.iter().any(|x| x.is_normal())
            && self.tmin < self.tmax
            && self.tmax > 0.0
    }
}

/// The closest hit along a ray, 16 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Hit {
    /// The distance, in units of the ray's direction. It is infinite if it exceeds `f32`.
    pub t: f32,
    /// The caller's index of the triangle, or [`Hit::NO_TRIANGLE`] for a miss.
    pub triangle: u32,
    /// The weights of the triangle's second and third vertex.
    pub barycentrics: [f32; 2],
}

impl Hit {
    /// What a kernel writes to [`Hit::triangle`] when the ray hits nothing.
    pub const NO_TRIANGLE: u32 = occlude_shaders::layout::NO_TRIANGLE;
}
