//! A user's own test, from its file to its answers, and the three ways to compare signs.

use crate::Scratch;
use occlude_harness::{Model, Oracle, RaySet};
use occlude_shaders::{Kernel, SpirvSet};
use occlude_vk::pack::flat::Packets;
use occlude_vk::pack::{Ray, Triangles};
use occlude_vk::testing::with_device;
use occlude_vk::{Device, FlatJob, Job};

const PRODUCT: &str = include_str!("../../../shaders-hlsl/examples/planes-product.hlsl");

const ON_VERTICES: &str = "#include \"occlude/flat/barycentric.hlsli\"
    // Not blocks_edges, /* nor */ blocks_planes.
    bool blocks_vertices(OccludeFlatRay ray, OccludePacket packet) {
        packet.b.xyz = occlude_minus(packet.b.xyz, packet.a.xyz);
        packet.c.xyz = occlude_minus(packet.c.xyz, packet.a.xyz);
        return occlude_flat_barycentric(ray, packet);
    }";

pub fn compiled(file: &str, text: impl AsRef<[u8]>) -> Result<SpirvSet, String> {
    let scratch = Scratch::new();
    scratch.write(file, text);
    scratch.xtask(&format!("shaders --out kernels --custom {file}"))?;
    Ok(SpirvSet::load(&scratch.path("kernels")).unwrap())
}

#[allow(unsafe_code, reason = "runs freshly compiled SPIR-V")]
pub fn run(
    device: &Device,
    set: &SpirvSet,
    kernel: &Kernel,
    mesh: &Triangles,
    rays: &[Ray],
) -> Vec<bool> {
    let packets = Packets::pack(mesh, kernel.layout).unwrap();
    // SAFETY: xtask compiled the set, from tests that only compute.
    let device = unsafe { device.clone().with_programs(set.clone()) };
    let job = FlatJob::new(&device, kernel, &packets, &device.upload(rays).unwrap()).unwrap();
    job.time().unwrap();
    job.answers().unwrap()
}

#[test]
fn a_test_on_vertices_agrees_with_the_oracle_however_its_file_was_saved() {
    let saved =
        [b"\xef\xbb\xbf// M\xf6ller\r\n", ON_VERTICES.replace('\n', "\r\n").as_bytes()].concat();
    let set = compiled("mine.hlsl", saved).unwrap();
    let torus = Model::torus();
    let (mesh, rays) =
        (torus.triangles().unwrap(), RaySet::Segments.rays(&torus, 1000, 1).unwrap());
    let oracle = Oracle::new(&mesh);
    let expected: Vec<_> = rays.iter().map(|ray| oracle.occluded(ray)).collect();
    let mine: Vec<_> = set.kernels().into_iter().filter(|kernel| kernel.test == "mine").collect();
    assert_eq!(mine.len(), 6);
    with_device(|device| {
        mine.iter().for_each(|it| assert!(run(device, &set, it, &mesh, &rays) == expected, "{it}"))
    });
}

#[test]
fn only_sign_blocks_rays_in_a_triangles_plane() {
    let set = compiled("product.hlsl", PRODUCT).unwrap();
    let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    // Every way to turn the ray and the triangle gives another mixture of +0 and -0.
    let mesh =
        Triangles::indexed(&vertices, &[[0, 1, 2], [0, 2, 1], [1, 2, 0], [2, 1, 0]]).unwrap();
    let clear_in_plane = (0..32).map(|bits| {
        let [a, b, c, d, e] = [1, 2, 4, 8, 16].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 });
        Ray::new([5.0 * a, 5.0 * b, 0.0 * c], [d, 0.125, 0.0 * e])
    });
    let through = Ray::new([0.25, 0.25, 1.0], [0.0, -0.0, -1.0]);
    let rays: Vec<_> = clear_in_plane.chain([through]).collect();
    with_device(|device| {
        for kernel in set.kernels().iter().filter(|it| it.to_string().ends_with("f32-storage")) {
            let expected = [vec![kernel.test == "planes-sign"; 32], vec![true]].concat();
            assert_eq!(run(device, &set, kernel, &mesh, &rays), expected, "{kernel}");
        }
    });
}

#[test]
fn a_faulty_file_is_named_with_its_fault() {
    let error = |file, text: &str| compiled(file, text).unwrap_err();
    let typo = error("typo.hlsl", &ON_VERTICES.replace("packet.c.xyz =", "pocket.c.xyz ="));
    assert!(typo.contains("typo.hlsl:5:") && typo.contains("pocket"), "{typo}");
    assert!(
        error("none.hlsl", "bool blocks() {}").contains("none.hlsl must define exactly one of")
    );
    assert!(error("planes.hlsl", PRODUCT).contains("rename planes.hlsl"));
}

#[test]
fn dxc_is_used_or_missed_but_never_replaced() {
    let scratch = Scratch::new();
    match scratch.xtask("shaders --compiler dxc --out kernels") {
        Err(error) => assert!(error.contains("DXC was not found"), "{error}"),
        Ok(_) => {
            const DXC_GENERATOR: [u8; 2] = 14u16.to_le_bytes();
            let set = SpirvSet::load(&scratch.path("kernels")).unwrap();
            assert!(
                Kernel::all()
                    .iter()
                    .all(|it| set.programs[&it.to_string()][10..12] == DXC_GENERATOR)
            );
        }
    }
}
