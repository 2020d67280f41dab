use throng::{AlphaMode, ColorSpace, TextureMap, Wrap, glam::Affine2, prelude::*};

use crate::{rig::*, scenes::*};

fn square(mesh: Mesh, material: Material) -> Scene {
    let mut scene = dark();
    add(&mut scene, mesh, material, Instance::default());
    scene
}

fn showing(map: TextureMap) -> Material {
    Material { base_color_map: Some(map), ..unlit() }
}

/// Red, green in the top row; blue, black below.
fn quarters() -> TextureMap {
    let colors = [RED, GREEN, BLUE, BLACK].map(|color| color.map(srgb));
    let texel = |x, y| {
        let [r, g, b] = colors[(y * 2 + x) as usize];
        [r, g, b, 255]
    };
    TextureMap { pixelated: true, ..texture(2, ColorSpace::Srgb, texel).into() }
}

#[test]
fn each_axis_wraps_in_its_own_way() {
    let transform = Affine2::from_scale_angle_translation(Vec2::splat(3.0), 0.0, Vec2::splat(-1.0));
    let texels = |wrap| match wrap {
        Wrap::Repeat => [0, 1, 0, 1, 0, 1],
        Wrap::Clamp => [0, 0, 0, 1, 1, 1],
        Wrap::Mirror => [1, 0, 0, 1, 1, 0],
    };
    for wrap in [[Wrap::Repeat, Wrap::Clamp], [Wrap::Clamp, Wrap::Mirror], [Wrap::Mirror, Wrap::Repeat]] {
        let scene = square(Mesh::plane(), showing(TextureMap { wrap, transform, ..quarters() }));
        on_each_tier(|rig| {
            for (at, &found) in rig.export(&scene, &overhead(1.0), [24, 24]).pixels.iter().enumerate() {
                let texel = texels(wrap[1])[at / 24 / 4] * 2 + texels(wrap[0])[at % 24 / 4];
                assert_color(found, [RED, GREEN, BLUE, BLACK][texel]);
            }
        });
    }
}

#[test]
fn texels_blend_across_a_repeating_edge_and_not_across_a_clamped_one() {
    for (wrap, expected) in [(Wrap::Repeat, [0.75, 0.25, 0.0]), (Wrap::Clamp, RED)] {
        let scene = square(
            Mesh::plane(),
            showing(TextureMap { wrap: [wrap, Wrap::Clamp], pixelated: false, ..quarters() }),
        );
        on_each_tier(|rig| assert_color(rig.export(&scene, &overhead(1.0), [4, 4]).pixels[0], expected));
    }
}

#[test]
fn a_map_can_use_the_second_set_of_coordinates() {
    let mut data = Mesh::plane().data().clone();
    data.uvs[1] = data.uvs[0].iter().map(|uv| 1.0 - *uv).collect();
    let scene = square(Mesh::new(data).unwrap(), showing(TextureMap { uv_set: 1, ..quarters() }));
    on_each_tier(|rig| assert_color(pixel(&rig.export(&scene, &overhead(1.0), [8, 8]), 7, 0), BLUE));
}

#[test]
fn a_distant_checkerboard_is_an_even_grey() {
    for side in [256, 100] {
        let checks = texture(side, ColorSpace::Srgb, |x, y| [((x + y) % 2 * 255) as u8; 4]);
        let scene = square(Mesh::plane(), showing(checks.into()));
        on_each_tier(|rig| {
            rig.export(&scene, &overhead(1.0), [13, 13])
                .pixels
                .iter()
                .for_each(|&found| assert_color(found, [0.5; 3]))
        });
    }
}

#[test]
fn a_map_gives_what_the_same_factor_gives() {
    let even = |space, texel: [u8; 4]| Some(texture(4, space, |_, _| texel).into());
    let plain = Material { metallic: 1.0, roughness: 1.0, ..Material::color([0.8, 0.5, 0.2]) };
    let grey = even(ColorSpace::Srgb, [srgb(0.25); 4]);
    let pairs = [
        (
            Material { metallic_roughness_map: even(ColorSpace::Linear, [0, 102, 51, 255]), ..plain.clone() },
            Material { roughness: 0.4, metallic: 0.2, ..plain.clone() },
        ),
        (
            Material { emissive: Vec3::ONE, emissive_map: grey.clone(), ..plain.clone() },
            Material { emissive: Vec3::splat(0.25), ..plain.clone() },
        ),
        (Material { base_color_map: grey, ..Material::default() }, Material::color([0.25; 3])),
    ];
    on_each_tier(|rig| {
        for (mapped, factored) in pairs.clone() {
            let [mapped, factored] = [mapped, factored].map(|material| {
                let mut scene = square(Mesh::sphere(16), material);
                scene.environment = Default::default();
                rig.export(&scene, &overhead(1.0), [32, 32])
            });
            assert_alike(&mapped, &factored);
        }
    });
}

#[test]
fn occlusion_dims_ambient_light_by_its_strength() {
    let occlusion_map = Some(texture(1, ColorSpace::Linear, |_, _| [51, 255, 255, 255]).into());
    let mut scene =
        square(Mesh::plane(), Material { occlusion_map, occlusion_strength: 0.5, ..Material::default() });
    scene.environment.ambient = Ambient::uniform([1.0; 3]);
    on_each_tier(|rig| assert_color(middle(&rig.export(&scene, &overhead(1.0), [4, 4])), [0.6; 3]));
}

