//! Gives a kernel the parameter that `occlude_shaders::ptx` describes.
//!
//! Slang puts a program's bindings in one constant of its module, which two streams would race on.
//! That constant is laid out anew in the C++, and becomes the kernel's parameter in the PTX.

use crate::slang::Translation;
use anyhow::{Context, Result, ensure};
use occlude_shaders::ptx::{BINDINGS, CONSTANT_BYTES, ENTRY};
use serde_json::Value;

const CONSTANT: &str = "SLANG_globalParams";

/// The C++ with its bindings in order. `vulkan` is the reflection that has their numbers.
pub fn in_binding_order(cuda: &Translation, vulkan: &Value) -> Result<String> {
    let (before, rest) = split(&cuda.code, "struct GlobalParams_0\n{\n")?;
    let (members, after) = split(rest, "};")?;
    let [of_cuda, of_vulkan] = [&cuda.reflection, vulkan].map(|it| items(&it["parameters"]));
    ensure!(members.lines().count() == of_vulkan.len(), "Slang has dropped or added a binding");

    let (mut constants, mut bindings) = (String::new(), Vec::new());
    for ((member, on_cuda), on_vulkan) in members.lines().zip(of_cuda).zip(of_vulkan) {
        let name = &on_vulkan["name"];
        ensure!(
            layout(&on_cuda["type"]) == layout(&on_vulkan["type"]),
            "CUDA and Vulkan would lay out {name} differently; avoid padding after a vector"
        );
        if on_vulkan["binding"]["kind"] == "pushConstantBuffer" {
            // An array of one is held in place, and is read as the pointer was.
            constants = member.replace('*', "").replace(';', "[1];");
        } else {
            let index = on_vulkan["binding"]["index"].as_u64().unwrap_or(u64::MAX) as usize;
            ensure!(index < BINDINGS && member.contains("Buffer"), "CUDA cannot bind {name}");
            let unused = (bindings.len()..=index).map(|at| format!("size_t unused_{at}[2];"));
            bindings.extend(unused);
            bindings[index] = member.into();
        }
    }
    let size = &vulkan["entryPoints"][0]["threadGroupSize"];
    ensure!(size[1] == 1 && size[2] == 1, "a workgroup must be one row of threads");
    let entry = format!("__global__ __launch_bounds__({}) void {}()", size[0], ENTRY.to_str()?);
    let name = constants.trim_end_matches("[1];").rsplit(' ').next().unwrap_or_default();
    let field = format!("&globalParams_0->{name}->");
    let after: String = after.lines().map(|line| reaching_parameter(line, &field) + "\n").collect();
    Ok(format!(
        "{before}struct GlobalParams_0 {{ union {{ {constants} char room[{CONSTANT_BYTES}]; }}; {} }};{}",
        bindings.concat(),
        after.replace("__global__ void main_0()", &entry),
    ))
}

/// Only the kernel itself can read its parameter, and not through the texture cache.
fn reaching_parameter(line: &str, field: &str) -> String {
    let call = line.split_once(" = ").and_then(|(_, value)| value.split_once('('));
    match call {
        Some((load, address)) if load.contains("ldg") && address.starts_with(field) => {
            line.replacen(load, "*", 1)
        }
        _ if line.starts_with("__device__") && line.ends_with(')') => {
            format!("__forceinline__ {line}")
        }
        _ => line.into(),
    }
}

/// The PTX with that constant as the kernel's parameter.
pub fn passed_at_launch(ptx: &str) -> Result<String> {
    let declaration = ptx.lines().find(|line| line.contains(".const ") && line.contains(CONSTANT));
    let declaration = declaration.context("the kernel has no bindings")?;
    let parameter = split(declaration, ".const ")?.1.trim_end_matches(';');
    let entry = format!(".entry {}(", ENTRY.to_str()?);
    let ptx = ptx.replace(declaration, "").replace(&entry, &format!("{entry}.param {parameter}"));
    let ptx = ptx.replace("ld.const.", "ld.param.");
    let other = Vec::from_iter(ptx.lines().filter(|line| line.contains(".const")));
    ensure!(other.is_empty(), "the kernel has other uses of constant memory: {other:?}");
    // Slang's prelude leaves variables that nothing uses, and the driver would allocate each.
    let is_unused = |line: &str| line.starts_with(".global ") && line.contains("_INTERNAL_");
    Ok(ptx.lines().filter(|line| !is_unused(line)).flat_map(|line| [line, "\n"]).collect())
}

/// The offsets of a binding's fields at every depth, and its strides.
fn layout(of: &Value) -> Vec<u64> {
    let mut found = Vec::from_iter(of["uniformStride"].as_u64());
    let element = &of["resultType"]["sizes"][0];
    if let (Some(size), Some(alignment)) =
        (element["value"].as_u64(), element["alignment"].as_u64())
    {
        found.push(size.next_multiple_of(alignment));
    }
    for field in items(&of["fields"]) {
        found.extend(field["binding"]["offset"].as_u64());
        found.extend(layout(&field["type"]));
    }
    let inner = ["resultType", "elementType"].into_iter().filter_map(|key| of.get(key));
    found.extend(inner.flat_map(layout));
    found
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn split<'a>(text: &'a str, at: &str) -> Result<(&'a str, &'a str)> {
    text.split_once(at).with_context(|| format!("the generated code lacks {at:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// A program that declares binding 2, its push constants, and binding 0.
    fn reflection(second_field: u32) -> Value {
        let fields = [0, second_field].map(|offset| json!({"binding": {"offset": offset}}));
        let parameters = json!([
            {"name": "last", "binding": {"index": 2}},
            {"name": "launch", "binding": {"kind": "pushConstantBuffer"}, "type": {"elementType": {"fields": fields}}},
            {"name": "first", "binding": {"index": 0}},
        ]);
        json!({"parameters": parameters, "entryPoints": [{"threadGroupSize": [64, 1, 1]}]})
    }

    fn adapted(second_field_on_vulkan: u32) -> Result<String> {
        let code =
            "struct GlobalParams_0\n{\nBuffer last;\nLaunch* launch;\nBuffer first;\n};".into();
        let cuda = Translation { code, reflection: reflection(12) };
        in_binding_order(&cuda, &reflection(second_field_on_vulkan))
    }

    #[test]
    fn bindings_follow_the_constants_by_number_and_a_gap_keeps_its_place() {
        let expected =
            "{ Launch launch[1]; char room[128]; }; Buffer first;size_t unused_1[2];Buffer last; }";
        assert!(adapted(12).unwrap().contains(expected));
    }

    #[test]
    fn a_struct_that_vulkan_pads_otherwise_is_refused() {
        assert!(adapted(16).unwrap_err().to_string().contains("lay out \"launch\" differently"));
    }
}
