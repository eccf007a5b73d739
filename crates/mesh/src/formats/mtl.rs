//! The material libraries of an OBJ file, as far as glTF has a place for what they say.

use super::obj::without_remark;
use crate::error::Parsed;
use crate::linked::{self, Image};
use crate::text::{self, quote};
use foldhash::HashMap;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Library {
    pub materials: HashMap<String, Mtl>,
    /// The libraries and textures that were found.
    pub files: Vec<PathBuf>,
    /// A reason for each that was not.
    missing: Vec<String>,
    /// The textures of the kinds that glTF has no place for.
    other_maps: Vec<PathBuf>,
}

#[derive(Clone, Default)]
pub(crate) struct Mtl {
    pub diffuse: Option<[f64; 3]>,
    pub emissive: Option<[f64; 3]>,
    pub opacity: Option<f64>,
    pub roughness: Option<f64>,
    pub metallic: Option<f64>,
    pub diffuse_map: Option<Map>,
    pub emissive_map: Option<Map>,
    pub normal_map: Option<Map>,
    pub has_cutouts: bool,
}

#[derive(Clone)]
pub(crate) struct Map {
    pub path: PathBuf,
    pub offset: [f64; 2],
    pub scale: [f64; 2],
}

impl Library {
    /// Reads what the `mtllib` statements name.
    pub fn read(folder: &Path, statements: &[String]) -> Self {
        let mut library = Self::default();
        for statement in statements {
            // Blanks may lie within one name, or between several.
            let is_list = locate(folder, statement).is_err()
                && statement.split_whitespace().all(|name| name.contains('.'));
            let names =
                if is_list { statement.split_whitespace().collect() } else { vec![&**statement] };
            for name in names {
                let read = locate(folder, name).and_then(|path| library.add_file(path));
                library.note(name, read);
            }
        }
        library
    }

    /// The files that a `.glb` will lack, each with the reason.
    pub fn missing_files(&self) -> Vec<String> {
        let maps = || self.materials.values().flat_map(Mtl::maps);
        let unfit = maps().filter_map(|map| Some((&map.path, map.load().err()?)));
        let others = self.other_maps.iter().filter(|&path| maps().all(|map| map.path != *path));
        let others = others.map(|path| (path, "only map_Kd, map_Ke and norm are converted".into()));
        let named = unfit.chain(others).map(|(path, why)| format!("{path:?}: {why}"));
        named.chain(self.missing.iter().cloned()).collect()
    }

    fn note<T>(&mut self, name: &str, result: Parsed<T>) -> Option<T> {
        result.map_err(|why| self.missing.push(format!("{}: {why}", quote(name)))).ok()
    }

    fn add_file(&mut self, path: PathBuf) -> Parsed<()> {
        if self.files.contains(&path) {
            return Ok(());
        }
        let (bytes, mut name) = (linked::read(&path)?, String::new());
        for (_, line) in text::lines(&text::decode(&bytes)) {
            let Some((keyword, rest)) = without_remark(line).split_once(char::is_whitespace) else {
                continue;
            };
            let (keyword, rest) = (keyword.to_ascii_lowercase(), rest.trim());
            if keyword == "newmtl" {
                name = rest.into();
            }
            let map = match &*keyword {
                "map_kd" | "map_ke" | "norm" => self.map(super::folder(&path), rest),
                other => {
                    if other.starts_with("map_") || ["bump", "disp"].contains(&other) {
                        let map = self.map(super::folder(&path), rest);
                        self.other_maps.extend(map.map(|map| map.path));
                    }
                    None
                }
            };
            self.materials.entry(name.clone()).or_default().set(&keyword, rest, map);
        }
        self.files.push(path);
        Ok(())
    }

    /// A texture's options and then its file's name, which may hold blanks.
    fn map(&mut self, folder: &Path, mut rest: &str) -> Option<Map> {
        let (mut offset, mut scale) = ([0.0; 2], [1.0; 2]);
        while let Some((option, mut after)) = first_word(rest).filter(|(w, _)| w.starts_with('-')) {
            // Every option has one value, and some have further numbers.
            let mut values = Vec::new();
            let is_value = |word: &str, so_far: usize| so_far == 0 || number(word).is_some();
            while let Some((word, next)) = first_word(after).filter(|w| is_value(w.0, values.len()))
            {
                values.push(number(word));
                after = next;
            }
            let target: &mut [f64] = match option {
                "-o" => &mut offset,
                "-s" => &mut scale,
                _ => &mut [],
            };
            target.iter_mut().zip(values.into_iter().flatten()).for_each(|(x, value)| *x = value);
            rest = after;
        }
        let path = self.note(rest, locate(folder, rest))?;
        self.files.push(path.clone());
        Some(Map { path, offset, scale })
    }
}

impl Mtl {
    fn set(&mut self, keyword: &str, rest: &str, map: Option<Map>) {
        let numbers: Vec<_> = rest.split_whitespace().map_while(number).collect();
        let fraction = |at: usize| Some(numbers.get(at)?.clamp(0.0, 1.0));
        let colour = fraction(0).map(|red| [0, 1, 2].map(|at| fraction(at).unwrap_or(red)));
        match keyword {
            "kd" => self.diffuse = colour,
            "ke" => self.emissive = colour,
            "d" => self.opacity = fraction(0),
            "pm" => self.metallic = fraction(0),
            "pr" => self.roughness = fraction(0),
            // The Phong exponent, from 0 to 1,000.
            "ns" if self.roughness.is_none() => {
                self.roughness = numbers.first().map(|n| 1.0 - (n / 1000.0).clamp(0.0, 1.0).sqrt());
            }
            "map_kd" => self.diffuse_map = map,
            "map_ke" => self.emissive_map = map,
            "norm" => self.normal_map = map,
            "map_d" => self.has_cutouts = true,
            _ => {}
        }
    }

    fn maps(&self) -> impl Iterator<Item = &Map> {
        [&self.diffuse_map, &self.emissive_map, &self.normal_map].into_iter().flatten()
    }
}

impl Map {
    pub fn load(&self) -> Parsed<Image> {
        Image::new(linked::read(&self.path)?)?.plain()
    }
}

/// Exporters often save the path that a file had on the author's machine, so its name alone is
/// tried too.
fn locate(folder: &Path, name: &str) -> Parsed<PathBuf> {
    let name = name.trim_matches('"');
    let alone = name.rsplit(['/', '\\']).next().unwrap_or(name);
    linked::locate(folder, name).or_else(|why| linked::locate(folder, alone).map_err(|_| why))
}

/// A word that is not the last, and what follows it.
fn first_word(text: &str) -> Option<(&str, &str)> {
    text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|x: &f64| x.is_finite())
}
