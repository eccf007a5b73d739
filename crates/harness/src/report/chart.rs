//! The results as a bar chart.

use super::markdown::{figure, printable};
use super::{Measurement, Report, ranked};
use crate::Error;
use plotters::prelude::*;

const WIDTH: i32 = 900;
const ROW: i32 = 16;
const LABELS: i32 = 270;
const LONGEST_BAR: f64 = 480.0;
const SOUND: RGBColor = RGBColor(0x2b, 0x6c, 0xb0);
const UNSOUND: RGBColor = RGBColor(0xdd, 0x8a, 0x3d);

impl Report {
    /// An SVG bar chart of the times, with each scene and ray set ranked on its own scale.
    pub fn chart(&self) -> Result<String, Error> {
        let mut svg = String::new();
        self.draw(&mut svg).map_err(|error| Error::Chart(error.to_string()))?;
        Ok(svg)
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let rows = 3 + self.results.len() + 2 * self.cells().count();
        let area = SVGBackend::with_string(svg, (WIDTH as u32, rows as u32 * ROW as u32))
            .into_drawing_area();
        area.fill(&WHITE)?;
        let write = |text: &str, x, y: i32| {
            area.draw_text(&printable(text), &("sans-serif", 15).into(), (x, y + 2))
        };
        write(&format!("{}: median milliseconds, shorter is better", self.device.name), 10, 4)?;
        write("Orange kernels leak, or err beyond the rounding bound.", 10, 4 + ROW)?;
        let mut y = 2 * ROW;
        for cell in self.cells() {
            write(&format!("{}, {}", cell[0].scene, cell[0].rays), 10, y + ROW)?;
            y += 2 * ROW;
            let slowest = cell.iter().map(|result| result.timing.median_ms).fold(0.0, f64::max);
            for result @ Measurement { kernel, timing, .. } in ranked(cell) {
                let end = LABELS + (LONGEST_BAR * timing.median_ms / slowest) as i32;
                let colour = if result.is_sound() { SOUND } else { UNSOUND };
                area.draw(&Rectangle::new([(LABELS, y + 2), (end, y + ROW - 2)], colour.filled()))?;
                write(kernel, 24, y)?;
                write(&figure(timing.median_ms), end + 6, y)?;
                y += ROW;
            }
        }
        area.present()
    }
}
