//! The list of programs that are compiled to SPIR-V.

use crate::{Kernel, Layout};

const QUERY: &str = "entry/query.hlsl";
const ARRAYS: &str = "entry/arrays/trace.hlsl";
const EXACT: &str = "OCCLUDE_TAG=OCCLUDE_TAG_EXACT";
const COMPACT: &str = "OCCLUDE_TAG=OCCLUDE_TAG_COMPACT";
const INSTANCED: &str = "OCCLUDE_TAG=OCCLUDE_TAG_INSTANCED";
const INSTANCES: &str = "OCCLUDE_INSTANCES";
const TRUST_PRECISE: &str = Program::TRUST_PRECISE;

/// Makes [`ProgramId`] and [`PROGRAMS`] of one table.
macro_rules! programs {
    ($($id:ident = ($name:literal, $stage:ident, $file:expr, $defines:expr),)*) => {
        /// Every program but the flat kernels, which a [`Kernel`] names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ProgramId {
            $(#[doc = concat!("`", $name, "`")] $id,)*
        }

        /// In the order of the variants: the id, name, stage, file in this crate, and defines.
        const PROGRAMS: &[(ProgramId, &str, Stage, &str, &[&str])] =
            &[$((ProgramId::$id, $name, Stage::$stage, $file, &$defines),)*];
    };
}

