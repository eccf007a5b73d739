//! The kernels that read strided arrays answer as those that read `Ray`s do.

use crate::support::{random_vector, seeded, share, with_device, with_options};
use bytemuck::Pod;
use glam::{DVec3, Mat3, Vec3};
use occlude_harness::{Model, RaySet};
use occlude_pack::{Ray, world_vertex};
use occlude_trace::arrays::{Array, Element, Operand, Rays, Results, Shape, SurfaceHit};
use occlude_trace::query::ClosestSurface;
use occlude_trace::{Buffer, CommandList, Device, Limits, Tracer};
use occlude_vk::DeviceOptions;
use std::ops::ControlFlow::Continue;

const LIMITS: [Operand; 2] = [Operand::Constant([0.0; 3]), Operand::Constant([f64::INFINITY; 3])];

pub fn array<T: Pod>(device: &Device, data: &[T], element: Element, strides: [i64; 3]) -> Array {
    Array { buffer: device.upload(data).unwrap(), element, first: 0, strides, component_stride: 1 }
}

pub fn rays_of(
    shape: Shape,
    origins: Operand,
    directions: Operand,
    scene_origin: Option<Buffer>,
) -> Rays {
    let [tmin, tmax] = LIMITS;
    Rays { shape, operands: [origins, directions, tmin, tmax], scene_origin }
}

/// Runs a query, with `bytes` for each ray in each of its outputs.
fn run<const N: usize>(
    tracer: &Tracer,
    rays: &Rays,
    bytes: [u64; N],
    results: impl Fn([&Buffer; N]) -> Results,
) -> [Buffer; N] {
    let (device, count) = (tracer.device(), rays.shape.iter().product::<u64>());
    let outputs = bytes.map(|bytes| device.buffer((count * bytes).next_multiple_of(4)).unwrap());
    let mut list = CommandList::new();
    tracer.record_arrays(&mut list, rays, results(outputs.each_ref())).unwrap();
    device.execute(list).unwrap();
    std::array::from_fn(|at| outputs[at].slice(0..count * bytes[at]).unwrap())
}

pub fn flags(tracer: &Tracer, rays: &Rays, results: fn(&Buffer) -> Results) -> Vec<bool> {
    let [flags] = run(tracer, rays, [1], |[flags]| results(flags));
    let bytes = tracer.device().download::<u8>(&flags).unwrap();
    assert!(bytes.iter().all(|&byte| byte <= 1));
    bytes.into_iter().map(|byte| byte == 1).collect()
}

pub fn surface_hits(tracer: &Tracer, rays: &Rays) -> Vec<SurfaceHit> {
    let outputs = run(tracer, rays, [4, 4, 4, 8, 12], |all| Results::Closest(all));
    let [t, triangle, instance, uv, normal] =
        outputs.map(|output| tracer.device().download::<u32>(&output).unwrap());
    let words = |at: usize| {
        let parts = [&t[at..=at], &triangle[at..=at], &uv[2 * at..][..2], &normal[3 * at..][..3]];
        [&parts.concat()[..], &[instance[at]]].concat()
    };
    (0..t.len()).map(|at| bytemuck::cast_slice(&words(at))[0]).collect()
}

/// Every query on `arrays` gives what it gives on `rays`.
pub fn assert_same_answers(tracer: &Tracer, arrays: &Rays, rays: &[Ray]) {
    let blocked = flags(tracer, arrays, |to| Results::Occluded(to));
    assert_eq!(blocked, tracer.occluded(rays).unwrap());
    assert!((0.02..0.98).contains(&share(&blocked)));
    let [counts] = run(tracer, arrays, [4], |[counts]| Results::Count(counts));
    assert_eq!(tracer.device().download::<u32>(&counts).unwrap(), tracer.count(rays).unwrap());
    let points = Vec::from_iter(rays.iter().map(|ray| ray.origin));
    assert_eq!(
        flags(tracer, arrays, |to| Results::Contains(to)),
        tracer.contains(&points).unwrap()
    );

    let hits = surface_hits(tracer, arrays);
    for (found, wanted) in hits.iter().zip(tracer.closest_instance(rays).unwrap()) {
        match wanted {
            Some(wanted) => assert_eq!((found.hit, found.instance), (wanted.hit, wanted.instance)),
            None => assert_eq!(*found, SurfaceHit::default()),
        }
    }
    let mut streamed = vec![SurfaceHit::default(); rays.len()];
    tracer.query::<ClosestSurface>(rays, &mut streamed, |_| Continue(())).unwrap();
    assert_eq!(streamed, hits);
}

