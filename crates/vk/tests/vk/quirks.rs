//! Drivers that behave unlike the one at hand, faked by the injector.

use crate::injector::{Injector, real};
use crate::slats::Slats;
use occlude_vk::ash::{khr, vk};
use occlude_vk::pack::Storage;
use occlude_vk::testing::with_options;
use occlude_vk::{Device, DeviceOptions, GpuScene, Tracer, shaders};
use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::Mutex;

const RECONVERGENCE: &CStr = khr::shader_maximal_reconvergence::NAME;

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    /// Every timestamp is 0, as on MoltenVK.
    FrozenClock,
    /// Memory type 0 is device-local, and has no room.
    FullDeviceHeap,
    /// Lists the extension, and refuses to open: `SEEN` gets the enabled extensions.
    OffersReconvergence { feature: bool, lanes: u32 },
    /// Refuses every shader module: `SEEN` gets its code.
    KeepsShaders,
}

static QUIRK: Mutex<Option<Quirk>> = Mutex::new(None);
static SEEN: Mutex<Vec<Vec<u8>>> = Mutex::new(vec![]);

fn quirk() -> Option<Quirk> {
    *QUIRK.lock().unwrap()
}

/// Runs `work` with options for a driver that has `quirk`, and returns what the driver saw.
fn with_quirk(quirk: Quirk, work: impl FnOnce(DeviceOptions)) -> Vec<Vec<u8>> {
    let injector = Injector::new();
    *QUIRK.lock().unwrap() = Some(quirk);
    work(injector.options());
    std::mem::take(&mut SEEN.lock().unwrap())
}

pub fn forget() {
    *QUIRK.lock().unwrap() = None;
}

/// Defines `hook`. Each body stands in for a Vulkan function, which it can call as `next`.
macro_rules! faking {
    ($next:ident; $($name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        pub fn hook(name: &CStr, next: unsafe extern "system" fn()) -> unsafe extern "system" fn() {
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                type Typed = unsafe extern "system" fn($($type),*) $(-> $result)?;
                static NEXT: Mutex<Option<Typed>> = Mutex::new(None);
                unsafe extern "system" fn hooked($($arg: $type),*) $(-> $result)? {
                    let $next = NEXT.lock().unwrap().unwrap();
                    // SAFETY: the caller passes what the real function takes.
                    unsafe { $body }
                }
                // SAFETY: both have this signature, and the caller casts the result back by name.
                return unsafe {
                    *NEXT.lock().unwrap() = Some(transmute::<unsafe extern "system" fn(), Typed>(next));
                    transmute::<Typed, unsafe extern "system" fn()>(hooked)
                };
            })*
            next
        }
    };
}

faking! { next;
    vkGetQueryPoolResults(
        a: usize, b: u64, c: u32, d: u32, size: usize, data: *mut u8, g: u64, h: u32
    ) -> vk::Result {
        let result = next(a, b, c, d, size, data, g, h);
        if quirk() == Some(Quirk::FrozenClock) {
            data.write_bytes(0, size);
        }
        result
    }
    vkGetPhysicalDeviceMemoryProperties(a: usize, memory: *mut vk::PhysicalDeviceMemoryProperties) {
        next(a, memory);
        if quirk() == Some(Quirk::FullDeviceHeap) {
            (*memory).memory_types.rotate_right(1);
            let property_flags = vk::MemoryPropertyFlags::DEVICE_LOCAL;
            (*memory).memory_types[0] = vk::MemoryType { property_flags, heap_index: 0 };
            (*memory).memory_type_count += 1;
        }
    }
    vkGetBufferMemoryRequirements(a: usize, b: u64, needs: *mut vk::MemoryRequirements) {
        next(a, b, needs);
        if quirk() == Some(Quirk::FullDeviceHeap) {
            (*needs).memory_type_bits = (*needs).memory_type_bits << 1 | 1;
        }
    }
    vkAllocateMemory(a: usize, info: *const vk::MemoryAllocateInfo, c: usize, d: usize) -> vk::Result {
        let fakes = u32::from(quirk() == Some(Quirk::FullDeviceHeap));
        match (*info).memory_type_index.checked_sub(fakes) {
            Some(index) => next(a, &(*info).memory_type_index(index), c, d),
            None => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
        }
    }
    vkEnumerateDeviceExtensionProperties(
        a: usize, b: *const c_char, count: *mut u32, list: *mut vk::ExtensionProperties
    ) -> vk::Result {
        let result = next(a, b, count, list);
        if matches!(quirk(), Some(Quirk::OffersReconvergence { .. })) && !list.is_null() {
            *list = (*list).extension_name(RECONVERGENCE).unwrap();
        }
        result
    }
    vkGetPhysicalDeviceFeatures2(a: usize, features: *mut vk::PhysicalDeviceFeatures2) {
        type Asked<'a> = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'a>;
        match quirk() {
            Some(Quirk::OffersReconvergence { feature, .. }) => {
                (*(*features).p_next.cast::<Asked>()).shader_maximal_reconvergence = feature.into()
            }
            _ => next(a, features),
        }
    }
    vkGetPhysicalDeviceProperties2(a: usize, properties: *mut vk::PhysicalDeviceProperties2) {
        next(a, properties);
        let lanes = match quirk() {
            Some(Quirk::OffersReconvergence { lanes, .. }) => lanes,
            Some(Quirk::KeepsShaders) => 32,
            _ => return,
        };
        let mut link = properties.cast::<vk::BaseOutStructure>();
        while !link.is_null() {
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_SUBGROUP_PROPERTIES {
                (*link.cast::<vk::PhysicalDeviceSubgroupProperties>()).subgroup_size = lanes;
            }
            // An old lavapipe never steals work.
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_DRIVER_PROPERTIES {
                (*link.cast::<vk::PhysicalDeviceDriverProperties>()).driver_id = vk::DriverId::MESA_RADV;
            }
            link = (*link).p_next;
        }
    }
    vkCreateDevice(a: usize, info: *const vk::DeviceCreateInfo, c: usize, d: usize) -> vk::Result {
        if !matches!(quirk(), Some(Quirk::OffersReconvergence { .. })) {
            return next(a, info, c, d);
        }
        for at in 0..(*info).enabled_extension_count as usize {
            let name = CStr::from_ptr(*(*info).pp_enabled_extension_names.add(at));
            SEEN.lock().unwrap().push(name.to_bytes().into());
        }
        vk::Result::ERROR_UNKNOWN
    }
    vkCreateShaderModule(
        a: usize, info: *const vk::ShaderModuleCreateInfo, c: usize, d: usize
    ) -> vk::Result {
        if quirk() != Some(Quirk::KeepsShaders) {
            return next(a, info, c, d);
        }
        let code = std::slice::from_raw_parts((*info).p_code.cast(), (*info).code_size);
        SEEN.lock().unwrap().push(code.into());
        vk::Result::ERROR_UNKNOWN
    }
}

