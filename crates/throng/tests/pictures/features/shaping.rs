//! Clips, edges, lines and hooks.

use super::*;

const SHAPING: &[Feature] = &[
    (
        "clip plane",
        |stage| {
            stage.scene.environment.clips = vec![Clip::plane([0.0; 3], [-1.0, 0.0, 0.0]).layers(2)];
            stage.set = |set| _ = set.layers(2);
        },
        |before, after| {
            [[0.5, -1.5], [0.5, 1.5], [3.0, -1.5]]
                .into_iter()
                .for_each(|point| after.has(point, before.at(OPEN)));
            [[-0.5, -1.5], [-0.5, 1.5]].into_iter().for_each(|point| after.has(point, before.at(point)));
        },
    ),
    (
        "clip boxes",
        |stage| {
            let [room, hole] = [4.0, 0.5]
                .map(|half| Bounds::around(DVec3::new(0.0, 1.0, -1.5), DVec3::new(half, 0.7, half)));
            stage.scene.environment.clips = vec![Clip::inside(room), Clip::outside(hole)];
        },
        |before, after| {
            [TILE, OPEN, SHADOW].into_iter().for_each(|point| after.has(point, BLACK));
            after.has([0.8, -1.5], before.at(TILE));
        },
    ),
    (
        "scissor",
        |stage| stage.camera.scissor = Some([48, 10, 500, 40]),
        |before, after| {
            let within = |at: usize| at % 96 >= 48 && (10..50).contains(&(at / 96));
            let pixels = before
                .0
                .pixels
                .iter()
                .enumerate()
                .map(|(at, &pixel)| if within(at) { pixel } else { [0, 0, 0, 255] });
            assert_same(&after.0, &Picture { size: SIZE, pixels: pixels.collect() });
        },
    ),
    // The far half of a roof is hidden by a board, and so is its ridge there.
    (
        "edges",
        |stage| {
            stage.mesh = Mesh::cube();
            stage.row = |row| row.euler([0.0, 0.0, FRAC_PI_2 / 2.0]).scale([1.0, 1.0, 2.0]);
            add(
                &mut stage.scene,
                Mesh::plane(),
                unlit(),
                Instance::at([0.0, 5.0, -2.5]).scale([20.0, 1.0, 1.0]),
            );
            stage.set = |set| drop(set.edges(Edges { color: BLUE.into(), width: 2, ..Edges::default() }));
        },
        |_, after| {
            let inked = |z: f32| (-12..12).filter(|&x| after.at([x as f32 / 8.0, z]) == Vec3::Z).count();
            assert_eq!([inked(-1.2), inked(-2.3), inked(1.0)], [3 * 2, 0, 0]);
        },
    ),
    (
        "vertex hook",
        |stage| {
            stage.row = |row| {
                row.position(Vec3::from(row.transform().translation) - Vec3::Z * 20.0)
                    .data([0.0, 0.0, 5.0, 0.0])
            };
            stage.set = |set| drop(set.hook(Hook::new(SHIFT, 10.0).unwrap()).uniforms([[0.0; 4], [2.0; 4]]));
        },
        |before, after| assert_alike(&before.0, &after.0),
    ),
    (
        "surface hook",
        |stage| {
            stage.material = Material { alpha_mode: AlphaMode::Cutout(0.5), ..unlit() };
            stage.row = |row| row.data([0.0, 1.0, 0.0, 0.0]);
            stage.set = |set| _ = set.hook(Hook::new(HOLE, 0.0).unwrap());
        },
        |before, after| {
            after.has([-0.5, -1.5], GREEN);
            after.has([-0.5, 1.5], [AMBIENT; 3]);
            [[0.5, -1.5], [0.5, 1.5]].into_iter().for_each(|point| after.has(point, before.at(OPEN)));
        },
    ),
];

#[test]
fn clips_edges_and_hooks() {
    check(SHAPING);
}

#[test]
fn a_line_that_runs_past_the_camera_keeps_its_width() {
    let camera = Camera::looking_at([0.0, 1.0, 6.0], [0.0, 1.0, 0.0]);
    on_each_tier(|rig| {
        let [past, short] = [1000.0, 5.0].map(|z| {
            let (mut scene, positions) = (dark(), vec![Vec3::new(1.0, 0.0, -50.0), Vec3::new(1.0, 0.0, z)]);
            let line = Mesh::new(MeshData { positions, lines: vec![[0, 1]], ..MeshData::default() }).unwrap();
            add(&mut scene, line, Material::default(), Instance::default());
            rig.live(&scene, &camera, SIZE)
        });
        assert!(count(&short, |pixel| pixel[0] > 0) > 40);
        assert_alike(&past, &short);
    });
}

#[test]
fn a_clip_box_that_just_holds_a_solid_leaves_it_whole() {
    let mut scene = Scene::new();
    add(&mut scene, Mesh::cube(), Material::default(), Instance::default().size(3.0));
    let camera = Camera::looking_at([4.0, 3.0, 6.0], [0.0; 3]);
    on_each_tier(|rig| {
        let [clipped, whole] = [vec![Clip::inside(scene.bounds())], Vec::new()].map(|clips| {
            scene.environment.clips = clips;
            rig.live(&scene, &camera, SIZE)
        });
        assert_alike(&clipped, &whole);
    });
}

#[test]
fn neither_a_dither_nor_the_scissor_is_an_edge() {
    with_rig(tiers()[2], |rig| {
        let mut stage = Stage::new();
        stage.row = |row| row.opacity(0.6);
        stage.set = |set| drop(set.edges(Edges { color: BLUE.into(), ..Edges::default() }));
        stage.camera.scissor = Some([48, 0, 48, 64]);
        let seen = stage.draw(rig, FeedKind::List);
        let inked = |x: std::ops::Range<u32>| {
            x.flat_map(|x| (16..24).map(move |y| (x, y)))
                .filter(|&(x, y)| pixel(&seen.0, x, y) == [0, 0, 255, 255])
                .count()
        };
        assert!(inked(40..52) == 0 && inked(68..76) == 0 && inked(52..57) >= 6);
    });
}
