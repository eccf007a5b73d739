//! The meshes that benchmarks run on.

use crate::transform::{from_parts, world_aabb};
use crate::{Error, Oracle};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use occlude_pack::{Instance, Scene, SceneOptions, Triangles};
use std::f64::consts::{PI, TAU};

/// A named mesh in `f32`, alone or in instances.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// What reports call it.
    pub name: String,
    /// The positions.
    pub vertices: Vec<[f32; 3]>,
    /// Each triangle's indices into `vertices`.
    pub indices: Vec<[u32; 3]>,
    /// What was subtracted from the positions, and is from a user's rays.
    pub origin: [f64; 3],
    /// The mesh's instances, which all name mesh 0. Without any, the scene is the mesh itself.
    pub instances: Vec<Instance>,
}

impl Model {
    /// A copy of a checked mesh, relative to [`Triangles::origin`].
    pub fn new(name: impl Into<String>, triangles: &Triangles) -> Self {
        let (vertices, indices) = (triangles.vertices().into(), triangles.indices().into());
        Self { name: name.into(), vertices, indices, origin: triangles.origin(), instances: vec![] }
    }

    /// The mesh as the packers take it.
    pub fn triangles(&self) -> Result<Triangles<'_>, Error> {
        Ok(Triangles::indexed(&self.vertices, &self.indices)?)
    }

    /// Whether the scene is made of instances.
    pub fn is_instanced(&self) -> bool {
        !self.instances.is_empty()
    }

    /// The scene, packed.
    pub fn pack(&self, options: SceneOptions) -> Result<Scene, Error> {
        let triangles = &self.triangles()?;
        Ok(match self.is_instanced() {
            true => Scene::instanced(&[triangles.into()], &self.instances, options)?,
            false => Scene::pack(triangles, options)?,
        })
    }

    /// The scene's oracle.
    pub fn oracle(&self) -> Result<Oracle, Error> {
        match self.is_instanced() {
            true => Oracle::instanced(&[&self.triangles()?], &self.instances),
            false => Ok(Oracle::new(&self.triangles()?)),
        }
    }

    /// The article's torus: 256 triangles, radii 1 and 0.4, turned 0.7 rad about X.
    pub fn torus() -> Self {
        let tilt = DQuat::from_rotation_x(0.7);
        Self::wrapped_grid("torus", [16, 8], |ring, tube| {
            let radius = 1.0 + 0.4 * tube.cos();
            tilt * DVec3::new(radius * ring.cos(), radius * ring.sin(), 0.4 * tube.sin())
        })
    }

    /// A closed, bumpy ring of `4 * steps * steps` triangles, whose shape follows the seed.
    pub fn blob(steps: u32, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let waves = [2.0, 5.0, 11.0, 23.0].map(|rate| (rate, rng.f64() * TAU, rng.f64() * TAU));
        Self::wrapped_grid("blob", [2 * steps, steps], |ring, tube| {
            let wave = |&(rate, a, b): &(f64, f64, f64)| {
                (rate * ring + a).sin() * (rate * tube + b).sin() / rate
            };
            let thickness = 0.5 + 0.4 * waves.iter().map(wave).sum::<f64>();
            let radius = 1.0 + thickness * tube.cos();
            DVec3::new(radius * ring.cos(), -thickness * tube.sin(), radius * ring.sin())
        })
    }

    /// An interior: rows of small objects under a gallery, among a few large walls.
    pub fn hall() -> Self {
        let mut hall = Self { name: "hall".into(), ..Self::default() };
        // A square ring of square section that faces inwards: a floor, walls and a roof with an opening.
        let shell = Self::wrapped_grid("", [4, 4], |ring, tube| {
            let (ring, tube) = (ring + PI / 4.0, tube + PI / 4.0);
            let radius = 20.0 - 20.0 * tube.cos();
            DVec3::new(2.0 * radius * ring.cos(), -8.0 * tube.sin(), radius * ring.sin())
        });
        hall.append(&shell, DAffine3::IDENTITY);
        let mut rng = fastrand::Rng::with_seed(1);
        for seed in 0..96 {
            let [x, z, size, angle] = [(); 4].map(|()| rng.f64());
            let place = DAffine3::from_scale_rotation_translation(
                DVec3::splat(0.3 + 2.0 * size),
                DQuat::from_rotation_z(angle * PI),
                DVec3::new(88.0 * x - 44.0, -3.0, 40.0 * z - 20.0),
            );
            hall.append(&Self::blob(24, seed), place);
        }
        hall
    }

    /// Hollow pipes at every angle, cut as CAD programs do: each triangle of a wall runs its length.
    pub fn pipes(count: u32) -> Self {
        let pipe = Self::wrapped_grid("", [32, 4], |around, profile| {
            let profile = profile + PI / 4.0;
            let radius = 0.35 + 0.05 * profile.cos().signum();
            DVec3::new(radius * around.cos(), radius * around.sin(), 10.0 * profile.sin().signum())
        });
        let mut pipes = Self { name: "pipes".into(), ..Self::default() };
        let (side, mut rng) = (8.0 * f64::from(count).cbrt(), fastrand::Rng::with_seed(1));
        for _ in 0..count {
            let [x, y, z, turn, height] = [(); 5].map(|()| rng.f64());
            let tilt = DQuat::from_rotation_z(turn * TAU) * DQuat::from_rotation_x(height.acos());
            let place = DAffine3::from_rotation_translation(tilt, side * DVec3::new(x, y, z));
            pipes.append(&pipe, place);
        }
        pipes
    }

    /// The generated scenes that the suite runs when it is given no mesh.
    pub fn stand_ins() -> Result<Vec<Self>, Error> {
        let (tiled, instanced) = (Self::blob(64, 1).tiled(4)?, Self::blob(32, 2).instanced(1000)?);
        Ok(vec![Self::blob(128, 0), Self::hall(), tiled, instanced])
    }

    /// `count` instances of the mesh, centred, on a square grid in XZ that is spaced at the mesh's
    /// diagonal. Each is turned at random about Y, and scaled by 0.5 to 1.5.
    pub fn instanced(&self, count: u32) -> Result<Self, Error> {
        let [min, max] = self.mesh_bounds()?;
        let name = format!("{}×{count}-instanced", self.name);
        let mut field = self.transformed(name, DAffine3::from_translation(-min.midpoint(max)));
        let (side, mut rng) = (f64::from(count).sqrt().ceil() as u32, fastrand::Rng::with_seed(1));
        let place = |step: u32| (f64::from(step) - f64::from(side - 1) / 2.0) * min.distance(max);
        let instance = |index: u32| {
            let linear = DMat3::from_rotation_y(rng.f64() * TAU) * (0.5 + rng.f64());
            let shift = DVec3::new(place(index % side), 0.0, place(index / side));
            Instance::new(0, from_parts(linear, shift))
        };
        (field.instances.try_reserve_exact(count as usize))
            .map_err(|_| occlude_vk::Error::OutOfMemory("the host's heap"))?;
        field.instances.extend((0..count).map(instance));
        Ok(Self { origin: [0.0; 3], ..field })
    }

    /// A grid of `side`³ copies of the mesh as one mesh, spaced at 0.9 of the extent on each axis.
    pub fn tiled(&self, side: u32) -> Result<Self, Error> {
        let copies = side
            .checked_pow(3)
            .filter(|&n| u32::try_from(self.vertices.len() as u64 * u64::from(n)).is_ok())
            .ok_or_else(|| Error::TooManyCopies(self.name.clone()))?;
        let [min, max] = self.mesh_bounds()?;
        let name = format!("{}×{copies}", self.name);
        let mut grid = Self { name, origin: self.origin, ..Self::default() };
        for copy in 0..copies {
            let cell = glam::uvec3(copy / (side * side), copy / side % side, copy % side);
            grid.append(self, DAffine3::from_translation(cell.as_dvec3() * 0.9 * (max - min)));
        }
        Ok(grid)
    }

    /// Numbers those that share a name, as files in two folders can. Results are told apart by name.
    pub fn named_apart(mut models: Vec<Self>) -> Vec<Self> {
        for later in 1..models.len() {
            while models[..later].iter().any(|earlier| earlier.name == models[later].name) {
                models[later].name += &format!("-{}", later + 1);
            }
        }
        models
    }

    /// A copy of the mesh turned about an oblique axis, so that no wall stays parallel to an axis.
    pub fn rotated(&self) -> Self {
        let turn = DAffine3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        self.transformed(format!("{}-rotated", self.name), turn)
    }

    /// A copy of the mesh about a thousand times its size from the origin, rounded there to `f32`.
    pub fn far(&self) -> Result<Self, Error> {
        let [min, max] = self.mesh_bounds()?;
        let offset = DVec3::new(1000.0, -700.0, 300.0) * (max - min).max_element();
        Ok(self.transformed(format!("{}-far", self.name), DAffine3::from_translation(offset)))
    }

    /// The scene's AABB. Among instances it holds the transformed AABBs of the mesh.
    pub(crate) fn bounds(&self) -> Result<[DVec3; 2], Error> {
        let mesh = self.mesh_bounds()?;
        let placed = self.instances.iter().map(|instance| world_aabb(&instance.transform, mesh));
        Ok(placed.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or(mesh))
    }

    pub(crate) fn mesh_bounds(&self) -> Result<[DVec3; 2], Error> {
        let bounds = self.triangles()?.bounds();
        Ok(bounds.ok_or_else(|| Error::NoSurface(self.name.clone()))?.map(widen))
    }

    fn transformed(&self, name: String, transform: DAffine3) -> Self {
        let mut copy = Self { name, origin: self.origin, ..Self::default() };
        copy.append(self, transform);
        copy
    }

    fn append(&mut self, other: &Self, transform: DAffine3) {
        let first = self.vertices.len() as u32;
        let moved = |&v| narrow(transform.transform_point3(widen(v)));
        self.vertices.extend(other.vertices.iter().map(moved));
        self.indices.extend(other.indices.iter().map(|t| t.map(|i| i.saturating_add(first))));
    }

    /// A surface over two angles, which closes on itself in both.
    fn wrapped_grid(name: &str, [rows, columns]: [u32; 2], at: impl Fn(f64, f64) -> DVec3) -> Self {
        let cells = || (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let angle = |step, steps| TAU * f64::from(step) / f64::from(steps);
        let index = |row, column| row % rows * columns + column % columns;
        let quad = |(row, column): (u32, u32)| {
            let [a, b, c, d] =
                [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(i, j)| index(row + i, column + j));
            [[a, b, c], [a, c, d]]
        };
        Self {
            name: name.into(),
            vertices: cells().map(|(i, j)| narrow(at(angle(i, rows), angle(j, columns)))).collect(),
            indices: cells().flat_map(quad).collect(),
            ..Self::default()
        }
    }
}

pub(crate) fn widen(v: [f32; 3]) -> DVec3 {
    Vec3::from(v).as_dvec3()
}

pub(crate) fn narrow(v: DVec3) -> [f32; 3] {
    v.as_vec3().into()
}
