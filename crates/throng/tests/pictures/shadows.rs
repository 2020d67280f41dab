use throng::{AlphaMode, ColorSpace, Picture, SetId, prelude::*};

use crate::{rig::*, scenes::*};

/// A ground, under a sun that casts the shadow of a thing at height h by h metres towards +x.
fn yard(shadows: Shadows) -> (Scene, SetId) {
    let mut scene = dark();
    scene.environment.sun = Some(Sun { direction: Vec3::new(1.0, -1.0, 0.0), shadows, ..Sun::default() });
    let ground = add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(16.0));
    (scene, ground)
}

fn close_above() -> Camera {
    Camera::looking_at([0.0, 10.0, 0.0], [0.0; 3])
}

fn is_shaded(picture: &Picture) -> bool {
    middle(picture)[0] < 10
}

#[test]
fn a_caster_out_of_view_behind_the_camera_or_hidden_still_shades() {
    for shadows in [Shadows::Everywhere, Shadows::Within(20.0)] {
        for height in [3.0, 6.0, 30.0] {
            let (mut scene, _) = yard(shadows);
            add(
                &mut scene,
                Mesh::cube(),
                Material::default(),
                Instance::at([-height, height, 0.0]).size(2.0),
            );
            let screen = add(&mut scene, Mesh::plane(), unlit(), Instance::at([-4.0, 8.0, 0.0]).size(7.6));
            scene.edit(screen).unwrap().casts_shadows(false);
            on_each_tier(|rig| {
                for _ in 0..2 {
                    scene.edit(screen).unwrap();
                    let picture = rig.live(&scene, &close_above(), SIZE);
                    assert!(
                        is_shaded(&picture) && pixel(&picture, 80, 32)[0] > 150,
                        "{shadows:?}, {height} m"
                    );
                }
            });
        }
    }
}

#[test]
fn a_caster_kilometres_away_casts_a_sharp_shadow() {
    let picture = |rig: &mut Rig, height: f32| {
        let (mut scene, ground) = yard(Shadows::Within(20.0));
        scene.edit(ground).unwrap().instances(Instance::default().size(100.0)).unwrap();
        add(
            &mut scene,
            Mesh::sphere(16),
            Material::default(),
            Instance::at([-height, height, 0.0]).size(3.0),
        );
        rig.export(&scene, &close_above(), SIZE)
    };
    on_each_tier(|rig| {
        let far = picture(rig, 2000.0);
        assert!(is_shaded(&far));
        assert_alike(&far, &picture(rig, 20.0));
    });
}

#[test]
fn sets_can_cast_or_receive_none() {
    let (mut scene, ground) = yard(Shadows::Everywhere);
    let roof = add(&mut scene, Mesh::plane(), Material::default(), Instance::at([-5.0, 5.0, 0.0]).size(2.0));
    on_each_tier(|rig| {
        for (casts, receives) in [(true, true), (false, true), (true, false)] {
            scene.edit(roof).unwrap().casts_shadows(casts);
            scene.edit(ground).unwrap().receives_shadows(receives);
            assert_eq!(is_shaded(&rig.live(&scene, &close_above(), SIZE)), casts && receives);
        }
    });
}

#[test]
fn a_sheet_shades_with_its_back_and_a_cut_out_lets_light_through() {
    let half_open = texture(8, ColorSpace::Srgb, |x, _| [255, 255, 255, if x < 4 { 255 } else { 0 }]);
    let cutout = Material {
        alpha_mode: AlphaMode::Cutout(0.5),
        base_color_map: Some(half_open.into()),
        ..Material::default()
    };
    for (material, lit_on_the_right) in [(Material::default(), false), (cutout, true)] {
        let (mut scene, _) = yard(Shadows::Everywhere);
        add(&mut scene, Mesh::plane(), material, Instance::at([-7.0, 7.0, 0.0]).scale([6.0, -1.0, 6.0]));
        on_each_tier(|rig| {
            let picture = rig.live(&scene, &close_above(), SIZE);
            assert_eq!([36, 60].map(|x| pixel(&picture, x, 32)[0] > 150), [false, lit_on_the_right]);
        });
    }
}

#[test]
fn a_lone_surface_never_shades_itself() {
    let camera = Camera::looking_at([3.0, 1.7, 7.0], [0.0; 3]);
    on_each_tier(|rig| {
        for elevation in [0.15, 0.5, 5.0] {
            let [with, without] = [Shadows::Within(30.0), Shadows::Off].map(|shadows| {
                let (mut scene, _) = yard(shadows);
                scene.environment.sun =
                    Some(Sun { direction: Vec3::new(0.8, -elevation, 0.6), shadows, ..Sun::default() });
                rig.export(&scene, &camera, SIZE)
            });
            assert_same(&with, &without);
        }
    });
}

#[test]
fn shadows_stay_put_while_the_camera_slides() {
    let (mut scene, ground) = yard(Shadows::Within(60.0));
    scene.edit(ground).unwrap().instances(Instance::default().size(400.0)).unwrap();
    add(
        &mut scene,
        Mesh::cube(),
        Material::default(),
        Instance::at([-60.0, 60.0, 0.0]).size(3.0).euler([0.4, 0.5, 0.6]),
    );
    on_each_tier(|rig| {
        let still = rig.export(&scene, &overhead(8.0), [64, 64]);
        assert!(is_shaded(&still));
        for pixels in 1..4 {
            let camera = Camera { position: DVec3::new(f64::from(pixels) / 8.0, 50.0, 0.0), ..overhead(8.0) };
            let slid = rig.export(&scene, &camera, [64, 64]);
            let drift =
                |at: u32| distance(pixel(&slid, at % 60, at / 60), pixel(&still, at % 60 + pixels, at / 60));
            assert!((0..60 * 64).map(drift).max().unwrap() <= 1);
        }
    });
}

#[test]
fn a_room_keeps_the_sun_out_and_a_sky_lets_it_in() {
    let mut inward = Mesh::cube().data().clone();
    inward.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    for (material, is_dark) in
        [(Material::default(), true), (unlit(), false), (Material { double_sided: true, ..unlit() }, false)]
    {
        let (mut scene, _) = yard(Shadows::Everywhere);
        add(&mut scene, Mesh::new(inward.clone()).unwrap(), material, Instance::default().size(30.0));
        on_each_tier(|rig| assert_eq!(is_shaded(&rig.live(&scene, &close_above(), SIZE)), is_dark));
    }
}
