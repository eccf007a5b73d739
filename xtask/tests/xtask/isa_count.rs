//! `isa-count`.

use crate::Scratch;
use serde_json::Value;

/// The planes test, after `steps` dependent multiply-adds that no compiler can fold.
fn planes_with_extra(steps: usize) -> String {
    let extra = "hit.t = mad(hit.t, hit.t, hit.u);".repeat(steps);
    format!(
        "#include \"occlude/flat/planes.hlsli\"
        bool blocks_planes(OccludeFlatRay ray, OccludePacket packet) {{
            OccludeScaledHit hit = occlude_planes_hit(ray, packet);
            {extra}
            return occlude_any_inside(hit, ray.range);
        }}"
    )
}

fn result(scratch: &Scratch, kernel: &str, target: &str) -> Value {
    let report: Value =
        serde_json::from_slice(&std::fs::read(scratch.path("a.json")).unwrap()).unwrap();
    assert_eq!(report["schema"], 1);
    let mut results = report["results"].as_array().unwrap().iter();
    results.find(|it| it["kernel"] == kernel && it["target"] == target).expect(target).clone()
}

#[test]
fn the_count_follows_the_code() {
    let scratch = Scratch::new();
    scratch.write("more.hlsl", planes_with_extra(20));
    let kernels = "planes-x?-f32-storage,more-x?-f32-storage";
    scratch
        .xtask(&format!("isa-count --custom more.hlsl --kernel {kernels} --json a.json"))
        .unwrap();
    // One SPIR-V instruction covers four lanes.
    let expected = [("spirv", 20.0, 5.0), ("tahiti", 20.0, 20.0), ("gfx1100", 20.0, 20.0)];
    for (target, x1, x4) in expected {
        for (lanes, extra) in [("x1", x1), ("x4", x4)] {
            let cost = |test| {
                let result = result(&scratch, &format!("{test}-{lanes}-f32-storage"), target);
                result["per_triangle"].as_f64().unwrap()
            };
            let found = cost("more") - cost("planes");
            assert!((found - extra).abs() <= 0.1 * extra, "{target} {lanes}: {found} more");
        }
    }
}

#[test]
fn a_test_with_a_loop_of_its_own_is_counted_too() {
    let (scratch, kernel) = (Scratch::new(), "watertight-x4-q10-storage");
    scratch.xtask(&format!("isa-count --kernel {kernel} --target tahiti --json a.json")).unwrap();
    for target in ["spirv", "tahiti"] {
        let result = result(&scratch, kernel, target);
        let figure = |name: &str| result[name].as_f64().unwrap();
        // The one packet in the kernel's loop is most of its code, and the set-up is the rest.
        let share = 4.0 * figure("per_triangle") / figure("instructions");
        assert!((0.4..1.0).contains(&share), "{target}: {share}");
    }
}

#[test]
fn a_missing_target_is_named_and_the_rest_are_listed() {
    let scratch = Scratch::new();
    let table =
        scratch.xtask("isa-count --kernel unit-x1-f32-cbuffer --target nonesuch,navi21 --out isa");
    let table = table.unwrap();
    assert!(table.contains("`nonesuch` is not available") && table.contains("| 14 "), "{table}");
    for (target, instruction) in [("spirv", "OpFDiv"), ("navi21", "v_rcp_f32")] {
        let listing = scratch.path(&format!("isa/{target}/unit-x1-f32-cbuffer.txt"));
        assert!(std::fs::read_to_string(listing).unwrap().contains(instruction));
    }
}

#[test]
fn compare_marks_only_what_changed() {
    let scratch = Scratch::new();
    let count = "isa-count --custom mine.hlsl --kernel mine-x1-f32-storage,unit-x1-f32-storage --target spirv";
    scratch.write("mine.hlsl", planes_with_extra(1));
    scratch.xtask(&format!("{count} --json a.json")).unwrap();
    scratch.write("mine.hlsl", planes_with_extra(2));
    let table = scratch.xtask(&format!("{count} --compare a.json")).unwrap();
    let marked: Vec<_> = table.lines().filter(|line| line.contains("(was ")).collect();
    assert!(matches!(marked[..], [line] if line.contains("mine")), "{table}");
}

#[test]
fn bad_arguments_name_their_cause() {
    let scratch = Scratch::new();
    scratch.write("bad.json", "{}");
    assert!(scratch.xtask("isa-count --kernel nope*").unwrap_err().contains("matches \"nope*\""));
    assert!(scratch.xtask("isa-count --compare bad.json").unwrap_err().contains("bad.json is not"));
}
