//! Completes Debian's static shaderc, which leaves out glslang and SPIRV-Tools.
//! Debian 12's shared library is no way out: it has unresolved symbols.

use std::env::{var, var_os};
use std::path::Path;

fn main() {
    let elsewhere = ["SHADERC_LIB_DIR", "VULKAN_SDK"];
    elsewhere.iter().for_each(|name| println!("cargo::rerun-if-env-changed={name}"));
    if var_os("CARGO_FEATURE_SHADERC").is_none() || elsewhere.iter().any(|n| var_os(n).is_some()) {
        return;
    }
    let folder = format!("/usr/lib/{}-linux-gnu", var("CARGO_CFG_TARGET_ARCH").unwrap_or_default());
    // Which of these exist depends on glslang's version.
    let names = "glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler HLSL SPIRV \
                 SPIRV-Tools-opt SPIRV-Tools";
    let archives = names.split(' ').map(|name| format!("{folder}/lib{name}.a"));
    let archives: Vec<_> = archives.filter(|archive| Path::new(archive).exists()).collect();
    if !archives.is_empty() {
        let group = archives.join(",");
        println!("cargo::rustc-link-arg=-Wl,--start-group,{group},--end-group,-lstdc++,-lm,-lc");
    }
}
