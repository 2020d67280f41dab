//! The order and the colour of what blends, and how it meets the rest.

use fastrand::Rng;
use throng::{AlphaMode, DepthOrder, Outline, Placing, Region, Target, prelude::*, wgpu};

use crate::{rig::*, scenes::*};

fn glass(alpha: f32) -> Material {
    Material {
        alpha_mode: AlphaMode::Blend,
        double_sided: true,
        base_color: Vec3::ONE.extend(alpha),
        ..unlit()
    }
}

fn pane(height: f32, color: impl Into<Vec3>) -> Instance {
    Instance::at([0.0, height, 0.0]).size(4.0).tint(color)
}

#[test]
fn three_layers_have_their_colour_from_either_side_however_they_are_placed() {
    let panes = [pane(0.0, GREEN), pane(1.0, RED), pane(-1.0, BLUE)];
    let (mut one_set, mut three_sets, mut one_mesh) = (dark(), dark(), dark());
    add(&mut one_set, Mesh::plane(), glass(0.5), panes);
    panes.into_iter().for_each(|pane| _ = add(&mut three_sets, Mesh::plane(), glass(0.5), pane));
    let mut data = throng::MeshData::default();
    for pane in panes {
        let (own, first) =
            (Mesh::plane().transformed(pane.transform()).unwrap(), data.positions.len() as u32);
        data.triangles.extend(own.data().triangles.iter().map(|triangle| triangle.map(|at| first + at)));
        data.positions.extend(&own.data().positions);
        data.colors.extend([pane.color().extend(1.0).to_array(); 4]);
    }
    add(&mut one_mesh, Mesh::new(data).unwrap(), glass(0.5), Instance::default());
    on_each_tier(|rig| {
        for scene in [&one_set, &three_sets, &one_mesh] {
            for (height, expected) in [(9.0, [0.5, 0.25, 0.125]), (-9.0, [0.125, 0.25, 0.5])] {
                let camera = Camera::looking_at([0.0, height, 1.0], [0.0; 3]).with_tonemap(Tonemap::None);
                assert_color(middle(&rig.live(scene, &camera, SIZE)), expected);
            }
        }
    });
}

/// Sheets of whole pixels, from one to many, in shuffled depths, three sets and three modes, over an opaque board.
#[test]
fn thousands_of_layers_come_out_as_on_the_cpu() {
    let rng = &mut Rng::with_seed(7);
    let mut heights: Vec<f32> = (0..3000u16).map(|n| f32::from(n) / 100.0).collect();
    rng.shuffle(&mut heights);
    let sheets: Vec<_> = heights
        .iter()
        .map(|&height| {
            let side = [1, 1, 2, 7][rng.usize(..4)];
            (
                height,
                [rng.usize(..=32 - side), rng.usize(..=32 - side)],
                side,
                vector(rng, 0.5) + 0.5,
                0.1 + 0.5 * rng.f32(),
                rng.usize(..3),
            )
        })
        .collect();
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::at([8.0, 14.995, 0.0]).scale([16.0, 1.0, 32.0]));
    for (mode, alpha_mode) in
        [AlphaMode::Blend, AlphaMode::Multiply, AlphaMode::Screen].into_iter().enumerate()
    {
        let rows =
            sheets.iter().filter(|sheet| sheet.5 == mode).map(|&(height, [x, y], side, tint, opacity, _)| {
                // A little aside, so that no diagonal runs through a pixel's centre.
                let middle = |first: usize| first as f32 + side as f32 / 2.0 - 16.0;
                Instance::at([middle(x) + 0.1, height, middle(y) + 0.2])
                    .size(side as f32)
                    .tint(tint)
                    .opacity(opacity)
            });
        add(&mut scene, Mesh::plane(), Material { alpha_mode, ..unlit() }, Instances::from_iter(rows));
    }
    let mut expected: Vec<Vec3> = (0..1024).map(|at| Vec3::splat(f32::from(at % 32 >= 16))).collect();
    let mut sorted = sheets.clone();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (height, [left, top], side, tint, alpha, mode) in sorted {
        for (x, y) in (0..side * side)
            .map(|at| (left + at % side, top + at / side))
            .filter(|&(x, _)| x < 16 || height > 14.995)
        {
            let behind = expected[y * 32 + x];
            expected[y * 32 + x] =
                behind.lerp([tint, behind * tint, behind + tint * (1.0 - behind)][mode], alpha);
        }
    }
    on_each_tier(|rig| {
        let picture = rig.live(&scene, &overhead(32.0), [32; 2]);
        picture.pixels.iter().zip(&expected).for_each(|(&pixel, &expected)| assert_color(pixel, expected));
        assert_same(&picture, &rig.export(&scene, &overhead(32.0), [32; 2]));
    });
}

