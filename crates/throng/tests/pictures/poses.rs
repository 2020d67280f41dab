//! Skins and morphs against the same meshes posed on the CPU.

use throng::{
    FeedKind, Lod, MeshData, Morph, Picture,
    glam::{DQuat, DVec4},
    prelude::*,
    rig::{self, Animation, Interpolation, Joint, Local, Node, Property, RigData, Track},
};

use crate::{feeds::place_by, rig::*, scenes::*};

/// An upright arm of 2 m with an elbow in the middle. It has two morph targets, and three animations of a second: a
/// swing, a jump in steps and a cubic slide that also swells it.
pub fn arm() -> Model {
    let mut data: MeshData =
        Mesh::sphere(24).scaled([0.5, 2.0, 0.5]).unwrap().moved(Vec3::Y).unwrap().data().clone();
    data.joints = vec![[0, 1, 0, 0]; data.positions.len()];
    data.joint_weights = data
        .positions
        .iter()
        .map(|at| (2.0 * at.y - 1.5).clamp(0.0, 1.0))
        .map(|upper| [1.0 - upper, upper, 0.0, 0.0])
        .collect();
    let morph = |by: fn(&Vec3) -> Vec3| Morph {
        positions: data.positions.iter().map(by).collect(),
        normals: Vec::new(),
    };
    data.morphs = vec![morph(|at| at.with_y(0.0)), morph(|at| Vec3::Z * at.y)];
    let track = |target, property, interpolation, keys: &[DVec4]| Track {
        target,
        property,
        interpolation,
        times: vec![0.0, 0.5, 1.0],
        keys: keys.into(),
    };
    let (turns, still) = ([0.0, 2.0, -1.0].map(|angle| DQuat::from_rotation_z(angle).into()), DVec4::ZERO);
    let tracks = [
        vec![track(1, Property::Rotation, Interpolation::Linear, &turns)],
        vec![track(0, Property::Translation, Interpolation::Step, &[still, DVec4::Y, DVec4::X])],
        vec![
            track(
                0,
                Property::Translation,
                Interpolation::Cubic,
                &[
                    still,
                    still,
                    DVec4::X * 9.0,
                    still,
                    DVec4::Y,
                    DVec4::NEG_X * 5.0,
                    still,
                    DVec4::X * 3.0,
                    still,
                ],
            ),
            track(0, Property::Weight, Interpolation::Linear, &[still, DVec4::X * 2.0, still]),
        ],
    ];
    let elbow = Node { parent: Some(0), rest: Local { translation: DVec3::Y, ..Local::default() } };
    let data_of_rig = RigData {
        nodes: vec![Node::default(), elbow],
        joints: vec![
            Joint::default(),
            Joint { node: 1, node_from_mesh: DAffine3::from_translation(DVec3::NEG_Y) },
        ],
        weights: vec![0.0; 2],
        animations: ["swing", "jump", "slide"]
            .into_iter()
            .zip(tracks)
            .map(|(name, tracks)| Animation { name: name.into(), tracks, is_clamped: false })
            .collect(),
        ..RigData::default()
    };
    Model::from(Mesh::new(data).unwrap()).with_rig(rig::Rig::new(data_of_rig).unwrap()).unwrap()
}

fn stage() -> Scene {
    let mut scene = Scene::new();
    scene.environment.sun = Some(Sun { shadows: Shadows::Within(20.0), ..Sun::default() });
    add(&mut scene, Mesh::plane(), Material::default(), Instance::at([0.0, -0.1, 0.0]).size(30.0));
    scene
}

fn drawn(rig: &mut Rig, scene: &Scene) -> Picture {
    rig.live(scene, &Camera::looking_at([1.0, 3.0, 6.0], [0.5, 1.0, 0.0]), [192, 128])
}

