//! Turns the folders beside this file into Rust: the programs, the includes and their constants.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=include");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let [mut includes, mut constants] = [const { String::new() }; 2];
    for file in files(&root.join("include"), "hlsli")? {
        let path = file.strip_prefix(root.join("include"))?.to_string_lossy().replace('\\', "/");
        writeln!(includes, "({path:?}, include_str!({file:?})),")?;
        constants += &constants_of(&fs::read_to_string(file)?);
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("spirv.rs"), programs(&root.join("spirv"), "spv")?)?;
    fs::write(out.join("ptx.rs"), programs(&root.join("ptx"), "gz")?)?;
    fs::write(out.join("includes.rs"), format!("&[{includes}]"))?;
    for kernels in ["arrays", "build"] {
        let file = format!("entry/{kernels}/constants.hlsli");
        println!("cargo::rerun-if-changed={file}");
        let rust = constants_of(&fs::read_to_string(root.join(file))?);
        fs::write(out.join(format!("{kernels}.rs")), rust)?;
    }
    Ok(fs::write(out.join("layout.rs"), constants)?)
}

/// Each compiled program's name and bytes.
fn programs(folder: &Path, extension: &str) -> Result<String> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut rows = String::new();
    for file in files(folder, extension)? {
        let name = file.file_prefix().unwrap_or_default();
        writeln!(rows, "({name:?}, include_bytes!({file:?})),")?;
    }
    Ok(format!("&[{rows}]"))
}

/// The files at any depth, sorted.
fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    // xtask must still build where the programs were deleted, to make them again.
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path, extension)?);
        } else if path.extension().is_some_and(|e| e == extension) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

/// Each `#define OCCLUDE_NAME value` under a `///` comment becomes `pub const NAME: u32`.
fn constants_of(hlsl: &str) -> String {
    let (mut rust, mut comment) = (String::new(), String::new());
    for line in hlsl.lines() {
        if line.starts_with("///") {
            comment += &format!("{line}\n");
            continue;
        }
        let define = line.strip_prefix("#define OCCLUDE_").and_then(|rest| rest.split_once(' '));
        if let Some((name, value)) = define.filter(|_| !comment.is_empty()) {
            // The only lower-case `u` in such a value is HLSL's suffix.
            let value = value.replace("OCCLUDE_", "").replace('u', "");
            rust +=
                &format!("{comment}#[allow(unused_parens)]\npub const {name}: u32 = {value};\n");
        }
        comment.clear();
    }
    rust
}
