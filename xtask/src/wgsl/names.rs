//! Gives Slang's output the HLSL's names. Slang numbers every name, as `tmin_0` or `base_17`.

use anyhow::{Result, ensure};
use std::collections::{HashMap, HashSet};

/// The structs whose fields callers name.
const PUBLIC_STRUCTS: [&str; 2] = ["struct OccludeRay_", "struct OccludeHit_"];

/// The shader with our prefix on each global name. Local names hide nothing that we use, and stay.
pub fn renamed(shader: &str) -> Result<String> {
    let (mut names, mut globals) = (HashMap::new(), HashSet::new());
    for declaration in shader.split("\n\n") {
        let Some(name) = declared_by(declaration) else { continue };
        ensure!(globals.insert(global(name)), "two names would both be {}", global(name));
        names.insert(name, global(name));
        if PUBLIC_STRUCTS.iter().any(|start| declaration.starts_with(start)) {
            let fields = declaration.lines().filter_map(|line| line.trim().split_once(" : "));
            let unnumbered = |field| Some((field, str::rsplit_once(field, '_')?.0.into()));
            names.extend(fields.filter_map(|(field, _)| unnumbered(field)));
        }
    }
    Ok(replaced(shader, |name| names.get(name)))
}

/// The name that a declaration without attributes declares.
pub fn declared_by(declaration: &str) -> Option<&str> {
    let keywords = ["fn ", "struct ", "override ", "const ", "var<private> "];
    let rest = keywords.iter().find_map(|keyword| declaration.strip_prefix(keyword))?;
    rest.split(is_separator).next()
}

/// The text with each whole identifier replaced for which there is a replacement.
pub fn replaced<'a>(text: &str, replacement: impl Fn(&str) -> Option<&'a String>) -> String {
    let pieces = text.split_inclusive(is_separator).flat_map(|piece| {
        let (word, separator) = piece.split_at(piece.trim_end_matches(is_separator).len());
        [replacement(word).map_or(word, |it| it), separator]
    });
    pieces.collect()
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

fn global(name: &str) -> String {
    // A namespace repeats the prefix, and a struct's constructor is `$init`.
    let name = name.strip_suffix("_0").unwrap_or(name).replace("_occlude_", "_");
    let name = name.replace("_x24init", "_new");
    if name.to_lowercase().starts_with("occlude") { name } else { format!("occlude_{name}") }
}
