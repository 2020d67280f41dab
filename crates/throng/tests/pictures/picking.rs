use throng::{AlphaMode, ColorSpace, FeedKind, Hit, Part, Region, prelude::*};

use crate::{feeds::place_by, rig::*, scenes::*};

pub fn hits(rig: &mut Rig, scene: &Scene, camera: &Camera, region: Region) -> Vec<Hit> {
    let pick = rig.view.pick(region);
    assert!(pick.ready().is_none());
    rig.live(scene, camera, [64, 64]);
    pick.ready().unwrap().hits(scene)
}

#[test]
fn a_pixel_gives_the_id_part_position_normal_and_depth_from_every_feed() {
    let parts = [Mesh::cube().moved([9.0, 0.0, 0.0]).unwrap(), Mesh::cube()]
        .map(|mesh| Part { mesh, material: Material::default() });
    let origin = DVec3::new(500_000.0, 0.0, 5_000_000.0);
    let rows = [Instance::at([0.0, 0.0, -40.0]), Instance::default().size(2.0)];
    let camera = Camera::looking_at(origin + DVec3::new(3.0, 1.0, 8.0), origin + DVec3::new(0.2, 0.3, 1.0));
    on_each_tier(|rig| {
        for feed in [FeedKind::List, FeedKind::Field, FeedKind::Gpu] {
            let mut scene = dark();
            let model = scene.add_model(Model::from_parts(parts.clone()).unwrap());
            let set = place_by(feed, rig, &mut scene, model, rows.into());
            scene.edit(set).unwrap().origin(origin).unwrap();
            let (pick, sky) = (rig.view.pick(Region::Pixel([31, 31])), rig.view.pick(Region::Pixel([0, 0])));
            rig.live(&scene, &camera, [63, 63]);
            let picked = pick.ready().unwrap();
            let [hit] = picked.hits(&scene)[..] else { panic!() };
            assert_eq!((Some(hit.id), hit.part, hit.pixel), (scene.id_at(set, 1), 1, [31, 31]));
            assert!(
                hit.position.abs_diff_eq(origin + DVec3::new(0.2, 0.3, 1.0), 1e-4)
                    && hit.normal.abs_diff_eq(Vec3::Z, 1e-4),
                "{hit:?}"
            );
            assert!((picked.depth_at([31, 31]).unwrap() - Vec3::new(2.8, 0.7, 7.0).length()).abs() < 1e-4);
            assert_eq!(
                (sky.ready().unwrap().hits(&scene), sky.ready().unwrap().depth_at([0, 0])),
                (Vec::new(), None)
            );
        }
    });
}

#[test]
fn circles_and_rectangles_give_each_instance_once_from_the_middle_outwards() {
    // Row n is the square of 4×4 pixels at (n % 16, n / 16).
    let rows: Instances =
        (0..256).map(|n| Instance::at([(n % 16) as f32 - 7.5, 0.0, (n / 16) as f32 - 7.5])).collect();
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), rows);
    for settings in tiers().into_iter().chain([with_small_lists(tiers()[1])]) {
        with_rig(settings, |rig| {
            let mut rows = |region| {
                hits(rig, &scene, &overhead(16.0), region).iter().map(|hit| hit.id.row()).collect::<Vec<_>>()
            };
            assert_eq!(rows(Region::Circle([4, 5], 2.0)), [17, 16, 1]);
            assert_eq!(rows(Region::Rectangle([12, 3], [5, 0])), [2, 1, 3]);
            assert_eq!(rows(Region::Rectangle([0, 0], [u32::MAX; 2])).len(), 256);
            assert_eq!(rows(Region::Circle([0, 0], f32::INFINITY)).len(), 256);
            assert_eq!([rows(Region::Pixel([64, 3])), rows(Region::Circle([9, 9], f32::NAN))], [[0; 0]; 2]);
        });
    }
}

#[test]
fn a_pick_passes_through_the_holes_of_a_cut_out() {
    let half_open = texture(8, ColorSpace::Srgb, |x, _| [255, 255, 255, if x < 4 { 255 } else { 0 }]);
    let mut scene = dark();
    let leaf = add(
        &mut scene,
        Mesh::plane(),
        Material { alpha_mode: AlphaMode::Cutout(0.5), base_color_map: Some(half_open.into()), ..unlit() },
        Instance::default(),
    );
    let ground = add(&mut scene, Mesh::plane(), unlit(), Instance::at([0.0, -1.0, 0.0]));
    on_each_tier(|rig| {
        assert_eq!(
            [16, 48].map(|x| hits(rig, &scene, &overhead(1.0), Region::Pixel([x, 30]))[0].id.set()),
            [leaf, ground]
        )
    });
}

#[test]
fn a_late_answer_never_names_the_instance_that_took_the_row() {
    let mut scene = dark();
    let model = scene.add_model(Mesh::cube());
    let field = scene.add_field(model).unwrap();
    let [old, _] = [0.0, 9.0].map(|x| scene.insert(field, Instance::at([x, 0.0, 0.0])).unwrap());
    with_rig(tiers()[0], |rig| {
        let pick = rig.view.pick(Region::Pixel([2, 2]));
        // A frame that is never submitted leaves the question open.
        let mut encoder = rig.gpu.device.create_command_encoder(&Default::default());
        rig.renderer
            .render(&mut encoder, &scene, &overhead(1.0), &mut rig.view, &rig.gpu.target([4, 4]).unwrap())
            .unwrap();
        drop(encoder);
        rig.live(&scene, &overhead(1.0), [4, 4]);
        assert_eq!(pick.ready().unwrap().hits(&scene)[0].id, old);
        scene.remove(old).unwrap();
        assert_eq!(scene.insert(field, Instance::default()).unwrap().row(), old.row());
        assert_eq!(pick.ready().unwrap().hits(&scene), []);
    });
}
