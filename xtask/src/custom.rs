//! A user's own triangle test, from one HLSL file.

use crate::sources;
use anyhow::{Result, bail, ensure};
use occlude_shaders::{Kernel, Program, Record};
use std::path::{Path, PathBuf};

pub struct CustomTest {
    /// The file's stem.
    pub name: String,
    pub record: Record,
    file: PathBuf,
}

/// The function's name says which record it reads.
fn function(record: Record) -> String {
    format!("blocks_{record}")
}

impl CustomTest {
    pub fn read_all(files: &[PathBuf]) -> Result<Vec<Self>> {
        let mut taken: Vec<_> = Kernel::all().into_iter().map(|kernel| kernel.test).collect();
        let mut read = |file: &PathBuf| {
            let test = Self::read(file)?;
            let name = &test.name;
            ensure!(
                !taken.contains(name),
                "there is a test `{name}` already: rename {}",
                file.display()
            );
            taken.push(name.clone());
            Ok(test)
        };
        files.iter().map(&mut read).collect()
    }

    fn read(file: &Path) -> Result<Self> {
        let text = sources::text(file)?;
        let code = without_comments(&text);
        let words: Vec<_> = code.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_defined = |record: &Record| words.contains(&function(*record).as_str());
        let [record] = *Record::ALL.into_iter().filter(is_defined).collect::<Vec<_>>() else {
            bail!(
                "{} must define exactly one of {}, as `bool NAME(OccludeFlatRay ray, OccludePacket \
                 packet)`: see docs/custom-kernels.md",
                file.display(),
                Record::ALL.map(function).join(", "),
            );
        };
        // The name stands in file names, globs and the manifest.
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
        Ok(Self { name, record, file: std::path::absolute(file)? })
    }

    /// The test in every layout, each with its program.
    pub fn kernels(&self) -> Vec<(Kernel, Program)> {
        let with_program = |kernel| {
            let program =
                Program::flat(&kernel, &self.file.to_string_lossy(), &function(self.record));
            (kernel, program)
        };
        Kernel::custom(&self.name, self.record).into_iter().map(with_program).collect()
    }
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = [text.find("//"), text.find("/*")].into_iter().flatten().min() {
        let end = if text[start..].starts_with("//") { "\n" } else { "*/" };
        code = code + &text[..start] + " ";
        text = text[start + 2..].split_once(end).map_or("", |(_, rest)| rest);
    }
    code + text
}
