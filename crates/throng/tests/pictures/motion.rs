//! Motion vectors against the analytic answer. From above, a metre is 8 pixels.

use throng::{AlphaMode, DepthOrder, FeedKind, Hook, InstanceId, Region, SetId, prelude::*};

use crate::{
    feeds::{in_columns, place_by},
    poses::arm,
    rig::*,
    scenes::*,
};

/// Draws a frame, and returns the motion at some pixels.
fn motion<const N: usize>(rig: &mut Rig, scene: &Scene, camera: &Camera, pixels: [[u32; 2]; N]) -> [Vec2; N] {
    rig.view.keep_motion(true);
    rig.live(scene, camera, SIZE);
    let texels = rig.floats(&rig.view.motion().unwrap());
    pixels.map(|[x, y]| Vec2::from_slice(&texels[2 * (y * SIZE[0] + x) as usize..]))
}

#[track_caller]
fn assert_moved<const N: usize>(found: [Vec2; N], expected: [[f32; 2]; N]) {
    assert!(
        found.iter().zip(expected).all(|(found, expected)| found.distance(expected.into()) < 0.05),
        "{found:?}, not {expected:?}"
    );
}

fn tile(x: f32, z: f32) -> Instance {
    Instance::at([x, 0.0, z]).size(2.0)
}

/// Gives a list or a GPU feed other rows.
fn replace(rig: &mut Rig, scene: &mut Scene, set: SetId, rows: &[Instance]) {
    match scene.set(set).unwrap().feed() {
        FeedKind::Gpu => {
            let feed = in_columns(rig, &rows.into(), 8);
            rig.renderer.feed(scene, set, feed).unwrap();
        }
        _ => drop(scene.edit(set).unwrap().instances(rows).unwrap()),
    }
}

const LEFT: [u32; 2] = [24, 32];
const RIGHT: [u32; 2] = [72, 32];

#[test]
fn rows_match_by_place_while_their_count_stays_and_by_id_anyway() {
    on_each_tier(|rig| {
        for feed in [FeedKind::List, FeedKind::Gpu] {
            let mut scene = dark();
            let model = scene.add_model(Mesh::plane());
            let set = place_by(feed, rig, &mut scene, model, tile(0.0, 0.0).into());
            // The camera alone moves everything up by a pixel.
            let mut camera = overhead(8.0);
            camera.position.z -= 0.375;
            let mut step = |rows: &[Instance]| {
                replace(rig, &mut scene, set, rows);
                camera.position.z += 0.125;
                motion(rig, &scene, &camera, [LEFT, RIGHT])
            };
            step(&[tile(-3.5, 0.0), tile(3.0, 1.0)]);
            assert_moved(step(&[tile(-3.0, 0.0), tile(3.0, 0.0)]), [[4.0, -1.0], [0.0, -9.0]]);
            assert_moved(step(&[tile(0.0, 3.0), tile(-3.0, 0.0), tile(3.2, 0.0)]), [[0.0, -1.0]; 2]);
            step(&[tile(-3.5, 0.0).id(7), tile(3.0, 1.0).id(u32::MAX)]);
            assert_moved(
                step(&[tile(0.0, 3.0).id(1), tile(3.0, 0.0).id(7), tile(-3.0, 0.0).id(9)]),
                [[0.0, -1.0], [52.0, -1.0]],
            );
        }
    });
}

#[test]
fn a_fields_new_instance_does_not_streak_and_a_still_one_hides_what_moves_behind_it() {
    on_each_tier(|rig| {
        let mut scene = dark();
        let model = scene.add_model(Mesh::plane());
        let set = scene.add_field(model).unwrap();
        let ids: Vec<InstanceId> = scene
            .insert_all(set, [tile(0.0, 3.0), tile(3.0, 0.0), Instance::at([3.0, 1.0, 0.0]).size(0.5)])
            .unwrap();
        motion(rig, &scene, &overhead(8.0), []);
        scene.remove(ids[0]).unwrap();
        scene.insert(set, tile(-3.0, 0.0)).unwrap();
        scene.edit_instances(ids[1]).unwrap().positions([[3.25, 0.0, 0.0]]).unwrap();
        assert_moved(
            motion(rig, &scene, &overhead(8.0), [LEFT, RIGHT, [78, 32]]),
            [[0.0; 2], [0.0; 2], [2.0, 0.0]],
        );
        assert_moved(motion(rig, &scene, &overhead(8.0), [[78, 32]]), [[0.0; 2]]);
        scene.edit_instances(ids[1]).unwrap().positions([[3.5, 0.0, 0.0]]).unwrap();
        rig.view.cut();
        assert_moved(motion(rig, &scene, &overhead(8.0), [[78, 32]]), [[0.0; 2]]);
    });
}

