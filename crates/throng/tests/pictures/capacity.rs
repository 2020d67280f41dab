//! More than one list, page or dispatch holds.

use fastrand::Rng;
use throng::{Error, RenderError, prelude::*, wgpu};

use crate::{rig::*, scenes::*};

#[test]
fn small_lists_and_pages_take_many_rounds_and_change_no_pixel() {
    let mut scene = jumble(1, 2500);
    add(
        &mut scene,
        Mesh::sphere(90),
        Material::default(),
        [Instance::default().size(9.0), Instance::at([9.0; 3]).size(5.0)],
    );
    on_each_tier(|rig| {
        with_rig(Settings { scratch_bytes: 48 << 10, page_bytes: 64 << 10, ..rig.settings }, |small| {
            for eye in [[20.0, 9.0, 25.0], [-14.0, 2.0, 3.0]] {
                let camera = Camera::looking_at(eye, [0.0; 3]);
                assert_same(&small.export(&scene, &camera, SIZE), &rig.export(&scene, &camera, SIZE));
                assert!(rig.stats().rounds == 1 && small.stats().rounds > 8, "{:?}", small.stats());
                assert_alike(&small.live(&scene, &camera, SIZE), &rig.live(&scene, &camera, SIZE));
            }
        });
    });
}

#[test]
fn lists_of_no_size_still_draw_a_whole_frame() {
    let (scene, camera) = (jumble(2, 16), Camera::looking_at([20.0, 9.0, 25.0], [0.0; 3]));
    on_each_tier(|rig| {
        let starved =
            with_rig(Settings { scratch_bytes: 0, ..rig.settings }, |rig| rig.export(&scene, &camera, SIZE));
        assert_same(&starved, &rig.export(&scene, &camera, SIZE));
    });
}

/// 4.3 million matrices are 206 MB, where a default binding holds 134.
#[test]
fn more_rows_than_one_binding_holds_are_drawn_whole() {
    const COUNT: usize = 4_300_000;
    let marks: Vec<usize> = (0..64).map(|mark| mark * (COUNT - 1) / 63).collect();
    let mut matrices = vec![Mat4::from_scale(Vec3::ZERO); COUNT];
    let mut scene = dark();
    let set = add(&mut scene, Mesh::plane(), unlit(), Instance::default());
    for (x, &row) in marks.iter().enumerate() {
        matrices[row] = Mat4::from_translation(Vec3::X * (x as f32 - 31.5));
    }
    with_rig(tiers()[0], |rig| {
        // Rows that replace others count as moving, and are culled one by one.
        rig.live(&scene, &overhead(1.0), [64, 1]);
        scene.edit(set).unwrap().instances(Instances::from_matrices(matrices)).unwrap();
        assert_eq!(count(&rig.live(&scene, &overhead(1.0), [64, 1]), |pixel| pixel[0] == 255), 64);
        assert!(rig.stats().uploaded_bytes > 200_000_000);
    });
}

#[test]
fn draw_calls_do_not_grow_with_instances_or_meshes() {
    let calls = |rig: &mut Rig, meshes: u32, rows: usize| {
        let rng = &mut Rng::with_seed(3);
        let mut scene = Scene::new();
        scene.environment.sun = Some(Sun { shadows: Shadows::Off, ..Sun::default() });
        for sides in 40..40 + meshes {
            add(
                &mut scene,
                Mesh::cylinder(sides),
                Material::default(),
                (0..rows).map(|_| tumbled(rng, 9.0)).collect::<Instances>(),
            );
        }
        rig.view = plain_view();
        rig.live(&scene, &Camera::looking_at([0.0, 0.0, 40.0], [0.0; 3]), SIZE);
        rig.stats().draw_calls
    };
    on_each_tier(|rig| assert_eq!(calls(rig, 1, 1), calls(rig, 60, 50)));
}

#[test]
fn a_picture_too_large_even_for_tiles_is_an_error() {
    let gpu = Rig::new(tiers()[0]).gpu.clone();
    let mut headless = throng::Headless::on(gpu, tiers()[0]).unwrap();
    let mut render = |size| headless.render(&dark(), &Camera::default(), size);
    assert!(matches!(render([0, 4]), Err(Error::Size { .. })));
    assert!(matches!(render([131_073, 4]), Err(Error::Size { most: 131_072, .. })));
    assert!(matches!(render([131_072; 2]), Err(Error::Render(RenderError::TooManyPixels { .. }))));
    assert_color(middle(&render([3, 3]).unwrap()), BLACK);
}

#[test]
fn a_device_with_the_least_limits_gives_the_same_picture() {
    let required_limits = wgpu::Limits {
        max_buffer_size: 1 << 20,
        max_storage_buffer_binding_size: 1 << 20,
        max_texture_dimension_2d: 1024,
        max_compute_invocations_per_workgroup: 128,
        ..Default::default()
    };
    let gpu =
        open(|adapter| wgpu::DeviceDescriptor { required_limits, ..throng::device_descriptor(adapter) });
    let gpu = &*Box::leak(Box::new(gpu));

    let (rng, mut scene) = (&mut Rng::with_seed(4), jumble(1, 500));
    let grit: Instances = (0..40_000).map(|_| tumbled(rng, 12.0).size(0.1)).collect();
    add(&mut scene, Mesh::cube(), Material::default(), grit);
    let stripes = texture(700, throng::ColorSpace::Srgb, |x, y| [x as u8, (y / 3) as u8, 99, 255]);
    let striped = Material { base_color_map: Some(stripes.into()), ..Material::default() };
    add(&mut scene, Mesh::sphere(200), striped, Instance::at([9.0; 3]).size(7.0));
    let camera = Camera::looking_at([20.0, 9.0, 25.0], [0.0; 3]);
    for settings in [tiers()[0], tiers()[2]] {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings).unwrap();
        let mut least = Rig { settings, gpu, renderer, view: plain_view() };
        assert_same(
            &least.export(&scene, &camera, SIZE),
            &with_rig(settings, |rig| rig.export(&scene, &camera, SIZE)),
        );
        assert!(least.stats().rounds > 5, "{:?}", least.stats());
    }
}
