//! How far saving may have moved coordinates, judged from their digits and their type.
//!
//! Short numbers such as 2.5 were typed, not rounded, and are exact.

use glam::DVec3;

/// How many positions are read to learn how a whole list was saved.
const READ: usize = 2048;

#[derive(Clone, Copy, Debug)]
pub struct Rounding {
    /// Whether every value is an `f32`, so that its digits are those of that type.
    is_f32: bool,
    /// Whether the values passed through `f32`, and had more digits than it holds.
    lost_to_f32: bool,
    most: Digits,
    /// The decimals that three rows in four reach.
    usual_decimals: i32,
    /// The scene's diagonal.
    size: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Digits {
    decimals: i32,
    significant: i32,
}

impl Digits {
    /// The most that any of the values has.
    fn of(values: impl Iterator<Item = f64>, is_f32: bool) -> Self {
        values.fold(Self::default(), |most, value| {
            // Fifteen digits drop the noise that arithmetic leaves on a rounded number.
            let text = if is_f32 { format!("{:e}", value as f32) } else { format!("{value:.14e}") };
            let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
            let significant =
                mantissa.trim_end_matches('0').bytes().filter(u8::is_ascii_digit).count() as i32;
            let decimals = significant - 1 - exponent.parse().unwrap_or(0);
            Self {
                decimals: most.decimals.max(decimals),
                significant: most.significant.max(significant),
            }
        })
    }
}

impl Rounding {
    pub fn of(positions: impl ExactSizeIterator<Item = DVec3> + Clone, size: f64) -> Self {
        let step = positions.len().div_ceil(READ).max(1);
        let values = || positions.clone().step_by(step).flat_map(<[f64; 3]>::from);
        let to_f32 = |value: f64| (f64::from(value as f32) - value).abs();
        let (is_f32, written) =
            (values().all(|value| to_f32(value) == 0.0), Digits::of(values(), false));
        let fits =
            |value| to_f32(value) <= half_unit(written.decimals).max(written.floating(value));
        let lost_to_f32 = written.decimals > 3 && values().all(fits);
        let of_row = |row: DVec3| Digits::of(row.to_array().into_iter(), is_f32).decimals;
        let mut decimals: Vec<_> = positions.clone().step_by(step).map(of_row).collect();
        decimals.sort_unstable();
        let usual_decimals = decimals.get(decimals.len() / 4).copied().unwrap_or(0);
        Self { is_f32, lost_to_f32, most: Digits::of(values(), is_f32), usual_decimals, size }
    }

    /// The error on each axis of a position in a list that one program wrote.
    pub fn error(&self, position: DVec3) -> DVec3 {
        self.error_with(position, self.most.decimals)
    }

    /// The same where rows may differ. A row that has under three decimals, or is a digit or
    /// two short of most others, has only lost its zeros.
    pub fn error_of_row(&self, position: DVec3) -> DVec3 {
        let own = Digits::of(position.to_array().into_iter(), self.is_f32).decimals;
        let own = if own + 2 >= self.usual_decimals { own.max(self.usual_decimals) } else { own };
        self.error_with(position, own.max(self.most.decimals.min(3)))
    }

    fn error_with(&self, position: DVec3, decimals: i32) -> DVec3 {
        // Few decimals pass as rounded, and not as typed, only if they are fine beside the scene.
        let coarsest = self.size * [1e-4, 1e-4, 1e-3, 1e-2][decimals.clamp(0, 3) as usize];
        let is_long = self.most.significant >= 3 || decimals >= 2;
        let believed = |error: f64| if is_long && error <= coarsest { error } else { 0.0 };
        let of_type = if self.lost_to_f32 { f64::from(f32::EPSILON) / 2.0 } else { 0.0 };
        let fixed = believed(half_unit(decimals));
        // An `f32` takes seven digits or more to write, though it was never rounded to them.
        let is_floating = !self.is_f32 || self.most.significant <= 6;
        let floating = |x| if is_floating { believed(self.most.floating(x)) } else { 0.0 };
        position.map(|x| fixed.max(floating(x)) + of_type * x.abs())
    }
}

impl Digits {
    /// The error of `value` under a format such as `%g`, which keeps six digits or more.
    fn floating(&self, value: f64) -> f64 {
        if self.significant < 6 || value == 0.0 {
            return 0.0;
        }
        half_unit(self.significant - 1 - value.abs().log10().floor() as i32)
    }
}

fn half_unit(decimals: i32) -> f64 {
    0.5 * 10f64.powi(-decimals)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_follows_the_way_that_numbers_were_saved() {
        let single = |x: f64| f64::from(x as f32);
        for (position, size, expected) in [
            ([2.0, 0.5, 3.0], 10.0, 0.0),
            ([500_005.0, 5_000_000.0, 3.0], 14.0, 0.0),
            ([1.0, 0.333, 4.0], 10.0, 5e-4),
            ([0.1 + 0.2, 1.25, 4.0], 10.0, 5e-3),
            ([85_012.345, 5_447_001.234, 3.004], 600.0, 5e-4),
            ([12_345.0, 333.0, 4000.0], 20_000.0, 0.5),
            ([0.123_456, 123.456, 1.0], 200.0, 5e-4),
            ([85_012.345, 447_001.2, 3.004].map(single), 600.0, 0.027),
        ] {
            let position = DVec3::from(position);
            let error = Rounding::of([position].into_iter(), size).error_of_row(position).y;
            assert!((error - expected).abs() <= 0.05 * expected, "{position}: {error}");
        }
    }
}
