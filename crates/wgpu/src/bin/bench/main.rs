//! The suite and the leak test of `occlude bench`, for the WGSL under wgpu.

mod runtime;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use occlude_harness::{Bench, Model};
use occlude_mesh::Mesh;
use occlude_pack::{Indices, Positions, Triangles};
use occlude_vk::{Device, DeviceOptions};
use occlude_wgpu::Gpu;
use runtime::Runtime;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Time occlude's WGSL under wgpu beside the HLSL include and the driver's ray tracing
#[derive(Parser)]
struct Args {
    /// A mesh file; may be repeated [default: generated scenes]
    #[arg(long, value_name = "FILE")]
    mesh: Vec<PathBuf>,
    /// A 4×4×4 grid of copies of a mesh; may be repeated
    #[arg(long, value_name = "FILE")]
    tile: Vec<PathBuf>,
    /// Run only the leak test, with this many rays on each mesh, which must be closed
    #[arg(long, value_name = "RAYS", conflicts_with_all = ["tile", "quick"])]
    leaks: Option<NonZeroUsize>,
    /// Use fewer rays and fewer repeats
    #[arg(long)]
    quick: bool,
    /// Also run another copy of the library, as tree-wgsl@FILE; may be repeated
    #[arg(long, value_name = "FILE")]
    variant: Vec<PathBuf>,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let models = Model::named_apart(args.models()?);
    let variants = args.variant.iter().map(|file| library(file)).collect::<Result<Vec<_>>>()?;
    let device = Device::open(&DeviceOptions { ray_tracing: true, ..Default::default() })?;
    let gpu = Gpu::open(|adapter| adapter.name == device.info().name)?;

    let mut bench = Bench::new(&device);
    bench.quick = args.quick;
    bench.wgsl = Some(Arc::new(Runtime::new(gpu, &variants)?));
    bench.kernels = vec!["tree-wgsl".into()];
    let report = match args.leaks {
        Some(rays) => bench.leaks(&models, rays.get())?,
        None => {
            bench.kernels.push("tree-include".into());
            bench.suite(&models, &Default::default())?
        }
    };
    print!("{report}");
    if let Some(file) = &args.json {
        let written = fs::write(file, report.to_json()?);
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    ensure!(!report.has_fault(), "a kernel gave a wrong answer; see the lines marked FAULT");
    Ok(())
}

impl Args {
    fn models(&self) -> Result<Vec<Model>> {
        if self.mesh.is_empty() && self.tile.is_empty() {
            let closed = [Model::torus()].into_iter().chain(Model::rooms());
            return Ok(if self.leaks.is_some() { closed.collect() } else { Model::stand_ins()? });
        }
        let tiled = self.tile.iter().map(|file| Ok(load(file)?.tiled(4)?));
        self.mesh.iter().map(|file| load(file)).chain(tiled).collect()
    }
}

fn load(file: &Path) -> Result<Model> {
    let mesh = Mesh::read(file)?;
    let indices = Indices::U32(mesh.triangles.as_flattened());
    Ok(Model::new(stem(file), &Triangles::new(Positions::F64(&mesh.positions), indices)?))
}

/// Its name and its text.
fn library(file: &Path) -> Result<(String, String)> {
    let text =
        fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(
        text.contains("override OCCLUDE_TAG"),
        "{} lacks the override OCCLUDE_TAG",
        file.display()
    );
    Ok((stem(file), text))
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
