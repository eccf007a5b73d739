//! Every flat kernel against the oracle, and seeded properties of the watertight ones.

use crate::support::*;
use glam::{Quat, Vec3};
use occlude_harness::{Claim, Measurement, Model, RaySet};
use occlude_pack::Ray;
use occlude_pack::flat::{Fetch, Kernel, Precision};

fn watertight() -> impl Iterator<Item = Kernel> {
    Kernel::all().into_iter().filter(|kernel| kernel.test == "watertight")
}

/// Each watertight test and precision once: the paths are shown to agree elsewhere.
fn watertight_on_one_path() -> impl Iterator<Item = Kernel> {
    watertight().filter(|kernel| kernel.layout.fetch == Fetch::Storage)
}

/// Rays between points in the mesh's box, with ranges that start and end anywhere.
fn ranged_rays(model: &Model, count: usize) -> Vec<Ray> {
    let ranges = seeded(count, |rng| (rng.f32() - 0.3, 1.5 * rng.f32()));
    let rays = RaySet::Segments.rays(model, count, 1).unwrap();
    rays.iter().zip(ranges).map(|(ray, (tmin, tmax))| ray.with_range(tmin, tmax)).collect()
}

#[test]
fn the_benchmark_finds_every_kernel_right_and_the_articles_leaky() {
    let Some(report) =
        with_vulkan(|device| quick_bench(device, &["*"]).flat(&[Model::torus()]).unwrap())
    else {
        return;
    };
    assert_eq!(report.skipped, []);
    for kernel in Kernel::all() {
        let result =
            report.results.iter().find(|result| result.kernel == kernel.to_string()).unwrap();
        let wrong = (result.errors.false_hits + result.errors.false_misses) as f64;
        let allowed_of_full_picture = match kernel.layout.precision {
            Precision::F32 => 10.0,
            Precision::Q16 | Precision::F16 => 500.0,
            Precision::Q10 => 1000.0,
        };
        // Half as much again, and one pixel, since a smaller picture is a small sample.
        let allowed =
            1.0 + 1.5 * allowed_of_full_picture * result.errors.checked as f64 / 921_600.0;
        assert!(wrong <= allowed, "{result:?}");
        let leaked = result.leaks.as_ref().unwrap().leaked;
        assert_eq!(leaked == 0, kernel.test == "watertight", "{result:?}");
        assert!(kernel.test != "watertight" || result.errors.beyond_bound == 0, "{result:?}");
    }
    assert!(Measurement::recommended(&report.results).unwrap().kernel.starts_with("watertight"));
    let letters: String =
        Claim::all(&report.results).iter().map(|claim| &claim.statement[..1]).collect();
    assert_eq!(letters, "AAABBBCCCDDDDDDEEEEEEGGG");
}

#[test]
fn every_kernel_honours_the_range_and_its_paths_agree() {
    // 255 triangles, so that the last packet is padded.
    let mut model = moved(&Model::torus(), |v| v * 300.0 + Vec3::new(5000.0, 0.0, -100.0));
    model.indices.pop();
    let rays = ranged_rays(&model, 4000);
    with_vulkan(|device| {
        let mut on_first_path = vec![];
        for kernel in Kernel::all() {
            let (answers, oracle) = flat(device, &kernel, &model, &rays);
            let wrong =
                rays.iter().zip(&answers).filter(|&(ray, &it)| oracle.occluded(ray) != it).count();
            assert!(
                wrong <= if kernel.layout.precision == Precision::F16 { 20 } else { 1 },
                "{kernel}: {wrong}"
            );
            assert!((0.1..0.9).contains(&share(&answers)), "{kernel}");
            if kernel.layout.fetch == Fetch::Cbuffer {
                on_first_path = answers;
            } else {
                assert!(answers == on_first_path, "{kernel} differs from its cbuffer form");
            }
        }
    });
}

#[test]
fn random_closed_meshes_leak_nothing_at_any_scale_and_offset() {
    let models = seeded(6, |rng| {
        let scale = 2f32.powi(rng.i32(-30..30)) * (1.0 + rng.f32());
        let offset = random_vector(rng) * 10f32.powi(rng.i32(-1..4));
        let turn = Quat::from_scaled_axis(3.0 * random_vector(rng));
        moved(&Model::blob(rng.u32(4..8), rng.u64(..)), |v| (turn * v + offset) * scale)
    });
    let models = [models, vec![case("t_junction.obj")]].concat();
    let globs = ["watertight-*-storage", "barycentric-x1-f32-storage"];
    let Some(report) =
        with_vulkan(|device| quick_bench(device, &globs).leaks(&models, 10_000).unwrap())
    else {
        return;
    };
    assert_eq!(report.leaks.len(), 7 * models.len());
    for leaks in &report.leaks {
        assert_eq!(leaks.leaked == 0, leaks.kernel.starts_with("watertight"), "{leaks:?}");
    }
}

#[test]
fn lanes_paths_order_and_padding_change_no_answer() {
    // With triangles missing, rays aimed at edges are on silhouettes, where rounding decides.
    let closed = Model::blob(5, 2);
    let rays = [leak_rays(&closed, 4000), ranged_rays(&closed, 1000)].concat();
    let model = Model { indices: closed.indices.iter().copied().step_by(2).collect(), ..closed };
    let mut shuffled = model.clone();
    shuffled.indices.push([model.indices[0][0]; 3]);
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled.indices);
    with_vulkan(|device| {
        for precision in [Precision::F32, Precision::Q16, Precision::Q10] {
            let kernels: Vec<_> =
                watertight().filter(|it| it.layout.precision == precision).collect();
            let (first, decoded) = flat(device, &kernels[0], &shuffled, &rays);
            assert_within_bound(&kernels[0].to_string(), &decoded, &rays, &first);
            assert!((0.1..0.9).contains(&share(&first)));
            for kernel in &kernels {
                assert!(flat(device, kernel, &model, &rays).0 == first, "{kernel}");
            }
        }
    });
}

#[test]
fn collinear_and_coplanar_triangles_block_nothing_that_passes_clear() {
    let (model, rays) = crate::meaning::rays_clear_of_flat_triangles();
    with_vulkan(|device| {
        for kernel in watertight_on_one_path() {
            assert_eq!(share(&flat(device, &kernel, &model, &rays).0), 0.0, "{kernel}");
        }
        let approximate = Kernel::named("barycentric-x1-f32-storage").unwrap();
        assert!(share(&flat(device, &approximate, &model, &rays).0) > 0.0, "the rays are too easy");
    });
}