programs! {
    ExampleFlat = ("example-flat", Fragment, "examples/flat_shadow.hlsl", []),
    ExampleSunlight = ("example-sunlight", Compute, "examples/sunlight.hlsl", []),
    ExampleLift = ("example-lift", Compute, "examples/lift.hlsl", []),
    ExampleFilter = ("example-filter", Compute, "examples/filter.hlsl", []),
    ExampleNested = ("example-nested", Compute, "examples/nested.hlsl", []),
    ExampleRasterVertex = ("example-raster-vertex", Vertex, "examples/raster.hlsl", ["VERTEX"]),
    ExampleRasterFragment = ("example-raster-fragment", Fragment, "examples/raster.hlsl", []),
    PeerOcclusionRgen = ("peer-occlusion-rgen", RayGeneration, "entry/peer/trace.rgen", ["CLOSEST=0"]),
    PeerOcclusionRmiss = ("peer-occlusion-rmiss", Miss, "entry/peer/trace.rmiss", ["CLOSEST=0"]),
    PeerClosestRgen = ("peer-closest-rgen", RayGeneration, "entry/peer/trace.rgen", ["CLOSEST=1"]),
    PeerClosestRmiss = ("peer-closest-rmiss", Miss, "entry/peer/trace.rmiss", ["CLOSEST=1"]),
    PeerClosestRchit = ("peer-closest-rchit", ClosestHit, "entry/peer/trace.rchit", ["CLOSEST=1"]),
    PeerInstanceRgen = ("peer-instance-rgen", RayGeneration, "entry/peer/trace.rgen", ["CLOSEST=1", "INSTANCE"]),
    PeerInstanceRmiss = ("peer-instance-rmiss", Miss, "entry/peer/trace.rmiss", ["CLOSEST=1", "INSTANCE"]),
    PeerInstanceRchit = ("peer-instance-rchit", ClosestHit, "entry/peer/trace.rchit", ["CLOSEST=1", "INSTANCE"]),
    Tree = ("tree", Compute, QUERY, [TRUST_PRECISE, EXACT, Program::WORK_STEALING]),
    TreeCompact = ("tree-compact", Compute, QUERY, [TRUST_PRECISE, COMPACT, Program::WORK_STEALING]),
    TreePlain = ("tree-plain", Compute, QUERY, [TRUST_PRECISE, EXACT]),
    TreeCompactPlain = ("tree-compact-plain", Compute, QUERY, [TRUST_PRECISE, COMPACT]),
    TreeClosest = ("tree-closest", Compute, QUERY, [TRUST_PRECISE, EXACT, "CLOSEST"]),
    TreeCompactClosest = ("tree-compact-closest", Compute, QUERY, [TRUST_PRECISE, COMPACT, "CLOSEST"]),
    TreeClosestInstance = ("tree-closest-instance", Compute, QUERY, [TRUST_PRECISE, EXACT, "CLOSEST_INSTANCE"]),
    TreeCount = ("tree-count", Compute, QUERY, [TRUST_PRECISE, EXACT, "COUNT"]),
    TreeContains = ("tree-contains", Compute, QUERY, [TRUST_PRECISE, EXACT, "CONTAINS"]),
    TreeVisible = ("tree-visible", Compute, QUERY, [TRUST_PRECISE, EXACT, "VISIBLE"]),
    TreeCompactClosestInstance = ("tree-compact-closest-instance", Compute, QUERY, [TRUST_PRECISE, COMPACT, "CLOSEST_INSTANCE"]),
    TreeCompactCount = ("tree-compact-count", Compute, QUERY, [TRUST_PRECISE, COMPACT, "COUNT"]),
    TreeCompactContains = ("tree-compact-contains", Compute, QUERY, [TRUST_PRECISE, COMPACT, "CONTAINS"]),
    TreeCompactVisible = ("tree-compact-visible", Compute, QUERY, [TRUST_PRECISE, COMPACT, "VISIBLE"]),
    TreeInstanced = ("tree-instanced", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, Program::WORK_STEALING]),
    TreeInstancedPlain = ("tree-instanced-plain", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES]),
    TreeInstancedClosest = ("tree-instanced-closest", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, "CLOSEST"]),
    TreeInstancedClosestInstance = ("tree-instanced-closest-instance", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, "CLOSEST_INSTANCE"]),
    TreeInstancedCount = ("tree-instanced-count", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, "COUNT"]),
    TreeInstancedContains = ("tree-instanced-contains", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, "CONTAINS"]),
    TreeInstancedVisible = ("tree-instanced-visible", Compute, QUERY, [TRUST_PRECISE, INSTANCED, INSTANCES, "VISIBLE"]),
    ArrayOccluded = ("array-occluded", Compute, ARRAYS, [TRUST_PRECISE, EXACT, Program::WORK_STEALING]),
    ArrayPlain = ("array-plain", Compute, ARRAYS, [TRUST_PRECISE, EXACT]),
    ArrayClosest = ("array-closest", Compute, ARRAYS, [TRUST_PRECISE, EXACT, "CLOSEST"]),
    ArrayCount = ("array-count", Compute, ARRAYS, [TRUST_PRECISE, EXACT, "COUNT"]),
    ArrayContains = ("array-contains", Compute, ARRAYS, [TRUST_PRECISE, EXACT, "CONTAINS"]),
    ArrayVisible = ("array-visible", Compute, ARRAYS, [TRUST_PRECISE, EXACT, "VISIBLE"]),
    ArrayInstanced = ("array-instanced", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES, Program::WORK_STEALING]),
    ArrayInstancedPlain = ("array-instanced-plain", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES]),
    ArrayInstancedClosest = ("array-instanced-closest", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES, "CLOSEST"]),
    ArrayInstancedCount = ("array-instanced-count", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES, "COUNT"]),
    ArrayInstancedContains = ("array-instanced-contains", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES, "CONTAINS"]),
    ArrayInstancedVisible = ("array-instanced-visible", Compute, ARRAYS, [TRUST_PRECISE, INSTANCED, INSTANCES, "VISIBLE"]),
    ArrayGather = ("array-gather", Compute, "entry/arrays/gather.hlsl", []),
    ArrayVertexOrigin = ("array-vertex-origin", Compute, "entry/arrays/origin.hlsl", []),
    ArrayVertices = ("array-vertices", Compute, "entry/arrays/localize.hlsl", []),
    ArrayFarTriangles = ("array-far-triangles", Compute, "entry/arrays/far_apart.hlsl", []),
    ArrayOriginLimit = ("array-origin-limit", Compute, "entry/arrays/origin_limit.hlsl", ["TRANSFORMS"]),
    ArrayTransformOrigin = ("array-transform-origin", Compute, "entry/arrays/origin.hlsl", ["TRANSFORMS"]),
    ArrayTransforms = ("array-transforms", Compute, "entry/arrays/localize.hlsl", ["TRANSFORMS"]),
    ArrayFarInstances = ("array-far-instances", Compute, "entry/arrays/far_apart.hlsl", ["TRANSFORMS"]),
    TreeInclude = ("tree-include", Compute, QUERY, []),
    TreeInstancedInclude = ("tree-instanced-include", Compute, QUERY, [INSTANCES]),
    TreeCounters = ("tree-counters", Compute, QUERY, [INSTANCES, "COUNTERS"]),
    BuildEdges = ("build-edges", Compute, "entry/build/pairing.hlsl", ["EDGES"]),
    BuildOffers = ("build-offers", Compute, "entry/build/pairing.hlsl", ["OFFERS"]),
    BuildMatch = ("build-match", Compute, "entry/build/pairing.hlsl", ["MATCH"]),
    BuildQuads = ("build-quads", Compute, "entry/build/pairing.hlsl", ["QUADS"]),
    BuildMorton = ("build-morton", Compute, "entry/build/sort.hlsl", ["MORTON"]),
    BuildMerge = ("build-merge", Compute, "entry/build/sort.hlsl", []),
    BuildPloc = ("build-ploc", Compute, "entry/build/ploc.hlsl", []),
    BuildCollapse = ("build-collapse", Compute, "entry/build/collapse.hlsl", []),
    BuildGather = ("build-gather", Compute, "entry/build/gather.hlsl", []),
    BuildQuadLeaves = ("build-quad-leaves", Compute, "entry/build/quad_leaves.hlsl", []),
    BuildInstanceReferences = ("build-instance-references", Compute, "entry/build/instances.hlsl", []),
    BuildInstanceLeaves = ("build-instance-leaves", Compute, "entry/build/instances.hlsl", ["LEAVES"]),
    BuildRanges = ("build-ranges", Compute, "entry/build/ranges.hlsl", []),
    BuildEncode = ("build-encode", Compute, "entry/build/encode.hlsl", []),
    BuildSupport = ("build-support", Compute, "entry/build/shape.hlsl", ["SUPPORT"]),
    BuildShape = ("build-shape", Compute, "entry/build/shape.hlsl", []),
    Bake = ("bake", Compute, "entry/bake.hlsl", [TRUST_PRECISE, EXACT]),
    BakeInside = ("bake-inside", Compute, "entry/bake.hlsl", [TRUST_PRECISE, EXACT, "INSIDE"]),
    BakeInstanced = ("bake-instanced", Compute, "entry/bake.hlsl", [TRUST_PRECISE, INSTANCED, INSTANCES]),
    BakeInsideInstanced = ("bake-inside-instanced", Compute, "entry/bake.hlsl", [TRUST_PRECISE, INSTANCED, INSTANCES, "INSIDE"]),
}

impl ProgramId {
    /// The name of its SPIR-V file, and in a [`SpirvSet`](crate::SpirvSet).
    pub fn name(self) -> &'static str {
        PROGRAMS[self as usize].1
    }

    /// The program that is compiled alike but for [`Program::WORK_STEALING`], which may be this one.
    pub fn without_work_stealing(self) -> Option<Self> {
        let (.., file, defines) = PROGRAMS[self as usize];
        let plain = || defines.iter().filter(|&&define| define != Program::WORK_STEALING);
        PROGRAMS.iter().find(|row| row.3 == file && plain().eq(row.4)).map(|row| row.0)
    }
}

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
        let listed = PROGRAMS.iter().map(|&(_, name, stage, file, defines)| Self {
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
