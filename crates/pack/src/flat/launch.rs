//! One dispatch of a built-in flat kernel.

use super::{Packets, Sphere};
use crate::Ray;
use crate::rounding::wide;
use bytemuck::{Pod, Zeroable};
use std::ops::Range;

/// A pinhole camera that looks along +Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where every ray starts.
    pub eye: [f32; 3],
    /// The distance to the image, in pixels.
    pub focal: f32,
    /// The image's width.
    pub width: u32,
    /// The image's height.
    pub height: u32,
}

impl Camera {
    /// The ray that a kernel makes for a pixel, bit for bit. Row 0 is at the top.
    pub fn ray(&self, x: u32, y: u32) -> Ray {
        let from_centre = |pixel: u32, size: u32| pixel as f32 + 0.5 - 0.5 * size as f32;
        Ray::new(self.eye, [from_centre(x, self.width), -from_centre(y, self.height), self.focal])
    }
}

/// Where a kernel's rays come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Rays {
    /// Made in the kernel, and tried on the mesh's bounding sphere first. Answers are row by row.
    Camera(Camera),
    /// These rays of the bound buffer. Each answer has its ray's index.
    Buffer(Range<u32>),
}

/// The push constants and workgroups of one dispatch.
///
/// Binding 0 is the packets, 1 a storage buffer of [`Ray`]s, and 2 one of a `u32` for each ray.
/// Specialization constant 0 is 1 for [`Rays::Camera`] and 0 for [`Rays::Buffer`].
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    constants: Constants,
    groups: [u32; 3],
}

/// `Launch` in `flat.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Constants {
    frame_origin: [f32; 3],
    frame_reach: f32,
    frame_step: [f32; 3],
    resume: u32,
    eye: [f32; 3],
    focal: f32,
    to_sphere: [f32; 3],
    camera_tmax: f32,
    ray_extent: [u32; 2],
    packet_range: [u32; 2],
}

impl Launch {
    /// The size of [`Launch::push_constants`].
    pub const PUSH_BYTES: u32 = size_of::<Constants>() as u32;

    /// Tests `range`, which counts packets from the start of what is bound. With `resume`,
    /// rays that an earlier batch of packets blocked stay blocked.
    pub fn new(packets: &Packets, rays: Rays, range: Range<u32>, resume: bool) -> Self {
        let common = Constants {
            frame_origin: packets.frame.origin,
            frame_reach: packets.frame.reach,
            frame_step: packets.frame.step,
            resume: resume.into(),
            packet_range: [range.start, range.end],
            ..Constants::default()
        };
        let side = packets.layout.group_side();
        match rays {
            Rays::Camera(Camera { eye, focal, width, height }) => Self {
                constants: Constants {
                    eye,
                    focal,
                    to_sphere: packets.sphere.in_radii_from(eye),
                    camera_tmax: f32::INFINITY,
                    ray_extent: [width, height],
                    ..common
                },
                groups: [width.div_ceil(side), height.div_ceil(side), 1],
            },
            Rays::Buffer(rays) => Self {
                constants: Constants { ray_extent: [rays.start, rays.end], ..common },
                groups: [(rays.len() as u32).div_ceil(side.pow(2)), 1, 1],
            },
        }
    }

    /// The bytes to push.
    pub fn push_constants(&self) -> &[u8] {
        bytemuck::bytes_of(&self.constants)
    }

    /// The workgroups to dispatch.
    pub fn groups(&self) -> [u32; 3] {
        self.groups
    }
}

impl Sphere {
    fn in_radii_from(&self, eye: [f32; 3]) -> [f32; 3] {
        let to_centre = self.centre - wide(eye);
        // Wide enough that the kernel's rounding cannot cut off a ray that grazes a vertex.
        let slack = 32.0 * f64::from(f32::EPSILON) * (self.radius + to_centre.length());
        (to_centre / (self.radius + slack).max(f64::MIN_POSITIVE)).as_vec3().into()
    }
}
