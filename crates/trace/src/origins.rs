//! One scene, packed about each local origin that its rays need. Nearly always that is one.

use crate::Error;
use crate::backend::lock;
use occlude_pack::Ray;
use std::sync::{Arc, Mutex};

/// The tracers of an `f64` scene whose clusters may lie too far apart for one local origin.
#[derive(Debug)]
pub struct ByOrigin<T>(Mutex<Vec<([f64; 3], Arc<T>)>>);

impl<T> ByOrigin<T> {
    /// Starts with the scene that was packed about `origin`.
    pub fn new(origin: [f64; 3], tracer: T) -> Self {
        Self(Mutex::new(vec![(origin, Arc::new(tracer))]))
    }

    /// Answers rays in their order. Each comes with the origin that it needs, and is relative to it.
    ///
    /// `pack` gives the scene about an origin, which is then kept. [`Error::Unfinished`] counts the rays
    /// from `first`.
    pub fn trace<A: Copy + Default, E: From<Error>>(
        &self,
        first: usize,
        rays: impl Iterator<Item = Result<([f64; 3], Ray), E>>,
        pack: impl Fn([f64; 3]) -> Result<T, E>,
        query: impl Fn(&T, &[Ray]) -> Result<Vec<A>, Error>,
    ) -> Result<Vec<A>, E> {
        let mut groups: Vec<([f64; 3], Vec<Ray>, Vec<usize>)> = Vec::new();
        for (index, ray) in rays.enumerate() {
            let (origin, ray) = ray?;
            let group = groups.iter().position(|group| group.0 == origin).unwrap_or_else(|| {
                groups.push((origin, Vec::new(), Vec::new()));
                groups.len() - 1
            });
            groups[group].1.push(ray);
            groups[group].2.push(index);
        }
        let mut answers = vec![A::default(); groups.iter().map(|group| group.1.len()).sum()];
        for (origin, rays, indices) in groups {
            let found =
                query(&*self.about(origin, &pack)?, &rays).map_err(|error| match error {
                    Error::Unfinished { ray } => Error::Unfinished { ray: first + indices[ray] },
                    other => other,
                })?;
            indices.into_iter().zip(found).for_each(|(index, answer)| answers[index] = answer);
        }
        Ok(answers)
    }

    fn about<E>(
        &self,
        origin: [f64; 3],
        pack: impl Fn([f64; 3]) -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let find = |tracers: &[([f64; 3], Arc<T>)]| {
            tracers.iter().find(|(own, _)| *own == origin).map(|(_, known)| known.clone())
        };
        if let Some(known) = find(&lock(&self.0)) {
            return Ok(known);
        }
        // The lock is free meanwhile, since a thread that packs may steal a job that takes it.
        let (packed, mut tracers) = (Arc::new(pack(origin)?), lock(&self.0));
        Ok(find(&tracers).unwrap_or_else(|| {
            tracers.push((origin, packed.clone()));
            packed
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lock_is_free_while_it_packs_and_the_first_scene_to_arrive_is_kept() {
        let (scenes, far) = (ByOrigin::new([0.0; 3], "main"), [1e6; 3]);
        let slow = |_| {
            assert!(scenes.0.try_lock().is_ok());
            scenes.about(far, |_| Ok::<_, Error>("first")).map(|_| "second")
        };
        assert_eq!(scenes.about(far, slow), Ok("first".into()));
    }
}
