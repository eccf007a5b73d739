//! A lent device. The lender is one of this crate's own, which brings validation with it.

use crate::slats::Slats;
use occlude_vk::ash::{ext, vk};
use occlude_vk::pack::{Hit, Storage};
use occlude_vk::testing::with_device;
use occlude_vk::{Device, Error, GpuScene, Tracer};

fn with_lent(test: impl FnOnce(&Device, &Device)) {
    with_device(|engine| {
        let (instance, physical, raw) = engine.raw();
        // SAFETY: the engine outlives the lent device, and enables this feature where it is offered.
        let lent = unsafe {
            let lent = Device::lend(instance, physical, raw, None).unwrap();
            let offered = instance.enumerate_device_extension_properties(physical).unwrap();
            let name = Ok(ext::pipeline_robustness::NAME);
            match offered.iter().any(|extension| extension.extension_name_as_c_str() == name) {
                true => lent.with_pipeline_robustness(),
                false => lent,
            }
        };
        test(engine, &lent);
    });
}

#[test]
fn an_upload_and_traces_are_recorded_over_parts_of_the_callers_buffers() {
    const SKIPPED: usize = 64;
    const UNTOUCHED: u32 = 77;
    let slats = Slats::new(11);
    let (rays, blocked) = slats.rays(SKIPPED + 100);
    with_lent(|engine, lent| {
        let rays = engine.upload(&rays).unwrap();
        let words = engine.upload(&[UNTOUCHED; SKIPPED + 100]).unwrap();
        let hits = engine.buffer(100 * size_of::<Hit>() as u64).unwrap();
        let skip = |whole: vk::DescriptorBufferInfo, each: usize| {
            whole.offset((SKIPPED * each) as u64).range(100 * each as u64)
        };
        let whole = |buffer| engine.descriptor(buffer).unwrap();
        let mut alive = None;
        // SAFETY: the buffers are the engine's, and `alive` outlasts the submission.
        let ran = engine.run(|commands| unsafe {
            let raw = commands.next_raw();
            let (scene, staging) =
                GpuScene::record_upload(lent, &slats.scene(Storage::Exact), raw)?;
            let occlusion = scene.bind_occlusion(skip(whole(&rays), 32), skip(whole(&words), 4))?;
            let closest = scene.bind_closest(skip(whole(&rays), 32), whole(&hits))?;
            drop(scene);
            occlusion.record(raw, 99)?;
            closest.record(raw, 100)?;
            assert!(matches!(closest.record(raw, 101), Err(Error::InvalidArgument(_))));
            alive = Some((staging, occlusion, closest));
            Ok(())
        });
        ran.unwrap();
        let traced = SKIPPED..SKIPPED + 99;
        for (ray, word) in engine.download::<u32>(&words).unwrap().into_iter().enumerate() {
            assert_eq!(word, if traced.contains(&ray) { blocked[ray].into() } else { UNTOUCHED });
        }
        for (ray, hit) in (SKIPPED..).zip(engine.download::<Hit>(&hits).unwrap()) {
            assert_eq!(hit.triangle, slats.target(ray).map_or(Hit::NO_TRIANGLE, |it| it as u32));
        }
    });
}

#[test]
fn nothing_is_submitted_to_a_lent_device() {
    with_lent(|_, lent| {
        let error = Tracer::new(lent, &Slats::new(1).scene(Storage::Exact)).err().unwrap();
        assert!(error.to_string().contains("lent"), "{error}");
    });
}
