//! What the benchmarks need of a WebGPU runtime, so that this crate depends on none.

use occlude_pack::{Ray, Scene};
use occlude_vk::{Error, Job};
use std::any::Any;

/// Whatever a runtime makes of a scene or of rays, which only it reads.
pub type Uploaded = Box<dyn Any + Send + Sync>;

/// Runs the WGSL's any-hit query on the benchmark's GPU, with one ray to a thread.
pub trait WgslRuntime: Send + Sync {
    /// Names for other ways to run it. Each is timed too, as `tree-wgsl@name`.
    fn variants(&self) -> Vec<String>;

    /// Uploads a scene, for all variants.
    fn upload_scene(&self, scene: &Scene) -> Result<Uploaded, Error>;

    /// Uploads rays, for all variants.
    fn upload_rays(&self, rays: &[Ray]) -> Result<Uploaded, Error>;

    /// The trace of those rays in that scene, by the variant of this name or else as by default.
    fn job(
        &self,
        variant: Option<&str>,
        scene: &Uploaded,
        rays: &Uploaded,
    ) -> Result<Box<dyn Job<Answer = bool> + Send>, Error>;
}
