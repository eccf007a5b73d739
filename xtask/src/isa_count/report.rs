//! The counts as JSON and as tables.

use super::measure::Code;
use crate::compiler::Compiler;
use anyhow::{Context, Result, ensure};
use occlude_harness::markdown::{optional, table};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

const SCHEMA: u32 = 1;

/// The article's Direct3D assembly counts. Its planes kernels call `sign`.
const ARTICLE: [(&str, &str); 5] = [
    ("barycentric-x1-f32-cbuffer", "13"),
    ("unit-x1-f32-cbuffer", "14"),
    ("planes-sign-x1-f32-cbuffer", "17"),
    ("barycentric-x4-f32-cbuffer", "32 for four"),
    ("planes-sign-x4-f32-cbuffer", "40 for four"),
];

#[derive(Serialize, Deserialize)]
pub struct Report {
    schema: u32,
    #[serde(default)]
    compiler: String,
    pub results: Vec<Count>,
    /// Why each missing target is missing.
    #[serde(default)]
    pub unavailable: BTreeMap<String, String>,
}

/// One kernel on one target.
#[derive(Serialize, Deserialize)]
pub struct Count {
    pub kernel: String,
    pub target: String,
    /// Absent where a driver tells only the code's size.
    pub per_triangle: Option<f64>,
    pub code_bytes_per_triangle: Option<f64>,
    #[serde(flatten)]
    pub code: Code,
}

impl Report {
    pub fn new(compiler: Compiler) -> Self {
        let compiler = compiler.to_string();
        Self { schema: SCHEMA, compiler, results: vec![], unavailable: BTreeMap::new() }
    }

    pub fn read(file: &Path) -> Result<Self> {
        let read = || {
            let report: Self = serde_json::from_str(&crate::sources::text(file)?)?;
            ensure!(report.schema == SCHEMA, "its schema is {}, not {SCHEMA}", report.schema);
            Ok(report)
        };
        read().with_context(|| format!("{} is not from `isa-count --json`", file.display()))
    }

    /// Markdown, in which a cell that differs from `old` shows its old value too.
    pub fn tables<'a>(&'a self, old: Option<&'a Self>) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            writeln!(f, "## Instructions for each triangle, compiled by {}\n", self.compiler)?;
            self.table(f, old, Count::cost, true)?;
            writeln!(f, "¹ A different unit: one instruction works on up to four components.\n")?;
            if self.results.iter().any(|count| count.kernel.starts_with("watertight-")) {
                writeln!(
                    f,
                    "`watertight` counts include the exact test, which most packets skip.\n"
                )?;
            }
            if self.results.iter().any(|count| count.resources().is_some()) {
                writeln!(f, "## Registers / spills / waves on a SIMD\n")?;
                self.table(f, old, Count::resources, false)?;
            }
            if let Some(old) = old {
                let shown = |count: &Count| (count.cost(), count.resources());
                let pairs = self
                    .results
                    .iter()
                    .filter_map(|it| Some((it, old.find(&it.kernel, &it.target)?)));
                let changed = pairs.clone().filter(|(new, old)| shown(new) != shown(old)).count();
                writeln!(
                    f,
                    "{changed} of the {} results that both runs have changed.\n",
                    pairs.count()
                )?;
            }
            self.unavailable
                .iter()
                .try_for_each(|(name, why)| writeln!(f, "- `{name}` is not available: {why}"))
        })
    }

    fn find(&self, kernel: &str, target: &str) -> Option<&Count> {
        self.results.iter().find(|count| count.kernel == kernel && count.target == target)
    }

    fn table(
        &self,
        f: &mut Formatter,
        old: Option<&Self>,
        show: fn(&Count) -> Option<String>,
        with_article: bool,
    ) -> fmt::Result {
        let shown = self.results.iter().filter(|count| show(count).is_some());
        let mut targets: Vec<_> = shown.map(|count| count.target.as_str()).collect();
        targets.dedup();
        let row = |Count { kernel, .. }: &Count| {
            let cell = |target: &&str| {
                let of = |report: &Self| report.find(kernel, target).and_then(show);
                let new = of(self).unwrap_or_default();
                match old.map(of) {
                    Some(Some(old)) if old != new => format!("{new} (was {old})"),
                    Some(None) => format!("{new} (new)"),
                    _ => new,
                }
            };
            let published = ARTICLE.iter().find(|(name, _)| name == kernel).map_or("", |it| it.1);
            let cells = [kernel.clone()].into_iter().chain(targets.iter().map(cell));
            cells.chain(with_article.then(|| published.into())).collect()
        };
        let header = ["kernel"].into_iter().chain(targets.iter().copied());
        let rows = self.results.iter().filter(|count| count.target == "spirv").map(row);
        table(f, header.chain(with_article.then_some("article's Direct3D¹")), rows)
    }
}

impl Count {
    fn cost(&self) -> Option<String> {
        let size = self.code_bytes_per_triangle.map(|bytes| format!("{bytes} bytes"));
        self.per_triangle.map(|instructions| instructions.to_string()).or(size)
    }

    fn resources(&self) -> Option<String> {
        let Code { registers, spills, occupancy, .. } = self.code;
        let figures = [registers, spills, occupancy];
        let cells = figures.map(|figure| optional(figure, |it| it.to_string()));
        figures.iter().any(Option::is_some).then(|| cells.join(" / "))
    }
}
