//! What the include costs in registers, by the driver's own statistics.

#![allow(unsafe_code, reason = "it compiles a shader that it names itself")]

use occlude_vk::{Binding, Device, Error, Shader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new()?;
    println!("{}", device.info());
    for program in ["tree-include", "tree-instanced-include"] {
        let spirv = occlude_shaders::spirv(program).ok_or("the program is missing")?;
        let bindings = &[Binding::Storage; 3];
        // SAFETY: these programs take a scene, rays, answers and the number of rays.
        match unsafe {
            device.executable(&Shader { spirv, bindings, constants: &[], push_bytes: 8 })
        } {
            Err(absent @ Error::Unsupported(_)) => println!("{program}: {absent}"),
            executable => println!("{program}: {:?}", executable?.statistics),
        }
    }
    Ok(())
}
