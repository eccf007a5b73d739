//! Alpha masks are checked, shared, and compared exactly.

use crate::meshes::*;
use occlude_pack::*;

pub const MASK: AlphaMask = AlphaMask {
    size: [3, 2],
    texels: &[0, 51, 99, 128, 200, 255],
    wrap: [Wrap::Mirror, Wrap::Clamp],
    cutoff: 0.5,
};
pub const UVS: [[f32; 2]; 3] = [[0.0, 0.1], [1.0, 0.2], [0.5, 2.0]];

/// Of two triangles.
fn with_cutouts(masks: &[AlphaMask], triangles: &[Cutout]) -> Result<Scene, Error> {
    Scene::with_cutouts(&checked(&hills(1)), Cutouts { masks, triangles }, Default::default())
}

#[test]
fn an_alpha_that_equals_the_cutoff_blocks_and_the_one_below_does_not() {
    let threshold = |cutoff| {
        let scene = with_cutouts(&[AlphaMask { cutoff, ..MASK }], &[Cutout::new(0, UVS); 2]);
        *bytemuck::cast_slice::<_, f32>(scene.unwrap().bytes()).last().unwrap()
    };
    for texel in (1..=255u8).map(f32::from) {
        assert_eq!(threshold(texel / 255.0), texel * 255.0);
        assert!(threshold((texel / 255.0).next_up()) > texel * 255.0);
    }
    assert_eq!(threshold(0.5), 32512.5);
    assert!((65026.0..f32::MAX).contains(&threshold(f32::INFINITY)));
}

#[test]
fn equal_texels_are_packed_once_and_unused_ones_never() {
    let (mesh, texels) = (hills(1), [7, 7, 8].map(|alpha| vec![alpha; 10_000]));
    let triangles = checked(&mesh);
    let mask = |at: usize| AlphaMask {
        size: [100; 2],
        texels: &texels[at],
        cutoff: at as f32 + 0.1,
        ..MASK
    };
    let masks = [0, 1, 2].map(mask);
    let cutouts =
        [[Cutout::new(0, UVS), Cutout::OPAQUE], [0, 1].map(|mask| Cutout::new(mask, UVS))];
    let meshes = cutouts.each_ref().map(|it| Geometry {
        triangles: &triangles,
        cutouts: Some(Cutouts { masks: &masks, triangles: it }),
    });
    let instances = [0, 1].map(|mesh| Instance::new(mesh, IDENTITY));
    let scene = Scene::instanced(&meshes, &instances, Default::default()).unwrap();
    assert_eq!(validate_instanced(scene.bytes(), &meshes, &instances), Ok(()));
    assert!((10_000..12_000).contains(&scene.bytes().len()), "{}", scene.bytes().len());
}

#[test]
fn a_bad_cutout_is_named() {
    let error = |mask, second| with_cutouts(&[mask], &[Cutout::OPAQUE, second]).unwrap_err();
    let sound = Cutout::new(0, UVS);
    let miscounted = Error::CutoutCount { mesh: 0, cutouts: 1, triangles: 2 };
    assert_eq!(with_cutouts(&[MASK], &[sound]).unwrap_err(), miscounted);
    let no_mask = Error::MaskOutOfRange { mesh: 0, triangle: 1, mask: 1, masks: 1 };
    assert_eq!(error(MASK, Cutout::new(1, UVS)), no_mask);
    for (size, texels) in [([2, 2], 6), ([0, 5], 0), ([1 << 16; 2], 0)] {
        let mask = AlphaMask { size, texels: &MASK.texels[..texels], ..MASK };
        assert_eq!(error(mask, sound), Error::MaskSize { mesh: 0, mask: 0, size, texels });
    }
    let no_cutoff = AlphaMask { cutoff: f32::NAN, ..MASK };
    assert_eq!(error(no_cutoff, sound), Error::CutoffNotANumber { mesh: 0, mask: 0 });
    let uvs = [[0.0, f32::INFINITY]; 3];
    assert_eq!(error(MASK, Cutout::new(0, uvs)), Error::UvNotFinite { mesh: 0, triangle: 1, uvs });
}
