//! Scenes that are made on the device, and the time that it takes beside the driver's.

use crate::repeatable::Repeatable;
use crate::timing::{Schedule, Timed};
use crate::{Bench, BuildTime, Error, Model, Timing};
use glam::Vec3;
use occlude_pack::{validate, validate_instanced};
use occlude_peer::PeerBuild;
use occlude_vk::{Buffer, CommandList, DynamicScene, Tracer};
use std::time::Duration;

impl Bench<'_> {
    /// If `refitted`, the BVH is built for a bent pose, and then refitted to the model. Its
    /// bytes are validated.
    pub(crate) fn built_on_device(&self, model: &Model, refitted: bool) -> Result<Tracer, Error> {
        let (scene, positions) = self.dynamic(model)?;
        if refitted {
            scene.rebuild(&self.positions(&bent(model))?)?;
            let mut list = CommandList::new();
            scene.record_refit(&mut list, &positions)?;
            self.device.execute(list)?;
        }
        let (bytes, mesh) = (self.device.download(scene.tracer().buffer())?, &model.triangles()?);
        match model.is_instanced() {
            true => validate_instanced(&bytes, &[mesh.into()], &model.instances),
            false => validate(&bytes, mesh),
        }
        .map_err(|why| Error::InvalidBvh(model.name.clone(), why))?;
        Ok(scene.tracer().clone())
    }

    /// Times the build and the refit of a mesh, or of an instanced scene's top level.
    pub(crate) fn time_builds(
        &self,
        model: &Model,
        schedule: Schedule,
    ) -> Result<Vec<BuildTime>, Error> {
        let (device, (scene, positions)) = (&self.device, self.dynamic(model)?);
        let (mut builders, mut jobs) = (vec![("occlude", scene.scratch_bytes())], vec![]);
        for record in [DynamicScene::record_build, DynamicScene::record_refit] {
            let mut list = CommandList::new();
            record(&scene, &mut list, &positions)?;
            let work = Repeatable::new(device, list)?;
            jobs.push(timed(move || work.time())?);
        }
        if let Ok(device) = self.ray_tracer() {
            for refits in [false, true] {
                let job = PeerBuild::new(device, &model.triangles()?, &model.instances, refits)?;
                builders.extend((!refits).then(|| ("driver", job.scratch_bytes())));
                jobs.push(timed(move || job.time())?);
            }
        }
        // The device has idled while the host made the scenes.
        schedule.warm_up(&mut jobs, || ())?;
        let timings = schedule.measure(&mut jobs)?;
        let primitives =
            if model.is_instanced() { model.instances.len() } else { model.indices.len() };
        let entry =
            |((builder, scratch_bytes), &[build, refit]): ((&str, u64), &[Timing; 2])| BuildTime {
                builder: builder.into(),
                scene: model.name.clone(),
                primitives: primitives as u64,
                build,
                refit,
                scratch_bytes,
            };
        Ok(builders.into_iter().zip(timings.as_chunks::<2>().0).map(entry).collect())
    }

    fn dynamic(&self, model: &Model) -> Result<(DynamicScene, Buffer), Error> {
        let (device, positions) = (&self.device, self.positions(model)?);
        let scene = if model.is_instanced() {
            DynamicScene::instances(device, &model.pack(Default::default())?)?
        } else {
            let indices = device.upload(&model.indices)?;
            DynamicScene::mesh(device, &positions, Some(&indices), Default::default())?
        };
        Ok((scene, positions))
    }

    fn positions(&self, model: &Model) -> Result<Buffer, Error> {
        let transforms = Vec::from_iter(model.instances.iter().map(|it| it.transform));
        Ok(match model.is_instanced() {
            true => self.device.upload(&transforms)?,
            false => self.device.upload(&model.vertices)?,
        })
    }
}

fn timed<'a>(
    run: impl Fn() -> Result<Duration, occlude_vk::Error> + Send + 'a,
) -> Result<Timed<'a>, Error> {
    Ok(Timed { first: run()?, again: Box::new(move || Ok(run()?)) })
}

/// Each vertex, or each instance, moved along a wave by up to a twentieth of their spread.
fn bent(model: &Model) -> Model {
    let mut bent = model.clone();
    let mut places: Vec<[&mut f32; 3]> = match model.is_instanced() {
        true => bent
            .instances
            .iter_mut()
            .map(|it| it.transform.each_mut().map(|row| &mut row[3]))
            .collect(),
        false => bent.vertices.iter_mut().map(|it| it.each_mut()).collect(),
    };
    let point = |place: &[&mut f32; 3]| Vec3::from(place.each_ref().map(|it| **it));
    let [min, max] = [Vec3::min, Vec3::max]
        .map(|pick| places.iter().map(point).reduce(pick).unwrap_or_default());
    let spread = (max - min).max_element().max(f32::MIN_POSITIVE);
    for place in &mut places {
        let phase = (point(place) - min) / spread * 3.0;
        (0..3).for_each(|axis| *place[axis] += phase[(axis + 1) % 3].sin() * spread / 20.0);
    }
    bent
}