#[test]
fn work_never_takes_no_time_though_the_timestamps_say_so() {
    with_quirk(Quirk::FrozenClock, |options| {
        with_options(options, |device| assert!(!device.time(|_| Ok(())).unwrap().is_zero()));
    });
}

#[test]
fn system_memory_serves_when_the_device_heap_is_full() {
    let slats = Slats::new(3);
    let (rays, blocked) = slats.rays(40_000);
    with_quirk(Quirk::FullDeviceHeap, |options| {
        with_options(options, |device| {
            let tracer = Tracer::new(device, &slats.scene(Storage::Exact)).unwrap();
            assert!(tracer.occluded(&rays).unwrap() == blocked);
        });
    });
}

#[test]
fn a_second_scene_compiles_nothing() {
    let slats = Slats::new(3);
    let trace = |device: &Device| {
        Tracer::new(device, &slats.scene(Storage::Exact))?.occluded(&slats.rays(9).0)
    };
    with_quirk(Quirk::FrozenClock, |options| {
        with_options(options, |device| {
            let first = trace(device).unwrap();
            *QUIRK.lock().unwrap() = Some(Quirk::KeepsShaders);
            assert_eq!(trace(device), Ok(first));
        });
    });
}

#[test]
fn reconvergence_is_enabled_where_the_driver_has_it_validation_knows_it_and_lanes_can_steal() {
    // SAFETY: the loader is loaded.
    let layers = unsafe { real().enumerate_instance_layer_properties() }.unwrap();
    let name = Ok(c"VK_LAYER_KHRONOS_validation");
    let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == name).unwrap();
    let layer_knows = layer.spec_version >= vk::make_api_version(0, 1, 3, 276);
    for (feature, lanes, validation, expected) in [
        (true, 32, false, true),
        (true, 64, false, false),
        (false, 32, false, false),
        (true, 32, true, layer_knows),
    ] {
        let enabled = with_quirk(Quirk::OffersReconvergence { feature, lanes }, |options| {
            assert!(Device::open(&DeviceOptions { validation, ..options }).is_err());
        });
        let is_enabled = enabled.contains(&RECONVERGENCE.to_bytes().into());
        assert_eq!(is_enabled, expected, "{lanes} lanes, {feature}, validation {validation}");
    }
}

#[test]
fn work_is_stolen_only_where_lanes_are_promised_to_reconverge() {
    for (storage, promised, expected) in [
        (Storage::Exact, false, "tree-plain"),
        (Storage::Compact, false, "tree-compact-plain"),
        (Storage::Exact, true, "tree"),
        (Storage::Compact, true, "tree-compact"),
    ] {
        // SAFETY: the lender outlives all, and no shader reaches the driver or is submitted.
        let bind = |lender: &Device| unsafe {
            let (instance, physical, raw) = lender.raw();
            let lent = Device::lend(instance, physical, raw, None).unwrap();
            let lent = if promised { lent.with_maximal_reconvergence() } else { lent };
            let [rays, answers] = [(); 2].map(|()| lender.buffer(32).unwrap());
            let mut uploaded = None;
            let scene = Slats::new(1).scene(storage);
            let ran = lender.run(|commands| {
                uploaded = Some(GpuScene::record_upload(&lent, &scene, commands.next_raw())?);
                Ok(())
            });
            ran.unwrap();
            let [rays, answers] = [&rays, &answers].map(|it| lender.descriptor(it).unwrap());
            assert!(uploaded.unwrap().0.bind_occlusion(rays, answers).is_err());
        };
        let modules = with_quirk(Quirk::KeepsShaders, |options| with_options(options, bind));
        assert!(shaders::spirv(expected).is_some_and(|code| modules == [code]), "{expected}");
    }
}

#[test]
fn a_driver_that_cuts_loops_short_steals_no_work() {
    // SAFETY: the lender outlives the lent device, which runs nothing.
    with_options(DeviceOptions::default(), |lender| unsafe {
        let (instance, physical, raw) = lender.raw();
        let lent =
            Device::lend(instance, physical, raw, None).unwrap().with_maximal_reconvergence();
        assert!(!lent.work_stealing() || lent.limits().loop_iterations == u32::MAX);
    });
}
