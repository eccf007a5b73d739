//! The list of programs that are compiled to SPIR-V.

use crate::{Kernel, Layout};

const QUERY: &str = "entry/query.hlsl";
const ARRAYS: &str = "entry/arrays/trace.hlsl";
const BAKE: &str = "entry/bake.hlsl";
const TRUST_PRECISE: &str = Program::TRUST_PRECISE;
const STEALING: &str = Program::WORK_STEALING;

// The macros of the traversal for each kind of scene, with blanks between them.
const EXACT: &str = "OCCLUDE_TRUST_MAD OCCLUDE_TAG=OCCLUDE_TAG_EXACT OCCLUDE_AXIS_ALIGNED";
const ORIENTED: &str = "OCCLUDE_TRUST_MAD OCCLUDE_TAG=OCCLUDE_TAG_EXACT";
const COMPACT: &str = "OCCLUDE_TRUST_MAD OCCLUDE_TAG=OCCLUDE_TAG_COMPACT";
const INSTANCED: &str = "OCCLUDE_TRUST_MAD OCCLUDE_TAG=OCCLUDE_TAG_INSTANCED OCCLUDE_INSTANCES";

/// The id, name, stage, file in this crate, and defines.
type Row = (ProgramId, &'static str, Stage, &'static str, &'static [&'static str]);

