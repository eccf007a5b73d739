//! The Vulkan instance, and the validation layer's messages.

use crate::error::{NO_VALIDATION_LAYER, failed, no_driver};
use crate::lock;
use ash::{ext, khr, vk};
use occlude_trace::Error;
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Makes or destroys an instance or a device while no other thread of this crate does. Vulkan
/// allows that at once, but its loader and NVIDIA's driver can then hang or crash.
pub(crate) fn one_at_a_time<T>(call: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    call()
}

/// What the validation layer has reported so far.
#[derive(Default)]
pub(crate) struct Messages(Mutex<Vec<String>>);

impl Messages {
    pub fn check(&self) -> Result<(), Error> {
        let messages = lock(&self.0);
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages.clone())) }
    }
}

/// An instance that this crate made.
pub(crate) struct Instance {
    pub raw: ash::Instance,
    pub messages: Arc<Messages>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    entry: ash::Entry,
}

impl Instance {
    pub fn new(loader: Option<&ash::Entry>, validation: bool) -> Result<Self, Error> {
        let entry = loader.cloned().map_or_else(crate::loader::load, Ok)?;
        let mut extensions = vec![];
        let mut layers = vec![];
        let mut flags = vk::InstanceCreateFlags::empty();
        // SAFETY: the loader is loaded.
        let offered =
            one_at_a_time(|| unsafe { entry.enumerate_instance_extension_properties(None) })
                .map_err(failed("vkEnumerateInstanceExtensionProperties"))?;
        // Without this the loader hides drivers such as MoltenVK.
        if has_extension(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let application =
            vk::ApplicationInfo::default().engine_name(c"occlude").api_version(vk::API_VERSION_1_2);
        let mut info =
            vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        if validation {
            layers.push(VALIDATION_LAYER.as_ptr());
            extensions.push(ext::debug_utils::NAME.as_ptr());
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.push_next(&mut checks);
        }
        let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        // SAFETY: everything that `info` points to outlives the call.
        let raw = one_at_a_time(|| unsafe { entry.create_instance(&info, None) });
        let raw = raw.map_err(|result| match result {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_driver(format!("{result:?}")),
            vk::Result::ERROR_LAYER_NOT_PRESENT if validation => {
                Error::Validation(vec![NO_VALIDATION_LAYER.into()])
            }
            result => failed("vkCreateInstance")(result),
        })?;
        let mut instance = Self { raw, messages: Arc::default(), messenger: None, entry };
        if validation {
            instance.listen()?;
        }
        Ok(instance)
    }

    /// Whether the validation layer, if it runs, knows what came with this version of the headers.
    pub fn validation_knows(&self, version: u32) -> Result<bool, Error> {
        if self.messenger.is_none() {
            return Ok(true);
        }
        // SAFETY: the loader is loaded.
        let layers = one_at_a_time(|| unsafe { self.entry.enumerate_instance_layer_properties() })
            .map_err(failed("vkEnumerateInstanceLayerProperties"))?;
        let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
        Ok(layer.is_some_and(|layer| layer.spec_version >= version))
    }

    fn listen(&mut self) -> Result<(), Error> {
        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        type Kind = vk::DebugUtilsMessageTypeFlagsEXT;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(keep_message))
            .user_data(Arc::as_ptr(&self.messages).cast_mut().cast());
        // SAFETY: the extension is enabled, and `self.messages` outlives the messenger.
        let messenger = unsafe { self.debug_utils().create_debug_utils_messenger(&info, None) };
        self.messenger = Some(messenger.map_err(failed("vkCreateDebugUtilsMessengerEXT"))?);
        Ok(())
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance, so nothing made from this one is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            one_at_a_time(|| self.raw.destroy_instance(None));
        }
    }
}

pub(crate) fn has_extension(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn keep_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan passes valid data, and the pointer that `listen` gave it.
    let (text, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Messages>()) };
    lock(&messages.0).push(text.unwrap_or_default().to_string_lossy().into_owned());
    vk::FALSE
}
