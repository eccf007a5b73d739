//! Runs a short benchmark and reads its report as a value.

use occlude_harness::{Bench, Error, Measurement, Model};
use occlude_vk::Device;

fn main() -> Result<(), Error> {
    let device = Device::new()?;
    let mut bench = Bench::new(&device);
    bench.quick = true;
    bench.kernels = vec!["*-x4-*-storage".into()];
    let report = bench.flat(&[Model::torus()])?;

    for result in &report.results {
        let wrong = result.errors.false_hits + result.errors.false_misses;
        println!("{}: {:.3} ms, {wrong} wrong pixels", result.kernel, result.timing.median_ms);
    }
    if let Some(best) = Measurement::recommended(&report.results) {
        println!("On {}, use {}.", report.device.name, best.kernel);
    }
    Ok(())
}
