//! The includes as shared libraries, from a compiler that takes every liberty with rounding.
//! Software drivers take few, and so hide the leaks that a translator such as wgpu causes.

use crate::process::{root, run};
use crate::slang::Slang;
use anyhow::{Context, Result};
use occlude_shaders::Program;
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name by which the tests know a library, its program, and a macro to add.
const LIBRARIES: [(&str, &str, Option<&str>); 10] = [
    ("occluded", "tree-include", None),
    ("closest", "tree-include", Some("CLOSEST")),
    ("instanced", "tree-instanced-include", None),
    ("count", "tree-instanced-include", Some("COUNT")),
    ("visible", "tree-instanced-include", Some("VISIBLE")),
    // This one must leak, or the others prove nothing.
    ("unpinned", "tree-include", Some(Program::TRUST_PRECISE)),
    ("lift", "example-lift", None),
    ("watertight-x1-f32-storage", "watertight-x1-f32-storage", None),
    ("watertight-x4-f32-storage", "watertight-x4-f32-storage", None),
    ("watertight-x4-q16-storage", "watertight-x4-q16-storage", None),
];

/// Builds the libraries, and returns their folder.
pub fn build() -> Result<PathBuf> {
    let (slang, folder) = (Slang::install()?, root().join("target/fast-math"));
    fs::create_dir_all(&folder)?;
    LIBRARIES.into_par_iter().try_for_each(|(name, program, define)| {
        let found = Program::all().into_iter().find(|it| it.name == program);
        let mut program = found.with_context(|| format!("there is no program {program}"))?;
        program.defines.retain(|define| define != Program::TRUST_PRECISE);
        program.defines.extend(define.map(Into::into));
        compile(&slang, &program, &folder.join(name))
    })?;
    Ok(folder)
}

fn compile(slang: &Slang, program: &Program, stem: &Path) -> Result<()> {
    let [cpp, object, library] = ["cpp", "o", "so"].map(|it| stem.with_extension(it));
    fs::write(&cpp, slang.translate(program, "-target cpp")?.code)?;
    let options = "-c -w -fPIC -O3 -march=native -ffp-contract=fast -ffast-math -o".split(' ');
    // Calls that stayed calls would round their arguments and results.
    let inline = ["-fno-semantic-interposition", "-finline-limit=100000"];
    run(Command::new("g++").args(inline).args(options).args([&object, &cpp]))?;
    // Linked with -ffast-math, it would make the oracle's threads flush subnormals too.
    run(Command::new("g++").args(["-shared", "-o"]).args([library, object]))
}
