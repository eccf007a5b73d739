//! What reports conclude from measurements.

use crate::support::data;
use occlude_harness::{Claim, Error, LeakCount, Measurement, Outcome, Report, Timing};

fn measured(kernel: &str, median_ms: f64, spread: f64) -> Measurement {
    Measurement {
        kernel: kernel.into(),
        scene: "torus".into(),
        rays: "sun".into(),
        timing: Timing {
            median_ms,
            low_ms: median_ms - spread,
            high_ms: median_ms + spread,
            repeats: 9,
        },
        mrays_per_s: 1000.0 / median_ms,
        ..Default::default()
    }
}

fn report(results: impl Into<Vec<Measurement>>) -> Report {
    Report { schema: Report::SCHEMA, results: results.into(), ..Default::default() }
}

/// The cells of the table row that starts with `first`.
fn row<'a>(text: &'a str, first: &str) -> Vec<&'a str> {
    let rows = text.lines().map(|line| line.split('|').map(str::trim).skip(1).collect::<Vec<_>>());
    rows.into_iter().find(|cells| cells.first() == Some(&first)).unwrap_or_else(|| panic!("{text}"))
}

#[test]
fn a_claim_needs_a_difference_beyond_the_noise() {
    let outcome = |x4, spread| {
        let results = [
            measured("unit-x1-f32-cbuffer", 1.0, spread),
            measured("unit-x4-f32-cbuffer", x4, spread),
        ];
        Claim::all(&results)[0].outcome()
    };
    assert_eq!(outcome(0.9, 0.01), Outcome::Holds);
    assert_eq!(outcome(1.1, 0.01), Outcome::DoesNotHold);
    assert_eq!(outcome(0.9, 0.06), Outcome::WithinNoise);
    assert_eq!(outcome(0.99, 0.0), Outcome::WithinNoise);
}

#[test]
fn the_fastest_kernel_that_neither_leaks_nor_errs_is_recommended() {
    let flat = |kernel: &str, ms, leaked, beyond_bound| {
        let mut result = measured(kernel, ms, 0.0);
        result.leaks =
            Some(LeakCount { kernel: kernel.into(), scene: "torus".into(), rays: 100, leaked });
        (result.mtests_per_s, result.errors.beyond_bound) = (Some(1.0), beyond_bound);
        result
    };
    let results = [
        flat("slow", 4.0, 0, 0),
        flat("leaky", 1.0, 7, 0),
        flat("blocks-all", 2.0, 0, 9),
        flat("sound", 3.0, 0, 0),
    ];
    assert_eq!(Measurement::recommended(&results).unwrap().kernel, "sound");
    assert!(report(results).to_string().contains("is 3.00× as fast, but leaks 7 of 100 rays"));
}

#[test]
fn the_suite_gives_geometric_means_with_and_without_each_scene() {
    let cell = |scene: &str, rays: &str, ratio| {
        [("tree", 1.0), ("driver", ratio)].map(|(kernel, ms)| Measurement {
            scene: scene.into(),
            rays: rays.into(),
            ..measured(kernel, ms, 0.0)
        })
    };
    let text =
        report([cell("a", "sun", 2.0), cell("a", "axis", 100.0), cell("b", "ao", 8.0)].concat())
            .to_string();
    assert_eq!(row(&text, "sun, ao and segments")[1], "4.00×");
    assert_eq!(row(&text, "the same without b")[1], "2.00×");
}

#[test]
fn instanced_scenes_have_means_of_their_own_and_variants_a_ratio() {
    let cell = |scene: &str, instances, driver| {
        [("tree", 1.0), ("tree@new", 0.5), ("driver", driver)].map(|(kernel, ms)| Measurement {
            scene: scene.into(),
            instances,
            bytes_per_instance: instances.map(|_| 140.0),
            ..measured(kernel, ms, 0.0)
        })
    };
    let cells = [cell("a", None, 5.0), cell("b", Some(9), 1.0), cell("c", Some(9), 9.0)];
    let text = report(cells.concat()).to_string();
    assert_eq!(row(&text, "sun, ao and segments")[1..3], ["5.00×", "10.00×"]);
    assert_eq!(row(&text, "instanced: sun, ao and segments")[1..3], ["3.00×", "6.00×"]);
    assert_eq!(row(&text, "instanced, geometric mean")[2..5], ["1,000", "2,000", "333"]);
    assert_eq!(row(text.split_once("bytes/instance").unwrap().1, "tree")[1..4], ["b", "9", "140"]);
}

#[test]
fn a_comparison_marks_only_changes_beyond_the_noise() {
    let old =
        report(["same", "faster", "slower", "gone"].map(|kernel| measured(kernel, 1.0, 0.02)));
    let mut new = report(
        [("same", 1.03), ("faster", 0.5), ("slower", 2.0), ("added", 1.0)]
            .map(|(k, ms)| measured(k, ms, 0.02)),
    );
    new.results[2].errors.false_misses = 3;
    let text = new.compared_with(&old).to_string();
    assert_eq!(row(&text, "same")[5..7], ["-2.9%", ""]);
    assert_eq!(row(&text, "faster")[5..7], ["+100.0%", "FASTER"]);
    assert_eq!(row(&text, "slower")[6], "SLOWER, false misses 0 → 3");
    assert_eq!([row(&text, "added")[5], row(&text, "gone")[5]], ["new", "not run"]);
}

#[test]
fn a_schema_1_file_opens_and_a_later_one_is_refused() {
    let json = std::fs::read_to_string(data("schema-1.json")).unwrap();
    let report = Report::from_json(&json).unwrap();
    let result = &report.results[0];
    assert_eq!(
        [&result.kernel, &result.scene, &result.rays],
        ["barycentric-x4-f16-tbuffer", "torus", "camera"]
    );
    assert!(result.timing.median_ms > 0.0 && result.errors.checked > 0 && result.leaks.is_some());
    // Nothing that the file holds has been renamed or dropped since.
    let [old, new] = [&json, &report.to_json().unwrap()]
        .map(|it| serde_json::from_str::<serde_json::Value>(it).unwrap());
    for field in old["results"][0].as_object().unwrap().keys() {
        assert!(new["results"][0].get(field).is_some(), "{field}");
    }
    assert!(matches!(Report::from_json(r#"{"schema": 2}"#), Err(Error::Schema(2))));
}

#[test]
fn names_stay_text() {
    let name = "a|b <script>&\"\n\u{1b}";
    let mut report = report([Measurement { scene: name.into(), ..measured("tree", 1.0, 0.0) }]);
    report.device.name = name.into();
    assert_eq!(Report::from_json(&report.to_json().unwrap()).unwrap(), report);
    let (chart, text) = (report.chart().unwrap(), report.to_string());
    assert!(
        chart.contains("a|b &lt;script&gt;&amp;")
            && !chart.contains("<script")
            && !chart.contains('\u{1b}')
    );
    assert!(text.contains(r"| a\|b \<script>") && !text.contains('\u{1b}'));
}