/// With temporal anti-aliasing on, whose shifts must not count as motion.
#[test]
fn the_camera_a_parent_and_a_row_add_up_in_perspective_on_a_map() {
    let origin = DVec3::new(5e5, 0.0, 5e6);
    for alpha_mode in [AlphaMode::Opaque, AlphaMode::Blend] {
        on_each_tier(|rig| {
            rig.view = View::new();
            let mut scene = dark();
            let set = add(&mut scene, Mesh::cube(), Material { alpha_mode, ..unlit() }, Instance::default());
            let [before, now] = [0.0, 0.1].map(|time| {
                let (parent, row) = (
                    DAffine3::from_rotation_translation(throng::glam::DQuat::from_rotation_y(time), origin),
                    Instance::at([time as f32, 0.0, 0.0]).size(3.0 + time as f32),
                );
                let camera = Camera::looking_at(
                    origin + DVec3::new(3.0 - 9.0 * time, 2.0, 6.0),
                    origin + DVec3::Y * time,
                );
                scene.edit(set).unwrap().parent(parent).unwrap().instances(row).unwrap();
                let pick = rig.view.pick(Region::Pixel([50, 30]));
                let moved = motion(rig, &scene, &camera, [[50, 30], [0, 0]]);
                (
                    camera,
                    parent * row.transform().as_daffine3(),
                    pick.ready().unwrap().hits(&scene)[0].position,
                    moved,
                )
            });
            let on_screen = |camera: &Camera, at: DVec3| {
                (camera.clip_from_world(1.5, DepthOrder::Reversed).project_point3(at).truncate().as_vec2()
                    * Vec2::new(1.0, -1.0)
                    + 1.0)
                    * Vec2::new(48.0, 32.0)
            };
            let then = (before.1 * now.1.inverse()).transform_point3(now.2);
            let far = now.0.clip_from_world(1.5, DepthOrder::Reversed).inverse().project_point3(DVec3::new(
                -95.0 / 96.0,
                63.0 / 64.0,
                1e-8,
            ));
            let expected = [
                on_screen(&now.0, now.2) - on_screen(&before.0, then),
                on_screen(&now.0, far) - on_screen(&before.0, far),
            ];
            assert_moved(now.3, expected.map(Into::into));
        });
    }
}

#[test]
fn skins_morphs_hooks_and_wind_move_pixels() {
    let hook = "fn vertex(v: Vertex, i: Instance) -> Vertex { return Vertex(v.position + i.uniforms[0].xyz + i.data.xyz, v.normal, v.uv, v.color); }";
    let lens = Projection::Orthographic { height: 8.0, near: 0.0, far: 100.0 };
    let front = Camera::looking_at([0.0, 0.0, 50.0], [0.0; 3]).with_projection(lens);
    for settings in [tiers()[0], tiers()[2]] {
        with_rig(settings, |rig| {
            let mut scene = dark();
            let model = scene.add_model(arm());
            let set = scene.place(model, Instance::default()).unwrap();
            scene.time = 0.02;
            motion(rig, &scene, &front, []);
            // The forearm turns about the elbow by 4 radians a second, and is upright at 0.
            scene.time = 0.0;
            let from_elbow = Vec2::new(0.5, 4.5);
            let turned = (from_elbow - Vec2::from_angle(0.08).rotate(from_elbow)) * Vec2::new(1.0, -1.0);
            assert_moved(motion(rig, &scene, &front, [[48, 19], [48, 28]]), [turned.into(), [0.0; 2]]);
            scene.edit(set).unwrap().morphs([[1.0]]).unwrap();
            assert_moved(motion(rig, &scene, &front, [[50, 24]]), [[1.25, 0.0]]);

            scene.edit(set).unwrap().hook(Hook::new(hook, 1.0).unwrap()).data([[0.0; 4]]).unwrap();
            motion(rig, &scene, &front, []);
            scene
                .edit(set)
                .unwrap()
                .uniforms([[0.125, 0.0, 0.0, 0.0]])
                .unwrap()
                .data([[0.0, 0.25, 0.0, 0.0]])
                .unwrap();
            assert_moved(motion(rig, &scene, &front, [[49, 22]]), [[1.0, -2.0]]);
            assert_moved(motion(rig, &scene, &front, [[49, 22]]), [[0.0; 2]]);

            // A board 3 m up leans as a whole, and a picture of 1,024 pixels a metre shows how far.
            let mut scene = dark();
            let board = Model::new(Mesh::plane().moved([0.0, 3.0, 0.0]).unwrap(), unlit())
                .unwrap()
                .with_pliancy(1.0)
                .unwrap();
            let board = scene.add_model(board);
            scene.place(board, Instance::default()).unwrap();
            let [(before, _), (now, moved)] = [0.0, 0.7].map(|time| {
                scene.environment.wind = Some(Wind { strength: 4.0, time, ..Wind::default() });

                let row = with_rig(settings, |rig| rig.live(&scene, &overhead(4.0 / 1024.0), [4096, 4]));

                (
                    row.pixels.iter().position(|pixel| pixel[0] > 0).unwrap() as f32 / 128.0,
                    motion(rig, &scene, &overhead(8.0), [[50, 32]])[0],
                )
            });
            assert!(
                (now - before).abs() > 0.3 && (moved.x - (now - before)).abs() < 0.05,
                "{moved} for {before} to {now}"
            );
        });
    }
}
