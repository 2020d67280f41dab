//! Every look, from every feed, on both tiers.
//!
//! Three tiles of 2 m float 1 m above white ground, at x = −3, 0 and 3 and z = −1.5, and are seen from above. The
//! sun puts their shadows at z = 1.5.

mod blending;
mod light;
mod materials;
mod shaping;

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

/// Exports are also the same with and without culling.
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
