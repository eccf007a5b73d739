//! A mesh on the device, packed about each origin that its rays need. Nearly always that is one.

use anyhow::{Result, ensure};
use occlude_pack::Ray;
use occlude_pack::assembly::{Flattened, Packed};
use occlude_vk::{AdaptiveTracer, Device, Error, Tracer};
use std::borrow::Cow;
use std::path::Path;

/// The columns `ox oy oz dx dy dz tmin tmax`, in the mesh's own coordinates.
type Row = [f64; 8];

pub struct Scenes<'a> {
    device: &'a Device,
    mesh: &'a Flattened<'a>,
    main: &'a Packed,
    /// That of the main scene first.
    tracers: Vec<AdaptiveTracer<'a>>,
    /// The file of the rays, and how many of them were traced so far: an error names both.
    path: &'a Path,
    traced: usize,
}

impl<'a> Scenes<'a> {
    pub fn new(
        device: &'a Device,
        mesh: &'a Flattened<'a>,
        main: &'a Packed,
        rays: &'a Path,
    ) -> Result<Self> {
        let tracers = vec![AdaptiveTracer::new(device, Cow::Borrowed(main))?];
        Ok(Self { device, mesh, main, tracers, path: rays, traced: 0 })
    }

    /// Answers the next batch of rays, in their order.
    pub fn trace<A: Copy + Default>(
        &mut self,
        rows: &[Row],
        query: impl Fn(&Tracer, &[Ray]) -> Result<Vec<A>, Error>,
    ) -> Result<Vec<A>> {
        let mut groups: Vec<(Vec<Ray>, Vec<usize>)> = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let origin = self.main.origin_for([row[0], row[1], row[2]]);
            let scene = self.scene_about(origin)?;
            groups.resize_with(self.tracers.len(), Default::default);
            groups[scene].0.push(self.ray(index, row, origin)?);
            groups[scene].1.push(index);
        }
        let mut answers = vec![A::default(); rows.len()];
        for ((rays, indices), tracer) in groups.iter().zip(&self.tracers) {
            let tracer = tracer.for_rays(rays.len() as u64)?;
            let found = query(&tracer, rays).map_err(|error| match error {
                Error::Unfinished { ray } => Error::Unfinished { ray: self.traced + indices[ray] },
                other => other,
            })?;
            indices.iter().zip(found).for_each(|(&index, answer)| answers[index] = answer);
        }
        self.traced += rows.len();
        Ok(answers)
    }

    fn scene_about(&mut self, origin: [f64; 3]) -> Result<usize> {
        if let Some(known) = self.tracers.iter().position(|it| it.packed().origin() == origin) {
            return Ok(known);
        }
        let packed = self.mesh.pack(self.main.options(), Some(origin))?;
        self.tracers.push(AdaptiveTracer::new(self.device, Cow::Owned(packed))?);
        Ok(self.tracers.len() - 1)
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