/// Makes [`ProgramId`] and [`PROGRAMS`] of one table.
macro_rules! programs {
    ($($id:ident = ($name:literal, $stage:ident, $file:expr, $defines:expr),)*) => {
        /// Every program but the flat kernels, which a [`Kernel`] names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ProgramId {
            $(#[doc = concat!("`", $name, "`")] $id,)*
        }

        /// In the order of the variants.
        const PROGRAMS: &[Row] = &[$((ProgramId::$id, $name, Stage::$stage, $file, &$defines),)*];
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
    Tree = ("tree", Compute, QUERY, [EXACT, STEALING]),
    TreeClosest = ("tree-closest", Compute, QUERY, [EXACT, STEALING, "CLOSEST"]),
    TreeClosestInstance = ("tree-closest-instance", Compute, QUERY, [EXACT, STEALING, "CLOSEST", "WITH_INSTANCE"]),
    TreeCount = ("tree-count", Compute, QUERY, [EXACT, STEALING, "COUNT"]),
    TreeContains = ("tree-contains", Compute, QUERY, [EXACT, "CONTAINS"]),
    TreeVisible = ("tree-visible", Compute, QUERY, [EXACT, STEALING, "VISIBLE"]),
    TreeOriented = ("tree-oriented", Compute, QUERY, [ORIENTED, STEALING]),
    TreeOrientedClosest = ("tree-oriented-closest", Compute, QUERY, [ORIENTED, STEALING, "CLOSEST"]),
    TreeOrientedClosestInstance = ("tree-oriented-closest-instance", Compute, QUERY, [ORIENTED, STEALING, "CLOSEST", "WITH_INSTANCE"]),
    TreeOrientedCount = ("tree-oriented-count", Compute, QUERY, [ORIENTED, STEALING, "COUNT"]),
    TreeOrientedContains = ("tree-oriented-contains", Compute, QUERY, [ORIENTED, "CONTAINS"]),
    TreeOrientedVisible = ("tree-oriented-visible", Compute, QUERY, [ORIENTED, STEALING, "VISIBLE"]),
    TreeCompact = ("tree-compact", Compute, QUERY, [COMPACT, STEALING]),
    TreeCompactClosest = ("tree-compact-closest", Compute, QUERY, [COMPACT, STEALING, "CLOSEST"]),
    TreeCompactClosestInstance = ("tree-compact-closest-instance", Compute, QUERY, [COMPACT, STEALING, "CLOSEST", "WITH_INSTANCE"]),
    TreeCompactCount = ("tree-compact-count", Compute, QUERY, [COMPACT, STEALING, "COUNT"]),
    TreeCompactContains = ("tree-compact-contains", Compute, QUERY, [COMPACT, "CONTAINS"]),
    TreeCompactVisible = ("tree-compact-visible", Compute, QUERY, [COMPACT, STEALING, "VISIBLE"]),
    TreeInstanced = ("tree-instanced", Compute, QUERY, [INSTANCED, STEALING]),
    TreeInstancedClosest = ("tree-instanced-closest", Compute, QUERY, [INSTANCED, STEALING, "CLOSEST"]),
    TreeInstancedClosestInstance = ("tree-instanced-closest-instance", Compute, QUERY, [INSTANCED, STEALING, "CLOSEST", "WITH_INSTANCE"]),
    TreeInstancedCount = ("tree-instanced-count", Compute, QUERY, [INSTANCED, STEALING, "COUNT"]),
    TreeInstancedContains = ("tree-instanced-contains", Compute, QUERY, [INSTANCED, "CONTAINS"]),
    TreeInstancedVisible = ("tree-instanced-visible", Compute, QUERY, [INSTANCED, STEALING, "VISIBLE"]),
    ArrayOccluded = ("array-occluded", Compute, ARRAYS, [EXACT, STEALING]),
    ArrayClosest = ("array-closest", Compute, ARRAYS, [EXACT, STEALING, "CLOSEST"]),
    ArrayCount = ("array-count", Compute, ARRAYS, [EXACT, STEALING, "COUNT"]),
    ArrayContains = ("array-contains", Compute, ARRAYS, [EXACT, "CONTAINS"]),
    ArrayVisible = ("array-visible", Compute, ARRAYS, [EXACT, STEALING, "VISIBLE"]),
    ArrayOriented = ("array-oriented", Compute, ARRAYS, [ORIENTED, STEALING]),
    ArrayOrientedClosest = ("array-oriented-closest", Compute, ARRAYS, [ORIENTED, STEALING, "CLOSEST"]),
    ArrayOrientedCount = ("array-oriented-count", Compute, ARRAYS, [ORIENTED, STEALING, "COUNT"]),
    ArrayOrientedContains = ("array-oriented-contains", Compute, ARRAYS, [ORIENTED, "CONTAINS"]),
    ArrayOrientedVisible = ("array-oriented-visible", Compute, ARRAYS, [ORIENTED, STEALING, "VISIBLE"]),
    ArrayInstanced = ("array-instanced", Compute, ARRAYS, [INSTANCED, STEALING]),
    ArrayInstancedClosest = ("array-instanced-closest", Compute, ARRAYS, [INSTANCED, STEALING, "CLOSEST"]),
    ArrayInstancedCount = ("array-instanced-count", Compute, ARRAYS, [INSTANCED, STEALING, "COUNT"]),
    ArrayInstancedContains = ("array-instanced-contains", Compute, ARRAYS, [INSTANCED, "CONTAINS"]),
    ArrayInstancedVisible = ("array-instanced-visible", Compute, ARRAYS, [INSTANCED, STEALING, "VISIBLE"]),
    ArrayGather = ("array-gather", Compute, "entry/arrays/gather.hlsl", []),
    ArrayVertexOrigin = ("array-vertex-origin", Compute, "entry/arrays/origin.hlsl", []),
    ArrayVertices = ("array-vertices", Compute, "entry/arrays/localize.hlsl", []),
    ArrayFarTriangles = ("array-far-triangles", Compute, "entry/arrays/far_apart.hlsl", []),
    ArrayOriginLimit = ("array-origin-limit", Compute, "entry/arrays/origin_limit.hlsl", ["TRANSFORMS"]),
    ArrayTransformOrigin = ("array-transform-origin", Compute, "entry/arrays/origin.hlsl", ["TRANSFORMS"]),
    ArrayTransforms = ("array-transforms", Compute, "entry/arrays/localize.hlsl", ["TRANSFORMS"]),
    ArrayFarInstances = ("array-far-instances", Compute, "entry/arrays/far_apart.hlsl", ["TRANSFORMS"]),
    TreeInclude = ("tree-include", Compute, QUERY, []),
    TreeInstancedInclude = ("tree-instanced-include", Compute, QUERY, ["OCCLUDE_INSTANCES"]),
    TreeCounters = ("tree-counters", Compute, QUERY, ["OCCLUDE_INSTANCES", "COUNTERS"]),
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
    Bake = ("bake", Compute, BAKE, [EXACT]),
    BakeInside = ("bake-inside", Compute, BAKE, [EXACT, "INSIDE"]),
    BakeOriented = ("bake-oriented", Compute, BAKE, [ORIENTED]),
    BakeInsideOriented = ("bake-inside-oriented", Compute, BAKE, [ORIENTED, "INSIDE"]),
    BakeInstanced = ("bake-instanced", Compute, BAKE, [INSTANCED]),
    BakeInsideInstanced = ("bake-inside-instanced", Compute, BAKE, [INSTANCED, "INSIDE"]),
}

impl ProgramId {
    /// The name of its SPIR-V file, and in a [`SpirvSet`](crate::SpirvSet).
    pub fn name(self) -> &'static str {
        PROGRAMS[self as usize].1
    }

    /// Whether it has [`Program::WORK_STEALING`].
    pub fn steals_work(self) -> bool {
        PROGRAMS[self as usize].4.contains(&STEALING)
    }

    /// The name of what runs on a device. One without work stealing gets a plain twin.
    pub fn name_on_device(self, has_work_stealing: bool) -> String {
        let suffix =
            if self.steals_work() && !has_work_stealing { Program::PLAIN_SUFFIX } else { "" };
        format!("{}{suffix}", self.name())
    }

    /// The program that does the same in a scene with oriented nodes, which may be this one.
    pub fn for_oriented_nodes(self) -> Self {
        let (.., file, defines) = PROGRAMS[self as usize];
        let Some(rest) = defines.strip_prefix(&[EXACT]) else { return self };
        let is_twin = |row: &&Row| row.3 == file && row.4.strip_prefix(&[ORIENTED]) == Some(rest);
        PROGRAMS.iter().find(is_twin).map_or(self, |row| row.0)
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
    /// The macro that does that, and also needs each `mad` to be precise.
    pub const TRUST_MAD: &str = "OCCLUDE_TRUST_MAD";
    /// The macro of programs whose lanes share their rays. They need maximal reconvergence.
    pub const WORK_STEALING: &str = "WORK_STEALING";
    /// Ends the name of such a program's twin, which is compiled without that macro.
    pub const PLAIN_SUFFIX: &str = "-plain";

    /// Every program whose SPIR-V is embedded.
    pub fn all() -> Vec<Self> {
        let twins = PROGRAMS.iter().filter(|row| row.0.steals_work()).map(|row| (row, false));
        let listed = PROGRAMS.iter().map(|row| (row, true)).chain(twins);
        let listed = listed.map(|(&(id, _, stage, file, defines), steals)| {
            let defines = defines.iter().filter(|&&define| steals || define != STEALING);
            let defines = defines.flat_map(|it| it.split(' ')).map(Into::into).collect();
            Self { name: id.name_on_device(steals), stage, files: vec![file.into()], defines }
        });
        listed.chain(Kernel::all().iter().map(Self::built_in)).collect()
    }

    /// Whether a macro is among its own.
    pub fn has(&self, define: &str) -> bool {
        self.defines.iter().any(|own| own == define)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_that_skips_oriented_nodes_has_a_twin_that_does_not() {
        let skipping = Vec::from_iter(PROGRAMS.iter().filter(|row| row.4.contains(&EXACT)));
        assert!(!skipping.is_empty());
        for &&(id, name, ..) in &skipping {
            assert!(id.for_oriented_nodes().name().contains("-oriented"), "{name}");
        }
    }
}
