//! What a model holds beside its shape.

use crate::gltf::with_triangle;
use crate::through;
use glam::Vec3;
use occlude_mesh::{Mesh, Model};
use serde_json::json;

#[test]
fn obj_corners_keep_their_uvs_and_normals_through_triangulation() {
    // A dart whose UVs are a quarter of its positions, and a triangle that has none.
    let text = "v 0 0 0\nv 4 2 0\nv 0 4 0\nv 1 2 0\nvt 0.25 0.5\nvt 0 1\nvt 1 0.5\nvt 0\nvn 0 0 5\n\
        f 1 2\ng wall\nusemtl Material #1\nf 1/4/1 2/-2/1 3/2/-1 4/1/1\n\
        o Roof#2 # a remark\ng tiles\nusemtl Material #2\nf 1//9 2/x 3\n";
    let model = through("a.obj", text, |path| {
        let model = Model::read(path).unwrap();
        assert_eq!(*model.mesh(), Mesh::read(path).unwrap());
        model
    });
    let (mesh, uvs) = (model.mesh(), model.uvs(0).unwrap());
    for (triangle, uvs) in mesh.triangles[..2].iter().zip(&uvs) {
        let corners = triangle.map(|vertex| mesh.positions[vertex as usize]);
        assert_eq!(*uvs, Some(corners.map(|[x, y, _]| [x as f32 / 4.0, 1.0 - y as f32 / 4.0])));
    }
    let up = Some([[0.0, 0.0, 1.0]; 3]);
    assert_eq!((uvs[2], model.normals().unwrap()), (None, vec![up, up, None]));
    assert_eq!(model.uvs(1).unwrap(), [None; 3]);
    let parts = model.parts().iter().map(|part| {
        (part.triangles.clone(), &*part.name, &*model.materials()[part.material.unwrap()].name)
    });
    assert!(parts.eq([(0..2, "wall", "Material #1"), (2..3, "Roof#2", "Material #2")]));
}

#[test]
fn gltf_corners_follow_a_mirrored_and_stretched_node() {
    let attributes = json!({"POSITION": 0, "NORMAL": 0, "TEXCOORD_1": 3});
    let change = json!({
        "meshes": [{"primitives": [{"attributes": attributes, "material": 0}]}],
        "materials": [{"name": "paint"}],
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"children": [2], "scale": [-2, 1, 1]},
            {"mesh": 0, "rotation": [0, 0, 0.38268343, 0.92387953]}],
    });
    with_triangle(change, |path| {
        let model = Model::read(path).unwrap();
        let (right, zero) = ([1.0, 0.0], [0.0, 0.0]);
        assert_eq!(model.uvs(1).unwrap(), [Some([right, zero, right]), Some([right, right, zero])]);
        assert_eq!(model.uvs(0).unwrap(), [None; 2]);
        let normals = model.normals().unwrap()[1].unwrap().map(Vec3::from);
        let turned = [Vec3::new(-1.0, 2.0, 0.0), Vec3::Z, Vec3::new(1.0, 2.0, 0.0)];
        assert!((0..3).all(|i| normals[i].abs_diff_eq(turned[i].normalize(), 1e-6)), "{normals:?}");
        let parts = model.parts().iter().map(|part| (part.node, part.mesh, part.material));
        assert!(parts.eq([0, 2].map(|node| (Some(node), Some(0), Some(0)))));
        assert_eq!(model.files().len(), 2);
    });
}

#[test]
fn a_shaded_ply_splits_only_the_vertices_whose_corners_differ() {
    let positions = vec![[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let quad = Mesh { positions, triangles: vec![[0, 1, 2], [0, 2, 3]] };
    through("a.ply", "", |path| {
        quad.write_shaded_corners(path, &[[0.0, 0.5, 1.0], [0.0, 0.25, 1.0]], 1.0).unwrap();
        let read = Mesh::read(path).unwrap();
        assert_eq!(
            (read.positions[4], read.triangles),
            ([1.0, 1.0, 0.0], vec![[0, 1, 2], [0, 4, 3]])
        );
        let bytes = std::fs::read(path).unwrap();
        assert!(bytes[..bytes.len() - 26].ends_with(&0.25f32.to_le_bytes()));
        crate::assert_refused(quad.write_shaded_corners(path, &[[0.0; 3]], 1.0), "1 of 2");
    });
}

#[test]
fn parts_are_named_after_stl_solids_and_gltf_nodes_or_meshes() {
    let names = |path: &std::path::Path| {
        Vec::from_iter(Model::read(path).unwrap().parts().iter().map(|part| part.name.clone()))
    };
    let facet = "facet outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet";
    let solids = format!("solid town hall\n{facet}\nendsolid\nsolid\n{facet}\nendsolid x\n");
    assert_eq!(through("a.stl", solids, names), ["town hall", ""]);
    let change = json!({
        "meshes": [{"name": "wheel", "primitives": [{"attributes": {"POSITION": 0}}]}],
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0, "name": "front"}, {"mesh": 0}],
    });
    assert_eq!(with_triangle(change, names), ["front", "wheel"]);
}

#[test]
fn names_from_a_windows_code_page_keep_their_letters_beside_utf8() {
    let obj = b"mtllib T\xfcr.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n\
        o T\xfcr\nf 1 2 3\no T\xf6r\nf 1 2 3\no T\xc3\xa9\nf 1 2 3\n";
    through("a.obj", obj, |path| {
        std::fs::write(path.with_file_name("Tür.mtl"), "").unwrap();
        let model = Model::read(path).unwrap();
        let names = Vec::from_iter(model.parts().iter().map(|part| &part.name));
        assert_eq!(names, ["Tür", "Tör", "Té"]);
        assert_eq!(model.missing_files(), [""; 0]);
    });
}
