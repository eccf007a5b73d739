//! The entries of a report, as its JSON has them.

use crate::Timing;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A device and its driver.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceSummary {
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Whether the CPU stands in for a GPU.
    pub software: bool,
}

/// One kernel on one set of rays.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Measurement {
    /// The kernel's name.
    pub kernel: String,
    /// The scene's name.
    pub scene: String,
    /// The ray set's name.
    pub rays: String,
    /// The triangles in the scene, counted anew for each instance.
    pub triangles: u64,
    /// The instances, in a scene that has any.
    pub instances: Option<u64>,
    /// The rays in the set.
    pub ray_count: u64,
    /// The device's time for all the rays.
    #[serde(flatten)]
    pub timing: Timing,
    /// Millions of rays a second, at the median.
    pub mrays_per_s: f64,
    /// Millions of triangle tests a second, counting those that a flat loop needs up to each
    /// ray's first hit.
    pub mtests_per_s: Option<f64>,
    /// All that the kernel reads, over the number of triangles.
    pub bytes_per_triangle: f64,
    /// The bytes beyond those of the mesh, over the number of instances.
    pub bytes_per_instance: Option<f64>,
    /// The time to build the BVH.
    pub build_ms: Option<f64>,
    /// How the answers compare with the oracle's.
    #[serde(flatten)]
    pub errors: Errors,
    /// The kernel's leak test.
    pub leaks: Option<LeakCount>,
    /// What a lossy storage did to the mesh.
    pub loss: Option<Loss>,
    /// What the driver says of the compiled kernel, such as its registers and code size.
    pub statistics: BTreeMap<String, f64>,
}

/// How a kernel's answers compare with the oracle's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Errors {
    /// The number of answers checked.
    pub checked: u64,
    /// Rays that it blocked and the original mesh does not.
    pub false_hits: u64,
    /// Rays that it let through and the original mesh blocks.
    pub false_misses: u64,
    /// Answers that rounding cannot explain, on the mesh as snapped if the kernel snaps it.
    pub beyond_bound: u64,
}

/// What a lossy storage did to a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loss {
    /// The farthest that a vertex moved, where vertices are snapped to a grid.
    pub displacement: Option<f32>,
    /// Triangles that collapsed, or that the storage cannot represent.
    pub lost_triangles: u64,
}

/// One kernel's leak test on one closed mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakCount {
    /// The kernel's name.
    pub kernel: String,
    /// The closed mesh's name.
    pub scene: String,
    /// The rays aimed from inside at its vertices and edges.
    pub rays: u64,
    /// Those that got out.
    pub leaked: u64,
}

/// One kernel's counts of crossings from inside one closed mesh, which must all be odd.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParityCount {
    /// The kernel's name.
    pub kernel: String,
    /// The closed mesh's name.
    pub scene: String,
    /// The rays aimed from inside at its vertices and edges.
    pub rays: u64,
    /// Those whose count was even.
    pub even: u64,
}

/// One builder on one scene, by the device's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuildTime {
    /// `occlude` or `driver`.
    pub builder: String,
    /// The scene's name.
    pub scene: String,
    /// The mesh's triangles, or the instances under a top level.
    pub primitives: u64,
    /// The time for a build.
    pub build: Timing,
    /// The time for a refit.
    pub refit: Timing,
    /// The device memory that a build needs beside its input and its result.
    pub scratch_bytes: u64,
}

/// The default tracer from a slice of rays to a vector of answers, by the host's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostTrip {
    /// The scene's name.
    pub scene: String,
    /// The ray set's name.
    pub rays: String,
    /// The rays in one call.
    pub ray_count: u64,
    /// The time for one call.
    #[serde(flatten)]
    pub timing: Timing,
    /// Millions of rays a second, at the median.
    pub mrays_per_s: f64,
    /// Millions of rays a second that the measured upload rate would allow.
    pub upload_mrays_per_s: f64,
    /// How the answers compare with the oracle's.
    #[serde(flatten)]
    pub errors: Errors,
}

/// The work that the BVH did for a set of rays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// The scene's name.
    pub scene: String,
    /// The ray set's name.
    pub rays: String,
    /// The mean number of nodes that a ray visits.
    pub nodes: f64,
    /// The mean number of quads, which are pairs of triangles, that it tests.
    pub quads: f64,
    /// The share of a subgroup's lanes that have work, while its longest traversal lasts.
    pub active_lanes: f64,
}

/// A kernel that could not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// The kernel's name.
    pub kernel: String,
    /// The scene's name.
    pub scene: String,
    /// Why.
    pub reason: String,
}
