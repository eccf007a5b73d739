//! Answers whether rays are blocked, on any GPU, through Vulkan or CUDA.

#![allow(rustdoc::broken_intra_doc_links, reason = "doc comments here are the text of --help")]
#![warn(clippy::print_stderr, clippy::print_stdout, reason = "they panic on a closed pipe")]

/// As `eprintln!`, which panics if nobody reads standard error any more.
macro_rules! note {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}

mod alpha;
mod bake;
mod bench;
mod devices;
mod global;
mod info;
mod input;
mod progress;
mod render;
mod scenes;
mod sources;
mod study;
mod trace;

use clap::{Parser, Subcommand};
use global::Global;
use std::ffi::OsString;

/// Answers whether rays are blocked, on any GPU, through Vulkan or CUDA.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Devices(devices::Args),
    Bench(Box<bench::Args>),
    Info(info::Args),
    Trace(trace::Args),
    Bake(bake::Args),
    Sun(study::sun::Args),
    Sky(study::sky::Args),
    Render(render::Args),
}

/// Runs the command, and gives its exit status. The first argument is the program's name. Asking
/// for help or misusing an option ends the process.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { global, command } = Cli::parse_from(arguments);
    let result = match command {
        Command::Devices(args) => devices::run(args, &global),
        Command::Bench(args) => bench::run(*args, &global),
        Command::Info(args) => info::run(args, &global),
        Command::Trace(args) => trace::run(args, &global),
        Command::Bake(args) => bake::run(args, &global),
        Command::Sun(args) => study::sun::run(args, &global),
        Command::Sky(args) => study::sky::run(args, &global),
        Command::Render(args) => render::run(args, &global),
    };
    match ignore_closed_pipe(result) {
        Ok(()) => 0,
        Err(error) => {
            note!("error: {error:#}");
            1
        }
    }
}

/// Whoever reads the output, such as `head`, has seen enough. That is no failure.
fn ignore_closed_pipe(written: anyhow::Result<()>) -> anyhow::Result<()> {
    written.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(occlude_mesh::Error::Write { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