#[test]
fn a_normal_map_tilts_right_and_up_with_or_without_tangents() {
    let normal_map = Some(texture(1, ColorSpace::Linear, |_, _| [189, 173, 230, 255]).into());
    let slope = Vec3::new(189.0, 173.0, 230.0) / 127.5 - 1.0;
    let (mut with_tangents, mut tilted) = (Mesh::plane().data().clone(), Mesh::plane().data().clone());
    with_tangents.tangents = vec![[1.0, 0.0, 0.0, 1.0]; 4];
    // The top of the texture is towards −z.
    tilted.normals = vec![Vec3::new(slope.x, slope.z, -slope.y); 4];
    let mapped = Material { normal_map, ..Material::default() };
    let scenes = [
        (tilted, Material::default()),
        (with_tangents, mapped.clone()),
        (Mesh::plane().data().clone(), mapped),
    ];
    let scenes = scenes.map(|(data, material)| {
        let mut scene = square(Mesh::new(data).unwrap(), material);
        scene.environment.sun = Some(Sun { shadows: Shadows::Off, ..Sun::default() });
        scene
    });
    on_each_tier(|rig| {
        let [tilted, given, derived] =
            scenes.each_ref().map(|scene| middle(&rig.export(scene, &overhead(1.0), [4, 4])));
        assert!(
            tilted[0] > 50 && distance(given, tilted) <= 1 && distance(derived, tilted) <= 1,
            "{tilted:?} {given:?} {derived:?}"
        );
    });
}

#[test]
fn a_cut_out_has_holes_where_the_product_of_its_alphas_is_below_the_cut_off() {
    let ramp = texture(16, ColorSpace::Srgb, |x, _| [255, 0, 0, (x * 17) as u8]);
    let mut data = Mesh::plane().data().clone();
    data.colors = vec![[1.0, 1.0, 1.0, 0.5]; 4];
    let material = Material {
        alpha_mode: AlphaMode::Cutout(0.2),
        base_color: Vec4::new(1.0, 1.0, 1.0, 0.8),
        ..showing(ramp.into())
    };
    let mut scene = square(Mesh::new(data).unwrap(), material);
    add(&mut scene, Mesh::plane(), unlit(), Instance::at([0.0, -1.0, 0.0]).tint(BLUE));
    on_each_tier(|rig| {
        for (at, &found) in rig.export(&scene, &overhead(1.0), [16, 16]).pixels.iter().enumerate() {
            assert_color(found, if at % 16 < 8 { BLUE } else { RED });
        }
    });
}

#[test]
fn a_thousand_textures_work_at_default_limits_and_survive_the_atlas_growing() {
    let color = |number: u32| [(number % 32 * 8) as u8, (number / 32 * 8) as u8, 77, 255];
    on_each_tier(|rig| {
        let mut scene = dark();
        for numbers in [0..10, 10..1024] {
            for number in numbers.clone() {
                let picture =
                    texture(if number == 500 { 2100 } else { 1 + number % 70 }, ColorSpace::Srgb, |_, _| {
                        color(number)
                    });
                let at = Vec3::new((number % 32) as f32 - 15.5, 0.0, (number / 32) as f32 - 15.5);
                add(&mut scene, Mesh::plane(), showing(picture.into()), Instance::at(at));
            }
            let picture = rig.export(&scene, &overhead(32.0), [32, 32]);
            assert!(
                (0..numbers.end).all(|number| distance(picture.pixels[number as usize], color(number)) <= 1)
            );
        }
    });
}

#[test]
fn distant_cut_outs_keep_their_coverage() {
    let dots = texture(64, ColorSpace::Srgb, |x, y| {
        [255, 255, 255, if x % 32 < 16 && y % 32 < 16 { 255 } else { 0 }]
    });
    let rng = &mut fastrand::Rng::with_seed(1);
    let cell = |at: u32| Vec3::new((at % 200) as f32 - 99.5, 0.0, (at / 200) as f32 - 99.5);
    let rows: Instances = (0..40_000)
        .map(|at| Instance::at(cell(at)).yaw(rng.u8(..4) as f32 * std::f32::consts::FRAC_PI_2))
        .collect();
    let mut scene = dark();
    add(
        &mut scene,
        Mesh::plane(),
        Material { alpha_mode: AlphaMode::Cutout(0.5), ..showing(dots.into()) },
        rows,
    );
    on_each_tier(|rig| {
        let covered = count(&rig.export(&scene, &overhead(197.0), [131, 131]), |pixel| pixel[0] > 0);
        assert!((covered as f32 / (131.0 * 131.0) - 0.25).abs() < 0.015, "{covered}");
    });
}

#[test]
fn a_long_thin_texture_takes_little_memory() {
    let ramp = throng::Texture::new([8000, 1], ColorSpace::Srgb, [0, 255, 0, 255].repeat(8000)).unwrap();
    let mut rig = Rig::new(tiers()[0]);
    assert_color(
        middle(&rig.live(&square(Mesh::plane(), showing(ramp.into())), &overhead(1.0), [4, 4])),
        GREEN,
    );
    assert!(rig.stats().held_bytes < 4 << 20);
}
