//! Culling changes no pixel, and the rasterisers agree and leave no cracks.

use fastrand::Rng;
use throng::{
    FeedKind, MeshData,
    glam::{DAffine3, DQuat},
    prelude::*,
};

use crate::{feeds::place_by, rig::*, scenes::*};

#[test]
fn culling_changes_no_pixel_through_camera_cuts_and_odd_sizes() {
    let scene = jumble(1, 400);
    on_each_tier(|rig| {
        with_rig(Settings { culling: false, ..rig.settings }, |blind| {
            let rng = &mut Rng::with_seed(2);
            for size in [[1, 1], [333, 77], [4097, 3], [2, 301], SIZE] {
                for _ in 0..if size == SIZE { 10 } else { 2 } {
                    let camera = wandering(rng);
                    let whole = blind.export(&scene, &camera, size);
                    assert_eq!(blind.stats().culled, 0);
                    // The first frame has another camera's history, and the second its own.
                    assert_same(&rig.export(&scene, &camera, size), &whole);
                    assert_same(&rig.export(&scene, &camera, size), &whole);
                }
            }
        });
    });
}

/// Most are far smaller than a pixel and than a shadow's texel, and lie well away from their rows' origins.
#[test]
fn culling_loses_no_speck_and_no_shadow_of_one() {
    let rng = &mut Rng::with_seed(4);
    let rows: Vec<_> = (0..6000).map(|_| tumbled(rng, 6.0).size(0.035)).collect();
    let matrices =
        Instances::from_matrices(rows.iter().map(|row| Mat4::from(row.transform())).collect::<Vec<_>>());
    let parent = DAffine3::from_scale_rotation_translation(
        DVec3::new(2.0, -1.7, 1.9),
        DQuat::from_rotation_y(1.0),
        DVec3::Y * 4.0,
    );
    let camera = Camera::looking_at([0.0, 25.0, 40.0], [0.0; 3]);
    for kind in [FeedKind::List, FeedKind::Field] {
        for rows in [Instances::from(&rows[..]), matrices.clone()] {
            let mut scene = Scene::new();
            scene.environment.sun = Some(Sun { shadows: Shadows::Within(100.0), ..Sun::default() });
            add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(60.0));
            let model = scene.add_model(Mesh::cube().moved([0.6, 0.0, 0.0]).unwrap());
            let set = with_rig(tiers()[2], |rig| place_by(kind, rig, &mut scene, model, rows));
            scene.edit(set).unwrap().parent(parent).unwrap();
            let export = |scene: &Scene, culling| {
                with_rig(Settings { culling, ..tiers()[2] }, |rig| rig.export(scene, &camera, SIZE))
            };
            let lit = export(&scene, true);
            assert_same(&lit, &export(&scene, false));
            scene.edit(set).unwrap().casts_shadows(false);
            assert_ne!(lit.pixels, export(&scene, true).pixels, "no shadow shows");
        }
    }
}

#[test]
fn sampled_exports_are_the_same_bytes_with_and_without_culling() {
    let (scene, camera) = (jumble(3, 200), Camera::looking_at([20.0, 6.0, 22.0], [0.0; 3]));
    on_each_tier(|rig| {
        let picture = rig.sampled(&scene, &camera, [133, 77], 5);
        let blind = Settings { culling: false, ..rig.settings };
        assert_same(&picture, &with_rig(blind, |rig| rig.sampled(&scene, &camera, [133, 77], 5)));
    });
}

#[test]
fn a_camera_inside_an_instance_sees_its_inner_faces_only_if_they_are_double_sided() {
    let camera = Camera::looking_at([0.1, 0.2, 0.3], [1.0, 1.0, 1.0]).with_tonemap(Tonemap::None);
    for (double_sided, expected) in [(true, RED), (false, BLACK)] {
        let mut scene = dark();
        add(
            &mut scene,
            Mesh::cube(),
            Material { double_sided, ..unlit() },
            Instance::default().size(4.0).tint(RED),
        );
        on_each_tier(|rig| {
            rig.live(&scene, &camera, [333, 777])
                .pixels
                .iter()
                .for_each(|&found| assert_color(found, expected))
        });
    }
}

#[test]
fn a_wall_hides_instances_from_the_second_frame_on() {
    let mut scene = dark();
    let rng = &mut Rng::with_seed(4);
    add(&mut scene, Mesh::cube(), unlit(), (0..1000).map(|_| tumbled(rng, 5.0)).collect::<Instances>());
    add(&mut scene, Mesh::cube(), unlit(), Instance::at([0.0, 0.0, 10.0]).scale([60.0, 60.0, 1.0]));
    let camera = Camera::looking_at([0.0, 0.0, 30.0], [0.0; 3]);
    on_each_tier(|rig| {
        let drawn = [(); 2].map(|()| {
            rig.live(&scene, &camera, SIZE);
            (rig.stats().drawn, rig.stats().culled, rig.stats().triangles)
        });
        assert_eq!(drawn, [(1001, 0, 12_012), (1, 1000, 12)]);
    });
}

