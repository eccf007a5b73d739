//! The same triangles give the same bytes, however they arrive and whoever packs them.

use crate::meshes::*;
use occlude_pack::{Error, Indices, Positions, Scene, SceneOptions, Triangles};

#[test]
#[cfg_attr(target_family = "wasm", ignore = "it has no threads")]
fn one_thread_and_four_give_the_same_bytes() {
    // Large enough for every stage to divide its work, with twins and pre-split quads.
    let triangles = [hills(140), hills(10), soup(5000, -3..=3)].concat();
    for storage in STORAGES {
        let [one, four] = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| pack(&triangles, storage))
        });
        assert!(one.bytes() == four.bytes(), "{storage:?}");
        assert_eq!(one.quantization(), four.quantization());
    }
}

#[test]
fn every_form_of_input_gives_the_same_bytes() {
    let (vertices, indices) = indexed_hills(20);
    let long = indices.as_flattened();
    let short: Vec<u16> = long.iter().map(|&index| index as u16).collect();
    let wide: Vec<[f64; 3]> = vertices.iter().map(|vertex| vertex.map(f64::from)).collect();
    // Each position lies unaligned among NaNs, and the buffer ends with the last one.
    let padded = |vertex| [&[0xff; 7], bytemuck::bytes_of(vertex)].concat();
    let interleaved: Vec<u8> = vertices.iter().flat_map(padded).collect();
    let strided = Positions::Strided { bytes: &interleaved[7..], stride: 19 };
    let tight = Positions::Strided { bytes: bytemuck::cast_slice(&vertices), stride: 12 };
    for storage in STORAGES {
        let unindexed = pack(&hills(20), storage);
        for positions in [Positions::F32(&vertices), Positions::F64(&wide), strided, tight] {
            for indices in [Indices::U16(&short), Indices::U32(long)] {
                let triangles = Triangles::new(positions, indices).unwrap();
                let scene = Scene::pack(&triangles, SceneOptions { storage, ..Default::default() });
                assert!(scene.unwrap().bytes() == unindexed.bytes());
            }
        }
    }
}

#[test]
fn a_short_stride_and_a_partial_triangle_are_errors() {
    let error = |positions, indices| Triangles::new(positions, indices).unwrap_err();
    let (four, short) =
        (Positions::F32(&[[0.0; 3]; 4]), Positions::Strided { bytes: &[], stride: 0 });
    assert_eq!(error(short, Indices::None), Error::StrideTooShort { stride: 0 });
    assert_eq!(error(four, Indices::None), Error::PartialTriangle { indices: 4 });
    assert_eq!(error(four, Indices::U16(&[0, 1])), Error::PartialTriangle { indices: 2 });
}
