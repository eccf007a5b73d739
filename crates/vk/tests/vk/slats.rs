//! A mesh in which each ray has one triangle that alone can block it.

use occlude_vk::pack::{Indices, Positions, Ray, Scene, SceneOptions, Storage, Triangles};

/// Triangle `i` has its right angle at `(i, 0, 1)` and sides of 1 along X and Y.
pub struct Slats(Vec<[f32; 3]>);

impl Slats {
    pub fn new(count: usize) -> Self {
        let slat = |x: f32| [[x, 0.0, 1.0], [x + 1.0, 0.0, 1.0], [x, 1.0, 1.0]];
        Self((0..count).flat_map(|i| slat(i as f32)).collect())
    }

    pub fn triangles(&self) -> Triangles<'_> {
        Triangles::new(Positions::F32(&self.0), Indices::None).unwrap()
    }

    pub fn scene(&self, storage: Storage) -> Scene {
        Scene::pack(&self.triangles(), SceneOptions { storage, triangle_map: true }).unwrap()
    }

    /// The triangle that ray `i` meets: the last, then all over, and none for two rays in seven.
    pub fn target(&self, ray: usize) -> Option<usize> {
        let count = self.0.len() / 3;
        (count > 0 && ray % 7 < 5).then(|| count - 1 - ray * 7919 % count)
    }

    /// Rays, and whether each is blocked.
    pub fn rays(&self, count: usize) -> (Vec<Ray>, Vec<bool>) {
        let ray = |target: Option<usize>| {
            let x = target.map_or(-1.0, |triangle| triangle as f32 + 0.25);
            (Ray::new([x, 0.5, 0.0], [0.0, 0.0, 1.0]), target.is_some())
        };
        (0..count).map(|i| ray(self.target(i))).unzip()
    }
}