#[test]
fn at_equal_depths_the_later_placed_lies_on_top_and_on_an_opaque_surface() {
    let mut scene = dark();
    add(&mut scene, Mesh::cube(), unlit(), pane(-2.0, RED));
    add(
        &mut scene,
        Mesh::plane(),
        glass(1.0),
        Instances::from_iter((0..300).map(|n| pane(0.0, if n < 299 { RED } else { GREEN }))),
    );
    add(&mut scene, Mesh::plane(), glass(0.5), pane(0.0, BLUE));
    let camera = Camera::looking_at([3.0, 6.0, 4.0], [0.0; 3]).with_tonemap(Tonemap::None);
    on_each_tier(|rig| assert_color(middle(&rig.live(&scene, &camera, SIZE)), [0.0, 0.5, 0.5]));
}

#[test]
fn nothing_is_lost_when_the_sort_takes_several_rounds() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), glass(0.5), Grid::new([64, 64], 1.0).rows_for(&Model::default()).unwrap());
    with_rig(Settings { scratch_bytes: 1 << 16, ..tiers()[0] }, |rig| {
        let picture = rig.live(&scene, &overhead(64.0), [64; 2]);
        assert!(rig.stats().rounds > 4);
        picture.pixels.iter().for_each(|&pixel| assert_color(pixel, [0.5; 3]));
    });
}

#[test]
fn the_shadows_of_stacked_layers_multiply() {
    let mut scene = dark();
    scene.environment.sun =
        Some(Sun { direction: Vec3::new(0.0, -1.0, 1.0), color: Vec3::ONE, ..Sun::default() });
    add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(20.0));
    // Only every so many rows are layers.
    let rows = |layers: u8, apart: u8| {
        let row = |n: u8| Instance::at([0.0, 6.0, -6.0]).size(5.0 * f32::from(n.is_multiple_of(apart)));
        Instances::from_iter((0..layers * apart).map(row))
    };
    let set = add(&mut scene, Mesh::plane(), glass(0.4), rows(0, 1));
    let mut check = |rig: &mut Rig, apart| {
        let [open, lights @ ..] = [0, 1, 2, 3].map(|layers| {
            scene.edit(set).unwrap().instances(rows(layers, apart)).unwrap();
            rig.live(&scene, &overhead(4.0), [32; 2]).pixels.iter().map(|&pixel| linear(pixel).y).sum::<f32>()
        });
        assert!(
            Vec3::from(lights).abs_diff_eq(Vec3::new(0.6, 0.36, 0.216) * open, 0.02 * open),
            "{lights:?} of {open}"
        );
    };
    on_each_tier(|rig| [1, 8, 40].into_iter().for_each(|apart| check(rig, apart)));
}

#[test]
fn a_clear_background_takes_the_layers_alpha() {
    let mut scene = dark();
    scene.environment.background = Vec4::ZERO;
    add(&mut scene, Mesh::plane(), glass(0.5), [pane(0.0, RED), pane(1.0, RED)]);
    with_rig(tiers()[2], |rig| {
        assert!(distance(middle(&rig.sampled(&scene, &overhead(1.0), [4, 4], 2)), [255, 0, 0, 191]) <= 1)
    });
}

