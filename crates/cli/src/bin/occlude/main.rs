//! The `occlude` command.

mod memory;

fn main() -> std::process::ExitCode {
    occlude::run(std::env::args_os()).into()
}
