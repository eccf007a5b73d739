//! The shortest step that clears a set of planes, after Seidel, "Small-Dimensional Linear
//! Programming and Convex Hulls Made Easy" (1991).

use crate::probe::STRETCH;
use glam::DVec3;

/// Asks for `normal · step >= height`, with a unit normal.
#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: DVec3,
    pub height: f64,
}

impl Plane {
    pub fn lack(&self, step: DVec3) -> f64 {
        self.height - self.normal.dot(step)
    }
}

/// `None` if the planes leave no room within [`STRETCH`] times the greatest height.
pub fn clearing(planes: &[Plane]) -> Option<DVec3> {
    // Three planes decide the answer, and taking the worst one each time finds them in a few rounds.
    const ROUNDS: usize = 32;
    // A clearance has a factor of two to spare, and many planes at one corner differ by next to nothing.
    let is_clear = |plane: &Plane, step| plane.lack(step) <= plane.height.abs() / 64.0;
    let longest = STRETCH * planes.iter().fold(0.0, |most, plane| plane.height.max(most));
    let (mut step, mut taken) = (DVec3::ZERO, Vec::new());
    for _ in 0..ROUNDS {
        let unmet = planes.iter().filter(|plane| !is_clear(plane, step));
        let Some(&worst) = unmet.max_by(|a, b| a.lack(step).total_cmp(&b.lack(step))) else {
            return Some(step);
        };
        step = on(worst, &taken, DVec3::ZERO, &[]).filter(|step| step.length() <= longest)?;
        taken.push(worst);
    }
    None
}

/// The shortest step that ends on `plane` and clears `others`. It goes on from `start`, and not
/// along the orthonormal directions in `fixed`.
fn on(plane: Plane, others: &[Plane], start: DVec3, fixed: &[DVec3]) -> Option<DVec3> {
    let free = fixed.iter().fold(plane.normal, |free, &axis| free.reject_from_normalized(axis));
    let along = free.try_normalize().filter(|_| fixed.len() < 3)?;
    let start = start + along * plane.lack(start) / free.length();
    let fixed = [fixed, &[along]].concat();
    others.iter().enumerate().try_fold(start, |step, (i, &other)| {
        if other.lack(step) > 0.0 { on(other, &others[..i], start, &fixed) } else { Some(step) }
    })
}
