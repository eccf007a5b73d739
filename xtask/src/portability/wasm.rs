//! The packer's own tests as WebAssembly, with 32-bit addresses and no threads, clock or files.

use super::tools::{Tools, WASM};
use crate::process::{cargo, root, run};
use anyhow::Result;

/// Such a test prints nothing. A failure is a trap, whose stack names the test.
const RUNNER: &str = "Error.stackTraceLimit = 50; \
    WebAssembly.instantiate(fs.readFileSync(process.argv[1]))\
    .then(it => process.exit(it.instance.exports.main(0, 0)))";

pub fn check(tools: &Tools) -> Result<()> {
    let mut tests = cargo("test --locked --package occlude-pack --test pack --target");
    tests.args([WASM, "--config", &format!("target.{WASM}.runner=['node', '--eval', '{RUNNER}']")]);
    run(tests.env("RUSTC", tools.wasm_rustc()).current_dir(root()))
}
