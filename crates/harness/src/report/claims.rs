//! The article's claims, decided from one scene's measurements.

use super::{Measurement, named, ranked};

/// What the measurements say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The kernel that should be faster is, beyond the noise.
    Holds,
    /// It is slower, beyond the noise.
    DoesNotHold,
    /// Neither is faster beyond the noise.
    WithinNoise,
}

/// One of the article's claims, as a comparison of two kernels.
#[derive(Clone, Copy, Debug)]
pub struct Claim<'a> {
    /// The claim's letter and wording.
    pub statement: &'static str,
    /// The kernel that should be faster.
    pub favourite: &'a Measurement,
    /// The kernel that should be slower.
    pub other: &'a Measurement,
}

pub(super) const TESTS: [&str; 3] = ["barycentric", "unit", "planes"];
pub(super) const FORMS: [&str; 3] = ["x1-f32-cbuffer", "x4-f32-cbuffer", "x4-f16-tbuffer"];

/// Claims about two forms of one test, the favourite first.
const FORM_CLAIMS: [(&str, &str, &str); 4] = [
    ("B: four at a time is faster than one", "x4-f32-cbuffer", "x1-f32-cbuffer"),
    ("C: a cbuffer is faster than a tbuffer", "x4-f32-cbuffer", "x4-f32-tbuffer"),
    ("D: FP16 is faster still, as published", "x4-f16-tbuffer", "x4-f32-cbuffer"),
    ("D: FP16 is faster on one path", "x4-f16-tbuffer", "x4-f32-tbuffer"),
];

impl<'a> Claim<'a> {
    /// Every claim for which one scene's results hold both kernels.
    pub fn all(results: &'a [Measurement]) -> Vec<Self> {
        let find = |test: &str, form: &str| named(results, &format!("{test}-{form}"));
        let mut claims = vec![];
        let mut compare = |statement, favourite: Option<_>, other| {
            claims.extend(favourite.zip(other).map(|(favourite, other)| Self {
                statement,
                favourite,
                other,
            }));
        };
        for form in FORMS {
            let others = find("unit", form).zip(find("planes", form));
            let better = others.map(|(unit, planes)| ranked([unit, planes])[0]);
            compare("A: barycentric is the fastest test", find("barycentric", form), better);
        }
        for (statement, favourite, other) in FORM_CLAIMS {
            TESTS
                .iter()
                .for_each(|test| compare(statement, find(test, favourite), find(test, other)));
        }
        for lanes in ["x1", "x4"] {
            for fetch in ["cbuffer", "tbuffer", "storage"] {
                let with = |bits| find("watertight", &format!("{lanes}-{bits}-{fetch}"));
                compare("E: fewer than 16 bits is faster again", with("q10"), with("q16"));
            }
        }
        for form in FORMS {
            compare(
                "G: sign() slows the planes test",
                find("planes", form),
                find("planes-sign", form),
            );
        }
        claims
    }

    /// Whether it holds on the device that was measured.
    pub fn outcome(&self) -> Outcome {
        match (&self.favourite.timing, &self.other.timing) {
            (favourite, other) if favourite.beats(other) => Outcome::Holds,
            (favourite, other) if other.beats(favourite) => Outcome::DoesNotHold,
            _ => Outcome::WithinNoise,
        }
    }
}
