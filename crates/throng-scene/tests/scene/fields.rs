use fastrand::Rng;
use glam::{DAffine3, DVec3, Mat4, Quat, Vec3};
use throng_scene::{table::Arrangement, *};

use crate::vector;

fn field() -> (Scene, SetId) {
    let mut scene = Scene::new();
    let model = scene.add_model(Mesh::cube());
    let set = scene.add_field(model).unwrap();
    (scene, set)
}

fn spots(rng: &mut Rng, count: usize) -> Vec<Vec3> {
    (0..count).map(|_| vector(rng, 1000.0).with_y(0.0)).collect()
}

#[test]
fn an_old_id_is_an_error_and_never_somebody_elses_instance() {
    let (mut scene, set) = field();
    let mut old = Vec::new();
    for round in 0..3 {
        let ids = scene.insert_all(set, Instances::at([[round as f32; 3]; 4])).unwrap();
        for &id in &old {
            assert_eq!(scene.instance(id), Err(SceneError::Stale("instance")));
            assert!(
                scene.remove([ids[0], id]).is_err()
                    && scene.edit_instances(id).is_err()
                    && scene.bounds_of(id).is_err()
            );
        }
        assert_eq!(scene.instance(ids[0]), Ok(Instance::at([round as f32; 3])));
        // The first round empties the field, and the others leave one instance.
        let gone = &ids[round.min(1)..];
        scene.remove([gone, gone].concat()).unwrap();
        old.extend(gone);
    }
    assert_eq!((scene.instance_count(), size_of::<SetId>()), (2, 12));
    assert!(field().0.instance(scene.id_at(set, 0).unwrap()).is_err());
}

#[test]
fn misuse_changes_nothing() {
    let (mut scene, set) = field();
    let list = scene.place(scene.set(set).unwrap().model(), Instances::at([[0.0; 3]; 3])).unwrap();
    let ids = scene.insert_all(set, Instances::at([[1.0; 3], [2.0; 3]])).unwrap();
    scene.edit_instances(&ids).unwrap().entities([7, 8]).unwrap();
    let state = |scene: &Scene| {
        (
            ids.iter().map(|&id| (scene.instance(id), scene.entity(id))).collect::<Vec<_>>(),
            scene.instance_count(),
        )
    };
    let before = state(&scene);
    let row_of_list = scene.id_at(list, 0).unwrap();
    let refusals = [
        (scene.insert(set, Instance::at(Vec3::NAN)).err(), "position is NaN"),
        (
            scene.insert(set, Instance::default().rotation(Quat::from_array([0.0; 4]))).err(),
            "no usable length",
        ),
        (scene.insert(set, Instance::from_matrix(Mat4::NAN)).err(), "matrix is NaN"),
        (scene.insert_all(set, Instances::at([Vec3::ONE, Vec3::INFINITY])).err(), "row 1"),
        (scene.insert(list, Instance::default()).err(), "of a list cannot be inserted"),
        (scene.remove([ids[0], row_of_list]).err(), "of a list cannot be edited"),
        (scene.edit(set).unwrap().positions([[0.0; 3]; 2]).err(), "of a field cannot be replaced"),
        (scene.edit(list).unwrap().count(4).err(), "position column has 3 rows, not 4"),
        (
            scene.edit(list).unwrap().count(3).unwrap().tints([[0.0; 3]; 2]).err(),
            "tint column has 2 rows, not 3",
        ),
        (scene.edit_instances(&ids).unwrap().tints([Vec3::ZERO, Vec3::NAN]).err(), "row 1"),
        (scene.edit_instances(&ids).unwrap().sizes([3.0]).err(), "has 1 rows, not 2"),
        (scene.edit_instances(&ids).unwrap().entities([9, 9]).err(), "entity id 9"),
        (scene.edit_instances(ids[0]).unwrap().entities([8]).err(), "entity id 8"),
    ];
    for (refusal, message) in refusals {
        assert!(
            refusal.as_ref().is_some_and(|refusal| refusal.to_string().contains(message)),
            "{message}: {refusal:?}"
        );
    }
    assert_eq!(state(&scene), before);
}

#[test]
fn entities_are_found_for_as_long_as_their_instances_live() {
    let (mut scene, set) = field();
    let other = scene.add_field(scene.set(set).unwrap().model()).unwrap();
    let ids = [set, other, set].map(|set| scene.insert(set, Instance::default()).unwrap());
    scene.edit_instances(ids).unwrap().entities([0, u64::MAX, 5]).unwrap();
    scene.edit_instances(ids[2]).unwrap().entities([6]).unwrap();
    assert_eq!(
        [0, u64::MAX, 5, 6].map(|entity| scene.find(entity)),
        [Some(ids[0]), Some(ids[1]), None, Some(ids[2])]
    );
    scene.remove(ids[0]).unwrap();
    scene.remove_set(other).unwrap();
    let heir = scene.insert(set, Instance::default()).unwrap();
    assert_eq!([scene.find(0), scene.find(u64::MAX)], [None; 2]);
    assert_eq!([heir, ids[2]].map(|id| scene.entity(id)), [None, Some(6)]);
}

