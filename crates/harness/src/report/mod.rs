//! What a benchmark found. It serializes to the JSON format, and displays as Markdown.

mod chart;
mod claims;
mod compare;
mod flat;
mod leaks;
pub mod markdown;
mod picture;
mod records;
mod suite;

pub use claims::{Claim, Outcome};
pub use picture::Picture;
pub use records::{
    BuildTime, DeviceSummary, Errors, HostTrip, LeakCount, Loss, Measurement, ParityCount, Skipped,
    Work,
};

use crate::Error;
use markdown::{table, text};
use occlude_gpu::Gpu;
use occlude_pack::Ray;
use occlude_vk::DeviceKind;
use serde::{Deserialize, Serialize};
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
    /// The same for the kernels that count crossings.
    #[serde(default)]
    pub parity: Vec<ParityCount>,
    /// Builds and refits on the device.
    #[serde(default)]
    pub builds: Vec<BuildTime>,
    /// Traces from host memory to host memory.
    #[serde(default)]
    pub host: Vec<HostTrip>,
    /// The work that the BVH did.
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

/// How the note on a broken guarantee starts.
const FAULT: &str = "FAULT: ";

impl Report {
    /// Whether a kernel that promises the rounding bound broke it. The notes give the ray.
    pub fn has_fault(&self) -> bool {
        self.notes.iter().any(|note| note.starts_with(FAULT))
    }

    /// Adds a note, unless it is there.
    pub(crate) fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.into());
        }
    }

    pub(crate) fn fault(&mut self, what: String) {
        self.notes.push(format!("{FAULT}{what}"));
    }

    pub(crate) fn wrong_answer(&mut self, who: &str, scene: &str, ray: &Ray) {
        self.fault(format!("on {scene}, {who} errs beyond the rounding bound for {ray:?}."));
    }

    /// The version of the JSON format. Fields may be added without a new version.
    pub const SCHEMA: u32 = 1;

    pub(crate) fn new(device: &Gpu) -> Self {
        let device = DeviceSummary {
            name: device.name().into(),
            driver: device.driver().into(),
            software: device.kind() == DeviceKind::Software,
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
        self.skip(kernel, scene, why.to_string());
        Ok(None)
    }

    pub(crate) fn skip(&mut self, kernel: &str, scene: &str, reason: String) {
        let skipped = Skipped { kernel: kernel.into(), scene: scene.into(), reason };
        if !self.skipped.contains(&skipped) {
            self.skipped.push(skipped);
        }
    }

    /// The results, in runs that share a scene and a ray set.
    fn cells(&self) -> impl Iterator<Item = &[Measurement]> {
        self.results.chunk_by(|a, b| (&a.scene, &a.rays) == (&b.scene, &b.rays))
    }

    /// Whether the results are those of the article's experiment, and not of the suite.
    fn is_flat(&self) -> bool {
        self.results.iter().any(|result| result.mtests_per_s.is_some())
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
        leaks::write(f, self)?;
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
