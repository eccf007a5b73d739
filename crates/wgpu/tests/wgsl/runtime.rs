//! What the checks need of an implementation of WebGPU.

use bytemuck::Pod;
use occlude_pack::{Ray, Scene, WGSL};
use occlude_shaders::layout::ALL_INSTANCES;
use occlude_wgpu::TRACE;

/// The units of 16 bytes before the scene, so that `base` is tested too. The first holds a mask.
const BASE: usize = 5;
/// The pixels in a row of the fragment shader's target, one for each ray.
pub const ROW: u32 = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Program {
    pub source: String,
    pub in_fragments: bool,
    /// The value of `OCCLUDE_TAG`, unless it keeps its default.
    pub tag: Option<u32>,
}

pub trait Runtime {
    /// Binds the two buffers and one of `answer_bytes`, runs the program, and returns the third.
    fn run(&self, program: &Program, scene: &[u8], rays: &[Ray], answer_bytes: usize) -> Vec<u8>;
}

impl Program {
    /// Computes `expression`, of type `answer`, from `base`, `ray`, `index` and `mask`.
    pub fn new(answer: &str, expression: &str) -> Self {
        Self::with_library(WGSL, answer, expression)
    }

    pub fn with_library(library: &str, answer: &str, expression: &str) -> Self {
        let helpers = include_str!("helpers.wgsl");
        let source = format!(
            "{library}{TRACE}{helpers}
            const ROW = {ROW}u;
            alias Answer = {answer};
            fn query(ray: OccludeRay, index: u32) -> Answer {{
                let base = {BASE}u;
                let mask = scene[0].x;
                return {expression};
            }}"
        );
        Self { source, in_fragments: false, tag: None }
    }

    pub fn run<T: Pod>(&self, runtime: &dyn Runtime, scene: &Scene, rays: &[Ray]) -> Vec<T> {
        self.run_masked(runtime, scene, rays, ALL_INSTANCES)
    }

    pub fn run_masked<T: Pod>(
        &self,
        runtime: &dyn Runtime,
        scene: &Scene,
        rays: &[Ray],
        mask: u32,
    ) -> Vec<T> {
        let bytes = [bytemuck::cast_slice(&[mask; 4 * BASE]), scene.bytes()].concat();
        let answers = runtime.run(self, &bytes, rays, rays.len() * size_of::<T>());
        assert_eq!(answers.len(), rays.len() * size_of::<T>());
        bytemuck::pod_collect_to_vec(&answers)
    }
}
