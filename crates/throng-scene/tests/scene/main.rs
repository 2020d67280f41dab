//! The scene model through its public interface.

mod fields;
mod hooks;
mod models;
mod placing;
mod tracks;

use fastrand::Rng;
use glam::{Affine3A, DAffine3, DVec3, Mat4, Quat, Vec3};
use throng_scene::*;

fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

fn cubes(instances: impl Into<Instances>) -> Result<(Scene, SetId), SceneError> {
    let mut scene = Scene::new();
    let model = scene.add_model(Mesh::cube());
    scene.place(model, instances).map(|set| (scene, set))
}

#[test]
fn an_instance_is_translation_then_x_y_z_rotations_then_scale() {
    let (at, angles, scale) =
        (Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.3, -1.1, 2.0), Vec3::new(2.0, -3.0, 0.5));
    let expected = Affine3A::from_translation(at)
        * Affine3A::from_rotation_x(angles.x)
        * Affine3A::from_rotation_y(angles.y)
        * Affine3A::from_rotation_z(angles.z)
        * Affine3A::from_scale(scale);
    let by_columns = Instances::at([at]).eulers([angles]).scales([scale]).get(0).unwrap();
    for instance in [Instance::at(at).euler(angles).scale(scale), by_columns, Instance::from_matrix(expected)]
    {
        assert!(instance.transform().abs_diff_eq(expected, 1e-5));
    }
    assert_eq!(Instance::default().transform(), Affine3A::IDENTITY);
    let turned = Instances::new().yaws([std::f32::consts::FRAC_PI_2]).get(0).unwrap();
    assert!(turned.transform().transform_point3(Vec3::Z).abs_diff_eq(Vec3::X, 1e-6));
}

#[test]
fn bad_tables_are_refused_with_the_row_or_column() {
    let three = || Instances::at([[0.0; 3]; 3]);
    let mut long = vec![Vec3::ZERO; 100_000];
    long[77_777].z = f32::NEG_INFINITY;
    for (table, message) in [
        (Instances::at(long), "row 77777: the position is NaN or infinite"),
        (three().sizes([1.0, f32::NAN, 1.0]), "row 1: the scale is NaN or infinite"),
        (three().tints([[0.0; 3], [0.0; 3], [f32::NAN; 3]]), "row 2: the tint is NaN or infinite"),
        (three().rotations([[0.0; 4]; 3]), "row 0: the rotation is a quaternion of no usable length"),
        (three().yaws([0.0, f32::INFINITY, 0.0]), "row 1: the rotation is NaN or infinite"),
        (three().sizes([1.0]), "the scale column has 1 rows, not 3"),
        (Instances::from_matrices([Mat4::NAN]), "row 0: the matrix is NaN or infinite"),
        (Instances::from_matrices([Mat4::IDENTITY]).sizes([1.0]), "not by both"),
    ] {
        let (mut scene, set) = cubes(Instance::at([7.0; 3])).unwrap();
        let refused = scene.edit(set).unwrap().instances(table).unwrap_err().to_string();
        assert!(refused.contains(message), "{refused}");
        assert_eq!(scene.set(set).unwrap().instances().iter().collect::<Vec<_>>(), [Instance::at([7.0; 3])]);
    }
}

#[test]
fn handles_die_with_their_objects_and_belong_to_one_scene() {
    let (mut scene, set) = cubes(Instance::default()).unwrap();
    let model = scene.set(set).unwrap().model();
    assert_eq!(cubes(Instance::default()).unwrap().0.remove_set(set), Err(SceneError::Stale("set")));
    assert_eq!(scene.remove_model(model), Err(SceneError::ModelInUse(1)));
    scene.remove_set(set).unwrap();
    let successor = scene.place(model, Instance::default()).unwrap();
    assert!(scene.edit(set).is_err() && scene.edit(successor).is_ok());
    scene.remove_set(successor).unwrap();
    scene.remove_model(model).unwrap();
    scene.add_model(Mesh::plane());
    assert_eq!(scene.place(model, Instance::default()), Err(SceneError::Stale("model")));
}

#[test]
fn bounds_are_the_least_box_around_every_vertex() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let mesh = Mesh::cone(7).moved(vector(rng, 2.0)).unwrap();
        let rows: Vec<_> = (0..200)
            .map(|_| Instance::at(vector(rng, 9.0)).euler(vector(rng, 3.0)).scale(vector(rng, 4.0)))
            .collect();
        let parent = DAffine3::from_rotation_translation(
            Quat::from_rotation_z(rng.f32()).as_dquat(),
            DVec3::splat(5e6),
        );
        let mut scene = Scene::new();
        let model = scene.add_model(mesh.clone());
        let set = scene.place(model, &rows[..]).unwrap();
        scene.edit(set).unwrap().parent(parent).unwrap();
        let vertices = rows
            .iter()
            .flat_map(|row| mesh.data().positions.iter().map(|&at| row.transform().transform_point3(at)));
        let (expected, found) =
            (Bounds::of(vertices.map(|at| parent.transform_point3(at.as_dvec3()))), scene.bounds());
        assert!(
            found.min.abs_diff_eq(expected.min, 1e-4) && found.max.abs_diff_eq(expected.max, 1e-4),
            "seed {seed}"
        );
    }
}

