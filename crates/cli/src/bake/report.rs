//! The closing line of a bake.

use super::{Done, Job};
use crate::input;
use occlude_bake::{Spread, Summary};

impl Job<'_> {
    pub(super) fn report(&self, done: &Done) -> String {
        let Summary { distance, turned_parts, shut_in_points, all_face_away, .. } = done.summary;
        let meaning = match self.inputs.directions.total() {
            1.0 => "open share".into(),
            total => format!("open weight, out of {},", short(total)),
        };
        let reach = match distance {
            f64::INFINITY => "at any distance".into(),
            _ => format!("up to a distance of {}", short(distance)),
        };
        let spread = done.spread.map_or(String::new(), |Spread { least, mean, greatest }| {
            format!(": least {}, mean {}, greatest {}", short(least), short(mean), short(greatest))
        });
        let count = match self.inputs.sources.points {
            Some(_) => counted(shut_in_points, "point is shut in", "points are shut in"),
            None => counted(turned_parts, "part was turned", "parts were turned"),
        };
        let advice = if all_face_away {
            " No direction is in front of any point: directions must point towards the light."
        } else {
            ""
        };
        let name = input::output_name(&self.args.output);
        format!("Wrote {name}: the {meaning} for {}, {reach}{spread}. {count}.{advice}", done.what)
    }
}

pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// To four significant digits.
pub fn short(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
