//! The HLSL of occlude, its kernel table and its compiled SPIR-V and PTX.

mod kernel;
mod program;
pub mod ptx;
mod spirv;

pub use kernel::{Fetch, Kernel, Lanes, Layout, Precision, Record, Texel};
pub use program::{Program, ProgramId, Stage};
pub use spirv::{SpirvSet, spirv};

/// The includes for your own shaders, as the path to write after `#include` and the text.
pub const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// `scene.hlsli` as a WGSL library, to put in front of your own shader. That shader defines
/// `fn occlude_load(i: u32) -> vec4u`, the `i`-th 16 bytes of the buffer that holds the scene.
pub const WGSL: &str = include_str!("../wgsl/occlude.wgsl");

/// The includes' constants, without their `OCCLUDE_` prefix: layouts, limits and the error budget.
pub mod layout {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));

    /// The relative error of `count` roundings to `f32`, to first order. The budget is in these.
    pub const fn gamma(count: u32) -> f64 {
        count as f64 * (f32::EPSILON as f64 / 2.0)
    }
}

/// The constants of the kernels that read strided arrays.
pub mod arrays {
    include!(concat!(env!("OUT_DIR"), "/arrays.rs"));
}

/// The constants of the GPU builder's kernels.
pub mod build {
    include!(concat!(env!("OUT_DIR"), "/build.rs"));
}
