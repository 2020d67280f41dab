//! What each kind of change sends to the GPU.

use fastrand::Rng;
use throng::prelude::*;

use crate::{rig::*, scenes::*};

fn uploaded(rig: &mut Rig, scene: &Scene) -> u64 {
    rig.live(scene, &overhead(64.0), [8, 8]);
    rig.stats().uploaded_bytes
}

fn places(rng: &mut Rng, count: usize) -> Vec<Vec3> {
    (0..count).map(|_| vector(rng, 30.0)).collect()
}

#[test]
fn only_what_changed_is_uploaded() {
    let rng = &mut Rng::with_seed(1);
    on_each_tier(|rig| {
        let mut scene = dark();
        let set = add(
            &mut scene,
            Mesh::cube(),
            unlit(),
            (0..5000).map(|_| tumbled(rng, 30.0)).collect::<Instances>(),
        );
        assert!(uploaded(rig, &scene) > 5000 * 40);
        assert_eq!(uploaded(rig, &scene), 0);
        scene.edit(set).unwrap().parent(DAffine3::from_rotation_y(1.0)).unwrap();
        assert!(uploaded(rig, &scene) < 400);
        scene.edit(set).unwrap().tints(vec![RED; 5000]).unwrap();
        assert_eq!(uploaded(rig, &scene), 5000 * 12);
        // The first move gives up the sorted order.
        for most in [5000 * 41, 5000 * 12] {
            scene.edit(set).unwrap().positions(places(rng, 5000)).unwrap();
            assert!((5000 * 12..=most).contains(&uploaded(rig, &scene)));
        }
    });
}

#[test]
fn a_column_that_comes_again_unchanged_is_not_sent() {
    let rng = &mut Rng::with_seed(1);
    let (positions, tints) = (places(rng, 5000), places(rng, 5000));
    with_rig(tiers()[0], |rig| {
        let mut scene = dark();
        let set = add(&mut scene, Mesh::cube(), unlit(), Instances::at(&positions).tints(&tints));
        uploaded(rig, &scene);
        scene
            .edit(set)
            .unwrap()
            .positions(&positions)
            .unwrap()
            .instances(Instances::at(&positions).tints(&tints))
            .unwrap();
        assert_eq!(uploaded(rig, &scene), 0);
        scene.edit(set).unwrap().instances(Instances::at(&positions).tints(places(rng, 5000))).unwrap();
        assert_eq!(uploaded(rig, &scene), 5000 * 12);
    });
}

#[test]
fn rows_past_the_count_are_neither_checked_sent_nor_drawn() {
    let mut line: Vec<Vec3> = (0..1000).map(|x| Vec3::X * (x as f32 - 31.5)).collect();
    line[900] = Vec3::NAN;
    // A new count also rewrites the set's description.
    let is_rows = |rig: &Rig, rows: u64| [rows * 12, rows * 12 + 304].contains(&rig.stats().uploaded_bytes);
    on_each_tier(|rig| {
        let mut scene = dark();
        let set = add(&mut scene, Mesh::plane(), unlit(), Instances::at(&line).count(10));
        scene.edit(set).unwrap().reserve(1000).unwrap();
        uploaded(rig, &scene);
        for (rows, sent) in [(10, 0), (40, 30), (5, 0), (40, 0), (900, 860), (0, 0)] {
            scene.edit(set).unwrap().count(rows).unwrap();
            assert_eq!(count(&rig.live(&scene, &overhead(1.0), [64, 1]), |pixel| pixel[0] > 0), rows.min(64));
            assert!(is_rows(rig, sent));
        }
        // Appending hands in the whole column, and sends its new end.
        let mut longer = line.clone();
        longer[20..30].iter_mut().for_each(|at| at.x += 30.0);
        scene.edit(set).unwrap().positions(&longer).unwrap().count(30).unwrap();
        let picture = rig.live(&scene, &overhead(1.0), [64, 1]);
        assert_eq!([19, 20, 55].map(|x| picture.pixels[x][0]), [255, 0, 255]);
        assert!(is_rows(rig, 10));
    });
}

#[test]
fn a_list_that_has_come_to_rest_is_sorted_once() {
    let rng = &mut Rng::with_seed(2);
    with_rig(tiers()[2], |rig| {
        let mut scene = dark();
        let set = add(&mut scene, Mesh::cube(), unlit(), Instances::at(places(rng, 500)));
        uploaded(rig, &scene);
        scene.edit(set).unwrap().positions(places(rng, 500)).unwrap();
        let mut is_sent_whole = |frame: &u32| {
            scene.edit(set).unwrap().origin([f64::from(*frame), 0.0, 0.0]).unwrap();
            uploaded(rig, &scene) > 1000
        };
        assert_eq!((0..130).filter(&mut is_sent_whole).collect::<Vec<_>>(), [0, 30]);
    });
}

#[test]
fn a_field_sends_only_what_changed_and_follows_an_instance_that_moves_far() {
    let rng = &mut Rng::with_seed(3);
    on_each_tier(|rig| {
        let mut scene = dark();
        let model = scene.add_model(Model::new(Mesh::cube(), unlit()).unwrap());
        let field = scene.add_field(model).unwrap();
        let positions = places(rng, 20_000);
        let ids = scene.insert_all(field, Instances::at(&positions)).unwrap();
        assert!(uploaded(rig, &scene) > 20_000 * 12);
        assert_eq!(uploaded(rig, &scene), 0);
        scene
            .edit_instances(&ids[..10])
            .unwrap()
            .positions(positions[..10].iter().map(|at| at + 0.01).collect::<Vec<_>>())
            .unwrap();
        assert_eq!(uploaded(rig, &scene), 10 * 3 * 8);
        scene.remove(ids[77]).unwrap();
        assert_eq!(uploaded(rig, &scene), 8);

        let away = Camera { position: DVec3::new(9000.0, 50.0, 0.0), ..overhead(1.0) };
        assert_color(middle(&rig.live(&scene, &away, [4, 4])), BLACK);
        scene.edit_instances(ids[5]).unwrap().positions([[9000.0, 0.0, 0.0]]).unwrap();
        assert_color(middle(&rig.live(&scene, &away, [4, 4])), [1.0; 3]);
        assert!(rig.stats().uploaded_bytes < 800);
        // Growing in place brings an instance into view too.
        scene.edit_instances(ids[5]).unwrap().hidden(true);
        assert_color(middle(&rig.live(&scene, &away, [4, 4])), BLACK);
        scene.edit_instances(ids[6]).unwrap().scales([[19_000.0, 1.0, 100.0]]).unwrap();
        assert_color(middle(&rig.live(&scene, &away, [4, 4])), [1.0; 3]);
    });
}

#[test]
fn work_done_ahead_changes_no_pixel() {
    let scene = |is_prepared: bool| {
        let mut scene = Scene::new();
        for (_, set, model) in jumble(4, 300).sets() {
            if is_prepared {
                throng::prepare(model);
            }
            let (model, rows) = (scene.add_model(model.clone()), set.instances().clone());
            scene.place(model, if is_prepared { rows.sorted().unwrap() } else { rows }).unwrap();
        }
        scene
    };
    let camera = Camera::looking_at([20.0, 9.0, 25.0], [0.0; 3]);
    let prepared = Rig::new(Settings { precompile: true, ..tiers()[0] }).export(&scene(true), &camera, SIZE);
    assert_same(&prepared, &with_rig(tiers()[0], |rig| rig.export(&scene(false), &camera, SIZE)));
}
