//! The two shader compilers, behind one call.

#[cfg(feature = "compile")]
pub mod dxc;
#[cfg(feature = "shaderc")]
mod shaderc;

use crate::process::{cargo, root};
use crate::sources::{Sources, is_glsl};
use crate::{setup, spirv};
use anyhow::{Context, Result, bail};
use occlude_shaders::Program;
use rayon::prelude::*;
use std::{fmt, fs};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Compiler {
    Shaderc,
    Dxc,
}

#[derive(clap::Args)]
pub struct CompilerArgs {
    /// The HLSL compiler. DXC's library must be on the library path or in the Vulkan SDK
    #[arg(long, default_value = "shaderc")]
    compiler: Compiler,
    /// Install missing system packages first (Debian and Ubuntu)
    #[arg(long)]
    pub setup: bool,
}

impl CompilerArgs {
    /// Returns the compiler if this build of xtask has it, and the `count` feature if that is
    /// wanted. Otherwise it runs the whole command again in a build that does, and exits.
    pub fn ready(&self, count: bool) -> Result<Compiler> {
        let features = [
            ("compile", true, cfg!(feature = "compile")),
            ("shaderc", self.compiler == Compiler::Shaderc, cfg!(feature = "shaderc")),
            ("count", count, cfg!(feature = "count")),
        ];
        let wanted = features.iter().filter(|(_, wanted, _)| *wanted);
        if wanted.clone().all(|(_, _, built_in)| *built_in) {
            return Ok(self.compiler);
        }
        if self.compiler == Compiler::Shaderc {
            setup::require(&[&setup::SHADERC], self.setup)?;
        }
        let wanted = wanted.map(|(name, ..)| *name).collect::<Vec<_>>().join(",");
        let mut again = cargo(&format!("run --quiet --package xtask --features {wanted} --"));
        std::process::exit(again.args(std::env::args_os().skip(1)).status()?.code().unwrap_or(1))
    }
}

impl Compiler {
    /// Only shaderc reads GLSL.
    pub fn for_program(self, program: &Program) -> Self {
        if is_glsl(program) { Self::Shaderc } else { self }
    }

    /// Each program's stamped SPIR-V.
    pub fn compile_all(self, programs: &[Program]) -> Result<Vec<Vec<u8>>> {
        #[cfg(feature = "compile")]
        if self == Self::Dxc {
            // The cache must not hide that it is absent.
            dxc::library()?;
        }
        programs.par_iter().map(|program| self.for_program(program).compile(program)).collect()
    }

    /// Stamped SPIR-V, from a cache in `target/` where the same sources were compiled before.
    fn compile(self, program: &Program) -> Result<Vec<u8>> {
        let stamp = Sources::read(program)?.stamp(&self.to_string());
        let cache = root().join("target/spirv");
        let cached = cache.join(&stamp);
        if let Ok(spirv) = fs::read(&cached) {
            return Ok(spirv);
        }
        let mut spirv = self.run(program).with_context(|| format!("{self} on {}", program.name))?;
        if program.has(Program::TRUST_MAD) {
            spirv = spirv::with_precise_mads(&spirv);
        }
        if program.has(Program::WORK_STEALING) {
            spirv = spirv::with_maximal_reconvergence(&spirv);
        }
        let spirv = spirv::with_note(&spirv, &stamp);
        fs::create_dir_all(cache)?;
        let partial = cached.with_extension(format!("{}.{}", program.name, std::process::id()));
        fs::write(&partial, &spirv)?;
        fs::rename(partial, cached)?;
        Ok(spirv)
    }

    #[allow(unreachable_patterns)]
    fn run(self, program: &Program) -> Result<Vec<u8>> {
        match self {
            #[cfg(feature = "shaderc")]
            Self::Shaderc => shaderc::compile(program),
            #[cfg(feature = "compile")]
            Self::Dxc => dxc::spirv(program),
            _ => bail!("{} needs `cargo xtask shaders --compiler {self}`", program.name),
        }
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
