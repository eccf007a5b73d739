//! What a driver tells of the machine code that it makes of a shader.

use crate::device::Device;
use crate::error::failed;
use crate::physical::text;
use crate::pipeline::{Pipeline, Shader};
use ash::{khr, vk};
use occlude_trace::Error;

/// A driver's machine code for a shader. Each driver chooses its own statistics and listings.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Executable {
    /// Figures by name, such as "Instructions" or "Register Count". True is 1.
    pub statistics: Vec<(String, f64)>,
    /// Texts by name, such as "Assembly".
    pub listings: Vec<(String, String)>,
}

impl Device {
    /// Compiles a shader and describes the result, by `VK_KHR_pipeline_executable_properties`.
    /// It allocates and submits nothing, so it works on a driver's stand-in for an absent GPU.
    ///
    /// # Safety
    /// As for [`Pipeline::new`].
    pub unsafe fn executable(&self, shader: &Shader<'_>) -> Result<Executable, Error> {
        let context = self.context();
        let unsupported = || Error::Unsupported("pipeline statistics".into());
        if !context.opened.as_ref().is_some_and(|opened| opened.executables) {
            return Err(unsupported());
        }
        let capture = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
            | vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        let api = khr::pipeline_executable_properties::Device::new(&context.instance, &context.raw);
        // SAFETY: the caller vouches for the shader. The feature is enabled, the pipeline captures
        // both kinds of data, and it has an executable 0.
        unsafe {
            let pipeline = Pipeline::create(
                context,
                shader,
                vk::ComputePipelineCreateInfo::default().flags(capture),
            )?;
            let raw = pipeline.0.raw.raw();
            let executables = api
                .get_pipeline_executable_properties(&vk::PipelineInfoKHR::default().pipeline(raw))
                .map_err(failed("vkGetPipelineExecutablePropertiesKHR"))?;
            executables.first().ok_or_else(unsupported)?;
            let first = vk::PipelineExecutableInfoKHR::default().pipeline(raw);
            Ok(Executable {
                statistics: statistics(&api, &first)?,
                listings: listings(&api, &first)?,
            })
        }
    }
}

/// # Safety
/// The executable exists, and its pipeline captured statistics.
unsafe fn statistics(
    api: &khr::pipeline_executable_properties::Device,
    executable: &vk::PipelineExecutableInfoKHR<'_>,
) -> Result<Vec<(String, f64)>, Error> {
    type Format = vk::PipelineExecutableStatisticFormatKHR;
    // SAFETY: the caller's promise.
    let all = unsafe { api.get_pipeline_executable_statistics(executable) }
        .map_err(failed("vkGetPipelineExecutableStatisticsKHR"))?;
    let named = |statistic: &vk::PipelineExecutableStatisticKHR<'_>| {
        // SAFETY: the format says which member of the union is set.
        let value = unsafe {
            match statistic.format {
                Format::BOOL32 => statistic.value.b32.into(),
                Format::INT64 => statistic.value.i64 as f64,
                Format::UINT64 => statistic.value.u64 as f64,
                _ => statistic.value.f64,
            }
        };
        (text(statistic.name_as_c_str()), value)
    };
    Ok(all.iter().map(named).collect())
}

/// # Safety
/// The executable exists, and its pipeline captured internal representations.
unsafe fn listings(
    api: &khr::pipeline_executable_properties::Device,
    executable: &vk::PipelineExecutableInfoKHR<'_>,
) -> Result<Vec<(String, String)>, Error> {
    let failed = failed("vkGetPipelineExecutableInternalRepresentationsKHR");
    // SAFETY: the caller's promise. ash asks only for the sizes, so a second call gets the data.
    let mut all = unsafe { api.get_pipeline_executable_internal_representations(executable) }
        .map_err(&failed)?;
    let mut data: Vec<_> = all.iter().map(|listing| vec![0u8; listing.data_size]).collect();
    for (listing, data) in all.iter_mut().zip(&mut data) {
        listing.p_data = data.as_mut_ptr().cast();
    }
    if !all.is_empty() {
        let read = api.fp().get_pipeline_executable_internal_representations_khr;
        let mut count = all.len() as u32;
        // SAFETY: there are `count` structures, and each points to `data_size` bytes.
        unsafe { read(api.device(), executable, &mut count, all.as_mut_ptr()) }
            .result()
            .map_err(&failed)?;
    }
    let texts = all.iter().zip(&data).filter(|(listing, _)| listing.is_text == vk::TRUE);
    let named = texts.map(|(listing, data)| {
        (text(listing.name_as_c_str()), text(std::ffi::CStr::from_bytes_until_nul(data)))
    });
    Ok(named.collect())
}
