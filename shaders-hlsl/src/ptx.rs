//! The programs as PTX, for CUDA.
//!
//! A kernel has one parameter: [`CONSTANT_BYTES`] for its push constants, and then the address and
//! the size of each binding, as two `u64`. Its `.maxntid` is the size of its workgroups.

use std::ffi::CStr;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ptx.rs"));

/// The name of the kernel in each module.
pub const ENTRY: &CStr = c"occlude";
/// The room for push constants.
pub const CONSTANT_BYTES: usize = 128;
/// The most bindings.
pub const BINDINGS: usize = 16;

/// The major compute capability that the programs need.
pub const LEAST_CAPABILITY: u32 = 7;

/// The PTX of the program of this name, as a gzip file.
pub fn compressed(name: &str) -> Option<&'static [u8]> {
    EMBEDDED.iter().find(|(embedded, _)| *embedded == name).map(|&(_, bytes)| bytes)
}
