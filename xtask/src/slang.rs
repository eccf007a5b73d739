//! Slang, which translates the HLSL for targets other than Vulkan.

use crate::process::run;
use crate::sources;
use crate::wheel::Wheel;
use anyhow::Result;
use occlude_shaders::Program;
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// Slang's makers ship `slangc` in this wheel.
pub const WHEEL: Wheel = Wheel("slangtorch==1.3.22");

pub struct Slang(PathBuf);

/// A compute program in another language.
pub struct Translation {
    /// Its entry point is `main_0` where the language reserves `main`.
    pub code: String,
    /// Slang's description of its parameters and its entry point.
    pub reflection: Value,
}

impl Slang {
    pub fn install() -> Result<Self> {
        Ok(Self(WHEEL.install()?.join("slangtorch/bin/slangc")))
    }

    /// `options` are separated by blanks, and name the target. Slang cannot compile `precise`, so
    /// the program needs its pins, or a compiler that fuses nothing.
    pub fn translate(&self, program: &Program, options: &str) -> Result<Translation> {
        let folder = tempfile::tempdir()?;
        let [hlsl, code, json] = ["main.hlsl", "code", "json"].map(|it| folder.path().join(it));
        fs::write(&hlsl, sources::main_file(program)?)?;
        fs::write(&code, "")?;
        let mut slang = Command::new(&self.0);
        slang.arg(hlsl).arg("-I").arg(sources::folder().join("include"));
        slang.args(program.defines.iter().map(|define| format!("-D{define}")));
        // The warning says that `main` is renamed.
        slang.args("-Dprecise= -entry main -stage compute -Wno-40100".split(' '));
        slang.args(["-line-directive-mode", "none"]).args(options.split(' '));
        run(slang.arg("-o").arg(&code).arg("-reflection-json").arg(&json))?;
        let reflection = serde_json::from_slice(&fs::read(json)?)?;
        Ok(Translation { code: fs::read_to_string(code)?, reflection })
    }
}
