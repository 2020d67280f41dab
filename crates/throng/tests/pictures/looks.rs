//! Variants, states, highlights, wind and dissolves.

use throng::{Dissolve, Feed, Highlight, Outline, Picture, Placing, Strided, prelude::*};

use crate::{feeds::storage, rig::*, scenes::*};

/// A red and a green variant, and a blue state of half their size.
fn tokens() -> Model {
    let variants = Model::from_variants([RED, GREEN].map(|color| painted(Mesh::cube(), color))).unwrap();
    variants.with_state("small", painted(Mesh::cube(), BLUE), 0.5).unwrap()
}

#[test]
fn every_column_and_the_highlight_work_alike_from_every_feed() {
    let model = Model::from_variants([tree(1), tree(2)])
        .unwrap()
        .with_state("stump", Mesh::cylinder(30), 2.0)
        .unwrap();
    let numbers = |n: u8| {
        [
            f32::from(n % 4) * 5.0 - 8.0,
            0.0,
            f32::from(n) * -2.0,
            1.0 - f32::from(n % 3) * 0.3,
            f32::from(n % 5),
            f32::from(n % 2),
            f32::from(n % 7 == 3),
        ]
    };
    let row = |[x, y, z, opacity, wind, variant, state]: [f32; 7]| {
        Instance::at([x, y, z]).opacity(opacity).wind(wind).variant(variant as u32).state(state as u32)
    };
    let rows: Vec<Instance> = (0..20).map(numbers).map(row).collect();
    on_each_tier(|rig| {
        let at = |word: u64| Some(Strided { offset: 4 * word, stride: 28 });
        let buffer = storage(rig, &(0..20).flat_map(numbers).collect::<Vec<_>>());
        let feed = Feed {
            positions: at(0),
            opacities: at(3),
            winds: at(4),
            variants: at(5),
            states: at(6),
            ..Feed::new(&buffer, 20)
        };
        let [list, field, gpu] = [0, 1, 2].map(|kind| {
            let mut scene = Scene::new();
            scene.environment.sun = Some(Sun { shadows: Shadows::Within(60.0), ..Sun::default() });
            scene.environment.wind = Some(Wind::default());
            scene.environment.highlight.tint = Vec3::new(9.0, 1.0, 1.0);
            let model = scene.add_model(model.clone());
            let set = [|s: &mut Scene, m| s.place(m, Instances::new()), Scene::add_field, Scene::add_feed]
                [kind](&mut scene, model)
            .unwrap();
            match kind {
                0 => drop(scene.edit(set).unwrap().instances(&rows[..]).unwrap()),
                1 => drop(scene.insert_all(set, &rows[..]).unwrap()),
                _ => rig.renderer.feed(&scene, set, feed.clone()).unwrap(),
            }
            scene.highlight([1, 12].map(|row| scene.id_at(set, row).unwrap()), true).unwrap();
            rig.export(&scene, &Camera::looking_at([0.0, 6.0, 12.0], [0.0, 3.0, -5.0]), SIZE)
        });
        assert!(count(&list, |pixel| pixel[0] > 200 && pixel[2] < 150) > 30);
        assert_same(&field, &list);
        assert_same(&gpu, &list);
    });
}

#[test]
fn an_instance_of_a_list_or_a_field_switches_state_and_back() {
    let rows =
        || (0..100).map(|n| Instance::at([n as f32 * 2.0, 0.0, 0.0]).variant(n % 2)).collect::<Instances>();
    on_each_tier(|rig| {
        for is_field in [false, true] {
            let mut scene = dark();
            let model = scene.add_model(tokens());
            let set = if is_field { scene.add_field(model) } else { scene.place(model, rows()) }.unwrap();
            scene.insert_all(set, rows()).ok();
            let ids = [0, 1].map(|row| scene.id_at(set, row).unwrap());
            let mut areas = |scene: &Scene| {
                let picture = rig.live(scene, &overhead(8.0), [48, 64]);
                [0, 1, 2].map(|channel| count(&picture, |pixel| pixel[channel] == 255))
            };
            assert_eq!(areas(&scene), [64, 64, 0]);
            scene.set_state(ids[1], "small").unwrap();
            assert_eq!(areas(&scene), [64, 0, 16]);
            scene.set_state(ids[0], "small").unwrap();
            assert_eq!(areas(&scene), [0, 0, 32]);
            scene.set_state(ids, None).unwrap();
            assert_eq!(areas(&scene), [64, 64, 0]);
        }
    });
}

