//! `occlude trace`: answers a table of rays.

use crate::alpha::AlphaArgs;
use crate::scenes::Scenes;
use crate::{Global, input, progress};
use anyhow::{Context, Result};
use occlude_mesh::{Element, RayReader, TableFormat, TableWriter, check_output};
use occlude_pack::assembly::{Flattened, Packed};
use occlude_pack::{Scene, SceneOptions, Storage};
use occlude_vk::{InstanceHit, Tracer};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};

/// Say which of a table's rays a mesh blocks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  occlude trace model.obj rays.csv -o answers.csv")]
pub struct Args {
    /// An OBJ, STL, PLY, glTF or GLB file
    mesh: PathBuf,
    /// A .npy or CSV file with the columns ox oy oz dx dy dz [tmin tmax]
    rays: PathBuf,
    /// The .npy or .csv file to write, in the rays' order. - is CSV on standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Find each ray's closest hit, and write the columns occluded t triangle u v
    #[arg(long)]
    closest: bool,
    /// Count the surfaces that each ray crosses, and write the column crossings
    #[arg(long, conflicts_with = "closest")]
    count: bool,
    /// Snap vertices to a 16-bit grid, which takes less of the GPU's memory
    #[arg(long)]
    compact: bool,
    #[command(flatten)]
    alpha: AlphaArgs,
}

/// Rays in a batch. A few batches are in memory at a time, however long the table is.
const BATCH: usize = 1 << 19;

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = &args.output;
    check_output(output, [&args.mesh, &args.rays])?;
    let format = TableFormat::of(output)
        .context("the output's name must end in .npy or .csv, or be - for standard output")?;
    let (device, (mesh, packed, rays)) = global.open_during(|| prepare(&args))?;
    let mut scenes = Scenes::new(&device, &mesh, &packed, &args.rays)?;
    let (blocked, total) = if args.closest {
        let table = TableWriter::create(output, format, ["occluded", "t", "triangle", "u", "v"])?;
        let row = |hit| hit_row(&mesh, hit);
        rays.answer(
            |rays| scenes.trace(rays, Tracer::closest_instance),
            Option::is_some,
            row,
            table,
        )?
    } else if args.count {
        let table = TableWriter::create(output, format, ["crossings"])?;
        rays.answer(|rays| scenes.trace(rays, Tracer::count), |&n| n > 0, |n| [n], table)?
    } else {
        let table = TableWriter::create(output, format, ["occluded"])?;
        rays.answer(|rays| scenes.trace(rays, Tracer::occluded), |&hit| hit, |hit| [hit], table)?
    };
    if packed.deferred().is_none() {
        input::note_if_empty(packed.scene()?.triangle_count(), &args.mesh);
    }
    if args.compact {
        note_compaction(packed.scene()?);
    }
    note!("{blocked} of {total} rays are blocked. Wrote {}.", input::output_name(output));
    Ok(())
}

fn prepare(args: &Args) -> Result<(Flattened<'static>, Packed, Batches)> {
    let scenery = args.alpha.scenery(&args.mesh)?;
    check_output(&args.output, &scenery.files)?;
    let reader = RayReader::open(&args.rays)?;
    input::note_unused(&args.rays, reader.unused());
    let batches = Batches::read(reader)?;
    let storage = if args.compact { Storage::Compact } else { Storage::Exact };
    let options = SceneOptions { storage, triangle_map: args.closest || args.count };
    let name = || args.mesh.display().to_string();
    let mesh = scenery.assembly.flatten().with_context(name)?;
    let packed = mesh.pack(options, None).with_context(name)?;
    Ok((mesh, packed, batches))
}

fn note_compaction(scene: &Scene) {
    if scene.is_instanced() {
        return note!("Storage stayed exact, since the mesh has cut-outs or many instances.");
    }
    let moved = scene.quantization();
    note!(
        "Compact storage moved a vertex by at most {:.2e}, and collapsed {} triangles.",
        moved.displacement,
        moved.collapsed
    );
}

/// Rays that another thread reads, one batch ahead of the tracing.
struct Batches {
    receiver: Receiver<Vec<[f64; 8]>>,
    reading: JoinHandle<Result<()>>,
    count: Option<usize>,
}

impl Batches {
    fn read(mut reader: RayReader) -> Result<Self> {
        let (sender, receiver) = sync_channel(0);
        let count = reader.count();
        // Not scoped, so that a failure need not wait for a pipe to give more rays.
        let reading = thread::Builder::new().spawn(move || {
            loop {
                let rays = reader.read(BATCH)?;
                if rays.is_empty() || sender.send(rays).is_err() {
                    return Ok(());
                }
            }
        });
        Ok(Self { receiver, reading: reading.context("cannot start a thread")?, count })
    }

    /// Writes a row for each ray. Returns how many are blocked, and of how many.
    fn answer<A, T: Element, const N: usize>(
        self,
        mut trace: impl FnMut(&[[f64; 8]]) -> Result<Vec<A>>,
        is_blocked: impl Fn(&A) -> bool,
        row: impl Fn(A) -> [T; N],
        mut table: TableWriter<T, N>,
    ) -> Result<(usize, usize)> {
        let bar = match self.count {
            Some(count) => progress::bar("Tracing", count),
            None => progress::counter("Tracing"),
        };
        let (mut blocked, mut total) = (0, 0);
        for rays in self.receiver {
            let answers = trace(&rays)?;
            blocked += answers.iter().filter(|answer| is_blocked(answer)).count();
            total += rays.len();
            table.write(answers.into_iter().map(&row))?;
            bar.inc(rays.len() as u64);
        }
        self.reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        drop(bar);
        table.finish()?;
        Ok((blocked, total))
    }
}

fn hit_row(mesh: &Flattened, hit: Option<InstanceHit>) -> [f64; 5] {
    hit.map_or([0.0, f64::INFINITY, -1.0, 0.0, 0.0], |InstanceHit { hit, instance }| {
        let (triangle, [u, v]) = mesh.locate(instance, &hit);
        [1.0, hit.t.into(), triangle as f64, u.into(), v.into()]
    })
}
