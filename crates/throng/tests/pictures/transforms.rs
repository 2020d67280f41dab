//! An instance looks like its mesh transformed on the CPU.

use fastrand::Rng;
use throng::{
    ColorSpace, Instance, SceneError,
    glam::{Affine3A, Mat3},
    prelude::*,
};

use crate::{rig::*, scenes::*};

fn bumpy() -> Material {
    let slopes =
        texture(16, ColorSpace::Linear, |x, y| [60 + (x % 8 * 20) as u8, 200 - (y * 6) as u8, 220, 255]);
    Material { normal_map: Some(slopes.into()), roughness: 0.6, ..Material::default() }
}

fn with_tangents(mesh: Mesh) -> Mesh {
    let mut data = mesh.data().clone();
    data.tangents = data
        .normals
        .iter()
        .map(|normal| Vec3::new(0.1, 1.0, 0.2).cross(*normal).extend(1.0).into())
        .collect();
    Mesh::new(data).unwrap()
}

/// Compares one set with a set of one for each row, whose mesh is already in place.
fn assert_like_baked(mesh: &Mesh, rows: &[Instance], parent: Affine3A) {
    let (mut instanced, mut baked) = (Scene::new(), Scene::new());
    let set = add(&mut instanced, mesh.clone(), bumpy(), rows);
    instanced.edit(set).unwrap().parent(parent.as_daffine3()).unwrap();
    for row in rows {
        add(
            &mut baked,
            mesh.transformed(parent * row.transform()).unwrap(),
            bumpy(),
            Instance::default().tint(row.color()),
        );
    }
    for scene in [&mut instanced, &mut baked] {
        add(scene, Mesh::plane(), Material::default(), Instance::at([0.0, -7.0, 0.0]).size(200.0));
        scene.environment.sun = Some(Sun { shadows: Shadows::Within(40.0), ..Sun::default() });
    }
    let camera = Camera::looking_at([5.0, 7.0, 15.0], [0.0, -1.0, 0.0]);
    on_each_tier(|rig| {
        assert_alike(&rig.export(&instanced, &camera, [160, 120]), &rig.export(&baked, &camera, [160, 120]))
    });
}

#[test]
fn mirrored_stretched_and_sheared_instances_match_baked_meshes() {
    let meshes = [Mesh::cube(), with_tangents(Mesh::sphere(12)), Mesh::cone(10), with_tangents(Mesh::cube())];
    for (seed, mesh) in (0..).zip(&meshes) {
        let rng = &mut Rng::with_seed(seed);
        let mut rows: Vec<Instance> =
            (0..10).map(|_| tumbled(rng, 4.0).scale(vector(rng, 1.0).signum() * (1.0 + rng.f32()))).collect();
        rows.push(tumbled(rng, 4.0).scale([1.0, 8.0, 1.0]));
        let parent = Affine3A::from_scale_rotation_translation(
            Vec3::new(if seed < 2 { -1.2 } else { 1.0 }, 1.0, 0.8),
            Quat::from_rotation_z(0.3),
            Vec3::X,
        );
        assert_like_baked(mesh, &rows, parent);

        let mut shear = || Mat3::from_cols(vector(rng, 2.0), vector(rng, 2.0), vector(rng, 2.0));
        let rows: Vec<_> = (0..8)
            .map(|at| {
                Instance::from_matrix(Mat4::from_mat3_translation(shear(), Vec3::X * (at as f32 * 2.0 - 7.0)))
            })
            .collect();
        assert_like_baked(mesh, &rows, parent);
    }
}

