//! What each kind of table holds, and which names in a header stand for its columns.

use crate::error::Parsed;
use crate::text::quote;

pub(super) struct Schema<const N: usize> {
    /// Each column's names, the usual one first and the others in order of preference.
    pub columns: [&'static [&'static str]; N],
    /// How many of the first columns must be there.
    pub required: usize,
    pub defaults: [f64; N],
    pub check: fn(&[f64; N]) -> Parsed<()>,
    /// For each optional column, words that hint at it but leave its meaning open.
    hints: &'static [&'static str],
    /// Whether the optional columns make a vector, which any three like names may stand for.
    ends_in_vector: bool,
}

pub(super) const RAYS: Schema<8> = Schema {
    columns: [
        &["ox", "originx", "x"],
        &["oy", "originy", "y"],
        &["oz", "originz", "z"],
        &["dx", "directionx", "dirx"],
        &["dy", "directiony", "diry"],
        &["dz", "directionz", "dirz"],
        &["tmin", "mint", "tnear"],
        &["tmax", "maxt", "tfar"],
    ],
    required: 6,
    defaults: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, f64::INFINITY],
    // A ray that is not finite has a defined answer.
    check: |_| Ok(()),
    // A distance is no `t` unless the direction has length 1, so none of these is read.
    hints: &[
        "min minimum mindist minlen minrange dmin near znear t0 tstart tbegin eps epsilon bias offset",
        "max maximum dmax far zfar t t1 tend tstop dist len length range limit reach radius cutoff",
    ],
    ends_in_vector: false,
};

pub(super) const POINTS: Schema<6> = Schema {
    columns: [
        &["x", "px", "positionx", "points0"],
        &["y", "py", "positiony", "points1"],
        &["z", "pz", "positionz", "points2"],
        &["nx", "normalx", "normalsx", "normx", "xnormal", "normals0"],
        &["ny", "normaly", "normalsy", "normy", "ynormal", "normals1"],
        &["nz", "normalz", "normalsz", "normz", "znormal", "normals2"],
    ],
    required: 3,
    defaults: [0.0; 6],
    check: |row| finite(row),
    hints: &["normal normals tilt azimuth orientation facing direction", "", ""],
    ends_in_vector: true,
};

pub(super) const DIRECTIONS: Schema<4> = Schema {
    columns: [
        &["dx", "directionx", "dirx", "x"],
        &["dy", "directiony", "diry", "y"],
        &["dz", "directionz", "dirz", "z"],
        &["weight", "weights", "w", "hours"],
    ],
    required: 3,
    defaults: [0.0; 4],
    check: |row| match *row {
        [0.0, 0.0, 0.0, _] => Err("the direction is zero".into()),
        [.., weight @ ..0.0] => Err(format!("the weight {weight} is negative")),
        _ => finite(row),
    },
    hints: &["wt wgt hrs minutes seconds duration dt timestep dni radiance radiation luminance \
              intensity energy power factor omega solidangle"],
    ends_in_vector: false,
};

fn finite(row: &[f64]) -> Parsed<()> {
    match row.iter().position(|x| !x.is_finite()) {
        Some(at) => Err(format!("{} is not a finite number", row[at])),
        None => Ok(()),
    }
}

impl<const N: usize> Schema<N> {
    /// Where each column lies in a header, if it names all that are required.
    pub fn places(&self, header: &[String]) -> Option<[Option<usize>; N]> {
        let names: Vec<_> = header.iter().map(|cell| plain_name(cell)).collect();
        let place = |alias: &&str| names.iter().position(|name| name == alias);
        let places = self.columns.map(|aliases| aliases.iter().find_map(place));
        (!places[..self.required].contains(&None)).then_some(places)
    }

    /// Refuses a header in which a column that is passed over may be meant as one that is read.
    pub fn check_unused(&self, header: &[String], places: &[Option<usize>; N]) -> Parsed<()> {
        let unused = header.iter().enumerate().filter(|&(at, _)| !places.contains(&Some(at)));
        let unused: Vec<_> = unused.map(|(_, cell)| cell.as_str()).collect();
        for &cell in &unused {
            let name = plain_name(cell);
            if places.iter().flatten().any(|&place| plain_name(&header[place]) == name) {
                return Err(format!("two columns are named {name}"));
            }
            let may_be = |column: usize| {
                let hints = self.hints[column - self.required].split_whitespace();
                self.columns[column].iter().any(|alias| alias.len() > 3 && name.contains(alias))
                    || hints.into_iter().any(|hint| mentions(cell, hint))
                    || self.ends_in_vector && starts_vector(cell, &unused)
            };
            if let Some(column) = (self.required..N).find(|&c| places[c].is_none() && may_be(c)) {
                let (cell, meant) = (quote(cell), self.columns[column][0]);
                return Err(format!(
                    "if the column {cell} is {meant}, name it so; if not, remove it"
                ));
            }
        }
        Ok(())
    }

    /// Checks the width of a table whose columns have no names.
    pub fn check_width(&self, width: usize) -> Parsed<()> {
        if width == self.required || width == N {
            return Ok(());
        }
        Err(format!("it has {width} columns, but needs {} or {N}: {}", self.required, self.usage()))
    }

    /// Such as `x y z [nx ny nz]`.
    pub fn usage(&self) -> String {
        let names = self.columns.map(|names| names[0]);
        format!("{} [{}]", names[..self.required].join(" "), names[self.required..].join(" "))
    }
}

/// Lower-case letters and digits, without a unit in brackets: `T_max (m)` is `tmax`.
pub(super) fn plain_name(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A short hint must be a whole word, as in `far_clip` or `farClip`, so `minute` is no `min`.
fn mentions(cell: &str, hint: &str) -> bool {
    let mut spaced = String::new();
    for c in cell.split(['(', '[']).next().unwrap_or_default().chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let mut words = spaced.split(|c: char| !c.is_alphanumeric());
    let name = plain_name(cell);
    name == hint
        || hint.len() > 3 && name.contains(hint)
        || hint.len() > 1 && words.any(|word| word.eq_ignore_ascii_case(hint))
}

/// Whether two other names differ from this one just in the axis, as `vy` and `vz` do from `vx`.
fn starts_vector(cell: &str, others: &[&str]) -> bool {
    let cell = cell.to_ascii_lowercase();
    ["xyz", "ijk", "uvw", "012"].into_iter().any(|axes| {
        cell.match_indices(&axes[..1]).any(|(at, _)| {
            axes[1..].chars().all(|axis| {
                let sibling = format!("{}{axis}{}", &cell[..at], &cell[at + 1..]);
                others.iter().any(|other| other.eq_ignore_ascii_case(&sibling))
            })
        })
    })
}