#[test]
fn the_tiers_differ_only_in_scattered_pixels() {
    let scene = jumble(5, 300);
    let rng = &mut Rng::with_seed(6);
    for camera in (0..6).map(|_| wandering(rng)) {
        let [hardware, mixed, compute] =
            tiers().map(|settings| with_rig(settings, |rig| rig.export(&scene, &camera, [160, 120])));
        assert_alike(&hardware, &mixed);
        assert_alike(&hardware, &compute);
    }
}

/// A bumpy sheet whose near clusters go to hardware and far ones to compute, crossing the near plane.
#[test]
fn the_rasterisers_meet_without_cracks() {
    const SIDE: u32 = 120;
    let rng = &mut Rng::with_seed(7);
    let mut data = MeshData::default();
    for at in 0..SIDE * SIDE {
        let spot = Vec3::new((at % SIDE) as f32, 0.0, (at / SIDE) as f32) - Vec3::new(60.0, 0.0, 60.0);
        data.positions.push(spot + vector(rng, 0.2) * Vec3::new(1.0, 0.05, 1.0));
        if at % SIDE > 0 && at > SIDE {
            data.triangles.extend([[at, at - SIDE, at - 1], [at - 1, at - SIDE, at - SIDE - 1]]);
        }
    }
    let mut scene = dark();
    add(
        &mut scene,
        Mesh::new(data).unwrap(),
        Material { double_sided: true, ..unlit() },
        Instance::default().yaw(0.3),
    );
    on_each_tier(|rig| {
        for height in [0.05, 1.0, 6.0, 15.0] {
            let eye = DVec3::new(rng.f64(), height, 20.0);
            let camera = Camera::looking_at(eye, eye + DVec3::new(rng.f64() - 0.5, -1.0, -1.2));
            assert_eq!(
                count(&rig.export(&scene, &camera, [200, 200]), |pixel| pixel[0] == 0),
                0,
                "from {height} m"
            );
        }
    });
}

#[test]
fn a_vast_ground_reaches_from_the_feet_to_the_horizon_and_hides_what_is_under_it() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::default().size(20_000.0).tint(GREEN));
    add(&mut scene, Mesh::cube(), unlit(), Instance::at([0.0, -0.6, -8.0]).tint(RED));
    let camera = Camera::looking_at([0.0, 1.7, 0.0], [0.1, 1.7, -1.0]).with_tonemap(Tonemap::None);
    on_each_tier(|rig| {
        let picture = rig.live(&scene, &camera, SIZE);
        let (sky, ground) = picture.pixels.split_at(picture.pixels.len() / 2);
        sky.iter().for_each(|&found| assert_color(found, BLACK));
        ground.iter().for_each(|&found| assert_color(found, GREEN));
    });
}

#[test]
fn near_and_far_planes_cut_through_triangles() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::at([0.0, -1.0, 0.0]).size(100.0));
    let lens = Projection::Perspective { fov_y: std::f32::consts::FRAC_PI_2, near: 2.0, far: 8.0 };
    on_each_tier(|rig| {
        // The ground at distance d is 32 / d pixels below the middle.
        let picture = rig.export(&scene, &Camera::default().with_projection(lens), [64, 64]);
        let covered: Vec<u32> = (0..64).filter(|&y| pixel(&picture, 20, y)[0] > 0).collect();
        assert_eq!(covered, (36..48).collect::<Vec<_>>());
    });
}

#[test]
fn a_million_instances_smaller_than_a_pixel_keep_their_coverage() {
    let rng = &mut Rng::with_seed(8);
    let cell = |at: u32| Vec3::new((at % 1000) as f32 - 499.5, 0.0, (at / 1000) as f32 - 499.5);
    let positions: Vec<Vec3> = (0..1_000_000).map(|at| cell(at) + vector(rng, 0.25)).collect();
    let mut scene = dark();
    add(&mut scene, Mesh::plane().scaled([0.5; 3]).unwrap(), unlit(), Instances::at(positions));
    on_each_tier(|rig| {
        let covered = count(&rig.live(&scene, &overhead(990.0), [191, 191]), |pixel| pixel[0] > 0);
        assert!((covered as f32 / (191.0 * 191.0) - 0.25).abs() < 0.01, "{covered}");
    });
}
