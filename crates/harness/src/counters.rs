//! The work that the BVH does for each ray, which no clock disturbs.

use crate::job::{BvhJob, Counters, Rehearsal};
use crate::prepared::PreparedScene;
use crate::rays::view;
use crate::{Bench, Error, Picture, Work};
use occlude_gpu::Gpu;
use occlude_pack::Ray;
use occlude_vk::{Buffer, Job, Tracer};

impl Bench<'_> {
    pub(crate) fn count_work(
        &self,
        scene: &PreparedScene,
        set: &str,
        rays: &Buffer,
    ) -> Result<Option<Work>, Error> {
        // NVIDIA's width, whatever the device, so that the figure is the same on all.
        const SUBGROUP: usize = 32;
        let Some(tracer) = scene.tracer() else { return Ok(None) };
        let traversals = count(&self.device, tracer, rays)?;
        let sum = |of: fn(&Counters) -> u32| {
            traversals.iter().map(|traversal| f64::from(of(traversal))).sum::<f64>()
        };
        let held = |lanes: &[Counters]| {
            lanes.len() as f64
                * f64::from(lanes.iter().map(|traversal| traversal.steps).fold(0, u32::max))
        };
        Ok(Some(Work {
            scene: scene.model.name.clone(),
            rays: set.into(),
            nodes: sum(|traversal| traversal.nodes) / traversals.len() as f64,
            quads: sum(|traversal| traversal.quads) / traversals.len() as f64,
            active_lanes: sum(|traversal| traversal.steps)
                / traversals.chunks(SUBGROUP).map(held).sum::<f64>().max(1.0),
        }))
    }

    /// The nodes and quads that each pixel's ray visits: black for none, through red and yellow,
    /// to white for 64 or more.
    pub(crate) fn heat_map(&self, scene: &PreparedScene) -> Result<Option<Picture>, Error> {
        const SIDE: usize = 512;
        const WHITE: f32 = 64.0;
        let Some(tracer) = scene.tracer() else { return Ok(None) };
        let traversals =
            count(&self.device, tracer, &self.device.upload(&view(scene.model, SIDE)?)?)?;
        let colour = |traversal: &Counters| {
            let heat = 3.0 * ((traversal.nodes + traversal.quads) as f32 / WHITE).sqrt();
            [0.0, 1.0, 2.0].map(|start| (255.0 * (heat - start)) as u8)
        };
        let name = format!("{}-heat", scene.model.name);
        Ok(Some(Picture::new(&name, SIDE as u32, traversals.iter().map(colour).collect())))
    }
}

fn count(device: &Gpu, tracer: &Tracer, rays: &Buffer) -> Result<Vec<Counters>, Error> {
    let job = |range| BvhJob::counters(device, tracer, &rays.slice_of::<Ray>(range)?);
    let job = Rehearsal::default().split(device, rays, job)?;
    job.time()?;
    Ok(job.answers()?)
}