#[test]
fn primitives_fill_the_unit_cube_and_face_outwards() {
    use std::f32::consts::PI;
    for (mesh, volume) in [
        (Mesh::cube(), 1.0),
        (Mesh::sphere(96), PI / 6.0),
        (Mesh::cylinder(96), PI / 4.0),
        (Mesh::cone(96), PI / 12.0),
        (Mesh::plane(), 0.0),
    ] {
        let data = mesh.data();
        let mut found = 0.0;
        for triangle in &data.triangles {
            let [a, b, c] = triangle.map(|vertex| data.positions[vertex as usize]);
            found += a.dot(b.cross(c)) / 6.0;
            assert!(data.normals[triangle[0] as usize].dot((b - a).cross(c - a).normalize()) > 0.99);
            assert!(
                triangle
                    .iter()
                    .all(|&vertex| data.normals[vertex as usize].dot((b - a).cross(c - a).normalize()) > 0.9)
            );
        }
        assert!((found - volume).abs() <= 0.003 * volume, "{mesh:?}: {found}");
        assert!((mesh.bounds().half().x - 0.5).abs() < 1e-6 && mesh.bounds().center().length() < 1e-6);
    }
}

#[test]
fn bad_meshes_materials_and_textures_are_refused() {
    let triangle = MeshData {
        positions: vec![Vec3::X, Vec3::Y, Vec3::Z],
        triangles: vec![[0, 1, 2]],
        ..MeshData::default()
    };
    assert!(Mesh::new(triangle.clone()).is_ok());
    assert!(Mesh::new(MeshData { triangles: vec![[0, 1, 3]], ..triangle.clone() }).is_err());
    assert!(Mesh::new(MeshData { normals: vec![Vec3::Y], ..triangle.clone() }).is_err());
    assert!(Mesh::new(MeshData { positions: vec![Vec3::NAN; 3], ..triangle }).is_err());
    assert!(Model::new(Mesh::cube(), Material { roughness: f32::NAN, ..Material::default() }).is_err());
    assert!(Texture::new([2, 2], ColorSpace::Srgb, vec![0; 15]).is_err());
    assert!(Texture::new([0, 2], ColorSpace::Srgb, Vec::new()).is_err());
}

#[test]
fn a_framing_camera_shows_every_corner_and_wastes_little() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let half = vector(rng, 1.0).abs().powf(4.0).as_dvec3() * 10f64.powi(rng.i32(-3..5));
        let (bounds, aspect) = (Bounds::around(vector(rng, 100.0).as_dvec3(), half), 0.3 + 3.0 * rng.f64());
        let camera = Camera::framing(&bounds, aspect);
        let reach = bounds.corners().map(|corner| {
            let seen = camera.rotation.inverse() * (corner - camera.position);
            assert!(-seen.z > f64::from(camera.projection.depth_range()[0]), "{bounds:?}");
            (seen.x / aspect).abs().max(seen.y.abs()) / camera.projection.half_height_at(-seen.z)
        });
        assert!((0.85..0.95).contains(&reach.into_iter().fold(0.0, f64::max)), "{bounds:?}");
    }
    assert_eq!(Camera::framing(&Bounds::EMPTY, 1.0).validate(), Ok(()));
}

#[test]
fn an_instance_of_no_size_has_no_bounds() {
    let (scene, _) = cubes([Instance::default(), Instance::at([0.0, -9999.0, 0.0]).size(0.0)]).unwrap();
    assert_eq!(scene.bounds().min, DVec3::splat(-0.5));
}

#[test]
fn a_preset_changes_only_the_light() {
    let mut environment = throng_scene::Environment {
        ambient_occlusion: Some(2.0),
        aerial_perspective: Some(900.0),
        ..Default::default()
    };
    environment.relight(throng_scene::Lighting::Overcast);
    assert_eq!(
        (environment.sun, environment.ambient_occlusion, environment.aerial_perspective),
        (None, Some(2.0), Some(900.0))
    );
}

#[test]
fn a_point_is_framed_and_so_is_a_long_box_from_every_side() {
    use throng_scene::{Bounds, Camera, DepthOrder};
    let shows = |camera: Camera, point: glam::DVec3| {
        camera.clip_from_world(1.5, DepthOrder::Reversed).project_point3(point).truncate().abs().max_element()
            < 1.0
    };
    let middle = glam::DVec3::new(100.0, 0.0, 0.0);
    assert!(shows(Camera::framing(&Bounds::of([middle]), 1.5), middle));
    let long = Bounds::around(middle, glam::DVec3::new(1.0, 2.0, 9.0));
    for step in 0..100 {
        let camera =
            Camera::framing_all_round(glam::DVec3::ONE, &long, 1.5).turned(middle, 0.07 * f64::from(step));
        assert!(long.corners().into_iter().all(|corner| shows(camera, corner)));
    }
}

#[test]
fn rows_give_the_same_table_one_by_one_as_all_at_once() {
    let plain = Instance::at([1.0, 2.0, 3.0]);
    let rows = [
        plain,
        plain.size(2.0).id(7),
        plain.yaw(1.0).scale([1.0, 2.0, 3.0]),
        plain.tint([0.5; 3]).morphs([(3, 0.5)]),
        Instance::from_matrix(glam::Mat4::from_rotation_x(1.0)),
    ];
    for count in 0..=rows.len() {
        let tables = [Instances::from(&rows[..count]), rows[..count].iter().copied().collect()];
        let [together, singly] = tables.map(|table| (table.kinds(), table.iter().collect::<Vec<_>>()));
        assert_eq!(together, singly);
    }
}
