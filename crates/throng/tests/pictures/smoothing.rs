//! Anti-aliasing and motion blur.

use throng::{AntiAliasing, Headless, Picture, prelude::*};
use throng_bench::Likeness;

use crate::{feeds::fed, picking::hits, poses::arm, rig::*, scenes::*};

const WIDE: [u32; 2] = [192, 128];

fn flip(picture: &Picture, reference: &Picture) -> f32 {
    Likeness::of(picture, reference, Vec3::ZERO).flip
}

#[test]
fn live_frames_converge_on_an_export_dithers_included() {
    let mut scene = jumble(4, 200);
    scene.environment.sun = Some(Sun { shadows: Shadows::Within(40.0), ..Sun::default() });
    let veiled = add(
        &mut scene,
        Mesh::sphere(16),
        Material::color(RED),
        Instance::at([2.0, 2.0, 9.0]).size(5.0).opacity(0.5),
    );
    let camera = |step: u8| Camera::looking_at([6.0 + 0.03 * f64::from(step), 7.0, 19.0], [0.0; 3]);
    with_rig(tiers()[2], |rig| {
        let reference = rig.sampled(&scene, &camera(0), WIDE, 64);
        let off = flip(&rig.live(&scene, &camera(0), WIDE), &reference);
        rig.view = View::new();
        let moving = flip(
            &(0..24).rev().map(|step| rig.live(&scene, &camera(step), WIDE)).last().unwrap(),
            &reference,
        );
        let rested = (0..60).map(|_| rig.live(&scene, &camera(0), WIDE)).last().unwrap();
        let resting = flip(&rested, &reference);
        let worst = rested.pixels.iter().zip(&reference.pixels).map(|(&a, &b)| distance(a, b)).max().unwrap();
        println!("off {off}, moving {moving}, resting {resting}, worst {worst}");
        assert!(resting < 0.03_f32.min(0.5 * off) && moving < 0.06 && worst < 64);
        // A long rest does not hold back what changes after it.
        scene.edit(veiled).unwrap().opacity(0.0).unwrap();
        let after = (0..6).map(|_| rig.live(&scene, &camera(0), WIDE)).last().unwrap();
        assert!(flip(&after, &rig.sampled(&scene, &camera(0), WIDE, 16)) < off);
    });
}

#[test]
fn the_spatial_option_softens_edges_within_one_frame() {
    let mut scene = dark();
    add(
        &mut scene,
        Mesh::plane(),
        unlit(),
        [0.1, 0.45, 0.8].map(|yaw| Instance::at([10.0 * yaw - 4.5, 0.0, 0.0]).yaw(yaw).size(2.4)),
    );
    with_rig(tiers()[2], |rig| {
        let reference = rig.sampled(&scene, &overhead(8.0), WIDE, 64);
        let [off, spatial] = [AntiAliasing::Off, AntiAliasing::Spatial].map(|kind| {
            rig.view = View::with(kind);
            let picture = rig.live(&scene, &overhead(8.0), WIDE);
            assert_same(&picture, &rig.live(&scene, &overhead(8.0), WIDE));
            picture
                .pixels
                .iter()
                .zip(&reference.pixels)
                .map(|(&a, &b)| (linear(a).y - linear(b).y).powi(2))
                .sum::<f32>()
        });
        assert!(spatial < 0.5 * off, "{spatial} for {off}");
    });
}

