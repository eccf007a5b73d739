//! The same HLSL as PTX: Slang writes CUDA C++, and NVRTC compiles that.

mod nvrtc;
mod parameters;

use crate::process::run;
use crate::slang::{self, Slang};
use crate::sources::{self, Sources};
use crate::wheel::Wheel;
use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use flate2::{Compression, GzBuilder};
use nvrtc::Nvrtc;
use occlude_shaders::ptx::LEAST_CAPABILITY;
use occlude_shaders::{Program, Stage};
use rayon::prelude::*;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

/// Part of every stamp. Raise it when this module changes what the tools write.
const ADAPTER_VERSION: u32 = 3;

const PTXAS: Wheel = Wheel("nvidia-cuda-nvcc-cu12==12.9.86");

/// Nothing is fused but `mad`, which honours `precise`. Division, roots and sines are the hardware's,
/// within the bounds that Vulkan sets and the error budget assumes. Flushing subnormals in every
/// instruction would stop `saturate` and `abs` from being free.
const NVRTC_OPTIONS: [&str; 5] =
    ["--use_fast_math", "--fmad=false", "--ftz=false", "--std=c++17", "--disable-warnings"];

/// The programs that the tracer dispatches. The flat kernels, the examples and the plain twins
/// are Vulkan's alone.
pub fn programs() -> Vec<Program> {
    let mut programs = Program::all();
    programs.retain(|it| it.stage == Stage::Compute && it.files[0].starts_with("entry/"));
    programs.retain(|it| !it.name.ends_with(Program::PLAIN_SUFFIX));
    programs.iter_mut().for_each(|program| program.files.insert(0, "entry/cuda.hlsli".into()));
    programs
}

pub fn committed(program: &Program) -> PathBuf {
    sources::folder().join(format!("ptx/{}.ptx.gz", program.name))
}

/// What each file's stamp says of the tools that made it.
fn toolchain() -> String {
    let options = NVRTC_OPTIONS.join(" ");
    format!("{} {} {options} {ADAPTER_VERSION}.", slang::WHEEL.0, nvrtc::WHEEL.0)
}

/// The programs whose PTX is not from today's sources and tools.
pub fn stale() -> Result<Vec<Program>> {
    let mut stale = Vec::new();
    for program in programs() {
        let file = fs::read(committed(&program)).unwrap_or_default();
        if !Sources::read(&program)?.made(&file, &toolchain()) {
            stale.push(program);
        }
    }
    Ok(stale)
}

pub fn update(programs: &[Program]) -> Result<()> {
    let (slang, nvrtc) = (Slang::install()?, Nvrtc::install()?);
    fs::create_dir_all(sources::folder().join("ptx"))?;
    programs.par_iter().try_for_each(|program| {
        let stamp = Sources::read(program)?.stamp(&toolchain());
        let ptx = compile(&slang, &nvrtc, program);
        let ptx = ptx.with_context(|| format!("cannot compile {} for CUDA", program.name))?;
        // In the header, the stamp can be read without unpacking.
        let mut gzip = GzBuilder::new().comment(stamp).write(Vec::new(), Compression::best());
        write!(gzip, "// Generated from the HLSL by `cargo xtask shaders`.\n{ptx}")?;
        Ok(fs::write(committed(program), gzip.finish()?)?)
    })
}

fn compile(slang: &Slang, nvrtc: &Nvrtc, program: &Program) -> Result<String> {
    let vulkan = slang.translate(program, "-target spirv -no-codegen")?.reflection;
    let cuda = slang.translate(program, "-target cuda -fp-mode precise")?;
    let code = parameters::in_binding_order(&cuda, &vulkan)?;
    // A node's four loads share one address only if their offsets are added in 64 bits.
    let code = (code.replace("occlude_load_0(uint ", "occlude_load_0(size_t "))
        .replace("occlude_load_0(node_", "occlude_load_0(size_t(0) + node_");
    let architecture = format!("--gpu-architecture=compute_{LEAST_CAPABILITY}0");
    let ptx = nvrtc.compile(&code, &[&NVRTC_OPTIONS[..], &[&architecture]].concat())?;
    // Each of these is a single instruction only if it may flush subnormals.
    parameters::passed_at_launch(&ptx.replace(".approx.f32", ".approx.ftz.f32"))
}

/// Assembles each committed file as the driver of an H100 would.
pub fn assemble() -> Result<()> {
    let ptxas = PTXAS.install()?.join("nvidia/cuda_nvcc/bin/ptxas");
    programs().par_iter().try_for_each(|program| {
        let folder = tempfile::tempdir()?;
        let ptx = folder.path().join(format!("{}.ptx", program.name));
        io::copy(&mut GzDecoder::new(File::open(committed(program))?), &mut File::create(&ptx)?)?;
        let mut assemble = Command::new(&ptxas);
        assemble.args(["--gpu-name", "sm_90", "--warning-as-error"]);
        run(assemble.arg(&ptx).current_dir(&folder))
    })
}
