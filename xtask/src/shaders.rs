//! `cargo xtask shaders`: keeps the committed SPIR-V, PTX and WGSL in step with their sources.

use crate::compiler::{Compiler, CompilerArgs};
use crate::custom::CustomTest;
use crate::sources::{self, Sources};
use crate::{ptx, setup, wgsl};
use anyhow::{Context, Result, ensure};
use occlude_shaders::{Program, SpirvSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Compile the shaders whose committed SPIR-V, PTX or WGSL is stale
#[derive(clap::Args)]
pub struct Args {
    /// Only fail if any is stale. This needs no compiler
    #[arg(long, conflicts_with_all = ["compiler", "out"])]
    check: bool,
    /// Write a folder for `occlude bench --kernels`, and leave the committed files alone
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add the kernels of your own triangle test to that folder
    #[arg(long, value_name = "FILE", requires = "out")]
    custom: Vec<PathBuf>,
    #[command(flatten)]
    compile: CompilerArgs,
}

pub fn run(args: Args) -> Result<()> {
    if args.check {
        return check();
    }
    let compiler = args.compile.ready(false)?;
    match args.out {
        Some(folder) => write_folder(compiler, &CustomTest::read_all(&args.custom)?, &folder),
        None => update(compiler, args.compile.setup),
    }
}

pub fn committed(program: &Program) -> PathBuf {
    sources::folder().join(format!("spirv/{}.spv", program.name))
}

/// The programs whose SPIR-V is not from today's sources, or not from `compiler` if one is given.
fn stale(compiler: Option<Compiler>) -> Result<Vec<Program>> {
    let mut stale = Vec::new();
    for program in Program::all() {
        let compiler = compiler.map(|compiler| compiler.for_program(&program).to_string());
        let spirv = fs::read(committed(&program)).unwrap_or_default();
        if !Sources::read(&program)?.made(&spirv, &compiler.unwrap_or_default()) {
            stale.push(program);
        }
    }
    Ok(stale)
}

/// Committed files that no program makes any more.
fn orphans() -> Result<Vec<PathBuf>> {
    let mut wanted: Vec<_> = Program::all().iter().map(committed).collect();
    wanted.extend(ptx::programs().iter().map(ptx::committed));
    let folders =
        ["spirv", "ptx"].into_iter().flat_map(|it| fs::read_dir(sources::folder().join(it)));
    let mut files = folders.flatten().map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|it| {
        it.extension().is_some_and(|e| e == "spv" || e == "gz") && !wanted.contains(it)
    });
    Ok(files)
}

pub fn check() -> Result<()> {
    let mut files: Vec<_> = stale(None)?.iter().map(committed).collect();
    files.extend(ptx::stale()?.iter().map(ptx::committed));
    files.extend(wgsl::is_stale()?.then(wgsl::committed));
    files.extend(orphans()?);
    files.iter().for_each(|file| eprintln!("stale: {}", file.display()));
    ensure!(files.is_empty(), "the committed shaders are stale: run `cargo xtask shaders`");
    Ok(())
}

fn update(compiler: Compiler, install: bool) -> Result<()> {
    let stale = stale(Some(compiler))?;
    fs::create_dir_all(sources::folder().join("spirv"))?;
    for (program, spirv) in stale.iter().zip(compiler.compile_all(&stale)?) {
        fs::write(committed(program), spirv)?;
    }
    orphans()?.iter().try_for_each(fs::remove_file)?;
    eprintln!("Compiled {} stale programs of {}.", stale.len(), Program::all().len());
    let stale = ptx::stale()?;
    if !stale.is_empty() {
        eprintln!(
            "Compiling {} stale programs of {} for CUDA.",
            stale.len(),
            ptx::programs().len()
        );
        setup::require(&[&setup::PIP], install)?;
        ptx::update(&stale)?;
    }
    if wgsl::is_stale()? {
        eprintln!("Translating the WGSL.");
        setup::require(&[&setup::PIP], install)?;
        wgsl::update()?;
    }
    Ok(())
}

fn write_folder(compiler: Compiler, custom: &[CustomTest], folder: &Path) -> Result<()> {
    // Users' programs come first, since their errors are the likely ones.
    let mut programs: Vec<_> = custom.iter().flat_map(CustomTest::kernels).map(|it| it.1).collect();
    programs.extend(Program::all());
    programs.retain(|program| compiler.for_program(program) == compiler);
    let spirv = compiler.compile_all(&programs)?;
    let set = SpirvSet {
        compiler: Some(compiler.to_string()),
        custom_tests: custom.iter().map(|test| (test.name.clone(), test.record)).collect(),
        programs: programs.into_iter().map(|program| program.name).zip(spirv).collect(),
    };
    set.save(folder).with_context(|| format!("cannot write {}", folder.display()))
}
