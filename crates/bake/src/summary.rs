//! What a bake reports beside its values.

/// What a bake chose and found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How far its rays went.
    pub distance: f64,
    /// The connected parts in which faces were baked from their back.
    pub turned_parts: usize,
    /// The points from which no ray gets out, in any direction.
    pub shut_in_points: usize,
    /// Whether no direction is in front of any point or face, as when they point from the light.
    pub all_face_away: bool,
}

/// The least, mean and greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Spread {
    pub least: f64,
    pub mean: f64,
    pub greatest: f64,
}

impl Spread {
    /// `None` if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut tally = Tally::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally.spread()
    }
}

/// A [`Spread`] in the making.
#[derive(Default)]
pub(crate) struct Tally {
    range: Option<(f64, f64)>,
    mean: Mean,
}

impl Tally {
    pub fn add(&mut self, value: f64) {
        let (least, greatest) = self.range.unwrap_or((value, value));
        self.range = Some((least.min(value), greatest.max(value)));
        self.mean.add(value, 1.0);
    }

    pub fn spread(&self) -> Option<Spread> {
        let (least, greatest) = self.range?;
        Some(Spread { least, mean: self.mean.get()?, greatest })
    }
}

/// A weighted mean, which is exact while all its values are equal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mean {
    first: f64,
    offsets: f64,
    pub weight: f64,
}

impl Mean {
    pub fn add(&mut self, value: f64, weight: f64) {
        if self.weight == 0.0 {
            self.first = value;
        }
        self.offsets += (value - self.first) * weight;
        self.weight += weight;
    }

    pub fn get(&self) -> Option<f64> {
        (self.weight > 0.0).then(|| (self.first + self.offsets / self.weight).max(0.0))
    }
}
