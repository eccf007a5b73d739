//! The HLSL of occlude, its kernel table and its compiled SPIR-V.

mod kernel;
mod program;
mod spirv;

pub use kernel::{Fetch, Kernel, Lanes, Layout, Precision, Record, Texel};
pub use program::{Program, Stage};
pub use spirv::{SpirvSet, spirv};

/// The includes for your own shaders, as the path to write after `#include` and the text.
pub const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// The constants of the `*layout.hlsli` includes, without their `OCCLUDE_` prefix.
pub mod layout {
    include!(concat!(env!("OUT_DIR"), "/layout.rs"));
}
