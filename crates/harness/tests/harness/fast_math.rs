//! The includes as C++, built by a compiler that ignores `precise` and fuses and reassociates
//! freely. `cargo xtask portability` builds them, and names their folder in `OCCLUDE_FAST_MATH`.

#![allow(unsafe_code, reason = "runs the libraries under test")]

use bytemuck::Pod;
use occlude_pack::flat::{Launch, Packets, Rays};
use occlude_pack::{Hit, Ray};
use occlude_shaders::layout::{ALL_INSTANCES, BLOCKED, TRACE_GROUP, UNFINISHED};
use std::path::Path;

/// Runs `program` on a buffer and the rays, or returns `None` where it has not been built.
///
/// # Safety
/// `input` holds all that the program reads from its first buffer, and it writes a `T` a ray.
pub unsafe fn dispatch<T: Pod>(program: &str, input: &[u8], rays: &[Ray]) -> Option<Vec<T>> {
    let launch = [rays.len() as u32, ALL_INSTANCES];
    // SAFETY: the caller's promise.
    unsafe { call(program, input, rays, &[launch.as_ptr().expose_provenance()]) }
}

/// The any-hit and closest-hit answers for a packed scene.
pub fn queries(scene: &[u8], rays: &[Ray]) -> Option<(Vec<bool>, Vec<Option<Hit>>)> {
    // SAFETY: these programs read a scene.
    let hits: Vec<Hit> = unsafe { dispatch("closest", scene, rays) }?;
    assert!(hits.iter().all(|hit| hit.triangle != UNFINISHED));
    let hits = hits.into_iter().map(|hit| (hit.triangle != Hit::NO_TRIANGLE).then_some(hit));
    Some((occluded("occluded", scene, rays)?, hits.collect()))
}

pub fn occluded(program: &str, scene: &[u8], rays: &[Ray]) -> Option<Vec<bool>> {
    words(program, scene, rays).map(blocked)
}

/// The answers of a query that writes a word for each ray.
pub fn words(program: &str, scene: &[u8], rays: &[Ray]) -> Option<Vec<u32>> {
    // SAFETY: these programs read a scene.
    unsafe { dispatch(program, scene, rays) }
}

/// The answers of the flat kernel `name`, for which `packets` were packed.
pub fn flat(name: &str, packets: &Packets, rays: &[Ray]) -> Option<Vec<bool>> {
    let all = 0..packets.len() as u32;
    let launch = Launch::new(packets, Rays::Buffer(0..rays.len() as u32), all, false);
    let from_camera = 0;
    let constants = [from_camera, launch.push_constants().as_ptr().expose_provenance()];
    // SAFETY: the launch names only these packets and rays.
    unsafe { call(name, packets.bytes(), rays, &constants) }.map(blocked)
}

fn blocked(words: Vec<u32>) -> Vec<bool> {
    assert!(words.iter().all(|&word| word <= BLOCKED));
    words.into_iter().map(|word| word == BLOCKED).collect()
}

/// Slang passes globals as one struct, in the order of their declarations: an address and a length
/// for each buffer, and a word for each constant.
fn globals(cpp: &Path, buffers: &[usize], constants: &[usize]) -> Vec<usize> {
    let source = std::fs::read_to_string(cpp).unwrap();
    let (_, from_struct) = source.split_once("struct GlobalParams_0").unwrap();
    let fields = from_struct.split_once('}').unwrap().0.lines().filter(|it| it.ends_with(';'));
    let (mut buffers, mut constants) = (buffers.iter(), constants.iter());
    let words = fields.flat_map(|field| match field.contains("Buffer<") {
        true => vec![*buffers.next().unwrap(), usize::MAX],
        false => vec![*constants.next().unwrap()],
    });
    words.collect()
}

unsafe fn call<T: Pod>(
    program: &str,
    input: &[u8],
    rays: &[Ray],
    constants: &[usize],
) -> Option<Vec<T>> {
    type Main = unsafe extern "C" fn(&[[u32; 3]; 2], *const (), *const usize);
    let stem = Path::new(&std::env::var_os("OCCLUDE_FAST_MATH")?).join(program);
    let input: Vec<u32> = bytemuck::pod_collect_to_vec(input);
    let mut answers = vec![T::zeroed(); rays.len()];
    let buffers = [
        input.as_ptr().expose_provenance(),
        rays.as_ptr().expose_provenance(),
        answers.as_mut_ptr().expose_provenance(),
    ];
    let globals = globals(&stem.with_extension("cpp"), &buffers, constants);
    let groups = [[0; 3], [(rays.len() as u32).div_ceil(TRACE_GROUP), 1, 1]];
    // SAFETY: whoever runs the tests names the folder, and the caller vouches for the buffers.
    unsafe {
        let library = libloading::Library::new(stem.with_extension("so")).unwrap();
        library.get::<Main>(b"main_0").unwrap()(&groups, std::ptr::null(), globals.as_ptr());
    }
    Some(answers)
}
