//! Rays that Vulkan allows, on the device.

use occlude_trace::backend::require;
use occlude_vk::pack::Ray;
use occlude_vk::{Buffer, Device, Error};
use std::ops::Range;

/// Rays on a device. Those that Vulkan forbids were replaced by rays with the same answer.
#[derive(Clone, Debug)]
pub struct PeerRays(pub(crate) Buffer);

impl PeerRays {
    /// Uploads any rays.
    pub fn upload(device: &Device, rays: &[Ray]) -> Result<Self, Error> {
        /// Few enough to stay in the cache from here to the staging memory.
        const AT_ONCE: usize = 1 << 17;
        let (buffer, mut batch) = (device.buffer(size_of_val(rays) as u64)?, vec![]);
        for (first, rays_here) in (0..).step_by(AT_ONCE).zip(rays.chunks(AT_ONCE)) {
            batch.clear();
            batch.extend(rays_here.iter().copied().map(allowed));
            device.write(&buffer.slice_of::<Ray>(first..rays.len() as u64)?, &batch)?;
        }
        Ok(Self(buffer))
    }

    /// A range of the rays, which starts at a multiple of 8 so that every device can bind it.
    pub fn slice(&self, range: Range<u64>) -> Result<Self, Error> {
        require(range.start.is_multiple_of(8), || {
            format!("the rays {range:?} do not start at a multiple of 8")
        })?;
        self.0.slice_of::<Ray>(range).map(Self)
    }
}

/// A ray with the same answer that Vulkan allows: finite, with `0 <= tmin <= tmax`.
fn allowed(ray: Ray) -> Ray {
    match ray.is_traceable() {
        true if ray.tmin > 0.0 => ray,
        true => ray.with_range(0.0, ray.tmax),
        // A triangle is hit only at `tmin < t < tmax`.
        false => Ray::new([0.0; 3], [1.0; 3]).with_range(0.0, 0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ray_becomes_one_that_vulkan_allows() {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 3.0];
        for (field, value) in (0..8).flat_map(|field| odd.map(|value| (field, value))) {
            let mut fields = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 2.0];
            fields[field] = value;
            let ray = allowed(bytemuck::cast(fields));
            assert!(ray.origin.iter().chain(&ray.direction).all(|x| x.is_finite()), "{ray:?}");
            assert!(ray.tmin.is_sign_positive() && ray.tmin <= ray.tmax, "{ray:?}");
        }
    }
}