#[test]
fn a_field_gains_columns_without_changing_its_instances() {
    let (mut scene, set) = field();
    let rows = [
        Instance::at([1.0, 2.0, 3.0]),
        Instance::default().size(2.0).tint([0.5; 3]),
        Instance::default().yaw(1.0).scale([1.0, 2.0, 3.0]),
        Instance::from_matrix(Mat4::from_rotation_x(1.0)),
    ];
    let mut ids = Vec::new();
    for row in rows {
        ids.push(scene.insert(set, row).unwrap());
        for (&id, row) in ids.iter().zip(rows) {
            assert_eq!(
                scene.instance(id).map(|found| (found.transform(), found.color())),
                Ok((row.transform(), row.color()))
            );
        }
    }
    scene.edit_instances(ids[2]).unwrap().positions([[7.0; 3]]).unwrap();
    assert_eq!(scene.instance(ids[2]).unwrap().transform(), rows[2].position([7.0; 3]).transform());
    assert_eq!(scene.edit_instances(ids[2]).unwrap().sizes([1.0]).err(), Some(SceneError::MixedPlacement));
}

#[test]
fn queries_match_a_search_of_every_instance() {
    let rng = &mut Rng::with_seed(1);
    let mut scene = Scene::new();
    let model = scene.add_model(Mesh::cube().moved([0.5, 1.0, 0.0]).unwrap());
    let row = |rng: &mut Rng| Instance::at(vector(rng, 40.0)).euler(vector(rng, 3.0)).scale(vector(rng, 3.0));
    let list = scene.place(model, (0..500).map(|_| row(rng)).collect::<Instances>()).unwrap();
    let set = scene.add_field(model).unwrap();
    scene
        .edit(set)
        .unwrap()
        .parent(DAffine3::from_scale_rotation_translation(
            DVec3::new(1.0, -2.0, 1.0),
            glam::DQuat::from_rotation_z(0.4),
            DVec3::X,
        ))
        .unwrap();
    let mut ids = scene.insert_all(set, (0..1500).map(|_| row(rng)).collect::<Instances>()).unwrap();
    let mut found = 0;
    for _ in 0..25 {
        rng.shuffle(&mut ids);
        scene.remove(ids.split_off(1450)).unwrap();
        scene
            .edit_instances(&ids[..30])
            .unwrap()
            .instances((0..30).map(|_| row(rng)).collect::<Instances>())
            .unwrap()
            .hidden(rng.bool());
        ids.extend((0..50).map(|_| scene.insert(set, row(rng)).unwrap()));
        let all = || {
            ids.iter()
                .copied()
                .chain((0..500).filter_map(|row| scene.id_at(list, row)))
                .filter(|&id| !scene.is_hidden(id).unwrap())
        };

        let (point, direction) = (vector(rng, 30.0).as_dvec3(), vector(rng, 1.0).as_dvec3().normalize());
        let mut near: Vec<_> = all()
            .map(|id| (scene.bounds_of(id).unwrap().distance_to(point), id))
            .filter(|found| found.0 <= 8.0)
            .collect();
        near.sort_by(|a, b| a.partial_cmp(b).unwrap());
        assert_eq!(
            scene
                .near(point, 8.0)
                .unwrap()
                .iter()
                .map(|found| (found.distance, found.id))
                .collect::<Vec<_>>(),
            near
        );

        let entry = |id: InstanceId| {
            let inverse = (scene.set(id.set()).unwrap().parent()
                * scene.instance(id).unwrap().transform().as_daffine3())
            .inverse();
            let (from, speed) = (
                inverse.transform_point3(point) - DVec3::new(0.5, 1.0, 0.0),
                inverse.transform_vector3(direction),
            );
            let (a, b) = ((-0.5 - from) / speed, (0.5 - from) / speed);
            Some((a.min(b).max_element().max(0.0), id))
                .filter(|(enter, _)| *enter <= a.max(b).min_element().min(60.0))
        };
        let mut along: Vec<_> = all().filter_map(entry).collect();
        along.sort_by(|a, b| a.partial_cmp(b).unwrap());
        let ids = scene.along(point, direction * 3.0, 60.0).unwrap().into_iter().map(|found| found.id);
        assert_eq!(ids.collect::<Vec<_>>(), along.iter().map(|found| found.1).collect::<Vec<_>>());
        found += along.len().min(near.len());
    }
    assert!(found > 5 && scene.along(DVec3::ZERO, DVec3::ZERO, 1.0).is_err());
}

