//! The list of programs that are compiled to SPIR-V.

use crate::{Kernel, Layout};

const QUERY: &str = "entry/query.hlsl";
const EXACT: &str = "OCCLUDE_TAG=OCCLUDE_TAG_EXACT";
const COMPACT: &str = "OCCLUDE_TAG=OCCLUDE_TAG_COMPACT";
const TRUST_PRECISE: &str = Program::TRUST_PRECISE;

/// Every program but the flat kernels: name, stage, file in this crate, and defines.
#[rustfmt::skip]
const PROGRAMS: &[(&str, Stage, &str, &[&str])] = &[
    ("example-flat", Stage::Fragment, "examples/flat_shadow.hlsl", &[]),
    ("example-sunlight", Stage::Compute, "examples/sunlight.hlsl", &[]),
    ("example-lift", Stage::Compute, "examples/lift.hlsl", &[]),
    ("example-nested", Stage::Compute, "examples/nested.hlsl", &[]),
    ("example-raster-vertex", Stage::Vertex, "examples/raster.hlsl", &["VERTEX"]),
    ("example-raster-fragment", Stage::Fragment, "examples/raster.hlsl", &[]),
    ("peer-occlusion-rgen", Stage::RayGeneration, "entry/peer/trace.rgen", &["CLOSEST=0"]),
    ("peer-occlusion-rmiss", Stage::Miss, "entry/peer/trace.rmiss", &["CLOSEST=0"]),
    ("peer-closest-rgen", Stage::RayGeneration, "entry/peer/trace.rgen", &["CLOSEST=1"]),
    ("peer-closest-rmiss", Stage::Miss, "entry/peer/trace.rmiss", &["CLOSEST=1"]),
    ("peer-closest-rchit", Stage::ClosestHit, "entry/peer/trace.rchit", &["CLOSEST=1"]),
    ("tree", Stage::Compute, QUERY, &[TRUST_PRECISE, EXACT, Program::WORK_STEALING]),
    ("tree-compact", Stage::Compute, QUERY, &[TRUST_PRECISE, COMPACT, Program::WORK_STEALING]),
    ("tree-plain", Stage::Compute, QUERY, &[TRUST_PRECISE, EXACT]),
    ("tree-compact-plain", Stage::Compute, QUERY, &[TRUST_PRECISE, COMPACT]),
    ("tree-closest", Stage::Compute, QUERY, &[TRUST_PRECISE, EXACT, "CLOSEST"]),
    ("tree-compact-closest", Stage::Compute, QUERY, &[TRUST_PRECISE, COMPACT, "CLOSEST"]),
    ("tree-include", Stage::Compute, QUERY, &[]),
    ("tree-counters", Stage::Compute, QUERY, &["COUNTERS"]),
    ("bake", Stage::Compute, "entry/bake.hlsl", &[TRUST_PRECISE, EXACT]),
];

/// A program's place in a pipeline. The ray-tracing stages are GLSL, and the others HLSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stage {
    Compute,
    Vertex,
    Fragment,
    RayGeneration,
    Miss,
    ClosestHit,
}

/// How to compile one shader, whose entry point is `main`.
#[derive(Clone, Debug)]
pub struct Program {
    /// The name by which its SPIR-V is found.
    pub name: String,
    /// Its place in a pipeline.
    pub stage: Stage,
    /// Its files, compiled as if joined. A relative path starts at this crate's folder.
    pub files: Vec<String>,
    /// Macros, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
}

impl Program {
    /// The macro that drops the pins on rounding. Our SPIR-V goes straight to a Vulkan driver,
    /// which must honour `precise`.
    pub const TRUST_PRECISE: &str = "OCCLUDE_TRUST_PRECISE";
    /// The macro of programs whose lanes steal work. They need maximal reconvergence.
    pub const WORK_STEALING: &str = "WORK_STEALING";

    /// Every program whose SPIR-V is embedded.
    pub fn all() -> Vec<Self> {
        let listed = PROGRAMS.iter().map(|&(name, stage, file, defines)| Self {
            name: name.into(),
            stage,
            files: vec![file.into()],
            defines: defines.iter().map(|&define| define.into()).collect(),
        });
        listed.chain(Kernel::all().iter().map(Self::built_in)).collect()
    }

    /// The program of a built-in flat kernel.
    pub fn built_in(kernel: &Kernel) -> Self {
        let test = kernel.test.replace('-', "_");
        let file = format!("include/occlude/flat/{test}.hlsli");
        Self::flat(kernel, &file, &format!("occlude_flat_{test}"))
    }

    /// The program of a flat kernel whose test is `function` in `file`.
    pub fn flat(kernel: &Kernel, file: &str, function: &str) -> Self {
        let Layout { record, lanes, precision, fetch } = kernel.layout;
        let defines = vec![
            TRUST_PRECISE.into(),
            format!("OCCLUDE_TEST={function}"),
            format!("OCCLUDE_LANES={}", lanes as u32),
            format!("OCCLUDE_RECORD=OCCLUDE_{record}").to_uppercase(),
            format!("OCCLUDE_PRECISION=OCCLUDE_{precision}").to_uppercase(),
            format!("FROM_{fetch}").to_uppercase(),
        ];
        let files =
            ["include/occlude/flat/packet.hlsli", file, "entry/flat.hlsl"].map(Into::into).into();
        Self { name: kernel.to_string(), stage: Stage::Compute, files, defines }
    }
}
