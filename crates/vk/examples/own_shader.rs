//! The include in an engine's own shader, `shaders-hlsl/examples/sunlight.hlsl`.
//!
//! An engine needs only `occlude-pack` for this. `occlude-vk` stands in for its renderer here.

#![allow(unsafe_code, reason = "it runs a shader of its own")]

use occlude_pack::{Scene, SceneOptions, Storage, Triangles};
use occlude_vk::{Binding, Device, Pipeline, Shader};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let roof = canopy(0.0, 3.0, Storage::Exact)?;
    let awning = canopy(5.0, 7.0, Storage::Compact)?;
    // Scenes can share a buffer. The shader takes each one's offset in units of 16 bytes.
    let bytes = [roof.bytes(), awning.bytes()].concat();
    let bases = [0, roof.bytes().len() as u32 / 16];

    let lit = run_shader(&bytes, bases)?;
    println!("lit: {lit:?}");
    assert_eq!(lit, [0, 0, 0, 1, 1, 0, 0, 1]);
    Ok(())
}

/// A rectangle above the ground, from `x = from` to `x = to`.
fn canopy(from: f32, to: f32, storage: Storage) -> Result<Scene, occlude_pack::Error> {
    let vertices = [[from, 2.0, 0.0], [to, 2.0, 0.0], [to, 2.0, 1.0], [from, 2.0, 1.0]];
    let triangles = Triangles::indexed(&vertices, &[[0, 1, 2], [0, 2, 3]])?;
    Scene::pack(&triangles, SceneOptions { storage, triangle_map: false })
}

fn run_shader(scenes: &[u8], bases: [u32; 2]) -> Result<Vec<u32>, Box<dyn Error>> {
    let spirv = occlude_shaders::spirv("example-sunlight").ok_or("the shader is missing")?;
    let shader = Shader { spirv, bindings: &[Binding::Storage; 2], constants: &[], push_bytes: 8 };
    let device = Device::new()?;
    let (scenes, lit) = (device.upload(scenes)?, device.upload(&[0u32; 8])?);
    // SAFETY: `shader` describes the SPIR-V, and its one group of 8 writes the 8 words of `lit`.
    unsafe {
        let bound = Pipeline::new(&device, &shader)?.bind(&[&scenes, &lit])?;
        device.run(|commands| commands.dispatch(&bound, bytemuck::bytes_of(&bases), [1; 3]))?;
    }
    Ok(device.download(&lit)?)
}
