//! One flat kernel over each of the three kinds of buffer, timed on the device.

use occlude_vk::pack::Triangles;
use occlude_vk::pack::flat::{Camera, Packets};
use occlude_vk::shaders::Kernel;
use occlude_vk::{Device, FlatJob, Job};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let square = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let triangles = Triangles::indexed(&square, &[[0, 1, 2], [0, 2, 3]])?;
    let camera = Camera { eye: [0.005, 0.0, -4.0], focal: 200.0, width: 320, height: 200 };
    let device = Device::new()?;
    println!("{}", device.info());

    for fetch in ["cbuffer", "tbuffer", "storage"] {
        let kernel =
            Kernel::named(&format!("barycentric-x4-f16-{fetch}")).ok_or("no such kernel")?;
        let job =
            FlatJob::new(&device, &kernel, &Packets::pack(&triangles, kernel.layout)?, camera)?;
        // A driver may compile at the first run.
        job.time()?;
        let time = job.time()?;
        let covered = job.answers()?.into_iter().filter(|&blocked| blocked).count();
        println!("{kernel}: {covered} pixels covered, in {time:?}");
        assert_eq!(covered, 100 * 100);
    }
    Ok(())
}
