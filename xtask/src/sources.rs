//! A program's source files, and the stamp by which SPIR-V says which sources made it.

use crate::compiler::{Compiler, OPTIONS_VERSION};
use crate::process::root;
use anyhow::{Context, Result};
use occlude_shaders::Program;
use std::fs;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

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

    /// Whether these sources made `spirv`, with the given compiler or with any.
    pub fn made(&self, spirv: &[u8], compiler: Option<Compiler>) -> bool {
        let stamp = self.stamp(compiler);
        spirv.windows(stamp.len()).any(|window| window == stamp.as_bytes())
    }

    pub fn stamp(&self, compiler: Option<Compiler>) -> String {
        format!("occlude-{:016x}-{}", self.0, compiler.map(|c| c.to_string()).unwrap_or_default())
    }

    /// Adds the stamp as an `OpSourceExtension`, which drivers ignore.
    pub fn stamped(&self, spirv: &[u8], compiler: Compiler) -> Vec<u8> {
        // Capabilities, extensions, imports, the memory model, entry points and their modes.
        const PREAMBLE: [u16; 7] = [17, 10, 11, 14, 15, 16, 331];
        const OP_SOURCE_EXTENSION: u32 = 4;
        let half = |at: usize| u16::from_le_bytes([spirv[at], spirv[at + 1]]);
        let mut at = 20;
        while PREAMBLE.contains(&half(at)) {
            at += 4 * usize::from(half(at + 2));
        }
        let mut text = self.stamp(Some(compiler)).into_bytes();
        text.resize((text.len() + 1).next_multiple_of(4), 0);
        let opcode = (1 + text.len() as u32 / 4) << 16 | OP_SOURCE_EXTENSION;
        [&spirv[..at], &opcode.to_le_bytes(), &text, &spirv[at..]].concat()
    }
}

fn included_by(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    directive.split(['"', '<', '>']).nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use occlude_shaders::Stage;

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
        let spirv = Sources::read(&program).unwrap().stamped(any_spirv, Compiler::Dxc);
        let is_fresh = |program: &Program, by| Sources::read(program).unwrap().made(&spirv, by);

        write("other.hlsli", "unused");
        assert!(is_fresh(&program, None) && is_fresh(&program, Some(Compiler::Dxc)));
        assert!(!is_fresh(&program, Some(Compiler::Shaderc)));
        assert!(!is_fresh(&Program { defines: vec!["A".into()], ..program.clone() }, None));
        write("far.hlsli", "changed");
        assert!(!is_fresh(&program, None));
    }
}