#[test]
fn a_fast_mover_leaves_no_trail_even_on_a_busy_ground_and_a_cut_leaves_nothing() {
    let mut scene = dark();
    let checks =
        texture(
            64,
            throng::ColorSpace::Srgb,
            |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
        );
    add(
        &mut scene,
        Mesh::plane(),
        Material { base_color_map: Some(checks.into()), ..unlit() },
        Instance::default().size(16.0),
    );
    let set = add(&mut scene, Mesh::plane(), unlit(), Instance::default());
    on_each_tier(|rig| {
        rig.view = View::new();
        for step in 0..14u8 {
            let x = f32::from(step.saturating_sub(8)) * 1.7 - 4.0;
            scene.edit(set).unwrap().instances(Instance::at([x, 1.0, 0.0]).tint(RED)).unwrap();
            let picture = rig.live(&scene, &overhead(8.0), SIZE);
            let is_near = |at: usize| ((at % 96) as f32 + 0.5 - 48.0 - 8.0 * x).abs() < 5.6;
            let stray = picture
                .pixels
                .iter()
                .enumerate()
                .find(|&(at, pixel)| pixel[0].abs_diff(pixel[1]) > 3 && !is_near(at));
            assert_eq!(stray, None, "at step {step}");
            assert_color(pixel(&picture, (48.0 + 8.0 * x) as u32, 32), RED);
        }
        rig.view.cut();
        let after_cut = rig.live(&scene, &overhead(5.0), SIZE);
        rig.view = View::new();
        assert_same(&after_cut, &rig.live(&scene, &overhead(5.0), SIZE));
    });
}

/// Two tiles of 8 pixels move by 16, one across and one down. A still bar stands before part of the first.
#[test]
fn each_instance_streaks_along_its_own_path_and_behind_what_is_still() {
    let rows = |time: f32| [Instance::at([2.0 * time - 3.0, 0.0, 0.0]), Instance::at([3.0, 0.0, 2.0 * time])];
    let mut scene = dark();
    let set = add(&mut scene, Mesh::plane(), unlit(), rows(-1.0));
    add(
        &mut scene,
        Mesh::plane(),
        unlit(),
        Instance::at([-3.75, 1.0, 0.0]).scale([0.25, 1.0, 4.0]).tint(BLUE),
    );
    let check = |picture: &Picture, tolerance: f32| {
        for ([x, y], share) in [
            ([24, 32], 0.5),
            ([31, 32], 0.28),
            ([38, 32], 0.0),
            ([24, 38], 0.0),
            ([72, 39], 0.28),
            ([78, 32], 0.0),
        ] {
            assert!(
                (linear(pixel(picture, x, y)).y - share).abs() < tolerance,
                "{:?} at {x}, {y}",
                pixel(picture, x, y)
            );
        }
        assert_color(pixel(picture, 17, 32), BLUE);
    };
    with_rig(tiers()[2], |rig| {
        let mut headless = Headless::on(rig.gpu.clone(), rig.settings).unwrap();
        headless.samples = 32;
        let mut film = |scene: &mut Scene| {
            headless
                .film(scene, SIZE, |scene, share| {
                    Ok(scene.edit(set)?.instances(rows(share as f32 - 0.5)).map(|_| overhead(8.0))?)
                })
                .unwrap()
        };
        let export = film(&mut scene);
        check(&export, 0.07);
        assert_same(&export, &film(&mut scene));
        let [_, live] = [-1.0, 0.0].map(|time| {
            scene.edit(set).unwrap().instances(rows(time)).unwrap();
            rig.live(&scene, &Camera { shutter: 1.0, ..overhead(8.0) }, SIZE)
        });
        check(&live, 0.07);
    });
}

#[test]
fn a_dropped_encoder_leaves_no_ghost_in_any_view() {
    let mut scene = dark();
    let set = add(&mut scene, Mesh::plane(), unlit(), Instance::default().size(2.0));
    with_rig(tiers()[2], |rig| {
        let (mut views, targets) =
            ([View::new(), View::new()], [(); 2].map(|()| rig.gpu.target(SIZE).unwrap()));
        let mut record = |rig: &mut Rig, encoder: &mut wgpu::CommandEncoder, scene: &Scene| {
            for (view, target) in views.iter_mut().zip(&targets) {
                rig.renderer.render(encoder, scene, &overhead(8.0), view, target).unwrap();
            }
        };
        (0..12).for_each(|_| rig.submit(|rig, encoder| record(rig, encoder, &scene)));
        scene.edit(set).unwrap().instances(Instance::at([4.0, 0.0, 0.0])).unwrap();
        let mut dropped = rig.gpu.device.create_command_encoder(&Default::default());
        record(rig, &mut dropped, &scene);
        drop(dropped);
        rig.submit(|rig, encoder| record(rig, encoder, &scene));
        targets.iter().for_each(|target| assert_color(middle(&rig.gpu.read(target).unwrap()), [0.0; 3]));
    });
}

