//! Cutting a surface into cells.
//!
//! Each facet gets a grid. A piece is the part of one triangle in one square, and a cell is the
//! pieces of a square, with those of any scraps beside it.

mod clip;
mod facet;
mod size;

use super::Compass;
use crate::geometry::{area, barycentrics, interpolate, weights};
use crate::topology::Topology;
use crate::{Error, Surface};
use clip::{Polygon, Square};
use facet::Facet;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::f64::consts::GOLDEN_RATIO;
use std::ops::Range;

/// What covers less of its square than this joins a neighbouring cell.
const SCRAP: f64 = 1.0 / 3.0;

/// A [`Surface`] cut into cells of about one size, whose areas add up to its own.
///
/// Making one needs no device, so it can overlap with opening one.
#[derive(Debug)]
pub struct Grid<'a> {
    pub(super) surface: &'a Surface<'a>,
    pub(super) topology: Topology,
    size: f64,
    object_starts: Vec<usize>,
    facets: Vec<Cut>,
    /// For each triangle, or `u32::MAX` if it has no area.
    facet_of: Vec<u32>,
    pub(super) cells: Vec<Tile>,
}

/// A cell's geometry.
#[derive(Clone, Debug)]
pub(super) struct Tile {
    pub centre: Spot,
    pub area: f64,
    /// Among those of its facet.
    pieces: Range<u32>,
}

/// A place on a triangle, as the weights of its corners.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub triangle: u32,
    pub weights: DVec3,
}

/// A facet that has been cut.
#[derive(Debug)]
struct Cut {
    facet: Facet,
    /// In the order of their cells.
    pieces: Vec<(Square, u32)>,
    /// Ascending, each with its cell among the facet's.
    squares: Vec<(Square, u32)>,
    cells: Range<usize>,
}

/// A piece while it is being dealt to a cell.
struct Piece {
    square: Square,
    triangle: u32,
    cell: u32,
    /// The share of its square that it covers, and its centroid in the grid.
    share: f64,
    centroid: DVec2,
    area: f64,
}

impl<'a> Grid<'a> {
    /// `object_starts` has the first triangle of each object, ascending, and no cell spans two.
    /// The default `size` is a round number that gives the order of 100,000 cells.
    pub fn new(
        surface: &'a Surface<'a>,
        compass: Compass,
        object_starts: &[usize],
        size: Option<f64>,
    ) -> Result<Self, Error> {
        let mut grid = Self {
            surface,
            size: size::choose(surface, size)?,
            topology: Topology::new(surface),
            object_starts: object_starts.into(),
            facets: Vec::new(),
            facet_of: vec![u32::MAX; surface.own_triangles],
            cells: Vec::new(),
        };
        let object = |triangle| grid.object(triangle);
        let facets = facet::facets(surface, &grid.topology, object, compass.up, grid.size);
        let cuts: Vec<_> = facets.into_par_iter().map(|facet| grid.cut(facet)).collect();
        grid.cells.reserve_exact(cuts.iter().map(|(_, cells)| cells.len()).sum());
        for (index, (cut, cells)) in (0..).zip(cuts) {
            cut.facet.triangles.iter().for_each(|&at| grid.facet_of[at as usize] = index);
            let first = grid.cells.len();
            grid.cells.extend(cells);
            grid.facets.push(Cut { cells: first..grid.cells.len(), ..cut });
        }
        Ok(grid)
    }

    /// The side of a cell, about.
    pub fn size(&self) -> f64 {
        self.size
    }

    pub(super) fn object(&self, triangle: u32) -> usize {
        self.object_starts.partition_point(|&start| start <= triangle as usize).saturating_sub(1)
    }

    /// The cells of each facet.
    pub(super) fn facets(&self) -> impl Iterator<Item = Range<usize>> {
        self.facets.iter().map(|cut| cut.cells.clone())
    }

    pub(super) fn position(&self, spot: Spot) -> DVec3 {
        interpolate(self.surface.triangle(spot.triangle), spot.weights)
    }

    /// The cell that holds a place on a triangle.
    pub(super) fn cell_at(&self, triangle: u32, barycentrics: [f32; 2]) -> Option<usize> {
        let cut = self.facets.get(*self.facet_of.get(triangle as usize)? as usize)?;
        // A hit on the outline may round to a square beyond it.
        let weights = weights(barycentrics).lerp(DVec3::splat(1.0 / 3.0), 1e-5);
        let place = cut.facet.project(self.position(Spot { triangle, weights }));
        Some(cut.cells.start + *find(&cut.squares, cut.facet.squares.at(place))? as usize)
    }

