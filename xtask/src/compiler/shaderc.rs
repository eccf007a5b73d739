//! HLSL and GLSL to SPIR-V, with shaderc.

use crate::sources::{self, is_glsl, main_file};
use anyhow::{Result, anyhow};
use occlude_shaders::{Program, Stage};
use shaderc::{EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, SourceLanguage};

pub fn compile(program: &Program) -> Result<Vec<u8>> {
    // Dropping the last compiler frees glslang's built-in symbols, which are slow to make again.
    thread_local!(static COMPILER: shaderc::Result<shaderc::Compiler> = shaderc::Compiler::new());
    let (language, vulkan) = match is_glsl(program) {
        true => (SourceLanguage::GLSL, EnvVersion::Vulkan1_2),
        false => (SourceLanguage::HLSL, EnvVersion::Vulkan1_1),
    };
    let mut options = shaderc::CompileOptions::new()?;
    options.set_source_language(language);
    options.set_target_env(shaderc::TargetEnv::Vulkan, vulkan as u32);
    options.set_optimization_level(OptimizationLevel::Performance);
    for define in &program.defines {
        let (name, value) = define.split_once('=').unwrap_or((define, "1"));
        options.add_macro_definition(name, Some(value));
    }
    options.set_include_callback(|name, _, includer, _| {
        let file = sources::resolve(name, includer.as_ref()).ok_or("file not found")?;
        let content = sources::text(&file).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: file.display().to_string(), content })
    });
    let kind = match program.stage {
        Stage::Compute => ShaderKind::Compute,
        Stage::Vertex => ShaderKind::Vertex,
        Stage::Fragment => ShaderKind::Fragment,
        Stage::RayGeneration => ShaderKind::RayGeneration,
        Stage::Miss => ShaderKind::Miss,
        Stage::ClosestHit => ShaderKind::ClosestHit,
    };
    let name = sources::folder().join(&program.files[0]).display().to_string();
    let name = if is_glsl(program) { &name } else { &program.name };
    let text = main_file(program)?;
    let compiled = COMPILER.with(|compiler| {
        let compiler = compiler.as_ref().map_err(|error| anyhow!("{error}"))?;
        anyhow::Ok(compiler.compile_into_spirv(&text, kind, name, "main", Some(&options))?)
    })?;
    eprint!("{}", compiled.get_warning_messages());
    Ok(compiled.as_binary_u8().to_vec())
}