fn mesh_and_mirrored_instances() -> [Model; 2] {
    let mut field = Model::blob(6, 2).instanced(9).unwrap();
    for (index, instance) in field.instances.iter_mut().enumerate() {
        let stretch = if index % 2 == 0 { -1.5 } else { 0.7 };
        instance.transform.iter_mut().for_each(|row| row[0] *= stretch);
    }
    [Model::blob(12, 1), field]
}

#[test]
fn separate_arrays_give_the_answers_of_rays_and_each_hit_has_its_triangles_normal() {
    // So few workgroups make each query several dispatches.
    let limits = Limits { groups: [5; 3], ..Default::default() };
    with_options(DeviceOptions { limits, ..Default::default() }, |device| {
        for model in mesh_and_mirrored_instances() {
            let tracer = Tracer::new(device, &model.pack(Default::default()).unwrap()).unwrap();
            let mut rays = RaySet::Segments.rays(&model, 1001, 1).unwrap();
            rays.iter_mut().step_by(3).for_each(|ray| ray.tmin = 0.25);
            let part = |of: fn(&Ray) -> [f32; 3]| Vec::from_iter(rays.iter().map(of));
            let (origins, directions) = (part(|ray| ray.origin), part(|ray| ray.direction));
            let backwards = Vec::from_iter(origins.iter().rev().copied());
            let columns = [0, 1, 2].map(|axis| Vec::from_iter(directions.iter().map(|d| d[axis])));
            let operands = [
                Array { first: 3000, ..array(device, &backwards, Element::F32, [0, 0, -3]) },
                Array {
                    component_stride: 1001,
                    ..array(device, &columns.concat(), Element::F32, [0, 0, 1])
                },
                array(device, &part(|ray| [ray.tmin, 9.0, 9.0]), Element::F32, [0, 0, 3]),
                array(device, &[1.0f64], Element::F64, [0; 3]),
            ];
            let operands = operands.map(Operand::Array);
            let arrays = Rays { shape: [1, 1, 1001], operands, scene_origin: None };
            assert_same_answers(&tracer, &arrays, &rays);
            assert_eq!(
                flags(&tracer, &arrays, |to| Results::Visible(to)),
                tracer.visible(&origins, &directions).unwrap()
            );
            let masked = flags(&tracer.with_mask(0), &arrays, |to| Results::Occluded(to));
            assert_eq!(share(&masked), 0.0);

            for found in surface_hits(&tracer, &arrays).iter().filter(|it| it.hit.t.is_finite()) {
                let placed = model.instances.get(found.instance as usize);
                let rows = placed.map_or(occlude_pack::IDENTITY, |it| it.transform);
                let [a, b, c] = model.indices[found.hit.triangle as usize]
                    .map(|index| Vec3::from(world_vertex(&rows, model.vertices[index as usize])));
                let turn = Mat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z]));
                let wanted = (b - a).cross(c - a).normalize() * turn.determinant().signum();
                assert!(wanted.distance(found.normal.into()) < 1e-4, "{found:?}, not {wanted}");
            }
        }
    });
}