/// A tile's corner lies on a pixel's centre, so it covers the pixel in the frames that sample left of and above that.
#[test]
fn jitter_says_where_a_frame_took_its_picks() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::at([-0.9375, 0.0, -0.9375]).size(2.0));
    with_rig(tiers()[2], |rig| {
        rig.view = View::new();
        rig.live(&scene, &overhead(8.0), [64, 64]);
        for _ in 0..12 {
            let is_hit = !hits(rig, &scene, &overhead(8.0), throng::Region::Pixel([32, 32])).is_empty();
            assert_eq!(is_hit, rig.view.jitter().max_element() < 0.0, "{}", rig.view.jitter());
        }
    });
}

#[test]
fn what_is_removed_leaves_no_ghost() {
    let mut scene = dark();
    let checks = texture(16, throng::ColorSpace::Srgb, |x, y| [((x + y) % 2 * 255) as u8, 0, 0, 255]);
    add(
        &mut scene,
        Mesh::plane(),
        Material { base_color_map: Some(checks.into()), ..unlit() },
        Instance::default().size(8.0),
    );
    with_rig(tiers()[2], |rig| {
        let [after_black, after_red] = [BLACK, RED].map(|tint| {
            let lid =
                add(&mut scene, Mesh::plane(), unlit(), Instance::at([0.0, 9.0, 0.0]).size(9.0).tint(tint));
            rig.view = View::new();
            (0..9).for_each(|_| _ = rig.live(&scene, &overhead(8.0), [48; 2]));
            scene.remove_set(lid).unwrap();
            rig.live(&scene, &overhead(8.0), [48; 2])
        });
        assert_alike(&after_black, &after_red);
    });
}

/// Lets a view rest on something bright, which `change` takes away with no edit of the scene.
fn assert_noticed(rig: &mut Rig, mut scene: Scene, change: impl FnOnce(&Rig, &mut Scene)) {
    let camera = Camera::looking_at([0.0, 0.5, 4.0], [0.0, 0.5, 0.0]);
    (rig.view, scene.environment.ambient) = (View::new(), Ambient::uniform([1.0; 3]));
    assert!(middle(&(0..12).map(|_| rig.live(&scene, &camera, SIZE)).last().unwrap())[0] > 99);
    change(rig, &mut scene);
    assert_color(middle(&rig.live(&scene, &camera, SIZE)), BLACK);
}

#[test]
fn a_view_at_rest_notices_what_a_kernel_writes() {
    let mut scene = dark();
    let model = scene.add_model(Mesh::cube());
    let set = scene.add_feed(model).unwrap();
    with_rig(tiers()[2], |rig| {
        let feed = fed(rig, &[Instance::default().size(2.0)], 1);
        rig.renderer.feed(&scene, set, feed.clone()).unwrap();
        assert_noticed(rig, scene, |rig, _| {
            rig.gpu.queue.write_buffer(&feed.buffer, feed.count.unwrap(), &[0; 4])
        });
    });
}

#[test]
fn a_view_at_rest_notices_what_time_does() {
    let mut scene = dark();
    let model = scene.add_model(arm());
    scene.place(model, Instance::default().animation(1)).unwrap();
    with_rig(tiers()[2], |rig| assert_noticed(rig, scene, |_, scene| scene.time = 0.7));
}