#[test]
fn a_highlight_brightens_outlasts_levels_and_is_cleared() {
    let mut scene = dark();
    let model = scene
        .add_model(painted(Mesh::cube(), [0.5; 3]).with_levels([painted(Mesh::cube(), [0.2; 3])]).unwrap());
    let field = scene.add_field(model).unwrap();
    let id = scene.insert(field, Instance::default().size(4.0)).unwrap();
    let from = |height: f64| Camera { position: DVec3::Y * height, ..overhead(8.0) };
    on_each_tier(|rig| {
        scene.environment.highlight = Highlight::default();
        scene.highlight(id, true).unwrap();
        assert_color(middle(&rig.live(&scene, &from(10.0), SIZE)), [0.575; 3]);
        assert_color(middle(&rig.live(&scene, &from(60.0), SIZE)), [0.23; 3]);

        scene.environment.highlight.outline = Some(Outline { color: RED.into(), width: 2 });
        let picture = rig.live(&scene, &from(10.0), SIZE);
        assert_eq!([29, 30, 31, 32].map(|x| pixel(&picture, x, 32)[0]), [0, 255, 255, srgb(0.575)]);
        scene.clear_highlights();
        let picture = rig.live(&scene, &from(10.0), SIZE);
        assert_eq!([31, 32].map(|x| pixel(&picture, x, 32)[0]), [0, srgb(0.5)]);
    });
}

#[test]
fn a_rim_light_shows_at_the_edge_and_not_in_the_middle() {
    let mut scene = dark();
    let set = add(&mut scene, Mesh::sphere(48), Material::default(), Instance::default());
    scene.environment.highlight.rim = BLUE.into();
    scene.highlight(scene.id_at(set, 0).unwrap(), true).unwrap();
    on_each_tier(|rig| {
        let picture = rig.export(&scene, &overhead(1.0), [64, 64]);
        assert!(middle(&picture)[2] < 10 && pixel(&picture, 1, 32)[2] > 150);
    });
}

#[test]
fn wind_bends_what_is_pliant_downwind_and_its_shadow_follows() {
    let mut scene = dark();
    scene.environment.sun =
        Some(Sun { direction: Vec3::NEG_Y, shadows: Shadows::Within(60.0), ..Sun::default() });
    // Lids on invisible posts: pliant, pliant with no response, and stiff.
    let lid = painted(Mesh::plane().moved([0.0, 10.0, 0.0]).unwrap(), RED);
    let [pliant, stiff] = [lid.clone().with_pliancy(1.0).unwrap(), lid].map(|model| scene.add_model(model));
    scene.place(pliant, [Instance::at([0.0, 0.0, -2.0]), Instance::default().wind(0.0)]).unwrap();
    scene.place(stiff, Instance::at([0.0, 0.0, 2.0])).unwrap();
    add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(30.0));
    let under = Camera { position: DVec3::Y * 5.0, ..overhead(8.0) };
    // The mean x of what is not lit ground, in three bands.
    let places = |picture: Picture| {
        [0..24, 24..40, 40..64].map(|rows| {
            let xs: Vec<u32> = rows
                .flat_map(|y| (0..96).map(move |x| (x, y)))
                .filter(|&(x, y)| pixel(&picture, x, y)[1] < 150)
                .map(|at| at.0)
                .collect();
            (xs.iter().sum::<u32>() as f32 / xs.len() as f32 - 47.5) / 8.0
        })
    };
    on_each_tier(|rig| {
        let leans = [0.0, 1.0].map(|time| {
            scene.environment.wind = Some(Wind { strength: 4.0, time, ..Wind::default() });
            let [lids, shadows] =
                [overhead(8.0), under].map(|camera| places(rig.live(&scene, &camera, SIZE)));
            assert!((0.3..2.5).contains(&lids[0]) && lids[1] == 0.0 && lids[2] == 0.0, "{lids:?}");
            assert!((0..3).all(|at| (lids[at] - shadows[at]).abs() < 0.2), "{lids:?} {shadows:?}");
            lids[0]
        });
        assert!((leans[0] - leans[1]).abs() > 0.1, "{leans:?}");
    });
}

