//! A program's source files, and the stamp by which a compiled file says which sources made it.

use crate::process::root;
use anyhow::{Context, Result};
use occlude_shaders::{Program, Stage};
use std::fs;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

/// Part of every program's hash. Raise it when either compiler's options change.
const OPTIONS_VERSION: u32 = 1;

/// The folder of `occlude-shaders`.
pub fn folder() -> PathBuf {
    root().join("shaders-hlsl")
}

/// The file that `#include "name"` means in `includer`: beside it, or else among the includes.
pub fn resolve(name: &str, includer: &Path) -> Option<PathBuf> {
    let places = [includer.with_file_name(name), folder().join("include").join(name)];
    places.iter().find_map(|place| place.canonicalize().ok())
}

/// A source file without its byte order mark. Comments may be in any 8-bit encoding.
pub fn text(file: &Path) -> Result<String> {
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

/// A hash of a program's options, its files and all that they include.
pub struct Sources(u64);

impl Sources {
    pub fn read(program: &Program) -> Result<Self> {
        let mut hasher = fnv::FnvHasher::default();
        let options =
            format!("{OPTIONS_VERSION} {:?} {}", program.stage, program.defines.join(" "));
        hasher.write(options.as_bytes());
        let mut files: Vec<_> = program.files.iter().map(|file| folder().join(file)).collect();
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            let text = text(&file)?;
            hasher.write(text.as_bytes());
            // An include that cannot be found is the compiler's to report, with its line.
            for line in text.lines() {
                let included = included_by(line).and_then(|name| resolve(name, &file));
                files.extend(included.filter(|included| !files.contains(included)));
            }
            next += 1;
        }
        Ok(Self(hasher.finish()))
    }

    /// Whether these sources made `file`, with the named compiler or, given "", with any.
    pub fn made(&self, file: &[u8], compiler: &str) -> bool {
        let stamp = self.stamp(compiler);
        file.windows(stamp.len()).any(|window| window == stamp.as_bytes())
    }

    pub fn stamp(&self, compiler: &str) -> String {
        format!("occlude-{:016x}-{compiler}", self.0)
    }
}

pub fn is_glsl(program: &Program) -> bool {
    !matches!(program.stage, Stage::Compute | Stage::Vertex | Stage::Fragment)
}

/// The text to compile. HLSL files are included, so that errors name them.
pub fn main_file(program: &Program) -> Result<String> {
    let files = program.files.iter().map(|file| folder().join(file));
    if is_glsl(program) {
        return files.map(|file| text(&file)).collect();
    }
    Ok(files.map(|file| format!("#include \"{}\"\n", file.display())).collect())
}

fn included_by(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    directive.split(['"', '<', '>']).nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_programs_own_sources_and_options_make_it_stale() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("main.hlsl", "#include \"near.hlsli\"");
        write("near.hlsli", "  # include \"far.hlsli\"");
        write("far.hlsli", "#include \"near.hlsli\"");
        let files = vec![folder.path().join("main.hlsl").display().to_string()];
        let program = Program { name: "p".into(), stage: Stage::Compute, files, defines: vec![] };
        let any_spirv = occlude_shaders::spirv("unit-x1-f32-storage").unwrap();
        let spirv =
            crate::spirv::with_note(any_spirv, &Sources::read(&program).unwrap().stamp("dxc"));
        let is_fresh = |program: &Program, by| Sources::read(program).unwrap().made(&spirv, by);

        write("other.hlsli", "unused");
        assert!(is_fresh(&program, "") && is_fresh(&program, "dxc"));
        assert!(!is_fresh(&program, "shaderc"));
        assert!(!is_fresh(&Program { defines: vec!["A".into()], ..program.clone() }, ""));
        write("far.hlsli", "changed");
        assert!(!is_fresh(&program, ""));
    }
}
