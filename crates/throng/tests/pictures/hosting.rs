//! The renderer inside somebody else's loop.

use throng::{
    RenderError, Sample, Tier,
    prelude::*,
    wgpu::{self, TextureFormat, TextureUsages},
};

use crate::{rig::*, scenes::*};

fn target(rig: &Rig, format: TextureFormat, usage: TextureUsages) -> wgpu::Texture {
    rig.gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 2,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

fn from_halves(rig: &mut Rig, target: &wgpu::Texture) -> throng::Picture {
    let halves: Vec<[u16; 4]> = bytemuck::pod_collect_to_vec(&rig.floats(target));
    let byte = |bits| throng_scene::packing::srgb_of(half::f16::from_bits(bits).to_f32());
    throng::Picture { size: SIZE, pixels: halves.into_iter().map(|pixel| pixel.map(byte)).collect() }
}

fn outside() -> Camera {
    Camera::looking_at([20.0, 9.0, 25.0], [0.0; 3])
}

#[test]
fn attachments_get_the_picture_that_storage_textures_get() {
    let scene = jumble(1, 50);
    on_each_tier(|rig| {
        let stored = rig.live(&scene, &outside(), SIZE);
        for format in [
            TextureFormat::Rgba8Unorm,
            TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Bgra8UnormSrgb,
            TextureFormat::Rgba16Float,
        ] {
            let target = target(rig, format, TextureUsages::RENDER_ATTACHMENT);
            rig.submit(|rig, encoder| {
                rig.renderer.render(encoder, &scene, &outside(), &mut rig.view, &target).unwrap()
            });
            let picture = match format {
                TextureFormat::Rgba16Float => from_halves(rig, &target),
                _ => rig.gpu.read(&target).unwrap(),
            };
            assert_alike(&picture, &stored);
        }
    });
}

#[test]
fn one_encoder_takes_several_scenes_and_edits_in_order() {
    let mut scenes = [dark(), dark()];
    let sets = scenes.each_mut().map(|scene| add(scene, Mesh::cube(), unlit(), Instance::default()));
    on_each_tier(|rig| {
        let shots = [(0, RED), (1, GREEN), (0, BLUE)].map(|shot| (shot, rig.gpu.target([8, 8]).unwrap()));
        rig.submit(|rig, encoder| {
            for ((which, tint), target) in &shots {
                scenes[*which].edit(sets[*which]).unwrap().tints([*tint]).unwrap();
                rig.renderer
                    .render(encoder, &scenes[*which], &overhead(2.0), &mut plain_view(), target)
                    .unwrap();
            }
        });
        shots
            .iter()
            .for_each(|((_, tint), target)| assert_color(middle(&rig.gpu.read(target).unwrap()), *tint));
    });
}

#[test]
fn an_encoder_that_is_never_submitted_loses_nothing() {
    on_each_tier(|rig| {
        let (scene, target) = (jumble(2, 90), rig.gpu.target(SIZE).unwrap());
        let mut encoder = rig.gpu.device.create_command_encoder(&Default::default());
        rig.renderer.render(&mut encoder, &scene, &outside(), &mut rig.view, &target).unwrap();
        drop(encoder);
        let after = rig.export(&scene, &outside(), SIZE);
        assert_same(&after, &with_rig(rig.settings, |rig| rig.export(&jumble(2, 90), &outside(), SIZE)));
    });
}

#[test]
fn wrong_calls_are_errors_after_which_the_renderer_goes_on() {
    let scene = jumble(3, 20);
    with_rig(tiers()[0], |rig| {
        let before = rig.export(&scene, &outside(), SIZE);
        let good = rig.gpu.target(SIZE).unwrap();
        let unfit = [
            (TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING),
            (TextureFormat::Rgba8Uint, TextureUsages::RENDER_ATTACHMENT),
        ];
        rig.submit(|rig, encoder| {
            for target in unfit.map(|(format, usage)| target(rig, format, usage)) {
                let refused = rig.renderer.render(encoder, &scene, &outside(), &mut rig.view, &target);
                assert!(matches!(refused, Err(RenderError::Target(_))));
            }
            let lost = Camera { position: DVec3::NAN, ..outside() };
            assert!(matches!(
                rig.renderer.render(encoder, &scene, &lost, &mut rig.view, &good),
                Err(RenderError::Scene(_))
            ));
            let third = Sample::all(4).nth(2).unwrap();
            assert_eq!(
                rig.renderer.export(encoder, &scene, &outside(), &mut rig.view, &good, third),
                Err(RenderError::SampleOrder)
            );
        });
        assert_same(&rig.export(&scene, &outside(), SIZE), &before);
    });
}

#[test]
fn the_tier_follows_the_device_and_cannot_be_forced_beyond_it() {
    let [plain, best] = [0, 1].map(|tier| Rig::new(tiers()[tier]).gpu);
    let new = |gpu: &throng::Gpu, settings| {
        Renderer::new(&gpu.device, &gpu.queue, settings).map(|renderer| renderer.tier())
    };
    assert_eq!([plain, best].map(|gpu| new(gpu, Settings::default())), [Ok(Tier::Portable), Ok(Tier::Fast)]);
    assert!(new(plain, tiers()[1]).unwrap_err().to_string().contains("SHADER_INT64"));
    assert!(matches!(
        new(plain, Settings { shadow_resolution: 0, ..Settings::default() }),
        Err(RenderError::Setting(_))
    ));
}

#[test]
fn statistics_count_the_scene_and_time_the_passes() {
    let scene = jumble(4, 80);
    let mut rig = Rig::new(Settings { timing: true, ..tiers()[1] });
    rig.live(&scene, &outside(), SIZE);
    let stats = rig.stats();
    assert_eq!((stats.models, stats.instances), (5, 115));
    assert!(stats.drawn > 20 && stats.culled > 0, "{stats:?}");
    assert!(stats.triangles > 0 && stats.shadow_triangles > 0 && stats.held_bytes > 0);
    for pass in ["cull instances", "compute raster", "hardware raster", "shade"] {
        assert!(stats.passes.iter().any(|(name, time)| *name == pass && !time.is_zero()), "{stats:?}");
    }
}

#[test]
fn renderers_and_scenes_can_move_between_threads() {
    let (mut rig, scene) = (Rig::new(tiers()[0]), dark());
    let drawn = std::thread::spawn(move || rig.live(&scene, &outside(), [1, 1]));
    assert_color(middle(&drawn.join().unwrap()), BLACK);
}

#[test]
fn a_windows_usual_format_can_be_read() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::default().tint([1.0, 0.5, 0.0]));
    with_rig(tiers()[0], |rig| {
        let target =
            rig.gpu.texture([1; 2], TextureFormat::Bgra8UnormSrgb, TextureUsages::RENDER_ATTACHMENT).unwrap();
        rig.export_into(&target, &scene, &overhead(0.5), throng::Sample::all(1));
        assert_color(middle(&rig.gpu.read(&target).unwrap()), [1.0, 0.5, 0.0]);
    });
}