#[test]
fn map_coordinates_that_broadcast_along_three_axes_are_rounded_once_about_the_local_origin() {
    with_device(|device| {
        let scene = Model::blob(12, 1).pack(Default::default()).unwrap();
        let (tracer, origin) = (Tracer::new(device, &scene).unwrap(), [4.2e5, -5.7e6 - 0.1, 0.3]);
        let on_device = || device.upload(&origin).ok();
        let wide = |rng: &mut _| random_vector(rng).as_dvec3() * 1.1;
        let from = seeded(5 * 7, |rng| (wide(rng) + DVec3::from(origin)).to_array());
        let along = seeded(11, |rng| wide(rng).to_array());
        let operand = |data, strides| Operand::Array(array(device, data, Element::F64, strides));
        let (origins, directions) = (operand(&from, [21, 0, 3]), operand(&along, [0, 3, 0]));
        let ray = |at: usize| {
            let (from, along) = (from[at / 77 * 7 + at % 7], along[at / 7 % 11]);
            Ray::from_f64(from, along, [0.0, f64::INFINITY], origin)
        };
        let (arrays, rays) =
            (rays_of([5, 11, 7], origins.clone(), directions, on_device()), 0..385);
        let rays = Vec::from_iter(rays.map(ray));
        assert_same_answers(&tracer, &arrays, &rays);

        let starts = Vec::from_iter(rays.iter().map(|ray| ray.origin));
        let seen = |ends| {
            let segments = rays_of([5, 11, 7], origins.clone(), ends, on_device());
            flags(&tracer, &segments, |to| Results::Visible(to))
        };
        let wanted = tracer.visible(&starts, &[starts[0]; 385]).unwrap();
        assert_eq!(seen(Operand::Constant(from[0])), wanted);
        assert_eq!(seen(operand(&from, [0; 3])), wanted);
    });
}

#[test]
fn numbers_of_any_size_round_as_they_do_on_the_host() {
    with_device(|device| {
        // A ray down to this plane from height z along -d has t = z / d, so t shows both roundings.
        let plane = crate::support::soup([[Vec3::X, Vec3::Y, -Vec3::X - Vec3::Y]]);
        let tracer = Tracer::new(device, &plane.pack(Default::default()).unwrap()).unwrap();
        let number = |rng: &mut fastrand::Rng, exponents| {
            // Few digits give ties, and many give carries.
            let digits = 2f64.powi(rng.i32(20..53));
            ((1.0 + rng.f64()) * digits).round() / digits * 2f64.powi(rng.i32(exponents))
        };
        let odd = [0.0, f64::NAN, f64::INFINITY, 1e300, 1e-300, f32::MAX.into(), 3.402_823_6e38];
        for height in [0.0, 0.1, -0.7, 1024.0 - 1e-9, -6e6 - 0.3] {
            let mut from = seeded(2000, |rng| [0.0, 0.0, height + number(rng, -40..40)]);
            let mut along = seeded(2000, |rng| [0.0, 0.0, -number(rng, -152..130)]);
            for (at, value) in odd.into_iter().enumerate() {
                (from[at][2], along[at + 10][2]) = (value, -value);
            }
            let narrow = Vec::from_iter(from.iter().map(|point| point.map(|x| x as f32)));
            let widened = Vec::from_iter(narrow.iter().map(|point| point.map(f64::from)));
            let rows = |data| Operand::Array(array(device, data, Element::F64, [0, 0, 3]));
            let narrow = Operand::Array(array(device, &narrow, Element::F32, [0, 0, 3]));
            for (origins, from) in [(rows(&from), &from), (narrow, &widened)] {
                let origin = [0.0, 0.0, height];
                let ray = |(&from, &along)| Ray::from_f64(from, along, [0.0, f64::MAX], origin);
                let rays = Vec::from_iter(from.iter().zip(&along).map(ray));
                let arrays =
                    rays_of([1, 1, 2000], origins, rows(&along), device.upload(&origin).ok());
                assert_same_answers(&tracer, &arrays, &rays);
            }
        }
    });
}
