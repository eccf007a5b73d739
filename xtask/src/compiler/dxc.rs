//! HLSL to SPIR-V and DXIL, with DXC's library.

use crate::sources;
use anyhow::{Context, Result, bail};
use hassle_rs::{Dxc, DxcBlob, DxcIncludeHandler};
use occlude_shaders::{Program, Stage};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::sync::LazyLock;

/// The library, loaded once: from the Vulkan SDK, or else from the system's library path.
pub fn library() -> Result<&'static Dxc> {
    static DXC: LazyLock<Option<Dxc>> = LazyLock::new(|| {
        let file = format!("{DLL_PREFIX}dxcompiler{DLL_SUFFIX}");
        let folder = if cfg!(windows) { "Bin" } else { "lib" };
        let in_sdk =
            std::env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join(folder).join(file));
        Dxc::new(in_sdk.filter(|file| file.exists())).ok()
    });
    DXC.as_ref().context(
        "DXC was not found: install the Vulkan SDK and set VULKAN_SDK, or put the dxcompiler \
         library of Microsoft's DirectXShaderCompiler releases on the library path",
    )
}

pub fn spirv(program: &Program) -> Result<Vec<u8>> {
    // Left free, DXC 1.8 makes any wave reduction require an extension that only NVIDIA has.
    Ok(run(program, &["-spirv", "-fspv-target-env=vulkan1.1", "-fspv-extension=KHR"])?.to_vec())
}

/// The listing of the program as Direct3D 12 would receive it.
#[cfg(feature = "count")]
pub fn dxil(program: &Program) -> Result<String> {
    let listing = library()?.create_compiler()?.disassemble(&run(program, &[])?)?;
    Ok(library()?.create_library()?.get_blob_as_string(&listing.into())?.replace('\0', ""))
}

fn run(program: &Program, target: &[&str]) -> Result<DxcBlob> {
    struct Files;
    impl DxcIncludeHandler for Files {
        fn load_source(&mut self, file: String) -> Option<String> {
            sources::text(file.as_ref()).ok()
        }
    }
    let (compiler, blobs) = (library()?.create_compiler()?, library()?.create_library()?);
    let profile = match program.stage {
        Stage::Vertex => "vs_6_0",
        Stage::Fragment => "ps_6_0",
        _ => "cs_6_0",
    };
    // DXC's own default language version, so that what users compile without flags is tried.
    let mut options = vec![format!("-I{}", sources::folder().join("include").display())];
    options.extend(program.defines.iter().map(|define| format!("-D{define}")));
    let options: Vec<_> =
        options.iter().map(String::as_str).chain(target.iter().copied()).collect();
    // The blob points into the text without borrowing it.
    let source = sources::main_file(program)?;
    let text = blobs.create_blob_with_encoding_from_str(&source)?;
    match compiler.compile(&text, &program.name, "main", profile, &options, Some(&mut Files), &[]) {
        Ok(compiled) => Ok(compiled.get_result()?),
        Err((failed, _)) => {
            let messages = blobs.get_blob_as_string(&failed.get_error_buffer()?.into())?;
            bail!("{}", messages.trim_end_matches(['\0', '\n']))
        }
    }
}
