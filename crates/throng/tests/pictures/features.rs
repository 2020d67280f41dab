//! Every look, from every feed, on both tiers.
//!
//! Three tiles of 2 m float 1 m above white ground, at x = −3, 0 and 3 and z = −1.5, and are seen from above. The
//! sun puts their shadows at z = 1.5.

use std::f32::consts::{FRAC_PI_2, PI};

use throng::{
    AlphaMode, Bounds, Clip, ColorSpace, Edges, Facing, FeedKind, HeightFog, Hook, MeshData, Panorama,
    Picture, SetMut, Sky, TextureMap, glam::Affine2, prelude::*,
};

use crate::{feeds::place_by, rig::*, scenes::*};

const AMBIENT: f32 = 0.2;
const TILE: [f32; 2] = [0.3, -1.2];
const SHADOW: [f32; 2] = [0.3, 1.8];
const OPEN: [f32; 2] = [0.3, 3.5];

struct Stage {
    scene: Scene,
    camera: Camera,
    mesh: Mesh,
    material: Material,
    row: fn(Instance) -> Instance,
    set: fn(SetMut),
}

impl Stage {
    fn new() -> Self {
        let mut scene = dark();
        scene.environment.ambient = Ambient::uniform([AMBIENT; 3]);
        let direction = Vec3::new(0.0, -1.0, 3.0);
        scene.environment.sun =
            Some(Sun { direction, color: Vec3::ONE, intensity: 4.0, shadows: Shadows::Within(60.0) });
        add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(40.0));
        let material = Material::color([0.8, 0.4, 0.2]);
        Self { scene, camera: overhead(8.0), mesh: Mesh::plane(), material, row: |row| row, set: |_| {} }
    }

    fn lit_by(&mut self, light: Light) {
        (self.scene.environment.sun, self.scene.environment.lights) = (None, vec![light]);
    }

    fn blending(&mut self, alpha_mode: AlphaMode) {
        self.material = Material { alpha_mode, base_color: Vec4::new(0.8, 0.4, 0.2, 0.5), ..unlit() };
    }

    fn draw(mut self, rig: &mut Rig, feed: FeedKind) -> Seen {
        let model = self.scene.add_model(Model::new(self.mesh, self.material).unwrap());
        let rows = [-3.0, 0.0, 3.0].map(|x| (self.row)(Instance::at([x, 1.0, -1.5]).size(2.0)));
        let set = place_by(feed, rig, &mut self.scene, model, rows.into());
        (self.set)(self.scene.edit(set).unwrap());
        Seen(rig.live(&self.scene, &self.camera, SIZE))
    }
}

struct Seen(Picture);

impl Seen {
    /// The linear colour at a point of the ground plan.
    fn at(&self, [x, z]: [f32; 2]) -> Vec3 {
        linear(pixel(&self.0, (48.0 + 8.0 * x) as u32, (32.0 + 8.0 * z) as u32))
    }

    /// The mean over a square metre.
    fn around(&self, [x, z]: [f32; 2]) -> Vec3 {
        (0..64u8)
            .map(|n| self.at([x - 0.5 + f32::from(n % 8) / 8.0, z - 0.5 + f32::from(n / 8) / 8.0]))
            .sum::<Vec3>()
            / 64.0
    }

    #[track_caller]
    fn has(&self, point: [f32; 2], expected: impl Into<Vec3>) {
        let (found, expected) = (self.at(point), expected.into());
        assert!(found.abs_diff_eq(expected, 0.012), "at {point:?}: {found}, not {expected}");
    }
}

/// Red and clear on the left, green and opaque on the right.
fn halves() -> Option<TextureMap> {
    Some(texture(16, ColorSpace::Srgb, |x, _| if x < 8 { [255, 0, 0, 0] } else { [0, 255, 0, 255] }).into())
}

const RIGHT_HALF: [f32; 4] = [0.25, 1.0, 0.625, 0.0];

const SHIFT: &str = "fn vertex(vertex: Vertex, instance: Instance) -> Vertex {
    return Vertex(vertex.position + instance.data.xyz * instance.uniforms[1].x, vertex.normal, vertex.uv, vertex.color);
}";

const HOLE: &str = "fn surface(surface: Surface, instance: Instance) -> Surface {
    var holed = surface;
    holed.color = instance.data.rgb;
    holed.alpha = f32(surface.local.x < 0.0);
    return holed;
}";

