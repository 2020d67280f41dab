//! Equal depths.

use fastrand::Rng;
use throng::{Part, prelude::*};

use crate::{rig::*, scenes::*};

#[test]
fn in_an_export_the_earlier_set_wins_and_then_the_earlier_row() {
    let rng = &mut Rng::with_seed(1);
    let mut scene = dark();
    // A removed set leaves its slot to a later one, which must not inherit its turn.
    let gone = add(&mut scene, Mesh::plane(), unlit(), Instance::default());
    let squares: Vec<(Vec3, Vec3)> =
        (0..900).map(|_| (vector(rng, 30.0).round().with_y(0.0), (vector(rng, 0.5) + 0.5))).collect();
    for (number, squares) in squares.chunks(300).enumerate() {
        let rows: Instances =
            squares.iter().map(|&(at, tint)| Instance::at(at).size(4.0).tint(tint)).collect();
        add(&mut scene, Mesh::plane(), unlit(), rows);
        if number == 0 {
            scene.remove_set(gone).unwrap();
        }
    }
    for settings in tiers().into_iter().flat_map(|settings| [settings, with_small_lists(settings)]) {
        with_rig(settings, |rig| {
            for picture in [(); 2].map(|()| rig.export(&scene, &overhead(64.0), [64, 64])) {
                for (at, &found) in picture.pixels.iter().enumerate() {
                    let spot = Vec3::new((at % 64) as f32 - 31.5, 0.0, (at / 64) as f32 - 31.5);
                    let first = squares.iter().find(|(center, _)| (*center - spot).abs().max_element() < 2.0);
                    assert_color(found, first.map_or(Vec3::ZERO, |&(_, tint)| tint));
                }
            }
        });
    }
}

#[test]
fn in_an_export_the_earlier_part_wins_and_the_first_of_many_copies() {
    let part =
        |color| Part { mesh: Mesh::sphere(20), material: Material { unlit: true, ..Material::color(color) } };
    let mut scene = dark();
    let model = scene.add_model(Model::from_parts([part([1.0, 1.0, 0.0]), part(BLUE)]).unwrap());
    let copy =
        |row| Instance::default().euler([0.3, 0.5, 0.7]).tint(if row == 0 { [0.0, 1.0, 1.0] } else { RED });
    scene.place(model, (0..70).map(copy).collect::<Instances>()).unwrap();
    let camera = Camera::looking_at([0.4, 0.3, 1.5], [0.0; 3]).with_tonemap(Tonemap::None);
    on_each_tier(|rig| {
        let picture = rig.export(&scene, &camera, SIZE);
        assert_color(middle(&picture), GREEN);
        assert_eq!(count(&picture, |[red, _, blue, _]| red > 0 || blue > 0), 0);
    });
}

#[test]
fn a_live_view_of_overlapping_instances_does_not_flicker() {
    let rng = &mut Rng::with_seed(2);
    let mut scene = dark();
    let tile = |at: u32| Vec3::new((at % 20) as f32 * 3.0 - 30.0, 0.0, (at / 20) as f32 * 3.0 - 30.0);
    let rows: Instances =
        (0..400).map(|at| Instance::at(tile(at)).size(4.0).tint(vector(rng, 0.5) + 0.5)).collect();
    add(&mut scene, Mesh::plane(), unlit(), rows);
    on_each_tier(|rig| {
        let first = rig.live(&scene, &overhead(64.0), [64, 64]);
        (0..3).for_each(|_| assert_same(&first, &rig.live(&scene, &overhead(64.0), [64, 64])));
        assert_same(
            &first,
            &with_rig(with_small_lists(rig.settings), |rig| rig.live(&scene, &overhead(64.0), [64, 64])),
        );
    });
}
