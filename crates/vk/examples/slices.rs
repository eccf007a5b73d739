//! A mesh and a slice of rays in, answers out, with no Vulkan in sight.

use occlude_vk::pack::{Ray, Scene, SceneOptions, Triangles};
use occlude_vk::{Device, Tracer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let roof = [[-1.0, 2.0, -1.0], [1.0, 2.0, -1.0], [1.0, 2.0, 1.0], [-1.0, 2.0, 1.0]];
    let triangles = Triangles::indexed(&roof, &[[0, 1, 2], [0, 2, 3]])?;
    let tracer = Tracer::new(&Device::new()?, &Scene::pack(&triangles, SceneOptions::default())?)?;

    let rays = [0.5, 1.5].map(|x| Ray::new([x, 0.0, 0.0], [0.0, 1.0, 0.0]));
    let (blocked, hits) = (tracer.occluded(&rays)?, tracer.closest(&rays)?);
    println!("blocked: {blocked:?}\nclosest: {hits:?}");
    assert_eq!(blocked, [true, false]);
    assert_eq!(hits[0].map(|hit| hit.triangle), Some(0));
    Ok(())
}