#[test]
fn a_ray_meets_a_flat_instance() {
    let (mut scene, set) = field();
    scene.insert(set, Instance::default().scale([2.0, 0.0, 2.0])).unwrap();
    let meets = |x: f64| {
        scene
            .along([x, 5.0, 0.0], DVec3::NEG_Y, f64::INFINITY)
            .unwrap()
            .first()
            .map(|found| found.distance.round())
    };
    assert_eq!([meets(0.9), meets(1.1)], [Some(5.0), None]);
}

/// The places in chunks that touch a box of a hundredth of the world, the segments, and all places.
fn cost(arrangement: &Arrangement) -> [usize; 3] {
    let segments = || arrangement.segments().iter().flatten();
    let tested = segments().flat_map(|segment| {
        (0..segment.tree[0].len()).map(|leaf| (segment.spread((0, leaf)), segment.places((0, leaf)).len()))
    });
    let tested = tested.filter(|(spread, _)| {
        spread.min.cmple(Vec3::splat(200.0)).all() && spread.max.cmpge(Vec3::ZERO).all()
    });
    [
        tested.map(|(_, places)| places).sum(),
        segments().count(),
        segments().map(|segment| segment.rows.len()).sum(),
    ]
}

#[test]
fn culling_stays_efficient_after_long_churn() {
    let rng = &mut Rng::with_seed(2);
    let (mut scene, set) = field();
    let mut ids = scene.insert_all(set, Instances::at(spots(rng, 200_000))).unwrap();
    let mut arrangement = Arrangement::new(scene.set(set).unwrap(), 1 << 20);
    arrangement.update(scene.set(set).unwrap());
    // Every instance is replaced or teleported several times over.
    for frame in 0..1200 {
        let chosen: Vec<usize> =
            (0..[1, 30, 2000][frame % 3]).map(|step| (frame * 7919 + step * 97) % ids.len()).collect();
        let old: Vec<InstanceId> = chosen.iter().map(|&at| ids[at]).collect();
        if frame % 2 == 0 {
            scene.edit_instances(&old).unwrap().positions(spots(rng, old.len())).unwrap();
        } else {
            scene.remove(&old).unwrap();
            let new = scene.insert_all(set, Instances::at(spots(rng, old.len()))).unwrap();
            chosen.iter().zip(new).for_each(|(&at, id)| ids[at] = id);
        }
        arrangement.update(scene.set(set).unwrap());
    }
    let [tested, segments, places] = cost(&arrangement);
    assert!(tested < 30_000 && segments < 40 && places < 420_000, "{tested} {segments} {places}");
    let mut rows: Vec<u32> = arrangement
        .segments()
        .iter()
        .flatten()
        .flat_map(|segment| segment.rows.clone())
        .filter(|&row| row != table::VACANT)
        .collect();
    rows.sort_unstable();
    assert!(rows.into_iter().eq(0..200_000));
}

#[test]
fn removing_and_adding_again_touches_only_those_instances() {
    let rng = &mut Rng::with_seed(3);
    let (mut scene, set) = field();
    let ids = scene.insert_all(set, Instances::at(spots(rng, 150_000))).unwrap();
    let mut arrangement = Arrangement::new(scene.set(set).unwrap(), 1 << 20);
    arrangement.update(scene.set(set).unwrap());
    ids.iter().step_by(3).for_each(|&id| scene.remove(id).unwrap());
    spots(rng, 50_000).into_iter().for_each(|at| _ = scene.insert(set, Instance::at(at)).unwrap());
    assert!((50_000..=100_000).contains(&arrangement.update(scene.set(set).unwrap()).len()));
    assert_eq!(scene.set(set).unwrap().instances().len(), 150_000);
}

#[test]
fn parallel_tasks_can_query_a_set_that_has_just_moved() {
    use rayon::prelude::*;
    let rng = &mut Rng::with_seed(4);
    let (mut scene, set) = field();
    let list = scene.place(scene.set(set).unwrap().model(), Instances::at(spots(rng, 40_000))).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..20 {
        let places = spots(rng, 40_000);
        scene.edit(list).unwrap().positions(&places).unwrap();
        let finds_itself = |row: usize| {
            scene.near(places[row].as_dvec3(), 0.0).unwrap().iter().any(|found| found.id.row() == row)
        };
        assert!(pool.install(|| (0..64).into_par_iter().all(finds_itself)));
    }
}
