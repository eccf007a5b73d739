//! Compiled programs: the embedded ones, and folders of freshly compiled ones.

use crate::{Kernel, Record};
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/spirv.rs"));

const MANIFEST: &str = "manifest.txt";

/// The embedded SPIR-V of the [`Program`](crate::Program) of this name, at any alignment.
pub fn spirv(name: &str) -> Option<&'static [u8]> {
    EMBEDDED.iter().find(|(embedded, _)| *embedded == name).map(|&(_, bytes)| bytes)
}

/// Programs that replace or add to the embedded ones. The default is the embedded ones alone.
///
/// On disk it is a folder with `NAME.spv` for each program, and `manifest.txt`, whose lines are
/// `compiler NAME`, `custom TEST RECORD` and `program NAME`.
#[derive(Clone, Debug, Default)]
pub struct SpirvSet {
    /// The compiler that made [`SpirvSet::programs`].
    pub compiler: Option<String>,
    /// Users' tests, each of which adds its [`Kernel::custom`] kernels.
    pub custom_tests: Vec<(String, Record)>,
    /// SPIR-V by program name.
    pub programs: BTreeMap<String, Vec<u8>>,
}

impl SpirvSet {
    /// The SPIR-V of a program: this set's own, or else the embedded one.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.programs.get(name).map(Vec::as_slice).or(spirv(name))
    }

    /// The built-in flat kernels, then the custom ones.
    pub fn kernels(&self) -> Vec<Kernel> {
        let custom = self.custom_tests.iter().flat_map(|(test, of)| Kernel::custom(test, *of));
        Kernel::all().into_iter().chain(custom).collect()
    }

    /// Reads a folder that `cargo xtask shaders --out` wrote. An error names the file at fault.
    pub fn load(folder: &Path) -> io::Result<Self> {
        let fault = |file: &str, why: &dyn std::fmt::Display| {
            io::Error::other(format!("{}: {why}", folder.join(file).display()))
        };
        let manifest =
            fs::read_to_string(folder.join(MANIFEST)).map_err(|e| fault(MANIFEST, &e))?;
        let mut set = Self::default();
        for line in manifest.lines() {
            let not_understood =
                || fault(MANIFEST, &format!("cannot understand the line {line:?}"));
            match *line.split_whitespace().collect::<Vec<_>>() {
                [] => {}
                ["compiler", name] => set.compiler = Some(name.into()),
                ["custom", test, record] => {
                    let record = Record::ALL.into_iter().find(|known| known.to_string() == record);
                    set.custom_tests.push((test.into(), record.ok_or_else(not_understood)?));
                }
                ["program", name] => {
                    let file = format!("{name}.spv");
                    let bytes = fs::read(folder.join(&file)).map_err(|e| fault(&file, &e))?;
                    if !bytes.starts_with(&0x0723_0203_u32.to_le_bytes()) || bytes.len() % 4 != 0 {
                        return Err(fault(&file, &"not SPIR-V"));
                    }
                    set.programs.insert(name.into(), bytes);
                }
                _ => return Err(not_understood()),
            }
        }
        Ok(set)
    }

    /// Writes the folder that [`SpirvSet::load`] reads.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        let mut manifest: String =
            self.compiler.iter().map(|c| format!("compiler {c}\n")).collect();
        for (test, record) in &self.custom_tests {
            manifest += &format!("custom {test} {record}\n");
        }
        for (name, bytes) in &self.programs {
            fs::write(folder.join(format!("{name}.spv")), bytes)?;
            manifest += &format!("program {name}\n");
        }
        fs::write(folder.join(MANIFEST), manifest)
    }
}
