//! `occlude bench`: times kernels on this device, and checks their answers.

use crate::{Global, input};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use occlude_gpu::Gpu;
use occlude_harness::{Bench, Model, RaySet, Rays, Report, SuiteOptions};
use occlude_mesh::{RayReader, check_output, write_png, write_whole};
use occlude_vk::shaders::SpirvSet;
use occlude_vk::{Device, DeviceOptions};
use std::fs;
use std::io::{Write, stdout};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Time the kernels on this device, and check their answers against an exact oracle
#[derive(clap::Args)]
#[command(after_help = "Examples:
  occlude bench --out results
  occlude bench --mesh model.ply --kernel 'watertight-x4-*'
  occlude bench --suite --mesh model.ply --json new.json --compare old.json
  occlude bench --suite --instances 10000:model.ply
  occlude bench --leaks 1000000 --mesh model.ply --far model.ply --rooms")]
pub struct Args {
    /// Time the BVH beside the driver's ray tracing, in place of the flat kernels
    #[arg(long)]
    suite: bool,
    /// Run only the leak test, with this many rays on each mesh, which must be closed
    #[arg(long, value_name = "RAYS", conflicts_with_all = ["suite", "compare", "out", "quick"])]
    leaks: Option<NonZeroUsize>,
    /// Use fewer rays and fewer repeats
    #[arg(long)]
    quick: bool,
    /// Run the kernels whose names match; * and ? are wild, and commas separate globs
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    kernel: Vec<String>,
    /// Take kernels from a folder that `cargo xtask shaders --out` wrote
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Also run the BVH's kernels of such a folder, as KERNEL@FOLDER; may be repeated
    #[arg(long, value_name = "DIR")]
    variant: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Scenes (each may be repeated)")]
    scenes: Scenes,
    #[command(flatten, next_help_heading = "With --suite")]
    extras: SuiteArgs,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    json: Option<PathBuf>,
    /// Write the JSON, a chart and pictures into a folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Show what changed since an earlier --json
    #[arg(long, value_name = "OLD.json", help_heading = "Output")]
    compare: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Scenes {
    /// A mesh file, or one of the generated torus, blob, hall and pipes [default: generated scenes]
    #[arg(long, value_name = "FILE")]
    mesh: Vec<PathBuf>,
    /// A 4×4×4 grid of copies of a mesh
    #[arg(long, value_name = "FILE")]
    tile: Vec<PathBuf>,
    /// A mesh turned about an oblique axis
    #[arg(long, value_name = "FILE")]
    rotate: Vec<PathBuf>,
    /// A mesh moved a thousand times its size from the origin
    #[arg(long, value_name = "FILE")]
    far: Vec<PathBuf>,
    /// With --suite: so many instances of a mesh on a square grid, each turned and scaled
    #[arg(long, value_name = "COUNT:FILE", requires = "suite", value_parser = count_and_file)]
    instances: Vec<(NonZeroU32, PathBuf)>,
    /// With --leaks: two closed rooms of instanced tiles
    #[arg(long, requires = "leaks")]
    rooms: bool,
}

#[derive(clap::Args)]
struct SuiteArgs {
    /// Your own rays, as .npy or CSV, in place of the three sets
    #[arg(long, value_name = "FILE", requires = "suite", requires = "Scenes")]
    rays: Option<PathBuf>,
    /// Add axis-parallel rays, and shadow rays from a camera's pixels to a point light
    #[arg(long, requires = "suite")]
    wide: bool,
    /// Count the BVH's work for each ray; with --out, draw a heat map of each scene
    #[arg(long, requires = "suite")]
    counters: bool,
    /// Also time so many rays from host to host, on the first scene; commas separate numbers
    #[arg(long, value_name = "RAYS", requires = "suite", value_delimiter = ',')]
    host_rays: Vec<NonZeroUsize>,
}

const JSON_IN_FOLDER: &str = "results.json";

pub fn run(args: Args, global: &Global) -> Result<()> {
    let old = args.compare.as_deref().map(read_report).transpose()?;
    let programs = args.kernels.as_deref().map(SpirvSet::load).transpose()?.unwrap_or_default();
    let variants = variants(&args.variant)?;
    let options = args.extras.options()?;
    let models = args.scenes.models(args.suite)?;
    if let Some(folder) = &args.out {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    let in_folder = args.out.as_ref().map(|folder| folder.join(JSON_IN_FOLDER));
    let json_files = [&args.json, &in_folder].map(Option::as_ref);
    for file in json_files.iter().flatten() {
        check_output(file, args.scenes.files().chain(&args.extras.rays).chain(&args.compare))?;
    }

    let ray_tracing = args.suite || args.leaks.is_some();
    let wanted = DeviceOptions { device: global.device.clone(), ray_tracing, ..Default::default() };
    let needs_vulkan = !ray_tracing || args.kernels.is_some() || !variants.is_empty();
    let mut bench = match occlude_gpu::open_with(&wanted)? {
        Gpu::Vulkan(device) => on_vulkan(&device, programs, variants),
        Gpu::Cuda(_) if needs_vulkan => {
            let device = Device::open(&wanted)
                .context("CUDA runs --suite and --leaks, but not the flat kernels or SPIR-V")?;
            on_vulkan(&device, programs, variants)
        }
        cuda => Bench::new(cuda),
    };
    let spinner = ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    let progress = |doing: &str| spinner.set_message(doing.to_owned());
    (bench.quick, bench.kernels, bench.progress) = (args.quick, args.kernel, &progress);
    let report = match args.leaks {
        Some(rays) => bench.leaks(&models, rays.get()),
        None if args.suite => bench.suite(&models, &options),
        None => bench.flat(&models),
    }?;
    spinner.finish_and_clear();

    // Neither a closed pipe nor a full disk may lose what the other could have kept.
    let comparison = old.map(|old| report.compared_with(&old).to_string()).unwrap_or_default();
    let printed = write!(stdout(), "{report}{comparison}");
    for file in json_files.iter().flatten() {
        save(file, report.to_json()?.as_bytes())?;
    }
    if let Some(folder) = &args.out {
        save(&folder.join("chart.svg"), report.chart()?.as_bytes())?;
        for picture in &report.pictures {
            write_png(folder.join(format!("{}.png", picture.name)), picture.size, &picture.pixels)?;
        }
    }
    ensure!(
        report.results.len() + report.leaks.len() + report.parity.len() > 0,
        "no kernel could run; see the reasons above"
    );
    ensure!(
        !report.has_fault(),
        "a kernel that promises exact answers gave a wrong one on this device; please report the \
         lines marked FAULT"
    );
    Ok(printed?)
}

fn on_vulkan<'a>(
    device: &Device,
    programs: SpirvSet,
    variants: Vec<(String, SpirvSet)>,
) -> Bench<'a> {
    // SAFETY: the user named each folder as the output of `cargo xtask shaders`.
    #[allow(unsafe_code, reason = "runs the user's SPIR-V")]
    let running = |programs| unsafe { device.clone().with_programs(programs) };
    let mut bench = Bench::new(&running(programs));
    bench.variants = variants.into_iter().map(|(name, set)| (name, running(set))).collect();
    bench
}

