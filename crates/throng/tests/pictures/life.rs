//! When GPU memory is kept, reclaimed and used again.

use fastrand::Rng;
use throng::{Gpu, SetId, prelude::*, wgpu};

use crate::{feeds::fed, rig::*, scenes::*};

fn cloud(scene: &mut Scene, seed: u64, count: usize) -> SetId {
    let rng = &mut Rng::with_seed(seed);
    add(
        scene,
        Mesh::plane(),
        unlit(),
        Instances::at((0..count).map(|_| vector(rng, 9.0)).collect::<Vec<_>>()),
    )
}

#[test]
fn a_set_that_is_not_drawn_is_reclaimed_and_comes_back() {
    let mut rig = Rig::new(Settings { kept_frames: 5, ..tiers()[0] });
    let mut scene = dark();
    let set = cloud(&mut scene, 1, 20_000);
    let mut draw = |scene: &Scene, camera: Camera| (rig.live(scene, &camera, [8, 8]), rig.stats());
    let (picture, _) = draw(&scene, overhead(20.0));

    let elsewhere = Camera { position: DVec3::splat(900.0), ..overhead(20.0) };
    (0..20).for_each(|_| _ = draw(&scene, elsewhere));
    assert_eq!(draw(&scene, overhead(20.0)).1.uploaded_bytes, 0, "being culled counts as being drawn");

    for is_other_scene in [true, false] {
        let other = dark();
        scene.edit(set).unwrap().layers(u32::from(is_other_scene));
        let held =
            [(); 7].map(|()| draw(if is_other_scene { &other } else { &scene }, overhead(20.0)).1.held_bytes);
        assert!(held[4] == held[0] && held[0] - held[5] > 20_000 * 12, "{held:?}");
        scene.edit(set).unwrap().layers(1);
        assert_same(&draw(&scene, overhead(20.0)).0, &picture);
    }
}

#[test]
fn many_views_in_one_frame_count_as_one() {
    let mut rig = Rig::new(Settings { kept_frames: 2, ..tiers()[0] });
    let mut shows: Vec<_> = (0..6).map(|_| (dark(), plain_view())).collect();
    shows.iter_mut().for_each(|(scene, _)| _ = cloud(scene, 1, 100));
    for frame in 0..4 {
        for (scene, view) in &mut shows {
            std::mem::swap(view, &mut rig.view);
            rig.live(scene, &overhead(20.0), [4, 4]);
            assert!(frame < 2 || rig.stats().uploaded_bytes == 0);
            std::mem::swap(view, &mut rig.view);
        }
    }
}

#[test]
fn a_feed_outlasts_reclaiming_and_ends_with_its_set() {
    let mut rig = Rig::new(Settings { kept_frames: 1, ..tiers()[0] });
    let mut scene = dark();
    let model = scene.add_model(Model::new(Mesh::cube(), unlit()).unwrap());
    let set = scene.add_feed(model).unwrap();
    let feed = fed(&rig, &[Instance::default().tint(BLUE)], 1);
    rig.renderer.feed(&scene, set, feed.clone()).unwrap();
    rig.live(&scene, &overhead(1.0), [4, 4]);
    (0..5).for_each(|_| _ = rig.live(&dark(), &overhead(1.0), [4, 4]));
    assert_color(middle(&rig.live(&scene, &overhead(1.0), [4, 4])), BLUE);
    scene.remove_set(set).unwrap();
    assert_color(middle(&rig.live(&scene, &overhead(1.0), [4, 4])), BLACK);
    assert!(rig.renderer.feed(&scene, set, feed).is_err());
}

#[test]
fn streaming_tiles_use_the_same_memory_over_and_over() {
    let mut rig = Rig::new(tiers()[0]);
    let mut scene = dark();
    let away = Camera { position: DVec3::splat(900.0), ..overhead(20.0) };
    let mut tiles = std::collections::VecDeque::new();
    let held: Vec<u64> = (0..100)
        .map(|step| {
            tiles.push_back(cloud(&mut scene, step, 3000 + step as usize * 977 % 2000));
            tiles.drain(..tiles.len().saturating_sub(6)).for_each(|tile| scene.remove_set(tile).unwrap());
            rig.live(&scene, &away, [4, 4]);
            rig.stats().held_bytes
        })
        .collect();
    assert!(held.iter().all(|&bytes| bytes < 2 * held[5]), "{held:?}");
    tiles.into_iter().for_each(|tile| scene.remove_set(tile).unwrap());
    rig.live(&scene, &away, [4, 4]);
    assert!(rig.stats().held_bytes < held[0] - 3000 * 12);
}

#[test]
fn a_lost_device_is_an_error_and_a_new_renderer_draws_the_same_scene() {
    let mut scene = dark();
    let list = cloud(&mut scene, 1, 200);
    let field = scene.add_field(scene.set(list).unwrap().model()).unwrap();
    scene.insert(field, Instance::at([0.0, 20.0, 0.0]).size(4.0).tint(RED)).unwrap();
    let mut view = plain_view();
    let [before, after] = [(); 2].map(|()| {
        let gpu = Gpu::open().unwrap();
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, tiers()[0]).unwrap();
        let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        let target = gpu.target([16, 16]).unwrap();
        renderer.render(&mut encoder, &scene, &overhead(20.0), &mut view, &target).unwrap();
        gpu.queue.submit([encoder.finish()]);
        let picture = gpu.read(&target).unwrap();
        gpu.device.destroy();
        for _ in 0..3 {
            _ = gpu.device.poll(wgpu::PollType::Poll);
            let mut encoder = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let drawn = renderer.render(&mut encoder, &scene, &overhead(20.0), &mut view, &target);
            assert_eq!(drawn, Err(throng::RenderError::DeviceLost));
        }
        assert!(
            throng::Headless::on(gpu, tiers()[0]).unwrap().render(&scene, &overhead(20.0), [4, 4]).is_err()
        );
        picture
    });
    assert_color(middle(&after), RED);
    assert_same(&before, &after);
}