#[test]
fn each_instance_has_its_own_time_blend_and_weights_from_every_feed() {
    let model = arm().with_clamped("jump").unwrap();
    let at = |animation: usize, time: f64| posed(&model, animation, time, &[]);
    let [a, b] = [at(0, 0.2), at(2, 0.6)].map(|model| model.parts()[0].mesh.data().clone());
    let between = |a: &[Vec3], b: &[Vec3]| a.iter().zip(b).map(|(a, b)| a.lerp(*b, 0.25)).collect();
    let blended = MeshData {
        positions: between(&a.positions, &b.positions),
        normals: between(&a.normals, &b.normals),
        ..a
    };
    let row = Instance::default();
    // The scene's time is 100,000.25 s.
    let cases = [
        (row, at(0, 0.25)),
        (row.rate(3.0).phase(0.1), at(0, 0.85)),
        (row.rate(-1.0).scale([-1.0, 1.0, 1.5]), at(0, 0.75)),
        (row.animation(1), at(1, 1.0)),
        (row.animation(1).rate(0.0).phase(0.499), at(1, 0.0)),
        (row.animation(1).rate(0.0).phase(0.5), at(1, 0.5)),
        (row.animation(2).phase(0.4), at(2, 0.65)),
        (row.animation(2).morphs([(0, 0.0), (1, 0.5)]), posed(&model, 2, 0.25, &[0.0, 0.5])),
        (row.rate(0.0).phase(0.2).blend(2, 0.25, 0.6), Mesh::new(blended).unwrap().into()),
    ];
    for settings in [tiers()[0], tiers()[2]] {
        with_rig(Settings { lod: Lod::Finest, ..settings }, |rig| {
            for (number, (row, reference)) in cases.iter().enumerate() {
                let mut still = stage();
                let reference = still.add_model(reference.clone());
                still.place(reference, Instance::from_matrix(row.transform())).unwrap();
                let reference = drawn(rig, &still);
                for feed in [FeedKind::List, FeedKind::Field, FeedKind::Gpu] {
                    println!("case {number}, {feed:?}");
                    let mut scene = stage();
                    let model = scene.add_model(model.clone());
                    place_by(feed, rig, &mut scene, model, (*row).into());
                    scene.time = 100_000.25;
                    assert_alike(&drawn(rig, &scene), &reference);
                }
            }
        });
    }
}

#[test]
fn culling_loses_no_pose_and_coarse_levels_still_bend() {
    let (rng, mut scene) = (&mut fastrand::Rng::with_seed(2), stage());
    let model = scene.add_model(arm().standing().unwrap());
    let row = |_| {
        Instance::at(vector(rng, 14.0).with_y(0.0))
            .yaw(6.0 * rng.f32())
            .animation(rng.u32(..3))
            .phase(rng.f32())
            .morphs([(1, rng.f32())])
    };
    scene.place(model, Instances::from_iter((0..100).map(row))).unwrap();
    let [culled, whole] = [true, false].map(|culling| {
        with_rig(Settings { culling, ..tiers()[2] }, |rig| {
            rig.export(&scene, &Camera::looking_at([0.0, 2.0, 0.0], [3.0, 1.0, 3.0]), SIZE)
        })
    });
    assert_same(&culled, &whole);
    let [(coarse, few), (fine, many)] = [Lod::default(), Lod::Finest].map(|lod| {
        let camera = Camera::looking_at([0.0, 14.0, 30.0], [0.0; 3]);
        with_rig(Settings { lod, ..tiers()[2] }, |rig| {
            (rig.sampled(&scene, &camera, [192, 128], 4), rig.stats().triangles)
        })
    });
    let likeness = throng_bench::Likeness::of(&coarse, &fine, Vec3::ZERO);
    assert!(few * 3 < many && likeness.flip < 0.04, "{few} of {many}, {likeness:?}");
}

#[test]
fn an_animation_that_the_model_lacks_is_an_error() {
    let mut scene = Scene::new();
    let model = scene.add_model(arm());
    for row in [
        Instance::default().animation(3),
        Instance::default().blend(3, 0.5, 0.0),
        Instance::default().phase(f32::NAN),
    ] {
        assert!(scene.place(model, [Instance::default(), row]).unwrap_err().to_string().starts_with("row 1"));
    }
    assert!(arm().animation("wave").is_err() && arm().animation("slide") == Ok(2));
    assert!(arm().with_rig(rig::Rig::new(RigData::default()).unwrap()).is_err());
}

#[test]
fn a_pose_that_enlarges_or_mirrors_a_mesh_shows_it_as_it_is() {
    for scale in [DVec3::splat(100.0), DVec3::new(-100.0, 100.0, 100.0)] {
        let speck = Mesh::sphere(24).scaled([0.03; 3]).unwrap();
        let mut data = speck.data().clone();
        data.joints = vec![[0; 4]; data.positions.len()];
        data.joint_weights = vec![[1.0, 0.0, 0.0, 0.0]; data.positions.len()];
        let growth = Track {
            target: 0,
            property: Property::Scale,
            interpolation: Interpolation::Step,
            times: vec![0.0],
            keys: vec![scale.extend(0.0)],
        };
        let skeleton = RigData {
            nodes: vec![Node::default()],
            joints: vec![Joint::default()],
            animations: vec![Animation { tracks: vec![growth], ..Animation::default() }],
            ..RigData::default()
        };
        let grown = Model::from(Mesh::new(data).unwrap()).with_rig(rig::Rig::new(skeleton).unwrap()).unwrap();
        let [grown, large] = [(grown, 1.0), (speck.into(), 100.0)].map(|(model, size)| {
            let mut scene = stage();
            let model = scene.add_model(model);
            scene.place(model, Instance::at([0.0, 1.5, 0.0]).size(size)).unwrap();
            with_rig(tiers()[2], |rig| drawn(rig, &scene))
        });
        let flip = throng_bench::Likeness::of(&grown, &large, Vec3::ZERO).flip;
        assert!(flip < 0.005, "{flip} at {scale}");
    }
}
