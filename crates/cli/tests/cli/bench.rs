//! `occlude bench`.

use crate::Folder;

const TETRAHEDRON: &str =
    "v 0 0 0\nv 3 1.5 0.7\nv 1 3 0\nv 1 1 3\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

fn results(folder: &Folder, file: &str) -> Vec<serde_json::Value> {
    let json: serde_json::Value = serde_json::from_str(&folder.read(file)).unwrap();
    assert_eq!(json["schema"], 1);
    json["results"].as_array().unwrap().clone()
}

#[test]
fn writes_a_folder_and_compares_with_it() {
    let folder = Folder::with(&[]);
    let bench = "bench --quick --kernel *-x4-f16-tbuffer,watertight-x4-q16-storage";
    let text = folder.run(&format!("{bench} --out old"));
    assert!(
        text.contains("(3.08)") && text.contains("Use **watertight-x4-q16-storage**"),
        "{text}"
    );
    assert_eq!(results(&folder, "old/results.json").len(), 5);
    for file in ["chart.svg", "torus-mask.png", "torus-wrong-unit-x4-f16-tbuffer.png"] {
        assert!(folder.path("old").join(file).is_file(), "{file}");
    }
    assert!(folder.run(&format!("{bench} --compare old/results.json")).contains("old Mrays/s"));
}

#[test]
fn the_suite_takes_a_users_meshes_and_rays() {
    let rays = "ox,oy,oz,dx,dy,dz\n1,1,1,0,0,1\n9,9,9,0,0,1\n1,1,1,nan,0,0\n";
    let folder = Folder::with(&[("a.obj", TETRAHEDRON), ("mine.csv", rays)]);
    folder.run("bench --suite --quick --kernel tree --mesh a.obj --tile a.obj --rays mine.csv --json out.json");
    let mut results = results(&folder, "out.json");
    results.retain(|result| result["kernel"] == "tree");
    assert_eq!(
        [&results[0]["scene"], &results[1]["scene"], &results[0]["rays"]],
        ["a", "a×64", "mine"]
    );
    assert_eq!(
        [&results[1]["triangles"], &results[1]["checked"], &results[1]["false_misses"]],
        [256, 3, 0]
    );
}

#[test]
fn bad_requests_are_refused_and_keep_the_old_output() {
    let open = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let folder = Folder::with(&[("open.obj", open), ("old.json", "kept")]);
    folder.fails("bench --kernel nothing* --json old.json", "no kernel matches");
    folder.fails(
        "bench --leaks 10 --kernel tree --mesh open.obj --json old.json",
        "open is not closed",
    );
    folder.fails("bench --compare old.json", "old.json");
    folder.fails("bench --mesh open.obj --json open.obj", "also an input");
    folder.fails("bench --suite --instances open.obj", "such as 10000:model.ply");
    folder.fails("bench --suite --instances 9:open.obj --json open.obj", "also an input");
    folder.fails("bench --kernels nowhere", "manifest.txt");
    assert_eq!([folder.read("old.json"), folder.read("open.obj")], ["kept", open]);
}

#[test]
fn a_broken_guarantee_fails_the_command_and_keeps_the_report() {
    // The two read packets of one size, so the impostor stays in bounds and only errs.
    let (kernel, impostor) = ("watertight-x4-f32-storage", "barycentric-x4-f32-storage");
    let folder =
        Folder::with(&[("manifest.txt", &format!("compiler shaderc\nprogram {kernel}\n"))]);
    let spirv = occlude_vk::shaders::spirv(impostor).unwrap();
    std::fs::write(folder.path(&format!("{kernel}.spv")), spirv).unwrap();
    let bench = format!("bench --quick --kernels . --kernel {kernel} --json out.json");
    let output = folder.command(&bench).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("FAULT"));
    assert!(folder.read("out.json").contains("FAULT"));
}

#[test]
fn a_variant_runs_its_own_programs_beside_the_built_in_ones() {
    let folder = Folder::with(&[("a.obj", TETRAHEDRON)]);
    // Both write a word for each ray, and the impostor's is 0 for every ray that is blocked.
    let impostor = |name: &str| {
        (name.into(), occlude_vk::shaders::spirv(&name.replace("count", "visible")).unwrap().into())
    };
    let programs = ["tree-instanced-count", "tree-instanced-count-plain"].map(impostor).into();
    let set = occlude_vk::shaders::SpirvSet { programs, ..Default::default() };
    set.save(&folder.path("wrong")).unwrap();
    let faults = |scene: &str| {
        let bench = format!("bench --kernel tree-count --variant wrong {scene}");
        let output = folder.command(&bench).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let text = String::from_utf8(output.stdout).unwrap();
        let faults = text.lines().filter(|line| line.starts_with("FAULT"));
        faults.inspect(|line| assert!(line.contains("tree-count@wrong"), "{line}")).count()
    };
    assert_eq!(faults("--leaks 100 --rooms"), 2);
    assert_eq!(faults("--suite --quick --instances 9:a.obj"), 3);
    folder.fails("bench --variant wrong --variant ./wrong", "two variants");
}
