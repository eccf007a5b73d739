//! The same HLSL as a WGSL library. Slang writes a whole shader, and this makes a library of it.

mod names;
mod stacks;

use crate::slang::{self, Slang};
use crate::sources::{self, Sources};
use anyhow::{Context, Result};
use occlude_shaders::{Program, Stage, layout};
use std::fs;
use std::path::PathBuf;

/// Part of the stamp. Raise it when this module writes something else.
const ADAPTER_VERSION: u32 = 1;

/// HLSL 2018, which the includes are written in, evaluates both sides of `&&` and `||`.
const OPTIONS: &str = "-target wgsl -disable-short-circuit";

/// The macros that callers need. Slang leaves only their values.
const CONSTANTS: [(&str, u32); 8] = [
    ("OPEN", layout::OPEN),
    ("BLOCKED", layout::BLOCKED),
    ("UNFINISHED", layout::UNFINISHED),
    ("NO_TRIANGLE", layout::NO_TRIANGLE),
    ("ALL_INSTANCES", layout::ALL_INSTANCES),
    ("TAG_EXACT", layout::TAG_EXACT),
    ("TAG_COMPACT", layout::TAG_COMPACT),
    ("TAG_INSTANCED", layout::TAG_INSTANCED),
];

/// The functions whose last parameter, the mask, has a default in HLSL.
const QUERIES: [&str; 7] =
    ["query", "occluded", "query_between", "visible", "count", "contains", "closest"];

pub fn program() -> Program {
    let files = vec!["entry/wgsl/library.hlsl".into()];
    Program { name: "occlude".into(), stage: Stage::Compute, files, defines: vec![] }
}

pub fn committed() -> PathBuf {
    sources::folder().join("wgsl/occlude.wgsl")
}

/// What the stamp says of the tools that made the file.
fn toolchain() -> String {
    format!("{} {OPTIONS} {ADAPTER_VERSION}.", slang::WHEEL.0)
}

/// Whether the library is not from today's sources and tools.
pub fn is_stale() -> Result<bool> {
    let file = fs::read(committed()).unwrap_or_default();
    Ok(!Sources::read(&program())?.made(&file, &toolchain()))
}

pub fn update() -> Result<()> {
    let stamp = Sources::read(&program())?.stamp(&toolchain());
    let library = library(&program())?;
    let head = "// Generated from the HLSL by `cargo xtask shaders`. Do not edit it.";
    Ok(fs::write(committed(), format!("{head}\n// {stamp}\n\n{library}"))?)
}

/// Translates [`program`], or a form of it with other macros.
pub fn library(program: &Program) -> Result<String> {
    let shader = with_hlsl_operators(&Slang::install()?.translate(program, OPTIONS)?.code);
    // An ID could be one of the user's. Without it, an override goes by its name.
    let shader = names::renamed(&shader.replace("@id(0) ", ""))?;
    // Slang puts a blank line after each declaration, and none inside.
    let mut declarations: Vec<String> = shader.trim().split("\n\n").map(Into::into).collect();
    let left_to_the_user = ["@binding", "@compute", "fn occlude_load("];
    declarations.retain(|it| !left_to_the_user.iter().any(|start| it.starts_with(start)));
    stacks::make_local(&mut declarations)?;
    for query in QUERIES {
        add_default_mask(&mut declarations, &format!("occlude_{query}"))?;
    }
    let constants = CONSTANTS.map(|(name, it)| format!("const OCCLUDE_{name} = {it:#x}u;\n"));
    Ok(format!("{}\n{}\n", constants.concat(), declarations.join("\n\n")))
}

/// Slang negates a vector by a subtraction, and writes operators that WGSL turns into branches.
fn with_hlsl_operators(shader: &str) -> String {
    let replacements =
        [("(vec3<f32>(0) - ", "(-"), ("(vec4<f32>(0) - ", "(-"), (" && ", " & "), (" || ", " | ")];
    replacements.iter().fold(shader.into(), |text, (from, to)| text.replace(from, to))
}

/// WGSL has no default arguments, so the query becomes `NAME_masked`, and `NAME` calls it.
fn add_default_mask(declarations: &mut Vec<String>, name: &str) -> Result<()> {
    let masked = format!("{name}_masked");
    for declaration in declarations.iter_mut() {
        *declaration = names::replaced(declaration, |it| (it == name).then_some(&masked));
    }
    let signature = |it: &String| {
        let (parameters, result) = it.strip_prefix(&format!("fn {masked}("))?.split_once(')')?;
        Some((parameters.rsplit_once(',')?.0.to_owned(), result.lines().next()?.to_owned()))
    };
    let found = declarations.iter().find_map(signature);
    let (parameters, result) = found.with_context(|| format!("Slang did not translate {name}"))?;
    let arguments = parameters.split(',').filter_map(|it| it.split_whitespace().next());
    let arguments = Vec::from_iter(arguments.chain(["OCCLUDE_ALL_INSTANCES"])).join(", ");
    let body = format!("    return {masked}({arguments});");
    declarations.push(format!("fn {name}({parameters}){result}\n{{\n{body}\n}}"));
    Ok(())
}
