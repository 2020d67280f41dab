//! STL and PLY.

use glam::Vec3;
use throng_io::{Reader, load, load_model};
use throng_scene::MeshData;

use crate::{Folder, assert_says};

const CORNERS: [[f32; 3]; 6] =
    [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0; 3], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0]];

pub fn binary_stl() -> Vec<u8> {
    let facets =
        CORNERS.chunks(3).flat_map(|corners| [&[0; 12][..], bytemuck::cast_slice(corners), &[0; 2]].concat());
    format!("{:80}", "solid but binary").bytes().chain(2u32.to_le_bytes()).chain(facets).collect()
}

pub fn text_stl() -> String {
    let vertex = |[x, y, z]: &[f32; 3]| format!("  VERTEX {x:e} {y} {z}\r\n");
    let facets = CORNERS.chunks(3).map(|corners| {
        format!(
            "facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n",
            corners.iter().map(vertex).collect::<String>()
        )
    });
    format!("solid\n{}endsolid", facets.collect::<String>())
}

/// Big-endian, with an element and a property that mean nothing to Throng.
pub fn binary_ply() -> Vec<u8> {
    let header = "ply\r\nformat binary_big_endian 1.0\r\nelement other 1\r\nproperty list ushort char junk\r\nelement vertex 6\r\n\
        property float x\r\nproperty float y\r\nproperty float z\r\nproperty short quality\r\n\
        element face 2\r\nproperty list uchar uint vertex_index\r\nend_header\r\n\0\x01\x7f";
    let vertices =
        CORNERS.iter().flat_map(|corner| corner.iter().flat_map(|value| value.to_be_bytes()).chain([0; 2]));
    let faces = [[0u32, 1, 2], [3, 4, 5]]
        .into_iter()
        .flat_map(|face| [3].into_iter().chain(face.into_iter().flat_map(u32::to_be_bytes)));
    header.bytes().chain(vertices).chain(faces).collect()
}

fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> MeshData {
    load_model(Folder::new().with(name, bytes)).unwrap().parts()[0].mesh.data().clone()
}

#[test]
fn every_form_gives_the_same_triangles() {
    let wedge = mesh("a.ply", include_str!("samples/wedge.ply"));
    assert_eq!(
        wedge.triangles.iter().map(|triangle| wedge.colors[triangle[0] as usize][0]).collect::<Vec<_>>(),
        [1.0, 1.0, 0.0]
    );
    for data in [mesh("a.STL", binary_stl()), mesh("a.stl", text_stl()), mesh("a.ply", binary_ply()), wedge] {
        let corners: Vec<_> = data
            .triangles
            .as_flattened()
            .iter()
            .map(|&vertex| data.positions[vertex as usize].to_array())
            .collect();
        assert_eq!(corners[..6], CORNERS);
    }
    assert_eq!(mesh("a.stl", binary_stl()).positions.len(), 4);
}

#[test]
fn a_cloud_is_points_that_keep_their_map_coordinates() {
    let text = "ply\nformat ascii 1.0\nelement vertex 2\nproperty double x\nproperty double y\nproperty double z\nend_header\n5e6 0 0\n5000000.01 0 0\n";
    let scene = load(Folder::new().with("a.ply", text)).unwrap().scene;
    let data = scene.models().next().unwrap().1.parts()[0].mesh.data();
    assert_eq!((&data.lines[..], data.positions[1]), (&[[0, 0], [1, 1]][..], Vec3::X * 0.01));
}

#[test]
fn lying_headers_and_cut_files_name_the_cause() {
    let (mut lying, wedge) = (binary_stl(), include_str!("samples/wedge.ply"));
    lying[80..84].fill(0xf0);
    for (name, bytes, word) in [
        ("a.stl", [&lying[..83], &[0], &lying[84..]].concat(), "truncated"),
        ("a.stl", text_stl().replace("endsolid", "").into(), "truncated"),
        ("a.ply", wedge.replace("vertex 4", "vertex 4000000000000").into(), "truncated"),
        ("a.ply", wedge.replace("3 0 2 1", "3 0 2 4").into(), "vertex 4"),
        ("a.ply", wedge.replace("1 1 0", "1 one 0").into(), "vertex 2 of 4"),
    ] {
        assert_says(load(Folder::new().with(name, bytes)).unwrap_err(), &[name, word]);
    }
}

#[test]
fn a_file_outside_the_models_folder_is_read_only_if_its_folder_is_allowed() {
    let (own, other) = (Folder::new(), Folder::new());
    let library = other.with("a.mtl", "newmtl red\nKd 1 0 0");
    let relative = format!("../{}/a.mtl", other.0.path().file_name().unwrap().display());
    for name in [relative, library.display().to_string()] {
        let path =
            own.with("a.obj", format!("mtllib {name}\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"));
        let green = |folder: &Folder| {
            Reader { allowed_folders: vec![folder.path("")], ..Reader::default() }
                .load_model(&path)
                .unwrap()
                .parts()[0]
                .material
                .base_color
                .y
        };
        assert_eq!([green(&own), green(&other)], [0.8, 0.0]);
    }
}

#[test]
fn colours_that_overshoot_one_a_little_are_still_shares() {
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        property float red\nproperty float green\nproperty float blue\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    let folder = Folder::new();
    for path in [
        folder.with("a.ply", format!("{header}0 0 0 1.01 0 0\n1 0 0 1 0 0\n0 1 0 1 0 0\n3 0 1 2\n")),
        folder.with("a.obj", "v 0 0 0 1.01 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3"),
    ] {
        let model = Reader::default().load_model(&path).unwrap();
        assert_eq!(model.parts()[0].mesh.data().colors, [[1.0, 0.0, 0.0, 1.0]; 3], "{path:?}");
    }
}
