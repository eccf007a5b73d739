//! What stands around the model on a chart: the title, the colour scale and the north arrow.

use super::canvas::{Canvas, Colour, Type};
use crate::study::results::Subject;
use crate::study::{Sensors, Study, round_numbers};
use glam::Vec2;

pub const PAPER: Colour = [255; 3];
pub const INK: Colour = [24, 24, 32];
const PALE_INK: Colour = [84, 84, 94];
const RULE: Colour = [190, 190, 198];

/// A chart's measures. Its unit is a pixel of a chart that is 1,000 high and at least 1,400 wide.
pub struct Page {
    size: Vec2,
    unit: f32,
}

impl Page {
    const MARGIN: f32 = 48.0;
    const HEADER: f32 = 132.0;
    const FOOTER: f32 = 144.0;

    pub fn new(size: [u32; 2]) -> Self {
        let size = Vec2::from(size.map(|side| side as f32));
        Self { size, unit: (size / Vec2::new(1400.0, 1000.0)).min_element() }
    }

    /// The rows of pixels that are left for the model.
    pub fn rows(&self) -> std::ops::Range<u32> {
        (Self::HEADER * self.unit) as u32..(self.size.y - Self::FOOTER * self.unit) as u32
    }

    /// Lines above and below the model, at which a close view is cut off.
    pub fn rules(&self, canvas: &mut Canvas) {
        for y in [self.rows().start, self.rows().end].map(|row| row as f32) {
            canvas.rectangle(Vec2::new(0.0, y), Vec2::new(self.size.x, y + self.unit), |_| RULE);
        }
    }

    pub fn title(&self, canvas: &mut Canvas, study: &Study, title: Option<&str>) {
        let (name, conditions) = match &study.subject {
            Subject::Sun(path) => ("Hours of direct sun", path.to_string()),
            Subject::Sky => ("Sky view", "The cosine-weighted share of open sky".into()),
        };
        let line = |height: f32, colour| Type {
            room: self.size.x - 2.0 * Self::MARGIN * self.unit,
            ..self.style(height, colour, 0.0)
        };
        let at = |y| self.unit * Vec2::new(Self::MARGIN, y);
        canvas.text(title.unwrap_or(name), at(70.0), line(46.0, INK));
        canvas.text(&conditions, at(108.0), line(26.0, PALE_INK));
    }

    pub fn scale(&self, canvas: &mut Canvas, study: &Study) {
        const WIDTH: f32 = 760.0;
        let at = |share: f64, y: f32| {
            let from_corner = Vec2::new(Self::MARGIN + WIDTH * share as f32, -y);
            Vec2::new(0.0, self.size.y) + self.unit * from_corner
        };
        let (label, unit, places) = match study.subject {
            Subject::Sun(_) => ("Direct sun in hours", " h", usize::from(study.most < 100.0)),
            Subject::Sky => ("Sky view factor", "", 2),
        };
        canvas.text(label, at(0.0, 104.0), self.style(24.0, INK, 0.0));
        if let Some(mean) = study.mean() {
            let kind = match study.sensors {
                Sensors::Cells(_) => "Area-weighted mean",
                Sensors::Points(_) => "Mean",
            };
            let text = format!("{kind} {mean:.places$}{unit}");
            canvas.text(&text, at(1.0, 104.0), self.style(22.0, PALE_INK, 1.0));
        }
        let colour = |share: f32| study.colour(f64::from(share) * study.most);
        canvas.rectangle(at(0.0, 92.0), at(1.0, 66.0), colour);
        for (share, text) in ticks(study.most, places) {
            let half = Vec2::new(0.75 * self.unit, 0.0);
            canvas.rectangle(at(share, 66.0) - half, at(share, 58.0) + half, |_| INK);
            canvas.text(&text, at(share, 36.0), self.style(22.0, INK, 0.5));
        }
    }

    /// `north` is the way that a step to the north goes on the page.
    pub fn north_arrow(&self, canvas: &mut Canvas, north: Vec2) {
        const RADIUS: f32 = 36.0;
        let centre = self.size - self.unit * Vec2::new(Self::MARGIN + RADIUS + 12.0, 72.0);
        let north = north.normalize_or(Vec2::NEG_Y);
        let at = |[x, y]: [f32; 2]| centre + RADIUS * self.unit * (x * north.perp() + y * north);
        let ring = |radius: f32| {
            let corner = |step| Vec2::from_angle(step as f32 * std::f32::consts::TAU / 64.0);
            (0..64).map(|step| at((radius * corner(step)).into())).collect::<Vec<_>>()
        };
        canvas.polygon(&ring(1.0), RULE);
        canvas.polygon(&ring(0.95), PAPER);
        canvas.polygon(&[[0.0, 1.0], [0.42, -0.7], [0.0, -0.35], [-0.42, -0.7]].map(at), INK);
        canvas.polygon(&[[0.0, 0.82], [0.35, -0.59], [0.0, -0.3]].map(at), PAPER);
        let letter = at([0.0, 1.45]) + self.unit * Vec2::new(0.0, 9.0);
        canvas.text("N", letter, self.style(28.0, INK, 0.5));
    }

    fn style(&self, height: f32, colour: Colour, align: f32) -> Type {
        Type { height: height * self.unit, colour, align, room: f32::INFINITY }
    }
}

/// Round values from 0 and then `most` itself, each with its share of the scale.
fn ticks(most: f64, places: usize) -> Vec<(f64, String)> {
    let Some(step) = round_numbers(most / 9.0).next().filter(|_| most > 0.0) else {
        return vec![(0.0, "0".into())];
    };
    let step_places = (-step.log10().floor()).max(0.0) as usize;
    let last = if (most / step - (most / step).round()).abs() < 1e-6 {
        step_places
    } else {
        step_places.max(places)
    };
    // The last round one must leave room for the end's label.
    let round = (0..).map(|at| f64::from(at) * step).take_while(|&value| value < 0.92 * most);
    let round = round.map(|value| (value / most, format!("{value:.step_places$}")));
    round.chain([(1.0, format!("{most:.last$}"))]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_end_at_the_most() {
        let labels = |most, places| {
            ticks(most, places).into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(12.17, 1), "0 2 4 6 8 10 12.2");
        assert_eq!(labels(6.0, 1), "0 1 2 3 4 5 6");
        assert_eq!(labels(1.0, 2), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(4463.2, 0), "0 500 1000 1500 2000 2500 3000 3500 4000 4463");
        assert_eq!(labels(0.0, 1), "0");
    }
}
