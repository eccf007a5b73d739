//! Keeps a scene's baker from call to call. Making one takes far longer than a bake of a few points.

use crate::boundary::abandonable;
use crate::error::Result;
use crate::geometry::Geometry;
use occlude_bake::{Baker, Surface, Up};
use occlude_pack::assembly::{Assembly, Shape};
use occlude_trace::Device;
use occlude_trace::backend::lock;
use std::sync::{Arc, Mutex};

self_cell::self_cell!(
    /// A surface, and its baker as the dependent.
    pub struct Prepared {
        owner: Surface<'static>,
        #[not_covariant]
        dependent: Baker,
    }
);

/// The last baker of one geometry, with its vertical. Clones share it.
#[derive(Clone, Default)]
pub struct LastBaker(Arc<Mutex<Option<Kept>>>);

type Kept = (Option<Up>, Arc<Prepared>);

impl LastBaker {
    pub fn get(
        &self,
        device: &Device,
        geometry: Arc<Geometry>,
        up: Option<Up>,
    ) -> Result<Arc<Prepared>> {
        if let Some((_, prepared)) = lock(&self.0).as_ref().filter(|kept| kept.0 == up) {
            return Ok(prepared.clone());
        }
        let surface = abandonable(move || {
            let assembly = geometry.assembly.clone();
            Ok(match geometry.is_instanced {
                // Context keeps its instances, where a mesh that gets values is flattened.
                true => Surface::with_context(Assembly::from(Shape::default()), [assembly]),
                false => Surface::with_context(assembly, []),
            }?)
        })?;
        let surface = surface.with_up(up.map(Up::axis));
        let prepared = Arc::new(Prepared::try_new(surface, |surface| Baker::new(device, surface))?);
        *lock(&self.0) = Some((up, prepared.clone()));
        Ok(prepared)
    }
}
