//! Grids and scatters.

use glam::{Affine3A, Vec3};
use throng_scene::*;

fn rows(placing: impl Placing) -> Result<Vec<Instance>, SceneError> {
    Ok(placing.rows_for(&Model::from_variants(vec![Mesh::cube(); 3])?)?.iter().collect())
}

fn places(placing: impl Placing) -> Vec<Vec3> {
    rows(placing).unwrap().iter().map(|row| row.transform().translation.into()).collect()
}

#[test]
fn a_grid_is_centred_and_rides_its_wave() {
    assert_eq!(places(Grid::new([2, 1], 3.0)), [Vec3::X * -1.5, Vec3::X * 1.5]);
    let heights: Vec<f32> =
        places(Grid::new([7, 1], 1.0).wave(2.0, 4.0, 0.0)).iter().map(|at| at.y.round()).collect();
    assert_eq!(heights, [-2.0, 0.0, 2.0, 0.0, 2.0, 0.0, -2.0]);
}

#[test]
fn a_seed_decides_the_rows_which_keep_to_their_ranges_and_mix_the_variants() {
    let scatter =
        Scatter::over([40.0, 10.0]).count(3000).size(2.0..=3.0).yaw(0.0..=0.5).tint([0.2; 3], [0.4; 3]);
    let placed = rows(scatter.clone()).unwrap();
    assert!(
        placed.len() == 3000
            && placed == rows(scatter.clone()).unwrap()
            && placed != rows(scatter.seed(1)).unwrap()
    );
    for row in &placed {
        let (scale, turn, at) = row.transform().to_scale_rotation_translation();
        assert!(
            (1.999..3.001).contains(&scale.x)
                && turn.to_axis_angle().1 < 0.501
                && (0.2..=0.4).contains(&row.color().x)
        );
        assert!(at.abs().cmple(Vec3::new(20.0, 0.0, 5.0)).all());
    }
    assert!(
        (0..3).all(
            |variant| (900..1100).contains(&placed.iter().filter(|row| row.look()[0] == variant).count())
        )
    );
}

#[test]
fn spacing_holds_and_too_little_room_is_an_error() {
    let scatter = Scatter::over([30.0, 30.0]).spacing(1.5);
    let spots = places(scatter.clone().count(230));
    assert_eq!(spots.len(), 230);
    assert!(spots.iter().enumerate().all(|(at, a)| spots[..at].iter().all(|b| a.distance(*b) >= 1.5)));
    assert!(matches!(rows(scatter.count(2000)), Err(SceneError::NoRoom { wanted: 2000, placed: 250..350 })));
}

#[test]
fn slope_height_and_density_limit_a_scatter_over_a_mesh() {
    let hill = Mesh::sphere(64).scaled([20.0; 3]).unwrap();
    let scatter = Scatter::over(&hill).density(10.0);
    // A band of a sphere has the area 2π · radius · height.
    let cap = places(scatter.clone().slope(0.0..=60f32.to_radians()).height(0.0..=9.0));
    assert!(
        cap.iter().all(|at| (4.5..=9.0).contains(&at.y)) && (2300..2750).contains(&cap.len()),
        "{}",
        cap.len()
    );
    for row in rows(scatter.clone().lean(1.0).density(0.1)).unwrap() {
        let Affine3A { matrix3, translation } = row.transform();
        assert!(matrix3.y_axis.dot(translation.normalize()) > 0.99);
    }
    assert!(matches!(rows(scatter.count(5).height(30.0..=40.0)), Err(SceneError::NoRoom { placed: 0, .. })));
}

#[test]
fn a_density_map_lies_as_a_map_does() {
    let corner = (0..64 * 64).flat_map(|at| [u8::from(at % 64 >= 32 && at / 64 < 32) * 255; 4]).collect();
    let map = Texture::new([64; 2], ColorSpace::Linear, corner).unwrap();
    let spots = places(Scatter::over([64.0; 2]).density(1.0).density_map(map));
    assert!(spots.iter().all(|at| at.x > -0.5 && at.z < 0.5) && (930..1120).contains(&spots.len()));
}

#[test]
fn nonsense_is_an_error() {
    let area = || Scatter::over([9.0; 2]);
    for scatter in [
        Scatter::over([f32::NAN, 1.0]),
        area().density(-1.0),
        area().density(1e30),
        area().spacing(f32::INFINITY),
        area().size(2.0..=1.0),
    ] {
        assert!(rows(scatter).is_err());
    }
    assert!(rows(Grid::new([u32::MAX; 2], 1.0)).is_err() && rows(Grid::new([2; 2], 0.0)).is_err());
    assert_eq!(rows(area().count(0)), Ok(Vec::new()));
}
