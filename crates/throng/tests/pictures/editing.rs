//! What a change to a scene shows and frees.

use fastrand::Rng;
use throng::{ColorSpace, prelude::*};

use crate::{rig::*, scenes::*};

#[test]
fn a_scene_looks_the_same_however_it_was_arrived_at() {
    let camera = Camera::looking_at([15.0, 10.0, 25.0], [0.0; 3]);
    on_each_tier(|rig| {
        let rng = &mut Rng::with_seed(2);
        let mut scene = jumble(3, 150);
        for step in 0..40 {
            let sets: Vec<_> =
                scene.sets().map(|(id, set, _)| (id, set.model(), set.instances().len())).collect();
            let (set, model, rows) = sets[rng.usize(..sets.len())];
            let mut vectors = |reach: f32| (0..rows).map(|_| vector(rng, reach)).collect::<Vec<_>>();
            match step % 8 {
                0 => _ = scene.edit(set).unwrap().positions(vectors(12.0)).unwrap(),
                1 => _ = scene.edit(set).unwrap().tints(vectors(1.0)).unwrap(),
                2 => _ = scene.edit(set).unwrap().scales(vectors(2.0)).unwrap(),
                3 => {
                    _ = scene.edit(set).unwrap().material(rng.bool().then(|| Material::color(RED))).unwrap();
                }
                4 => {
                    drop(scene.place(
                        model,
                        (0..rng.usize(..200)).map(|_| tumbled(rng, 12.0)).collect::<Instances>(),
                    ))
                }
                5 => _ = scene.replace_model(model, Mesh::cylinder(rng.u32(3..40))),
                6 => drop(
                    scene.edit(set).unwrap().instances(Instances::at(&vectors(12.0)[..rows / 2])).unwrap(),
                ),
                _ => scene.remove_set(set).unwrap(),
            }
            let edited = rig.export(&scene, &camera, [48, 32]);
            if step % 3 == 0 {
                assert_same(&edited, &rig.export(&copy_of(&scene), &camera, [48, 32]));
            }
        }
    });
}

fn copy_of(scene: &Scene) -> Scene {
    let mut copy = Scene::new();
    let mut sets: Vec<_> = scene.sets().collect();
    sets.sort_by_key(|(_, set, _)| set.rank());
    for (_, set, model) in sets {
        let model = copy.add_model(model.clone());
        let id = copy.place(model, set.instances().clone()).unwrap();
        copy.edit(id).unwrap().material(set.material().cloned()).unwrap();
    }
    copy
}

#[test]
fn a_set_that_comes_to_rest_stays_for_ten_thousand_frames() {
    let mut scene = dark();
    let line: Vec<Vec3> = (0..200).map(|x| Vec3::X * x as f32).collect();
    let set = add(&mut scene, Mesh::plane(), unlit(), Instances::at(vec![Vec3::splat(900.0); 200]));
    with_rig(tiers()[2], |rig| {
        rig.live(&scene, &overhead(1.0), [1, 1]);
        scene.edit(set).unwrap().positions(line).unwrap();
        let target = rig.gpu.target([1, 1]).unwrap();
        for _ in 0..100 {
            rig.submit(|rig, encoder| {
                (0..100).for_each(|_| {
                    rig.renderer.render(encoder, &scene, &overhead(1.0), &mut rig.view, &target).unwrap()
                });
            });
            assert_color(middle(&rig.gpu.read(&target).unwrap()), [1.0; 3]);
        }
        rig.live(&scene, &overhead(1.0), [1, 1]);
        assert_eq!((rig.stats().frame, rig.stats().uploaded_bytes), (10_001, 0));
    });
}

#[test]
fn removed_things_leave_the_picture_and_the_gpu() {
    let picture = texture(512, ColorSpace::Srgb, |_, _| [255, 0, 0, 255]);
    let mut rig = Rig::new(Settings { lod: throng::Lod::Finest, ..tiers()[0] });
    let mut draw = |scene: &Scene| (middle(&rig.live(scene, &overhead(1.0), [8, 8])), rig.stats().held_bytes);
    let mut scene = dark();
    let (_, empty) = draw(&scene);
    let ball = Mesh::sphere(200);
    let set = add(
        &mut scene,
        ball.clone(),
        Material { base_color_map: Some(picture.clone().into()), ..unlit() },
        Instance::default(),
    );
    let (red, full) = draw(&scene);
    scene.remove_texture(&picture);
    let (white, untextured) = draw(&scene);
    scene.remove_mesh(&ball);
    let (black, bare) = draw(&scene);
    assert_eq!([red, white, black], [[255, 0, 0, 255], [255; 4], [0, 0, 0, 255]]);
    assert!(full - untextured > 1 << 20 && untextured - bare > 1 << 19, "{full} {untextured} {bare}");

    let model = scene.set(set).unwrap().model();
    scene.remove_set(set).unwrap();
    scene.remove_model(model).unwrap();
    let dropped = jumble(1, 20_000);
    draw(&dropped);
    drop(dropped);
    let held = (0..130).map(|_| draw(&scene).1).last().unwrap();
    assert!(held < empty + (64 << 10), "{held} after {empty}");
}

#[test]
fn equal_meshes_and_textures_are_stored_once() {
    let material = || Material {
        base_color_map: Some(texture(64, ColorSpace::Srgb, |x, _| [x as u8; 4]).into()),
        ..unlit()
    };
    with_rig(tiers()[0], |rig| {
        let mut scene = dark();
        let uploads = [(); 2].map(|()| {
            add(&mut scene, Mesh::sphere(61), material(), Instance::default());
            rig.live(&scene, &overhead(1.0), [8, 8]);
            rig.stats().uploaded_bytes
        });
        assert!(uploads[0] > 100_000 && uploads[1] < 5000, "{uploads:?}");
    });
}