impl Scenes {
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let plain = [&self.mesh, &self.tile, &self.rotate, &self.far].into_iter().flatten();
        plain.chain(self.instances.iter().map(|(_, file)| file))
    }

    fn models(&self, suite: bool) -> Result<Vec<Model>> {
        if self.files().next().is_none() && !self.rooms {
            return Ok(if suite { Model::stand_ins()? } else { vec![Model::torus()] });
        }
        let mut models = (self.mesh.iter().map(|file| load(file)))
            .chain(self.tile.iter().map(|file| Ok(load(file)?.tiled(4)?)))
            .chain(self.rotate.iter().map(|file| Ok(load(file)?.rotated())))
            .chain(self.far.iter().map(|file| Ok(load(file)?.far()?)))
            .chain(
                self.instances.iter().map(|(count, file)| Ok(load(file)?.instanced(count.get())?)),
            )
            .collect::<Result<Vec<_>>>()?;
        if self.rooms {
            models.extend(Model::rooms());
        }
        Ok(Model::named_apart(models))
    }
}

impl SuiteArgs {
    fn options(&self) -> Result<SuiteOptions> {
        let mut options = SuiteOptions::default();
        if let Some(file) = &self.rays {
            let mut reader = RayReader::open(file)?;
            input::note_unused(file, reader.unused());
            options.rays = vec![Rays::Own { name: stem(file), rays: reader.read(usize::MAX)? }];
        }
        if self.wide {
            options.rays.extend([Rays::Set(RaySet::Axis), Rays::Light]);
        }
        options.counters = self.counters;
        options.host_rays = self.host_rays.iter().map(|rays| rays.get()).collect();
        Ok(options)
    }
}

fn count_and_file(text: &str) -> Result<(NonZeroU32, PathBuf)> {
    let parsed =
        text.split_once(':').and_then(|(count, file)| Some((count.parse().ok()?, file.into())));
    parsed.context("give a number of instances and a mesh, such as 10000:model.ply")
}

/// Each folder's name and programs.
fn variants(folders: &[PathBuf]) -> Result<Vec<(String, SpirvSet)>> {
    let mut variants: Vec<(String, _)> = vec![];
    for folder in folders {
        let name = folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy();
        ensure!(
            variants.iter().all(|(other, _)| *other != name),
            "two variants would be called {name}; rename one of the folders"
        );
        variants.push((name.into(), SpirvSet::load(folder)?));
    }
    Ok(variants)
}

fn load(file: &Path) -> Result<Model> {
    match file.to_str() {
        Some("torus") => return Ok(Model::torus()),
        Some("blob") => return Ok(Model::blob(128, 0)),
        Some("hall") => return Ok(Model::hall()),
        Some("pipes") => return Ok(Model::pipes(2000)),
        _ => {}
    }
    Ok(Model::new(stem(file), &input::triangles(&input::mesh_with_faces(file)?, file)?))
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn read_report(file: &Path) -> Result<Report> {
    let read = || anyhow::Ok(Report::from_json(&fs::read_to_string(file)?)?);
    read().with_context(|| format!("cannot compare with {}", file.display()))
}

fn save(file: &Path, bytes: &[u8]) -> Result<()> {
    Ok(write_whole(file, |out| out.write_all(bytes))?)
}
