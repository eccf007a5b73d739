//! A mesh on the device, packed about each origin that its rays need. Nearly always that is one.

use anyhow::{Result, ensure};
use occlude_gpu::Gpu;
use occlude_pack::Ray;
use occlude_pack::assembly::{Flattened, Packed};
use occlude_trace::ByOrigin;
use occlude_vk::{AdaptiveTracer, Error, Tracer};
use std::borrow::Cow;
use std::path::Path;

/// The columns `ox oy oz dx dy dz tmin tmax`, in the mesh's own coordinates.
type Row = [f64; 8];

pub struct Scenes<'a> {
    device: &'a Gpu,
    mesh: &'a Flattened<'a>,
    main: &'a Packed,
    tracers: ByOrigin<AdaptiveTracer<'a>>,
    /// The file of the rays, and how many of them were traced so far: an error names both.
    path: &'a Path,
    traced: usize,
}

impl<'a> Scenes<'a> {
    pub fn new(
        device: &'a Gpu,
        mesh: &'a Flattened<'a>,
        main: &'a Packed,
        rays: &'a Path,
    ) -> Result<Self> {
        let tracers =
            ByOrigin::new(main.origin(), AdaptiveTracer::new(device, Cow::Borrowed(main))?);
        Ok(Self { device, mesh, main, tracers, path: rays, traced: 0 })
    }

    /// Answers the next batch of rays, in their order.
    pub fn trace<A: Copy + Default>(
        &mut self,
        rows: &[Row],
        query: impl Fn(&Tracer, &[Ray]) -> Result<Vec<A>, Error>,
    ) -> Result<Vec<A>> {
        let rays = rows.iter().enumerate().map(|(index, row)| {
            let origin = self.main.origin_for([row[0], row[1], row[2]]);
            Ok((origin, self.ray(index, row, origin)?))
        });
        let pack = |origin| -> Result<_> {
            let packed = self.mesh.pack(self.main.options(), Some(origin))?;
            Ok(AdaptiveTracer::new(self.device, Cow::Owned(packed))?)
        };
        let answers = self.tracers.trace(self.traced, rays, pack, |tracer, rays| {
            query(&tracer.for_rays(rays.len() as u64)?, rays)
        })?;
        self.traced += rows.len();
        Ok(answers)
    }

    fn ray(&self, index: usize, row: &Row, origin: [f64; 3]) -> Result<Ray> {
        let [ox, oy, oz, dx, dy, dz, tmin, tmax] = *row;
        let ray = Ray::from_f64([ox, oy, oz], [dx, dy, dz], [tmin, tmax], origin);
        // Rounding must not turn a sound ray into one that nothing blocks.
        let is_sound = row[..6].iter().all(|x| x.is_finite()) && [dx, dy, dz] != [0.0; 3];
        ensure!(
            !is_sound || ray.with_range(0.0, 1.0).is_traceable(),
            "{}: ray {} (counting from 0) is beyond the range of 32-bit floats; give its \
             direction a length near 1, and start it nearer the mesh",
            self.path.display(),
            self.traced + index
        );
        Ok(ray)
    }
}
