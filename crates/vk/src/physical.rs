//! What each device offers, and the choice between them.

use crate::error::{failed, no_driver};
use crate::instance::{Instance, has_extension};
use ash::{khr, vk};
use occlude_trace::{DeviceKind, Error, Limits};
use std::ffi::{CStr, FromBytesUntilNulError};
use std::fmt;
use std::time::Duration;

pub(crate) const RAY_TRACING_EXTENSIONS: [&CStr; 3] = [
    khr::acceleration_structure::NAME,
    khr::deferred_host_operations::NAME,
    khr::ray_tracing_pipeline::NAME,
];

/// A device as its driver describes it. It displays as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its place in [`devices`].
    pub number: usize,
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: DeviceKind,
    /// The driver's name and version.
    pub driver: String,
    /// The version of Vulkan that it supports, as major, minor and patch.
    pub vulkan: [u32; 3],
    /// Invocations in a subgroup.
    pub subgroup_size: u32,
    /// Whether it has the ray-tracing pipeline.
    pub ray_tracing: bool,
    /// Whether queries use work stealing, which needs `shaderMaximalReconvergence` and subgroups
    /// of up to 32 lanes.
    pub work_stealing: bool,
    /// Its limits.
    pub limits: Limits,
    /// Why it cannot be used, if it cannot.
    pub rejected: Option<&'static str>,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, name, kind, driver, vulkan: [major, minor, _], .. } = self;
        let stealing = if self.work_stealing { ", work stealing" } else { "" };
        write!(f, "{number}: {name} ({kind}, {driver}, Vulkan {major}.{minor}{stealing})")?;
        self.rejected.map_or(Ok(()), |reason| write!(f, ", not usable: {reason}"))
    }
}

/// Every Vulkan device of this machine, the unusable ones too.
pub fn devices() -> Result<Vec<DeviceInfo>, Error> {
    Ok(Physical::all(&Instance::new(None, false)?)?.into_iter().map(|p| p.info).collect())
}

pub(crate) struct Physical {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub extensions: Vec<vk::ExtensionProperties>,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// Whether compute shaders have subgroups of the size and operations that work stealing needs.
    pub subgroups_can_steal: bool,
}

impl Physical {
    pub fn all(instance: &Instance) -> Result<Vec<Self>, Error> {
        // SAFETY: the instance is alive.
        let all = match unsafe { instance.raw.enumerate_physical_devices() } {
            // What the loader returns when each installed driver finds no hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => vec![],
            all => all.map_err(failed("vkEnumeratePhysicalDevices"))?,
        };
        if all.is_empty() {
            return Err(no_driver("no driver offers a device"));
        }
        let describe = |(number, raw)| {
            // SAFETY: each handle is this instance's.
            let mut it = unsafe { Self::describe(&instance.raw, raw, number) }?;
            it.info.work_stealing = it.subgroups_can_steal && it.can_reconverge(instance)?;
            Ok(it)
        };
        all.into_iter().enumerate().map(describe).collect()
    }

