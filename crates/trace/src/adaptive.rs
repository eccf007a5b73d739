//! Chooses between the device's builder and the packer, by the work ahead.

use crate::backend::lock;
use crate::{AsDevice, Device, DeviceKind, DynamicScene, Error, Tracer};
use occlude_pack::Triangles;
use occlude_pack::assembly::Packed;
use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard};

/// An assembly on a device, in the BVH that gets the work done soonest.
///
/// The device builds far sooner than the packer, whose BVH traces a little faster. So a
/// [deferred](Packed::deferred) mesh starts in the device's, and moves once enough rays were asked for.
/// `contains` needs the packer's.
#[derive(Debug)]
pub struct AdaptiveTracer<'a> {
    device: Device,
    packed: Cow<'a, Packed>,
    state: Mutex<State>,
}

#[derive(Debug)]
enum State {
    /// The rays that may come before packing pays, and the device's BVH once it was needed.
    Quick(u64, Option<Tracer>),
    Packed(Tracer),
}

impl<'a> AdaptiveTracer<'a> {
    /// Uploads the scene, unless its BVH was deferred.
    pub fn new(device: &impl AsDevice, packed: Cow<'a, Packed>) -> Result<Self, Error> {
        // Packing a triangle takes as long as the device's BVH costs half so many rays, in a mesh that
        // fills its AABBs well. Others lose more, since only the packer pre-splits.
        let rays_a_triangle = match device.as_device().kind() {
            DeviceKind::Discrete => 4096.0,
            DeviceKind::Integrated | DeviceKind::Other => 256.0,
            DeviceKind::Software => 0.0,
        };
        let break_even = |it: &Triangles| rays_a_triangle * it.tightness() * it.len() as f64;
        let rays = packed.deferred().map_or(0.0, break_even);
        Self::with_break_even(device, packed, rays as u64)
    }

    /// The same, with your own number of `rays` at which packing pays.
    pub fn with_break_even(
        device: &impl AsDevice,
        packed: Cow<'a, Packed>,
        rays: u64,
    ) -> Result<Self, Error> {
        let device = device.as_device().clone();
        let state = match packed.deferred() {
            Some(_) if rays > 0 => State::Quick(rays, None),
            _ => State::Packed(Tracer::new(&device, packed.scene()?)?),
        };
        Ok(Self { device, packed, state: state.into() })
    }

    /// What it traces.
    pub fn packed(&self) -> &Packed {
        &self.packed
    }

    /// The tracer for the next `rays` rays.
    pub fn for_rays(&self, rays: u64) -> Result<Tracer, Error> {
        self.choose(rays, rays)
    }

    /// Chooses now for calls of [`for_rays`](Self::for_rays) that add up to at most `rays`. They all
    /// get one BVH, whatever their order.
    pub fn expect(&self, rays: u64) -> Result<(), Error> {
        self.choose(rays, 0).map(drop)
    }

    fn choose(&self, ahead: u64, traced_now: u64) -> Result<Tracer, Error> {
        match (&mut *self.state(), self.packed.deferred()) {
            (State::Packed(tracer), _) => return Ok(tracer.clone()),
            (State::Quick(left, tracer), Some(triangles)) if ahead < *left => {
                *left -= traced_now;
                match tracer.clone().map_or_else(|| self.build(triangles), Ok) {
                    // The builder reserves several times the memory of a packed scene.
                    Err(Error::TooLarge { .. } | Error::OutOfMemory(_)) => *left = 0,
                    built => return Ok(tracer.insert(built?).clone()),
                }
            }
            (State::Quick(_, tracer), _) => *tracer = None,
        }
        // The lock is free meanwhile, since a thread that packs may steal a job that takes it.
        let tracer = Tracer::new(&self.device, self.packed.scene()?)?;
        *self.state() = State::Packed(tracer.clone());
        Ok(tracer)
    }

    fn build(&self, triangles: &Triangles) -> Result<Tracer, Error> {
        let device = &self.device;
        let (vertices, indices) = (triangles.vertices(), triangles.indices());
        let (vertices, indices) = (device.upload(vertices)?, device.upload(indices)?);
        let scene = DynamicScene::mesh(device, &vertices, Some(&indices), Default::default())?;
        Ok(scene.tracer().clone())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}
