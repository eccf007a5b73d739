//! Looks at the torus from inside, where every ray must be blocked, and draws those that get out
//! in white: FP16 on the left, and 16-bit shared vertices on the right. An argument names the PNG.

use glam::Vec3;
use occlude_harness::{Model, Oracle};
use occlude_pack::flat::{Camera, Kernel, Packets};
use occlude_vk::{Device, FlatJob, Job};
use rayon::prelude::*;

const CAMERA: Camera = Camera { eye: [1.1, -0.1, -0.1], focal: 330.0, width: 480, height: 360 };
const GAP: [[u8; 3]; 8] = [[255; 3]; 8];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (device, torus) = (Device::new()?, Model::torus());
    let triangles = torus.triangles()?;
    let oracle = Oracle::new(&triangles);
    let shade = |pixel: u32| {
        let ray = CAMERA.ray(pixel % CAMERA.width, pixel / CAMERA.width);
        let facing = oracle.closest(&ray).map_or(0.0, |hit| {
            let [a, b, c] = torus.indices[hit.triangle as usize]
                .map(|i| Vec3::from(torus.vertices[i as usize]));
            (b - a).cross(c - a).normalize().dot(Vec3::new(0.48, 0.6, 0.64)) / 2.0 + 0.5
        });
        [45.0, 70.0, 110.0].map(|tint| (tint * (0.2 + facing)) as u8)
    };
    let shaded: Vec<[u8; 3]> =
        (0..CAMERA.width * CAMERA.height).into_par_iter().map(shade).collect();

    let mut halves: Vec<Vec<[u8; 3]>> = vec![];
    for name in ["barycentric-x4-f16-tbuffer", "watertight-x4-q16-tbuffer"] {
        let kernel = Kernel::named(name).ok_or("no such kernel")?;
        let job =
            FlatJob::new(&device, &kernel, &Packets::pack(&triangles, kernel.layout)?, CAMERA)?;
        job.time()?;
        let blocked = job.answers()?;
        println!(
            "{name} lets out {} of {} rays",
            blocked.iter().filter(|&&it| !it).count(),
            blocked.len()
        );
        halves.push(
            blocked
                .iter()
                .zip(&shaded)
                .map(|(&blocked, &wall)| if blocked { wall } else { [255; 3] })
                .collect(),
        );
    }

    if let Some(file) = std::env::args_os().nth(1) {
        let [left, right] = [0, 1].map(|half| halves[half].chunks(CAMERA.width as usize));
        let rows = left.zip(right).map(|(left, right)| [left, &GAP, right].concat());
        let size = [2 * CAMERA.width + GAP.len() as u32, CAMERA.height];
        occlude_mesh::write_png(file, size, &Vec::from_iter(rows.flatten()))?;
    }
    Ok(())
}