    /// # Safety
    /// `raw` belongs to `instance`, which was made for Vulkan 1.1 or later.
    pub unsafe fn describe(
        instance: &ash::Instance,
        raw: vk::PhysicalDevice,
        number: usize,
    ) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the handles.
        let (properties, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw),
            )
        };
        let extensions = extensions.map_err(failed("vkEnumerateDeviceExtensionProperties"))?;
        let (version, limits) = (properties.api_version, properties.limits);
        let mut subgroup = vk::PhysicalDeviceSubgroupProperties::default();
        let mut memory = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default().max_buffer_size(!0);
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if version >= vk::API_VERSION_1_1 {
            let mut more = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut subgroup)
                .push_next(&mut memory);
            if has_extension(&extensions, khr::driver_properties::NAME) {
                more = more.push_next(&mut driver);
            }
            if has_extension(&extensions, khr::maintenance4::NAME) {
                more = more.push_next(&mut buffers);
            }
            // SAFETY: the device supports each structure of the chain.
            unsafe { instance.get_physical_device_properties2(raw, &mut more) };
        }
        let info = DeviceInfo {
            number,
            name: text(properties.device_name_as_c_str()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            driver: [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
                .map(text)
                .join(" "),
            vulkan: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(version)),
            subgroup_size: subgroup.subgroup_size,
            ray_tracing: version >= vk::API_VERSION_1_2
                && RAY_TRACING_EXTENSIONS.iter().all(|name| has_extension(&extensions, name)),
            work_stealing: false,
            limits: Limits {
                groups: limits.max_compute_work_group_count,
                group_threads: (limits.max_compute_work_group_invocations)
                    .min(limits.max_compute_work_group_size[0]),
                allocation_bytes: memory.max_memory_allocation_size.min(buffers.max_buffer_size),
                storage_bytes: limits.max_storage_buffer_range,
                uniform_bytes: limits.max_uniform_buffer_range,
                texels: limits.max_texel_buffer_elements,
                // Mesa's LP_MAX_TGSI_LOOP_ITERATIONS. No Vulkan query reveals it, and Mesa 26 has none.
                loop_iterations: match (
                    driver.driver_id,
                    vk::api_version_major(properties.driver_version),
                ) {
                    (vk::DriverId::MESA_LLVMPIPE, ..26) => 65_535,
                    _ => u32::MAX,
                },
                // An eighth of the time after which Windows resets a GPU. Nothing resets a CPU.
                submission: match properties.device_type {
                    vk::PhysicalDeviceType::CPU => Duration::MAX,
                    _ => Duration::from_millis(250),
                },
            },
            rejected: None,
        };
        use vk::SubgroupFeatureFlags as Wave;
        let wanted = Wave::BASIC | Wave::VOTE | Wave::BALLOT | Wave::SHUFFLE;
        // The kernel keeps a bit for each lane in one word. AMD's subgroups have 64.
        // A loop that is cut short would lose the rays that lanes share.
        let subgroups_can_steal = subgroup.subgroup_size <= u32::BITS
            && info.limits.loop_iterations == u32::MAX
            && subgroup.supported_operations.contains(wanted)
            && subgroup.supported_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let mut device = Self { raw, info, limits, extensions, families, subgroups_can_steal };
        device.info.rejected = match version {
            ..vk::API_VERSION_1_1 => Some("it needs a driver for Vulkan 1.1 or later"),
            _ => device.compute_family().err(),
        };
        Ok(device)
    }

    /// Whether `shaderMaximalReconvergence` can be enabled.
    fn can_reconverge(&self, instance: &Instance) -> Result<bool, Error> {
        // An older validation layer rejects the extension's structure and its SPIR-V.
        const INTRODUCED: u32 = vk::make_api_version(0, 1, 3, 276);
        let offered = has_extension(&self.extensions, khr::shader_maximal_reconvergence::NAME);
        let mut feature = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
        if offered && instance.validation_knows(INTRODUCED)? {
            let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut feature);
            // SAFETY: the device offers the extension of this structure.
            unsafe { instance.raw.get_physical_device_features2(self.raw, &mut features) };
        }
        Ok(feature.shader_maximal_reconvergence == vk::TRUE)
    }

    /// The first queue family that can compute, preferring one that has timestamps.
    pub fn compute_family(&self) -> Result<u32, &'static str> {
        (0..)
            .zip(&self.families)
            .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .min_by_key(|(_, family)| family.timestamp_valid_bits == 0)
            .map(|(index, _)| index)
            .ok_or("it has no compute queue")
    }
}

/// The place of the best usable device among those that `wanted` numbers or names.
pub(crate) fn choose(devices: &[&DeviceInfo], wanted: Option<&str>) -> Result<usize, Error> {
    let fits = |device: &DeviceInfo| match wanted.map(str::trim) {
        None => true,
        Some(wanted) => match wanted.parse::<usize>() {
            // Longer numbers are names, such as 4090.
            Ok(number @ ..100) => device.number == number,
            _ => device.name.to_lowercase().contains(&wanted.to_lowercase()),
        },
    };
    let usable = devices.iter().filter(|device| device.rejected.is_none() && fits(device));
    usable.min_by_key(|device| device.kind).map(|device| device.number).ok_or_else(|| {
        let found = devices.iter().map(|device| format!("  {device}")).collect();
        Error::NoDevice { wanted: wanted.map(Into::into), found }
    })
}

/// One of Vulkan's fixed-length strings.
pub(crate) fn text(string: Result<&CStr, FromBytesUntilNulError>) -> String {
    string.unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose_among_four(wanted: Option<&str>) -> Result<usize, Error> {
        let device = |number, name: &str, kind, rejected| DeviceInfo {
            number,
            name: name.into(),
            kind,
            driver: String::new(),
            vulkan: [1, 1, 0],
            subgroup_size: 32,
            ray_tracing: false,
            work_stealing: false,
            limits: Limits::default(),
            rejected,
        };
        let devices = [
            &device(0, "llvmpipe (LLVM 15.0.7)", DeviceKind::Software, None),
            &device(1, "Old card", DeviceKind::Discrete, Some("too old")),
            &device(2, "Intel UHD", DeviceKind::Integrated, None),
            &device(3, "GeForce RTX 4090", DeviceKind::Discrete, None),
        ];
        choose(&devices, wanted)
    }

    #[test]
    fn the_default_is_the_best_usable_gpu() {
        assert_eq!(choose_among_four(None), Ok(3));
    }

    #[test]
    fn a_number_or_a_name_picks_a_device() {
        assert_eq!(choose_among_four(Some("0")), Ok(0));
        assert_eq!(choose_among_four(Some("INTEL")), Ok(2));
        assert_eq!(choose_among_four(Some("4090")), Ok(3));
        assert!(choose_among_four(Some("7")).is_err());
    }

    #[test]
    fn a_rejected_device_says_why() {
        let message = choose_among_four(Some("old")).unwrap_err().to_string();
        assert!(message.contains("not usable: too old"), "{message}");
    }
}