#[test]
fn a_flattened_instance_is_lit_and_a_vanished_one_draws_nothing() {
    let flat = |mesh, scale: [f32; 3]| {
        let mut scene = Scene::new();
        add(&mut scene, mesh, Material::default(), Instance::default().scale(scale).euler([0.2, 0.0, 0.3]));
        scene
    };
    on_each_tier(|rig| {
        let mut draw = |scene| rig.export(&scene, &overhead(4.0), SIZE);
        let plane = draw(flat(Mesh::plane(), [2.0; 3]));
        assert_alike(&draw(flat(Mesh::cube(), [2.0, 0.0, 2.0])), &plane);
        assert!(distance(middle(&draw(flat(Mesh::sphere(16), [2.0, 0.0, 2.0]))), middle(&plane)) <= 2);
        assert_same(&draw(flat(Mesh::cube(), [0.0; 3])), &draw(Scene::new()));
    });
}

#[test]
fn numbers_at_the_ends_of_their_range_spoil_nothing_else() {
    let (mut scene, camera) = (Scene::new(), overhead(4.0));
    scene.environment.sun = Some(Sun { shadows: Shadows::Off, ..Sun::default() });
    add(&mut scene, Mesh::cube(), Material::default(), Instance::default());
    let clean = tiers().map(|settings| with_rig(settings, |rig| rig.export(&scene, &camera, SIZE)));
    let far = |at: [f32; 3], size: f32| Instance::at(at).size(size);
    let wild = [
        far([3e38; 3], 1.0),
        far([-1e25, 0.0, 0.0], 1e22),
        far([0.0; 3], 1e-40),
        far([0.0, -3e38, 0.0], 3e38),
    ];
    add(&mut scene, Mesh::sphere(12), Material::default(), wild.repeat(20));
    for (settings, clean) in tiers().into_iter().zip(clean) {
        assert_same(&with_rig(settings, |rig| rig.export(&scene, &camera, SIZE)), &clean);
    }
}

#[test]
fn a_row_that_is_not_finite_is_named_and_the_set_is_drawn_as_it_was() {
    let mut scene = dark();
    let set = add(&mut scene, Mesh::cube(), unlit(), Instances::at([[0.0; 3], [9.0; 3]]));
    let refused = scene.edit(set).unwrap().positions([[5.0; 3], [1.0, f32::NAN, 1.0]]).unwrap_err();
    assert!(matches!(refused, SceneError::BadRow { row: 1, .. }), "{refused}");
    on_each_tier(|rig| assert_color(middle(&rig.live(&scene, &overhead(4.0), SIZE)), [1.0; 3]));
}

#[test]
fn a_projective_matrix_draws_as_its_affine_part() {
    let affine = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_x(0.5), Vec3::X);
    let mut projective = affine.to_cols_array();
    [projective[3], projective[7], projective[15]] = [0.3, -0.2, 4.0];
    let [plain, odd] = [affine.to_cols_array(), projective].map(|matrix| {
        let mut scene = Scene::new();
        add(&mut scene, Mesh::cube(), Material::default(), Instances::from_matrices([matrix]));
        scene
    });
    on_each_tier(|rig| {
        assert_same(&rig.export(&odd, &overhead(6.0), SIZE), &rig.export(&plain, &overhead(6.0), SIZE))
    });
}

#[test]
fn map_coordinates_give_the_picture_of_the_origin() {
    let far = DVec3::new(500_000.123, 310.0, 5_000_000.456);
    let mut scenes = [jumble(1, 200), jumble(1, 200)];
    let sets: Vec<_> = scenes[1].sets().map(|(id, ..)| id).collect();
    for set in sets {
        scenes[1].edit(set).unwrap().origin(far).unwrap();
    }
    // Cascades snap to a grid that is fixed in the world, so their texels fall elsewhere.
    scenes
        .iter_mut()
        .for_each(|scene| scene.environment.sun = Some(Sun { shadows: Shadows::Off, ..Sun::default() }));
    on_each_tier(|rig| {
        for step in 0..3 {
            let eye = DVec3::new(14.0 + f64::from(step) * 0.013, 3.0, 15.0);
            let here = rig.export(&scenes[0], &Camera::looking_at(eye, DVec3::ZERO), SIZE);
            assert_alike(&rig.export(&scenes[1], &Camera::looking_at(eye + far, far), SIZE), &here);
        }
    });
}