/// A name, what is changed, and what must then hold between the picture before and the one after.
type Feature = (&'static str, fn(&mut Stage), fn(&Seen, &Seen));

const LIGHT: &[Feature] = &[
    (
        "point light",
        |stage| stage.lit_by(Light::point([0.0, 2.0, -3.0], 30.0).shadowed()),
        |_, after| {
            after.has([0.3, 1.0], [AMBIENT; 3]);
            assert!(after.at([3.0, 1.0]).y > AMBIENT + 0.08);
        },
    ),
    (
        "spot light",
        |stage| stage.lit_by(Light::spot([0.0, 2.0, -3.0], [0.0, 0.0, 1.0], 0.9, 30.0).shadowed()),
        |_, after| {
            after.has([0.3, 1.0], [AMBIENT; 3]);
            after.has([5.0, -3.5], [AMBIENT; 3]);
            assert!(after.at([2.6, 1.0]).y > AMBIENT + 0.08);
        },
    ),
    (
        "rectangle",
        |stage| stage.lit_by(Light::rectangle([0.0, 2.0, 1.0], [0.0, 2.0, -9.0], [2.0, 1.0], 20.0)),
        |_, after| {
            after.has(OPEN, [AMBIENT; 3]);
            assert!(after.at(TILE).x > 0.8 * AMBIENT + 0.2);
        },
    ),
    (
        "panorama",
        |stage| {
            let sky = Panorama::new([2, 2], &[[0.1, 0.5, 0.3]; 4]).unwrap();
            (stage.scene.environment.sun, stage.scene.environment.sky) = (None, Some(sky.into()));
        },
        |_, after| after.has(OPEN, [0.1, 0.5, 0.3]),
    ),
    (
        "atmosphere",
        |stage| stage.scene.environment.sky = Some(Sky::default()),
        |_, after| {
            let (sky, sun) = (after.at(SHADOW), after.at(OPEN) - after.at(SHADOW));
            assert!(sky.z > 1.3 * sky.x && sun.x > 1.3 * sun.z, "{sky} {sun}");
        },
    ),
    (
        "height fog",
        |stage| {
            stage.scene.environment.height_fog =
                Some(HeightFog { density: 1.0, height: 0.0, thickness: 1.0, color: Vec3::ZERO });
        },
        |before, after| {
            after.has(OPEN, before.at(OPEN) * (-1f32).exp());
            after.has(TILE, before.at(TILE) * (-(-1f32).exp()).exp());
        },
    ),
    (
        "aerial perspective",
        |stage| stage.scene.environment.aerial_perspective = Some(49.0),
        |before, after| {
            after.has(TILE, before.at(TILE) * Vec3::new(-0.6, -1.0, -1.75).exp());
        },
    ),
    (
        "ambient occlusion",
        |stage| {
            stage.row = |row| row.position(Vec3::from(row.transform().translation).with_y(0.5));
            (stage.scene.environment.sun, stage.scene.environment.ambient_occlusion) = (None, Some(1.5));
        },
        |_, after| {
            after.has(OPEN, [AMBIENT; 3]);
            assert!(after.at([1.5, -1.5]).y < 0.8 * AMBIENT);
        },
    ),
    (
        "contact shadows",
        |stage| {
            stage.row = |row| row.position(Vec3::from(row.transform().translation).with_y(0.3));
            stage.scene.environment.sun.as_mut().unwrap().shadows = Shadows::Off;
            stage.scene.environment.contact_shadows = Some(2.0);
        },
        |before, after| {
            after.has([0.3, -0.2], [AMBIENT; 3]);
            after.has(SHADOW, before.at(OPEN));
        },
    ),
    (
        "subsurface",
        |stage| {
            stage.lit_by(Light::spot([0.0, 9.0, -1.5], [0.0, 0.0, -1.5], 0.06, 150.0));
            stage.material = Material { subsurface: Vec3::new(0.4, 0.01, 0.01), ..Material::default() };
        },
        |_, after| {
            let (beside, within) = (after.at([0.6, -1.5]), after.at([0.0, -1.5]));
            assert!(
                beside.x > AMBIENT + 0.03 && (beside.y - AMBIENT).abs() < 0.01 && within.x < within.y,
                "{beside} {within}"
            );
        },
    ),
];

const MATERIALS: &[Feature] = &[
    (
        "emissive",
        |stage| stage.material.emissive = Vec3::new(0.0, 0.0, 0.5),
        |before, after| {
            after.has(TILE, before.at(TILE) + Vec3::Z * 0.5);
        },
    ),
    ("unlit", |stage| stage.material.unlit = true, |_, after| after.has(TILE, [0.8, 0.4, 0.2])),
    (
        "clear coat",
        |stage| {
            stage.lit_by(Light::distant([0.0, -1.0, 0.0], 1.0));
            stage.material = Material {
                clear_coat: 1.0,
                clear_coat_roughness: 0.3,
                roughness: 1.0,
                ..Material::color(BLACK)
            };
        },
        |_, after| after.has(TILE, [0.04 / (4.0 * PI * 0.3f32.powi(4)) + 0.08 * AMBIENT; 3]),
    ),
    (
        "matcap",
        |stage| {
            stage.mesh = Mesh::sphere(8);
            stage.material = Material { matcap: halves(), ..Material::default() };
        },
        |_, after| {
            after.has([-0.6, -1.5], RED);
            after.has([0.6, -1.5], GREEN);
        },
    ),
    (
        "wireframe",
        |stage| stage.material = Material { wireframe: true, line_width: 2.0, ..unlit() },
        |before, after| {
            after.has([0.0, -2.1], before.at(OPEN));
            [[1.0, -1.5], [0.0, -2.5], [0.0, -1.5]].into_iter().for_each(|point| after.has(point, [1.0; 3]));
        },
    ),
    (
        "texture transform",
        |stage| {
            let transform = Affine2::from_translation(Vec2::X * 0.5);
            stage.material =
                Material { base_color_map: halves().map(|map| TextureMap { transform, ..map }), ..unlit() };
        },
        |_, after| after.has([0.5, -1.5], RED),
    ),
    // The cell takes the left of the picture, and the map's own transform, which comes second, mirrors that.
    (
        "cell",
        |stage| {
            let transform = Affine2::from_scale_angle_translation(Vec2::new(-1.0, 1.0), 0.0, Vec2::X);
            let base_color_map = halves().map(|map| TextureMap { transform, ..map });
            stage.material = Material { base_color_map, alpha_mode: AlphaMode::Cutout(0.5), ..unlit() };
            stage.row = |row| {
                row.cell(if row.transform().translation.x == 0.0 {
                    [0.25, 1.0, 0.125, 0.0]
                } else {
                    RIGHT_HALF
                })
            };
        },
        |before, after| {
            for x in [-0.5, 0.5] {
                after.has([x, -1.5], GREEN);
                after.has([x, 1.5], [AMBIENT; 3]);
                after.has([3.0 + x, -1.5], before.at(OPEN));
                after.has([3.0 + x, 1.5], before.at(OPEN));
            }
        },
    ),
    (
        "lightmap",
        |stage| {
            (stage.scene.environment.sun, stage.scene.environment.ambient) = (None, Ambient::uniform(BLACK));
            stage.material = Material { lightmap: halves(), lightmap_strength: 2.0, ..Material::default() };
            stage.row = |row| row.region(RIGHT_HALF).cell([0.1, 0.1, 0.0, 0.0]).tint([1.0, 0.3, 1.0]);
        },
        |_, after| after.has([-0.5, -1.5], [0.0, 0.96 * 0.6, 0.0]),
    ),
    (
        "lines and points",
        |stage| {
            let positions =
                vec![Vec3::new(-0.5, 0.0, -0.25), Vec3::new(0.5, 0.0, -0.25), Vec3::new(0.0, 0.0, 0.25)];
            stage.mesh =
                Mesh::new(MeshData { positions, lines: vec![[0, 1], [2, 2]], ..MeshData::default() })
                    .unwrap();
            stage.material = Material { line_width: 2.0, point_size: 4.0, ..Material::color(RED) };
        },
        |_, after| assert_eq!(count(&after.0, |pixel| pixel == [255, 0, 0, 255]), 3 * (18 * 2 + 4 * 4)),
    ),
];

const BLENDING: &[Feature] = &[
    (
        "blend",
        |stage| {
            stage.blending(AlphaMode::Blend);
            stage.material.base_color.w = 0.9;
            let colors = vec![[1.0, 1.0, 1.0, 0.75]; 4];
            stage.mesh = Mesh::new(MeshData { colors, ..Mesh::plane().data().clone() }).unwrap();
            stage.row = |row| row.opacity(0.7);
            stage.set = |set| drop(set.opacity(0.8));
        },
        |before, after| {
            let alpha = 0.9 * 0.75 * 0.7 * 0.8;
            after.has(TILE, before.at(OPEN).lerp(Vec3::new(0.8, 0.4, 0.2), alpha));
            assert!(after.around(SHADOW).abs_diff_eq(before.at(OPEN).lerp(before.at(SHADOW), alpha), 0.015));
        },
    ),
    (
        "add",
        |stage| stage.blending(AlphaMode::Add),
        |before, after| {
            after.has(TILE, before.at(OPEN) + Vec3::new(0.4, 0.2, 0.1));
            after.has(SHADOW, before.at(OPEN));
        },
    ),
    (
        "multiply",
        |stage| stage.blending(AlphaMode::Multiply),
        |before, after| {
            after.has(TILE, before.at(OPEN) * Vec3::new(0.9, 0.7, 0.6));
        },
    ),
    (
        "screen",
        |stage| stage.blending(AlphaMode::Screen),
        |before, after| {
            after.has(TILE, 1.0 - (1.0 - before.at(OPEN)) * Vec3::new(0.6, 0.8, 0.9));
        },
    ),
    (
        "draw order",
        |stage| {
            stage.blending(AlphaMode::Add);
            let black = Material { alpha_mode: AlphaMode::Multiply, ..Material::color(BLACK) };
            add(&mut stage.scene, Mesh::plane(), black, Instance::at([0.0, 2.0, 0.0]).size(20.0));
            stage.set = |set| _ = set.draw_order(1);
        },
        |_, after| after.has(TILE, [0.4, 0.2, 0.1]),
    ),
    (
        "facing",
        |stage| {
            (stage.mesh, stage.material) = (Mesh::quad(), Material { base_color_map: halves(), ..unlit() });
            stage.row = |row| row.euler([0.0, 0.0, FRAC_PI_2]);
            stage.set = |set| _ = set.facing(Facing::Camera);
        },
        |_, after| {
            after.has([0.3, -2.0], GREEN);
            after.has([0.3, -1.0], RED);
        },
    ),
];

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

fn check(features: &[Feature]) {
    for settings in [tiers()[0], tiers()[2]] {
        with_rig(settings, |rig| {
            let before = Stage::new().draw(rig, FeedKind::List);
            for (name, change, holds) in features {
                println!("{name}");
                let [list, field, gpu] = [FeedKind::List, FeedKind::Field, FeedKind::Gpu].map(|feed| {
                    let mut stage = Stage::new();
                    change(&mut stage);
                    stage.draw(rig, feed)
                });
                holds(&before, &list);
                assert_same(&list.0, &field.0);
                assert_same(&list.0, &gpu.0);
            }
        });
    }
}

#[test]
fn lights_skies_and_air() {
    check(LIGHT);
}

#[test]
fn materials_cells_and_lightmaps() {
    check(MATERIALS);
}

#[test]
fn blend_modes_and_particles() {
    check(BLENDING);
}

#[test]
fn clips_edges_and_hooks() {
    check(SHAPING);
}

/// Exports are also the same with and without culling, and in any number of rounds.
#[test]
fn all_together_are_alike_on_every_tier() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let mut scene = jumble(2, 150);
    let hook = Hook::new(&[SHIFT, HOLE].join("\n"), 0.5).unwrap();
    let finished =
        Material { clear_coat: 1.0, subsurface: Vec3::splat(0.1), lightmap: halves(), ..Material::default() };
    for material in [
        Material { alpha_mode: AlphaMode::Cutout(0.5), ..finished.clone() },
        Material { alpha_mode: AlphaMode::Blend, base_color_map: halves(), ..finished },
        Material { wireframe: true, ..Material::default() },
    ] {
        let row = |_| {
            tumbled(rng, 8.0)
                .size(2.0)
                .opacity(0.8)
                .cell(RIGHT_HALF)
                .region(RIGHT_HALF)
                .data(vector(rng, 1.0).abs().extend(0.0))
        };
        let set = add(&mut scene, Mesh::sphere(8), material, Instances::from_iter((0..70).map(row)));
        let set = scene.edit(set).unwrap().hook(hook.clone()).facing(Facing::Upright);
        set.uniforms([[0.0; 4], [1.0; 4]]).unwrap().edges(Edges::default()).unwrap();
    }
    let environment = &mut scene.environment;
    (environment.sky, environment.height_fog) = (Some(Sky::default()), Some(HeightFog::default()));
    (environment.ambient_occlusion, environment.contact_shadows) = (Some(2.0), Some(1.0));
    environment.lights = vec![Light::point([0.0, 3.0, 9.0], 90.0).shadowed()];
    environment.clips = vec![Clip::plane([5.0, 0.0, 0.0], [-1.0, 0.2, 0.0])];
    let camera = Camera::looking_at([6.0, 7.0, 19.0], [0.0; 3]);
    let pictures = [tiers()[0], tiers()[1]]
        .map(|settings| with_rig(settings, |rig| rig.export(&scene, &camera, [192, 128])));
    assert_alike(&pictures[0], &pictures[1]);
    with_rig(Settings { culling: false, ..tiers()[0] }, |rig| {
        assert_same(&rig.export(&scene, &camera, [192, 128]), &pictures[0])
    });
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
