//! Packs a small mesh for `shaders-hlsl/examples/flat_shadow.hlsl`, then in every other layout.

use occlude_pack::flat::{Fetch, Kernel, Lanes, Layout, Packets, Precision, Record};
use occlude_pack::{Error, INCLUDES, Triangles};

fn main() -> Result<(), Error> {
    let vertices = [[0.0, 0.0, 0.0], [1.0, 0.1, 0.0], [0.2, 1.0, 0.0], [0.3, 0.3, 1.0]];
    let triangles = Triangles::indexed(&vertices, &[[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])?;

    let layout = Layout {
        record: Record::Vertices,
        lanes: Lanes::X4,
        precision: Precision::Q16,
        fetch: Fetch::Tbuffer,
    };
    let packets = Packets::pack(&triangles, layout)?;
    println!("Upload {} bytes, viewed as {:?}.", packets.bytes().len(), layout.texel());
    println!("Give the shader {} packets in {:?}.", packets.len(), packets.frame());
    if let Some(quantization) = packets.quantization() {
        println!("Lift rays off the surface by {:e} more.", quantization.ray_offset());
    }
    println!(
        "Let your compiler find the {} includes, such as {}.\n",
        INCLUDES.len(),
        INCLUDES[0].0
    );

    for kernel in Kernel::all() {
        let packets = Packets::pack(&triangles, kernel.layout)?;
        println!("{kernel:28} {:3} bytes, {} dropped", packets.bytes().len(), packets.dropped());
    }
    Ok(())
}
