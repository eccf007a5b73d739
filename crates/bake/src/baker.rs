//! Bakes: rays that are made, traced and summed on the device.

use crate::{Fan, Probe};
use bytemuck::{Pod, Zeroable};
use occlude_pack::Storage;
use occlude_trace::backend::require;
use occlude_trace::shaders::{ProgramId, layout::TREE_GROUP};
use occlude_trace::{CommandList, Error, Tracer};
use std::ops::{ControlFlow, Range};

/// The push constants of `bake.hlsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Launch {
    first_probe: u32,
    first_spoke: u32,
    ray_count: u32,
    spoke_count: u32,
    is_even: u32,
    distance: f32,
}

/// The low and the high word of a probe's sum, and whether one of its rays is unfinished.
type Sum = [u32; 3];

/// For each probe, how much of `fan` is open up to `distance`, which may be infinite.
///
/// The result does not depend on how the work is split. The scene must be in exact storage.
/// `progress` gets the number of probes that have been finished since its last call.
pub fn bake(
    tracer: &Tracer,
    probes: &[Probe],
    fan: &Fan,
    distance: f32,
    mut progress: impl FnMut(usize),
) -> Result<Vec<f64>, Error> {
    require(distance >= 0.0, || format!("a bake's distance cannot be {distance}"))?;
    require(tracer.options().storage == Storage::Exact, || {
        "a bake needs exact storage, since snapping would move the surface past its probes".into()
    })?;
    let (device, each) = (tracer.device(), fan.spokes().len() as u64);
    let (spokes, mut values) = (device.upload(fan.spokes())?, vec![]);
    let at_once = (device.limits().buffer_bytes() as usize / size_of::<Probe>()).clamp(1, 1 << 17);
    for probes in probes.chunks(at_once) {
        let (uploaded, mut reported) = (device.upload(probes)?, 0);
        let sums = device.upload(&vec![Sum::default(); probes.len()])?;
        let record = |list: &mut CommandList, rays: Range<u64>| {
            let launch = Launch {
                first_probe: (rays.start / each) as u32,
                first_spoke: (rays.start % each) as u32,
                ray_count: (rays.end - rays.start) as u32,
                spoke_count: each as u32,
                is_even: fan.is_even().into(),
                distance,
            };
            let buffers = [tracer.buffer(), &uploaded, &spokes, &sums];
            let groups = launch.ray_count.div_ceil(TREE_GROUP);
            // SAFETY: the rays lie within the probes and the spokes, and the traversal is bounded.
            #[allow(unsafe_code, reason = "runs this crate's kernel")]
            unsafe {
                list.dispatch(ProgramId::Bake, &buffers, &launch, groups)
            };
            Ok(())
        };
        tracer.run_batches(probes.len() as u64 * each, record, |now| {
            let done = (now.done / each) as usize;
            progress(done - std::mem::replace(&mut reported, done));
            ControlFlow::Continue(())
        })?;
        for (probe, [low, high, unfinished]) in probes.iter().zip(device.download::<Sum>(&sums)?) {
            if unfinished != 0 {
                return Err(Error::Unfinished { ray: values.len() * each as usize });
            }
            let sum = u64::from(high) << 32 | u64::from(low);
            values.push(if probe.is_shut_in() { 0.0 } else { fan.value(sum) });
        }
    }
    Ok(values)
}