    /// The corners of each of a cell's pieces, wound as its triangle is.
    pub(super) fn outlines(
        &self,
        cell: usize,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = Spot>> {
        self.pieces(cell).map(move |(facet, triangle, polygon)| {
            polygon.0.into_iter().map(move |corner| self.spot(facet, triangle, corner))
        })
    }

    /// A place towards each of a cell's four corners, a `share` of the way out from the middle of
    /// the piece that holds that corner.
    pub(super) fn outskirts(&self, cell: usize, share: f64) -> [Spot; 4] {
        let mut best = [(f64::NEG_INFINITY, self.cells[cell].centre); 4];
        for (facet, triangle, polygon) in self.pieces(cell) {
            let (_, centroid) = polygon.measure();
            for (best, way) in best.iter_mut().zip([[1., 1.], [1., -1.], [-1., 1.], [-1., -1.]]) {
                for place in polygon.0.iter().map(|&corner| centroid.lerp(corner, share)) {
                    if place.dot(way.into()) > best.0 {
                        *best = (place.dot(way.into()), self.spot(facet, triangle, place));
                    }
                }
            }
        }
        best.map(|(_, spot)| spot)
    }

    /// `count` places that lie evenly over a cell's area.
    pub(super) fn scatter(&self, cell: usize, count: usize) -> Vec<Spot> {
        let (mut fan, mut sum) = (Vec::new(), 0.0);
        for (facet, triangle, Polygon(corners)) in self.pieces(cell) {
            for &[b, c] in corners[1..].array_windows() {
                let start = sum;
                sum += (b - corners[0]).perp_dot(c - corners[0]).abs();
                fan.push((start..sum, facet, triangle, [corners[0], b, c]));
            }
        }
        let spot = |index: usize| {
            let reached = sum * (index as f64 + 0.5) / count as f64;
            let (span, facet, triangle, [a, b, c]) =
                &fan[fan.partition_point(|(span, ..)| span.end <= reached)];
            let outward = ((reached - span.start) / (span.end - span.start)).sqrt();
            let along = ((index as f64 + 0.5) * GOLDEN_RATIO).fract();
            self.spot(facet, *triangle, a.lerp(b.lerp(*c, along), outward))
        };
        (0..count).map(spot).collect()
    }

    fn pieces(&self, cell: usize) -> impl Iterator<Item = (&Facet, u32, Polygon)> {
        let Tile { centre, pieces, .. } = &self.cells[cell];
        let cut = &self.facets[self.facet_of[centre.triangle as usize] as usize];
        cut.pieces[pieces.start as usize..pieces.end as usize].iter().map(|&(square, triangle)| {
            let facet = &cut.facet;
            (facet, triangle, facet.squares.part(self.projected(facet, triangle), square))
        })
    }

    fn projected(&self, facet: &Facet, triangle: u32) -> [DVec2; 3] {
        self.surface.triangle(triangle).map(|corner| facet.project(corner))
    }

    fn spot(&self, facet: &Facet, triangle: u32, place: DVec2) -> Spot {
        let corners = self.projected(facet, triangle).map(|corner| corner.extend(0.0));
        Spot { triangle, weights: barycentrics(corners, place.extend(0.0)) }
    }

    fn cut(&self, facet: Facet) -> (Cut, Vec<Tile>) {
        let mut pieces = Vec::new();
        for &triangle in &facet.triangles {
            let corners = self.projected(&facet, triangle);
            let whole = area(corners.map(|corner| corner.extend(0.0)));
            let scale = area(self.surface.triangle(triangle)) / whole;
            facet.squares.cut(corners, |square, polygon| {
                let (share, centroid) = polygon.measure();
                // An edge along a grid line leaves a trace beyond it.
                if share > 1e-9 * whole.min(1.0) {
                    let area = scale * share;
                    pieces.push(Piece { square, triangle, cell: 0, share, centroid, area });
                }
            });
        }
        let squares = deal(&mut pieces);
        let mut end = 0;
        let cells = pieces.chunk_by(|a, b| a.cell == b.cell).map(|own| {
            end += own.len() as u32;
            Tile {
                centre: self.centre(&facet, own),
                area: own.iter().map(|piece| piece.area).sum(),
                pieces: end - own.len() as u32..end,
            }
        });
        let cells = cells.collect();
        let pieces = pieces.iter().map(|piece| (piece.square, piece.triangle)).collect();
        (Cut { facet, pieces, squares, cells: 0..0 }, cells)
    }

    /// The pieces' centroid or, where that falls into a hole or a notch, that of the largest.
    fn centre(&self, facet: &Facet, pieces: &[Piece]) -> Spot {
        let moment: DVec2 = pieces.iter().map(|piece| piece.share * piece.centroid).sum();
        let centroid = moment / pieces.iter().map(|piece| piece.share).sum::<f64>();
        let mut spots = pieces.iter().map(|piece| self.spot(facet, piece.triangle, centroid));
        spots.find(|spot| spot.weights.min_element() > -1e-9).unwrap_or_else(|| {
            let largest =
                pieces.iter().fold(&pieces[0], |a, b| if b.area > a.area { b } else { a });
            self.spot(facet, largest.triangle, largest.centroid)
        })
    }
}

/// Gives each piece a cell and sorts them by it. Returns each square with its cell.
fn deal(pieces: &mut [Piece]) -> Vec<(Square, u32)> {
    pieces.sort_by_key(|piece| piece.square);
    let covered = |own: &[Piece]| (own[0].square, own.iter().map(|piece| piece.share).sum::<f64>());
    let covered: Vec<_> = pieces.chunk_by(|a, b| a.square == b.square).map(covered).collect();
    let host = |&(square @ [row, column], share): &(Square, f64)| {
        if share >= SCRAP {
            return square;
        }
        let (below, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
        let beside = [[row, left], [row, column + 1], [below, column], [row + 1, column]];
        let hosts = beside.into_iter().filter_map(|at| Some((at, *find(&covered, at)?)));
        let fullest = hosts.filter(|host| host.1 >= SCRAP).max_by(|a, b| a.1.total_cmp(&b.1));
        fullest.map_or(square, |(at, _)| at)
    };
    let hosts: Vec<_> = covered.iter().map(host).collect();
    let mut cells = hosts.clone();
    cells.sort_unstable();
    cells.dedup();
    let mut squares = Vec::with_capacity(hosts.len());
    for (own, host) in pieces.chunk_by_mut(|a, b| a.square == b.square).zip(hosts) {
        let cell = cells.partition_point(|&other| other < host) as u32;
        own.iter_mut().for_each(|piece| piece.cell = cell);
        squares.push((own[0].square, cell));
    }
    pieces.sort_by_key(|piece| piece.cell);
    squares
}

fn find<T>(sorted: &[(Square, T)], square: Square) -> Option<&T> {
    Some(&sorted[sorted.binary_search_by_key(&square, |entry| entry.0).ok()?].1)
}
