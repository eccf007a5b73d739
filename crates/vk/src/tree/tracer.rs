//! Slices of rays in, answers out.

use super::job::TreeJob;
use super::launch::Query;
use super::scene::GpuScene;
use super::stream::Stream;
use crate::buffer::zeroed_vec;
use crate::{Counters, Device, Error, GpuRays};
use occlude_pack::{Hit, Ray, Scene};
use occlude_shaders::SpirvSet;

/// A scene on a device, which answers any number of rays in bounded memory. Any number of threads
/// can use it at once.
///
/// ```
/// use occlude_vk::pack::{Ray, Scene, Triangles};
/// use occlude_vk::{Device, Tracer};
///
/// let vertices = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
/// let scene = Scene::pack(&Triangles::indexed(&vertices, &[[0, 1, 2]])?, Default::default())?;
/// let tracer = Tracer::new(&Device::new()?, &scene)?;
/// let rays = [1.0, -1.0].map(|z| Ray::new([0.2, 0.2, 0.0], [0.0, 0.0, z]));
/// assert_eq!(tracer.occluded(&rays)?, [true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tracer {
    pub(crate) scene: GpuScene,
    occlusion: Stream<bool>,
    closest: Stream<Option<Hit>>,
}

impl Tracer {
    /// Uploads a scene.
    pub fn new(device: &Device, scene: &Scene) -> Result<Self, Error> {
        // SAFETY: these are the embedded programs.
        unsafe { Self::with_programs(device, scene, &SpirvSet::default()) }
    }

    /// The same, with freshly compiled programs in place of the embedded ones.
    ///
    /// # Safety
    /// The tree's programs in `programs` were compiled from this release's HLSL.
    #[doc(hidden)]
    pub unsafe fn with_programs(
        device: &Device,
        scene: &Scene,
        programs: &SpirvSet,
    ) -> Result<Self, Error> {
        Ok(Self {
            // SAFETY: the caller's promise.
            scene: unsafe { GpuScene::upload(device, scene, programs) }?,
            occlusion: Stream::new(Query::Occlusion),
            closest: Stream::new(Query::Closest),
        })
    }

    /// Whether each ray is blocked.
    pub fn occluded(&self, rays: &[Ray]) -> Result<Vec<bool>, Error> {
        let mut answers = zeroed_vec(rays.len())?;
        self.occluded_into(rays, &mut answers)?;
        Ok(answers)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn occluded_into(&self, rays: &[Ray], answers: &mut [bool]) -> Result<(), Error> {
        self.occlusion.trace(&self.scene, rays, answers)
    }

    /// Each ray's closest hit. The scene must have been packed with its triangle map.
    pub fn closest(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>, Error> {
        let mut hits = Vec::new();
        hits.try_reserve_exact(rays.len()).map_err(|_| Error::OUT_OF_HEAP)?;
        hits.resize(rays.len(), None);
        self.closest_into(rays, &mut hits)?;
        Ok(hits)
    }

    /// The same into a slice as long as `rays`. After an error its contents mean nothing.
    pub fn closest_into(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> Result<(), Error> {
        self.closest.trace(&self.scene, rays, hits)
    }

    /// A job that asks whether each ray is blocked.
    pub fn occlusion_job(&self, rays: &GpuRays) -> Result<TreeJob<bool>, Error> {
        TreeJob::new(&self.scene, Query::Occlusion, rays)
    }

    /// A job that finds each ray's closest hit.
    pub fn closest_job(&self, rays: &GpuRays) -> Result<TreeJob<Option<Hit>>, Error> {
        TreeJob::new(&self.scene, Query::Closest, rays)
    }

    /// A job that asks whether each ray is blocked as a user's own shader would: through the
    /// include, one ray a thread, with no knowledge of the scene's storage.
    #[doc(hidden)]
    pub fn include_job(&self, rays: &GpuRays) -> Result<TreeJob<bool>, Error> {
        TreeJob::new(&self.scene, Query::Include, rays)
    }

    /// A job that counts the work of each ray's occlusion query.
    #[doc(hidden)]
    pub fn counters_job(&self, rays: &GpuRays) -> Result<TreeJob<Counters>, Error> {
        TreeJob::new(&self.scene, Query::Counters, rays)
    }
}