#[test]
fn what_blends_is_picked_and_outlined_unless_it_is_nearly_clear() {
    let mut scene = dark();
    scene.environment.highlight.outline = Some(Outline { color: GREEN.into(), width: 2 });
    add(&mut scene, Mesh::plane(), unlit(), pane(-1.0, BLUE).size(40.0));
    let set = add(
        &mut scene,
        Mesh::plane(),
        glass(0.5),
        [pane(1.0, RED), pane(2.0, RED).opacity(0.01), pane(0.0, RED)],
    );
    let id = scene.id_at(set, 0).unwrap();
    scene.highlight(id, true).unwrap();
    on_each_tier(|rig| {
        let picks = [[60, 40], [70, 40]].map(|pixel| rig.view.pick(Region::Pixel(pixel)));
        let picture = rig.live(&scene, &overhead(8.0), SIZE);
        let [on, beside] = picks.map(|pick| pick.ready().unwrap().hits(&scene)[0]);
        assert!(on.id == id && on.position.abs_diff_eq(DVec3::new(1.5625, 1.0, 1.0625), 1e-3), "{on:?}");
        assert_ne!(beside.id, id);
        assert_color(pixel(&picture, 65, 32), GREEN);
    });
}

#[test]
fn the_hosts_contents_hide_the_layers_behind_them_and_show_through_the_rest() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), glass(0.5), [pane(10.0, RED), pane(-10.0, GREEN)]);
    with_rig(tiers()[0], |rig| {
        use wgpu::{TextureFormat::*, TextureUsages as Usages};
        let device = &rig.gpu.device;
        let like = rig.gpu.target([8, 8]).unwrap();
        let texture = |format, usage| {
            let (size, dimension, usage) = (like.size(), like.dimension(), Usages::RENDER_ATTACHMENT | usage);
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension,
                format,
                usage,
                view_formats: &[],
            })
        };
        let (color, depth) = (
            texture(Rgba8UnormSrgb, Usages::COPY_SRC),
            texture(Depth24PlusStencil8, Usages::TEXTURE_BINDING),
        );
        rig.submit(|rig, encoder| {
            let [color_view, depth_view] =
                [&color, &depth].map(|texture| texture.create_view(&Default::default()));
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), ..Default::default() };
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.5), ..Default::default() });
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &color_view,
                    depth_slice: None,
                    resolve_target: None,
                    ops,
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth_view,
                    depth_ops,
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            let mut over = |depth| {
                let target = Target::new(&color).depth(depth, DepthOrder::Standard).over_contents();
                rig.renderer.render(encoder, &scene, &overhead(1.0), &mut rig.view, target)
            };
            let unreadable = texture(Depth32Float, Usages::empty());
            assert!(over(&unreadable).unwrap_err().to_string().contains("TEXTURE_BINDING"));
            over(&depth).unwrap();
        });
        assert_color(middle(&rig.gpu.read(&color).unwrap()), [0.5, 0.0, 0.5]);
    });
}

#[test]
fn glass_dims_a_bright_sky_as_it_does_a_bright_wall() {
    let mut scene = dark();
    scene.environment.sky = Some(throng::Panorama::new([2, 1], &[[8.0; 3]; 2]).unwrap().into());
    add(&mut scene, Mesh::plane(), unlit(), Instance::at([2.0, -1.0, 0.0]).size(4.0).tint([8.0; 3]));
    add(&mut scene, Mesh::plane(), glass(0.9), pane(0.0, BLACK));
    let picture =
        with_rig(tiers()[2], |rig| rig.live(&scene, &overhead(2.0).with_tonemap(Tonemap::Neutral), [8, 8]));
    assert!(distance(pixel(&picture, 1, 4), pixel(&picture, 6, 4)) <= 1);
}
