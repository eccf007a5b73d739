//! Development commands for occlude.

fn main() {}
