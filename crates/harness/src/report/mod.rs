//! What a benchmark found. It serializes to the JSON format, and displays as Markdown.

mod chart;
mod claims;
mod compare;
mod flat;
pub mod markdown;
mod picture;
mod suite;

pub use claims::{Claim, Outcome};
pub use picture::Picture;

use crate::{Error, Timing};
use markdown::{count, table, text};
use occlude_vk::{DeviceInfo, DeviceKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

/// The results of one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of the JSON format: [`Report::SCHEMA`].
    pub schema: u32,
    /// Where it ran.
    pub device: DeviceSummary,
    /// One for each kernel, scene and ray set that was timed.
    pub results: Vec<Measurement>,
    /// One for each kernel and mesh of a leak test.
    #[serde(default)]
    pub leaks: Vec<LeakCount>,
    /// Traces from host memory to host memory.
    #[serde(default)]
    pub host: Vec<HostTrip>,
    /// The work that the tree did.
    #[serde(default)]
    pub counters: Vec<Work>,
    /// Kernels that could not run.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
    /// What a reader must know about this run.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Pictures of the answers. They are no part of the JSON.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
}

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
    /// The triangles in the scene.
    pub triangles: u64,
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
    /// The time to build the tree.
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

/// The work that the tree did for a set of rays.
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
    /// The share of a subgroup's lanes that have work, while its longest walk lasts.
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

impl Report {
    /// The version of the JSON format. Fields may be added without a new version.
    pub const SCHEMA: u32 = 1;

    pub(crate) fn new(device: &DeviceInfo) -> Self {
        let device = DeviceSummary {
            name: device.name.clone(),
            driver: device.driver.clone(),
            software: device.kind == DeviceKind::Software,
        };
        Self { schema: Self::SCHEMA, device, ..Self::default() }
    }

    /// Reads a report that [`Report::to_json`] wrote.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            schema: u32,
        }
        match serde_json::from_str(json)? {
            Version { schema: Self::SCHEMA } => Ok(serde_json::from_str(json)?),
            Version { schema } => Err(Error::Schema(schema)),
        }
    }

    /// The report as JSON.
    pub fn to_json(&self) -> Result<String, Error> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }

    /// Lists a kernel as skipped where the device cannot run it, and passes other errors on.
    pub(crate) fn unless_skipped<T>(
        &mut self,
        kernel: &str,
        scene: &str,
        attempt: Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        use occlude_vk::Error::{TooLarge, Unfinished, Unsupported};
        let Err(Error::Device(why @ (TooLarge { .. } | Unfinished { .. } | Unsupported(_)))) =
            attempt
        else {
            return attempt.map(Some);
        };
        let skipped =
            Skipped { kernel: kernel.into(), scene: scene.into(), reason: why.to_string() };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
        Ok(None)
    }

    /// The results, in runs that share a scene and a ray set.
    fn cells(&self) -> impl Iterator<Item = &[Measurement]> {
        self.results.chunk_by(|a, b| (&a.scene, &a.rays) == (&b.scene, &b.rays))
    }

    /// Whether the results are those of the article's experiment, and not of the suite.
    fn is_flat(&self) -> bool {
        self.results.iter().any(|result| result.mtests_per_s.is_some())
    }

    fn write_leaks(&self, f: &mut Formatter) -> fmt::Result {
        let Some(first) = self.leaks.first() else { return Ok(()) };
        let rays = count(first.rays);
        writeln!(f, "## Leaks, of {rays} rays aimed from inside at vertices and edges\n")?;
        let scenes = distinct(self.leaks.iter().map(|leak| &leak.scene));
        let row = |kernel: &String| {
            let on = |&scene: &&String| {
                let found = self.leaks.iter().find(|l| (&l.kernel, &l.scene) == (kernel, scene));
                markdown::optional(found, |leak| count(leak.leaked))
            };
            [kernel.clone()].into_iter().chain(scenes.iter().map(on)).collect()
        };
        let header = ["kernel"].into_iter().chain(scenes.iter().map(|scene| scene.as_str()));
        table(f, header, distinct(self.leaks.iter().map(|leak| &leak.kernel)).into_iter().map(row))
    }

    fn write_skipped(&self, f: &mut Formatter) -> fmt::Result {
        if self.skipped.is_empty() {
            return Ok(());
        }
        writeln!(f, "## Skipped\n")?;
        let row = |s: &Skipped| vec![s.kernel.clone(), s.scene.clone(), s.reason.clone()];
        table(f, ["kernel", "scene", "reason"], self.skipped.iter().map(row))
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "# {} ({})\n", text(&self.device.name), text(&self.device.driver))?;
        if self.device.software {
            writeln!(f, "This is a software driver: its times say nothing about a GPU.\n")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{}\n", text(note)))?;
        if self.is_flat() {
            self.cells().try_for_each(|results| flat::write(f, results))?;
        } else {
            suite::write(f, self)?;
        }
        self.write_leaks(f)?;
        self.write_skipped(f)
    }
}

/// Each value once, in the order of first appearance.
fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = vec![];
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}

/// The results from the fastest to the slowest.
fn ranked<'a>(results: impl IntoIterator<Item = &'a Measurement>) -> Vec<&'a Measurement> {
    let mut ranked = Vec::from_iter(results);
    ranked.sort_by(|a, b| a.timing.median_ms.total_cmp(&b.timing.median_ms));
    ranked
}

fn named<'a>(results: &'a [Measurement], kernel: &str) -> Option<&'a Measurement> {
    results.iter().find(|result| result.kernel == kernel)
}
