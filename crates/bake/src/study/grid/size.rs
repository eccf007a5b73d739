//! The size of a grid's cells.

use crate::error::require;
use crate::geometry::{area, longest_edge};
use crate::study::round_numbers;
use crate::{Error, Surface};

/// The most cells that the default size aims at.
const USUAL: f64 = 200_000.0;
/// The most pieces, each of which takes some 200 bytes on its way to the output.
const MOST: f64 = 20e6;

/// Checks the size that was asked for, or chooses one.
pub fn choose(surface: &Surface, wanted: Option<f64>) -> Result<f64, Error> {
    let triangles = (0..surface.own_triangles as u32).map(|at| surface.triangle(at));
    let (area, length) =
        triangles.fold((0.0, 0.0), |sums, at| (sums.0 + area(at), sums.1 + longest_edge(at)));
    require(area > 0.0 && area.is_finite(), || "the mesh has no area to cut into cells".into())?;
    let pieces = |size: f64| area / size / size + length / size;
    let fitting = |cells: f64| {
        round_numbers((area / cells).sqrt()).find(|&size| pieces(size) <= MOST).unwrap_or(length)
    };
    let Some(size) = wanted else { return Ok(fitting(USUAL)) };
    require(size > 0.0 && size.is_finite(), || format!("a grid's size cannot be {size}"))?;
    require(pieces(size) <= MOST, || {
        format!(
            "a grid of {size} would make too many cells: about {:.1e}, where {} million fit. \
             Its size is in the model's units; try {} or more",
            pieces(size),
            MOST / 1e6,
            fitting(MOST),
        )
    })?;
    Ok(size)
}
