//! A lent device. The lender is one of this crate's own, which brings validation with it.

use crate::slats::Slats;
use occlude_vk::ash::{ext, vk};
use occlude_vk::pack::{Hit, IDENTITY, Instance, Ray, Scene, Storage, Triangles};
use occlude_vk::query::{ClosestInstance, Count};
use occlude_vk::testing::with_device;
use occlude_vk::{Device, Error, GpuScene, InstanceHit, Tracer};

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
fn instances_masks_and_counts_are_recorded_too() {
    let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let triangle = Triangles::indexed(&vertices, &[[0, 1, 2]]).unwrap();
    let instances = [0, 1, 2].map(|index: u8| {
        let raised = [IDENTITY[0], IDENTITY[1], [0.0, 0.0, 1.0, f32::from(index + 1)]];
        Instance::new(0, raised).with_mask(1 << index)
    });
    let scene = Scene::instanced(&[(&triangle).into()], &instances, Default::default()).unwrap();
    with_lent(|engine, lent| {
        let rays = [0.0, 2.5].map(|z| Ray::new([0.2, 0.2, z], [0.0, 0.0, 1.0]));
        let rays = engine.upload(&rays).unwrap();
        let counts = engine.answer_buffer::<u32>(2).unwrap();
        let hits = engine.answer_buffer::<Option<InstanceHit>>(2).unwrap();
        let whole = |buffer| engine.descriptor(buffer).unwrap();
        let mut alive = None;
        // SAFETY: the buffers are the engine's, and `alive` outlasts the submission.
        let ran = engine.run(|commands| unsafe {
            let raw = commands.next_raw();
            let (scene, staging) = GpuScene::record_upload(lent, &scene, raw)?;
            let count = scene.bind::<Count>(whole(&rays), whole(&counts))?;
            let closest =
                scene.with_mask(0b110).bind::<ClosestInstance>(whole(&rays), whole(&hits))?;
            count.record(raw, 2)?;
            closest.record(raw, 2)?;
            alive = Some((staging, count, closest));
            Ok(())
        });
        ran.unwrap();
        assert_eq!(engine.download::<u32>(&counts).unwrap(), [3, 1]);
        let hits = engine.download::<InstanceHit>(&hits).unwrap();
        assert_eq!([0, 1].map(|ray| (hits[ray].instance, hits[ray].hit.t)), [(1, 2.0), (2, 0.5)]);
    });
}

#[test]
fn nothing_is_submitted_to_a_lent_device() {
    with_lent(|_, lent| {
        let error = Tracer::new(lent, &Slats::new(1).scene(Storage::Exact)).err().unwrap();
        assert!(error.to_string().contains("lent"), "{error}");
    });
}
