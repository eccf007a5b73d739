//! Measures a vertex bake against ambient occlusion that is traced for each pixel.
//!
//! It reads the PLY file that `occlude bake` wrote, and shares no code with the bake: its rays are
//! random, are made on the CPU, and leave from the side that the camera sees.
//!
//! ```sh
//! cargo run --release --example quality -- measure baked.ply --eye -75,14,-2 --look-at 40,25,-2 --fov 70
//! cargo run --release --example quality -- flip model.ply flipped.ply
//! ```

use anyhow::{Context, Result, ensure};
use clap::Parser;
use glam::{Vec2, Vec3};
use occlude_mesh::{Mesh, write_png};
use occlude_pack::{Hit, Indices, Positions, Ray, Scene, Triangles};
use occlude_vk::{Device, Tracer};
use rayon::prelude::*;
use std::path::PathBuf;

#[derive(Parser)]
enum Command {
    /// Prints the share of visible pixels that are over 0.3 too dark or bright, and the mean error
    Measure(Measure),
    /// Writes a PLY file with a quarter of the mesh's triangles flipped, the same ones each time
    Flip { mesh: PathBuf, output: PathBuf },
}

#[derive(clap::Args)]
struct Measure {
    baked: PathBuf,
    /// The camera, with Y up [default: eight views from outside, one in each octant]
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, requires = "look_at")]
    eye: Vec<f32>,
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    look_at: Vec<f32>,
    /// The horizontal field of view in degrees
    #[arg(long, default_value_t = 50.0)]
    fov: f32,
    /// The width of a view. Its height is three quarters of that
    #[arg(long, default_value_t = 640)]
    width: usize,
    /// Rays for each pixel. Their length is a tenth of the diagonal
    #[arg(long, default_value_t = 256)]
    rays: usize,
    /// A PNG file for the first view: the bake, the reference, and the errors (red is too dark)
    #[arg(long)]
    picture: Option<PathBuf>,
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Measure(measure) => measure.run(),
        Command::Flip { mesh, output } => {
            let (mut mesh, mut random) = (Mesh::read(mesh)?, fastrand::Rng::with_seed(1));
            mesh.triangles.iter_mut().filter(|_| random.u8(..4) == 0).for_each(|t| t.swap(1, 2));
            Ok(mesh.write_shaded(output, &vec![1.0; mesh.positions.len()], 1.0)?)
        }
    }
}

impl Measure {
    fn run(&self) -> Result<()> {
        let mesh = Mesh::read(&self.baked)?;
        let values = qualities(&std::fs::read(&self.baked)?, &mesh)?;
        let indices = Indices::U32(mesh.triangles.as_flattened());
        let triangles = Triangles::new(Positions::F64(&mesh.positions), indices)?;
        let tracer = Tracer::new(&Device::new()?, &Scene::pack(&triangles, Default::default())?)?;
        let [min, max] = triangles.bounds().context("no triangles")?.map(Vec3::from);
        let (middle, diagonal) = (min.midpoint(max), min.distance(max));
        let origin = glam::DVec3::from(triangles.origin()).as_vec3();
        let views: Vec<_> = match (&self.eye[..], &self.look_at[..]) {
            (eye @ [_, _, _], at @ [_, _, _]) => {
                vec![[eye, at].map(|v| Vec3::from_slice(v) - origin)]
            }
            _ => {
                let octant =
                    |i: u8| Vec3::from([1, 2, 4].map(|bit| if i & bit == 0 { 1.0 } else { -1.0 }));
                (0..8).map(|i| [middle + 0.8 * diagonal * octant(i), middle]).collect()
            }
        };

        // Each pixel's baked and true value.
        let mut pixels = Vec::new();
        for view in views {
            let rays = self.camera_rays(view);
            for (row, rays) in rays.chunks(self.width).enumerate() {
                let hits = tracer.closest(rays)?;
                let corners = |hit: &Hit| mesh.triangles[hit.triangle as usize].map(|i| i as usize);
                let seen = rays.par_iter().zip(&hits).enumerate().filter_map(|(x, (ray, hit))| {
                    let triangle = corners(hit.as_ref()?).map(|i| triangles.vertices()[i]);
                    Some(self.hemisphere(
                        ray,
                        (*hit)?,
                        triangle,
                        diagonal / 10.0,
                        row * self.width + x,
                    ))
                });
                let blocked = tracer.occluded(&seen.flatten_iter().collect::<Vec<_>>())?;
                let mut blocked = blocked.chunks(self.rays);
                pixels.extend(hits.iter().map(|hit| {
                    let baked = weights(hit.as_ref()?)
                        .dot(corners(hit.as_ref()?).map(|i| values[i]).into());
                    let open = blocked.next()?.iter().filter(|&&blocked| !blocked).count();
                    Some([baked, open as f32 / self.rays as f32])
                }));
            }
        }

        let errors: Vec<_> =
            pixels.iter().flatten().map(|[baked, truth]| f64::from(baked - truth)).collect();
        let mean =
            |of: fn(f64) -> f64| errors.iter().map(|&e| of(e)).sum::<f64>() / errors.len() as f64;
        println!(
            "{}: {} pixels, {:.2}% too dark, {:.2}% too bright, mean error {:.3}",
            self.baked.display(),
            errors.len(),
            100.0 * mean(|error| f64::from(error < -0.3)),
            100.0 * mean(|error| f64::from(error > 0.3)),
            mean(f64::abs),
        );
        self.picture.iter().try_for_each(|path| self.draw(path, &pixels))
    }

