//! The work that the tree does for each ray, which no clock disturbs.

use crate::check::Trial;
use crate::entrant::Field;
use crate::job::{BvhJob, Counters, Rehearsed};
use crate::rays::view;
use crate::{Bench, Error, Picture, Work};
use occlude_vk::{Buffer, Device, Job, Tracer};

impl Bench<'_> {
    pub(crate) fn count_work(&self, field: &Field, trial: &Trial) -> Result<Option<Work>, Error> {
        // NVIDIA's width, whatever the device, so that the figure is the same on all.
        const SUBGROUP: usize = 32;
        let Some(tracer) = field.tracer() else { return Ok(None) };
        let walks = count(self.device, tracer, &trial.on_device)?;
        let sum =
            |of: fn(&Counters) -> u32| walks.iter().map(|walk| f64::from(of(walk))).sum::<f64>();
        let held = |lanes: &[Counters]| {
            lanes.len() as f64 * f64::from(lanes.iter().map(|walk| walk.steps).fold(0, u32::max))
        };
        Ok(Some(Work {
            scene: field.model.name.clone(),
            rays: trial.name.clone(),
            nodes: sum(|walk| walk.nodes) / walks.len() as f64,
            quads: sum(|walk| walk.quads) / walks.len() as f64,
            active_lanes: sum(|walk| walk.steps)
                / walks.chunks(SUBGROUP).map(held).sum::<f64>().max(1.0),
        }))
    }

    /// The nodes and quads that each pixel's ray visits: black for none, through red and yellow,
    /// to white for 64 or more.
    pub(crate) fn heat_map(&self, field: &Field) -> Result<Option<Picture>, Error> {
        const SIDE: usize = 512;
        const WHITE: f32 = 64.0;
        let Some(tracer) = field.tracer() else { return Ok(None) };
        let walks = count(self.device, tracer, &self.device.upload(&view(field.model, SIDE)?)?)?;
        let colour = |walk: &Counters| {
            let heat = 3.0 * ((walk.nodes + walk.quads) as f32 / WHITE).sqrt();
            [0.0, 1.0, 2.0].map(|start| (255.0 * (heat - start)) as u8)
        };
        let name = format!("{}-heat", field.model.name);
        Ok(Some(Picture::new(&name, SIDE as u32, walks.iter().map(colour).collect())))
    }
}

fn count(device: &Device, tracer: &Tracer, rays: &Buffer) -> Result<Vec<Counters>, Error> {
    let job = Rehearsed::new(device, rays, |rays| BvhJob::counters(device, tracer, rays))?;
    job.time()?;
    Ok(job.answers()?)
}
