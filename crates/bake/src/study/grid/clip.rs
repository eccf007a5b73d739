//! Cutting a triangle along the lines of a grid of unit squares.

use arrayvec::ArrayVec;
use glam::DVec2;

/// A square's row and column.
pub type Square = [u32; 2];

/// A convex polygon. A triangle within a square has at most 7 corners, and rounding may add some.
#[derive(Clone)]
pub struct Polygon(pub ArrayVec<DVec2, 10>);

/// The squares in a row and in a column. Those at the rim reach outwards without end, so that
/// rounding loses nothing.
#[derive(Clone, Copy, Debug)]
pub struct Squares(pub [u32; 2]);

impl Squares {
    pub fn at(self, point: DVec2) -> Square {
        [1, 0].map(|axis| self.index(axis, point[axis]))
    }

    /// Calls `found` with each square that the triangle may cover, and its part in that square.
    pub fn cut(self, triangle: [DVec2; 3], mut found: impl FnMut(Square, Polygon)) {
        for (row, strip) in self.strips(1, &Polygon(triangle.into_iter().collect())) {
            self.strips(0, &strip).for_each(|(column, part)| found([row, column], part));
        }
    }

    /// The part of a triangle in one square.
    pub fn part(self, triangle: [DVec2; 3], [row, column]: Square) -> Polygon {
        self.strip(0, column, &self.strip(1, row, &Polygon(triangle.into_iter().collect())))
    }

    fn index(self, axis: usize, coordinate: f64) -> u32 {
        (coordinate as u32).min(self.0[axis] - 1)
    }

    fn strips(self, axis: usize, polygon: &Polygon) -> impl Iterator<Item = (u32, Polygon)> {
        let indices = || polygon.0.iter().map(|corner| self.index(axis, corner[axis]));
        let (first, last) = (indices().min().unwrap_or(1), indices().max().unwrap_or(0));
        (first..=last).map(move |index| (index, self.strip(axis, index, polygon)))
    }

    fn strip(self, axis: usize, index: u32, polygon: &Polygon) -> Polygon {
        let (low, high) = (f64::from(index), f64::from(index + 1));
        let is_last = index + 1 == self.0[axis];
        polygon
            .clipped(|corner| if index == 0 { 1.0 } else { corner[axis] - low })
            .clipped(|corner| if is_last { 1.0 } else { high - corner[axis] })
    }
}

impl Polygon {
    /// The area and the centroid, which is not finite if there is no area.
    pub fn measure(&self) -> (f64, DVec2) {
        let Some((&first, rest)) = self.0.split_first() else { return (0.0, DVec2::NAN) };
        let (mut twice_area, mut moment) = (0.0, DVec2::ZERO);
        for [b, c] in rest.array_windows().map(|pair| pair.map(|corner| corner - first)) {
            twice_area += b.perp_dot(c);
            moment += b.perp_dot(c) * (b + c);
        }
        (twice_area.abs() / 2.0, first + moment / (3.0 * twice_area))
    }

    /// The part where `height` is not negative, by Sutherland and Hodgman's method.
    fn clipped(&self, height: impl Fn(DVec2) -> f64) -> Self {
        let mut corners = ArrayVec::new();
        for (&from, &to) in self.0.iter().zip(self.0.iter().cycle().skip(1)) {
            let (a, b) = (height(from), height(to));
            let crossing = (a * b < 0.0).then(|| from.lerp(to, a / (a - b)));
            let kept = (a >= 0.0).then_some(from).into_iter().chain(crossing);
            corners.extend(kept.take(corners.remaining_capacity()));
        }
        Self(corners)
    }
}