#[test]
fn leaves_pass_light_from_behind() {
    on_each_tier(|rig| {
        for (translucency, expected) in [(None, 0.0), (Some(0.5), 0.5)] {
            let mut scene = dark();
            let intensity = std::f32::consts::PI;
            scene.environment.sun =
                Some(Sun { direction: Vec3::Y, color: Vec3::ONE, intensity, ..Sun::default() });
            add(
                &mut scene,
                Mesh::plane(),
                Material { translucency, ..Material::default() },
                Instance::default(),
            );
            assert_color(middle(&rig.export(&scene, &overhead(1.0), [8, 8])), [expected; 3]);
        }
    });
}

fn share_of_white(picture: &Picture) -> f32 {
    picture.pixels.iter().map(|&pixel| throng::ColorSpace::Srgb.decode(pixel).x).sum::<f32>()
        / picture.pixels.len() as f32
}

#[test]
fn opacity_is_the_product_of_the_sets_and_the_instances_in_shadows_too() {
    let mut scene = dark();
    let intensity = std::f32::consts::PI;
    scene.environment.sun =
        Some(Sun { direction: Vec3::NEG_Y, color: Vec3::ONE, intensity, shadows: Shadows::Within(60.0) });
    let veil = add(&mut scene, Mesh::plane(), unlit(), Instance::at([0.0, 9.0, 0.0]).size(99.0).opacity(0.5));
    scene.edit(veil).unwrap().opacity(0.6).unwrap();
    on_each_tier(|rig| {
        assert!((share_of_white(&rig.live(&scene, &overhead(8.0), SIZE)) - 0.3).abs() < 0.01);
        let smooth = rig.sampled(&scene, &overhead(8.0), [8, 8], 16);
        assert!(smooth.pixels.iter().all(|pixel| pixel[0].abs_diff(srgb(0.3)) < 14));
    });
    add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(99.0));
    on_each_tier(|rig| {
        let under = Camera { position: DVec3::Y * 5.0, ..overhead(8.0) };
        assert!((share_of_white(&rig.live(&scene, &under, SIZE)) - 0.7).abs() < 0.04);
    });
}

#[test]
fn sets_dissolve_far_near_before_the_focus_and_under_water() {
    let mut scene = dark();
    let wall = add(&mut scene, Mesh::cube(), unlit(), Instance::default().scale([99.0, 99.0, 0.01]));
    let lens = Projection::Perspective { fov_y: 0.2, near: 0.1, far: 999.0 };
    let from = |at: f64| {
        Camera::looking_at([0.0, 0.0, at], [0.0; 3]).with_projection(lens).with_tonemap(Tonemap::None)
    };
    let none = Dissolve::default();
    let (far, near) =
        (Dissolve { far: Some([20.0, 40.0]), ..none }, Dissolve { near: Some([1.0, 5.0]), ..none });
    on_each_tier(|rig| {
        let water = Dissolve { water_level: Some(0.0), ..none };
        for (dissolve, at, share) in [
            (far, 19.0, 1.0),
            (far, 35.0, 0.23),
            (far, 41.0, 0.0),
            (near, 0.9, 0.0),
            (near, 2.0, 0.25),
            (near, 5.0, 1.0),
            (water, 9.0, 0.5),
        ] {
            scene.edit(wall).unwrap().dissolve(dissolve).unwrap();
            let found = share_of_white(&rig.live(&scene, &from(at), SIZE));
            assert!((found - share).abs() < 0.02, "{dissolve:?} at {at}: {found}");
        }
        scene.edit(wall).unwrap().dissolve(Dissolve { around_focus: Some(1.0), ..none }).unwrap();
        for (focus, shade) in [(Some(DVec3::Z * -10.0), 0), (Some(DVec3::Z), 255), (None, 255)] {
            let picture = rig.live(&scene, &Camera { focus, ..from(10.0) }, SIZE);
            assert_eq!([middle(&picture)[0], pixel(&picture, 48, 12)[0]], [shade, 255]);
        }
    });
}

#[test]
fn what_has_dissolved_in_the_distance_costs_nothing() {
    let mut scene = dark();
    let grass = add(
        &mut scene,
        Mesh::cube(),
        unlit(),
        Grid::new([200, 200], 2.0).rows_for(&Model::default()).unwrap(),
    );
    scene.edit(grass).unwrap().dissolve(Dissolve { far: Some([15.0, 20.0]), ..Dissolve::default() }).unwrap();
    on_each_tier(|rig| {
        rig.live(&scene, &Camera::looking_at([0.0, 5.0, 0.0], [50.0, 0.0, 0.0]), SIZE);
        assert!((10..120).contains(&rig.stats().drawn), "{}", rig.stats().drawn);
    });
}
