//! Development commands for occlude, one module to a command.

mod bench;
mod compiler;
mod custom;
mod isa_count;
mod packaging;
mod portability;
mod process;
mod ptx;
mod python;
mod setup;
mod shaders;
mod slang;
mod sources;
mod spirv;
mod test;
mod wgsl;
mod wheel;

use clap::Parser;
use std::process::ExitCode;

/// Development commands for occlude.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    Bench(bench::Args),
    IsaCount(isa_count::Args),
    Portability(portability::Args),
    Python(python::Args),
    Shaders(shaders::Args),
    Test(test::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bench(args) => bench::run(args),
        Command::IsaCount(args) => isa_count::run(args),
        Command::Portability(args) => portability::run(args),
        Command::Python(args) => python::run(args),
        Command::Shaders(args) => shaders::run(args),
        Command::Test(args) => test::run(args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
