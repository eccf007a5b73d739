//! The extension module `occlude._core`: arrays in, one library call, results out.
//!
//! | Module | Its job |
//! |---|---|
//! | `scene` | The class and its docstrings |
//! | `create`, `query`, `update`, `bake` | Its methods, from arguments to results |
//! | `library`, `view`, `broadcast`, `host`, `tables` | Arrays of any library, and reading them |
//! | `geometry`, `bvh`, `moving`, `order` | What a scene holds, with no Python in it |
//! | `devices`, `error`, `boundary` | Devices, exceptions, and signals, forks and panics |
//! | `benchmark` | What `benchmark.py` needs |
//!
//! No lock is taken while the GIL is held, so a thread that holds one may wait for the GIL.

#![allow(unsafe_code, reason = "reads and writes other libraries' memory")]

mod bake;
mod bakers;
mod benchmark;
mod boundary;
mod broadcast;
mod bvh;
mod create;
mod devices;
mod error;
mod geometry;
mod host;
mod library;
mod moving;
mod order;
mod query;
mod scene;
mod tables;
mod update;
mod view;

use pyo3::prelude::*;
use std::ffi::OsString;

/// Runs the `occlude` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    boundary::enter(|| Ok(py.detach(|| occlude::run(arguments))))
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    boundary::silence_panics();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("ALL", scene::ALL)?;
    module.add_class::<scene::Scene>()?;
    module.add_function(wrap_pyfunction!(devices::devices, module)?)?;
    module.add_function(wrap_pyfunction!(devices::wait_for_default_stream, module)?)?;
    module.add_function(wrap_pyfunction!(benchmark::suite_workload, module)?)?;
    module.add_function(wrap_pyfunction!(benchmark::time_rust_call, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