    fn height(&self) -> usize {
        self.width * 3 / 4
    }

    fn camera_rays(&self, [eye, target]: [Vec3; 2]) -> Vec<Ray> {
        let forward = (target - eye).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let size = Vec2::new(self.width as f32, self.height() as f32);
        let ray = |pixel: usize| {
            let place = Vec2::new((pixel % self.width) as f32, (pixel / self.width) as f32) + 0.5;
            let slope = (2.0 * place - size) / size.x * (self.fov.to_radians() / 2.0).tan();
            Ray::new(
                eye.into(),
                (forward + slope.x * right + slope.y * forward.cross(right)).into(),
            )
        };
        (0..self.width * self.height()).map(ray).collect()
    }

    /// Cosine-weighted rays: the normal plus a random unit vector.
    fn hemisphere(
        &self,
        ray: &Ray,
        hit: Hit,
        triangle: [[f32; 3]; 3],
        length: f32,
        seed: usize,
    ) -> Vec<Ray> {
        let [a, b, c] = triangle.map(Vec3::from);
        let normal = (b - a).cross(c - a).normalize_or(Vec3::Y);
        let normal = -normal * normal.dot(ray.direction.into()).signum();
        let position = glam::Mat3::from_cols(a, b, c) * weights(&hit);
        let origin = Ray::new(position.into(), normal.into()).lifted(triangle, 0.0).origin;
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let ray = |_| {
            let z = 2.0 * random.f32() - 1.0;
            let around =
                Vec2::from_angle(std::f32::consts::TAU * random.f32()) * (1.0 - z * z).sqrt();
            Ray::new(origin, (normal + around.extend(z)).normalize_or(normal).into())
                .with_range(0.0, length)
        };
        (0..self.rays).map(ray).collect()
    }

    fn draw(&self, path: &PathBuf, pixels: &[Option<[f32; 2]>]) -> Result<()> {
        let byte = |value: f32| (255.0 * value) as u8;
        let colour = |panel, [baked, truth]: [f32; 2]| match (panel, baked - truth) {
            (0, _) => [byte(baked); 3],
            (1, _) => [byte(truth); 3],
            (_, ..-0.3) => [255, 0, 0],
            (_, 0.3..) => [0, 80, 255],
            (_, error) => [byte(1.0 - 2.0 * error.abs()); 3],
        };
        let rows = pixels.chunks(self.width).take(self.height());
        let panels = rows
            .flat_map(|row| (0..3).flat_map(move |panel| row.iter().map(move |at| (panel, at))));
        let picture: Vec<_> =
            panels.map(|(panel, at)| at.map_or([188, 212, 240], |at| colour(panel, at))).collect();
        Ok(write_png(path, [3 * self.width, self.height()].map(|side| side as u32), &picture)?)
    }
}

fn weights(&Hit { barycentrics: [u, v], .. }: &Hit) -> Vec3 {
    Vec3::new(1.0 - u - v, u, v)
}

/// The `quality` of each vertex, which `occlude bake` writes as its last four bytes.
fn qualities(file: &[u8], mesh: &Mesh) -> Result<Vec<f32>> {
    const END: &[u8] = b"end_header\n";
    const FACE_BYTES: usize = 13;
    let header = file.windows(END.len()).position(|at| at == END).context("no PLY header")?;
    let is_baked = String::from_utf8_lossy(&file[..header]).contains("float quality\nelement face");
    ensure!(is_baked && !mesh.triangles.is_empty(), "it is no mesh that `occlude bake` wrote");
    let vertices = &file[header + END.len()..file.len() - FACE_BYTES * mesh.triangles.len()];
    let rows = vertices.chunks(vertices.len() / mesh.positions.len());
    Ok(rows.filter_map(|row| Some(f32::from_le_bytes(*row.last_chunk()?))).collect())
}
