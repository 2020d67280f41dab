//! Real files by other people. Not part of the usual run: set `THRONG_ASSETS` to their folder, and run
//! `cargo test --workspace --test assets`.

#[path = "../../throng-io/tests/files/damaging.rs"]
mod damaging;
#[expect(dead_code, reason = "the picture tests use the rest")]
#[path = "pictures/rig.rs"]
mod rig;

use std::path::{Path, PathBuf};

use rig::*;
use throng::{Picture, prelude::*};

/// A reader that believes a lying header ends the tests.
#[global_allocator]
static MEMORY: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, 3 << 30);

fn folder() -> PathBuf {
    let folder =
        PathBuf::from(std::env::var_os("THRONG_ASSETS").expect("THRONG_ASSETS must name the assets' folder"));
    assert!(folder.is_dir(), "{} is not a folder", folder.display());
    folder
}

fn models_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { models_in(&path) } else { vec![path] });
    found
        .filter(|path| {
            path.extension().is_some_and(|extension| {
                ["glb", "gltf", "obj", "stl", "ply", "csv"]
                    .iter()
                    .any(|known| extension.eq_ignore_ascii_case(known))
            })
        })
        .collect()
}

fn framed(rig: &mut Rig, scene: &mut Scene, size: [u32; 2]) -> Picture {
    scene.environment.background = Vec4::ZERO;
    rig.export(scene, &Camera::framing(&scene.bounds(), f64::from(size[0]) / f64::from(size[1])), size)
}

#[test]
fn every_file_shows_the_same_on_both_tiers_and_when_exported() {
    let mut drawn = 0;
    for path in models_in(&folder()) {
        println!("{}", path.display());
        let mut scene = throng::load(&path).unwrap().scene;
        let [portable, fast] =
            [0, 2].map(|tier| with_rig(tiers()[tier], |rig| framed(rig, &mut scene, [200, 150])));
        assert!(count(&fast, |pixel| pixel[3] > 0) > 150);
        assert_alike(&portable, &fast);
        // The maps of shadows are fitted to the sets, and the camera to every pose.
        let (camera, file) = (
            Camera::framing(&scene.bounds(), 4.0 / 3.0),
            tempfile::NamedTempFile::with_suffix(".glb").unwrap(),
        );
        throng::Export::default().write(&scene, &file).unwrap();
        let [own, back] = [scene, throng::load(&file).unwrap().scene].map(|mut scene| {
            scene.environment.background = Vec4::ZERO;
            scene.environment.sun.iter_mut().for_each(|sun| sun.shadows = Shadows::Off);
            with_rig(Settings { lod: throng::Lod::Finest, ..tiers()[2] }, |rig| {
                rig.export(&scene, &camera, [200, 150])
            })
        });
        assert_alike(&own, &back);
        drawn += 1;
    }
    assert!(drawn >= 49, "only {drawn} files were drawn");
}

/// These models show a red cross where a renderer gets something wrong, and green where it is right.
#[test]
fn self_checking_models_show_no_red() {
    for name in ["NegativeScaleTest", "TextureSettingsTest", "AlphaBlendModeTest"] {
        let mut scene = throng::load(&models_in(&folder().join("gltf").join(name))[0]).unwrap().scene;
        on_each_tier(|rig| {
            let picture = framed(rig, &mut scene, [400, 300]);
            let share = |channel: usize| {
                count(&picture, |pixel| {
                    (0..3).all(|other| {
                        other == channel || (pixel[channel] / 2).saturating_sub(20) > pixel[other]
                    })
                })
            };
            assert!(share(0) == 0 && share(1) > 20, "{name}: {} red, {} green", share(0), share(1));
        });
    }
}

#[test]
fn a_tree_file_is_one_model_that_looks_like_its_scene() {
    let path = folder().join("nature/plain/oak_1.gltf");
    let (mut as_scene, mut as_model) = (throng::load(&path).unwrap().scene, Scene::new());
    let oak = as_model.add_model(throng::Loader::new().load(&path).wait().unwrap());
    as_model.place(oak, Instance::default()).unwrap();
    on_each_tier(|rig| {
        assert_alike(&framed(rig, &mut as_model, [150, 200]), &framed(rig, &mut as_scene, [150, 200]))
    });
}

#[test]
fn the_packed_oaks_are_the_plain_ones_and_share_their_materials() {
    let oaks = |form: &str, extension: &str| {
        throng::load_variants([1, 3, 5].map(|n| folder().join(format!("nature/{form}/oak_{n}.{extension}"))))
            .unwrap()
    };
    let (packed, plain) = (oaks("packed", "glb"), oaks("plain", "gltf"));
    assert_eq!((packed.variant_count(), packed.materials().len()), (3, 2));
    assert!(
        (packed.height() - plain.height()).abs() < 1e-3
            && packed.shapes().iter().all(throng::Shape::is_foliage)
    );
    let [packed, plain] = [packed, plain].map(|model| {
        let mut scene = Scene::new();
        let model = scene.add_model(model);
        scene.place(model, Grid::new([3, 1], 6.0)).unwrap();
        with_rig(tiers()[2], |rig| framed(rig, &mut scene, [300, 150]))
    });
    assert_alike(&packed, &plain);
}

#[test]
fn levels_of_real_models_look_like_the_finest() {
    for (file, count, most_flip) in [("nature/packed/oak_2.glb", 60, 0.07), ("meshes/hammer.obj", 12, 0.04)] {
        let (mut scene, model) = (Scene::new(), throng::load_model(folder().join(file)).unwrap());
        let side = model.bounds().half().length() as f32 * 1.5 * (count as f32).sqrt();
        let model = scene.add_model(model);
        scene.place(model, Scatter::over([side; 2]).count(count)).unwrap();
        scene.environment.background.w = 0.0;
        let camera = Camera::framing(&scene.bounds(), 1.5);
        let [picture, reference] = [throng::Lod::default(), throng::Lod::Finest].map(|lod| {
            with_rig(Settings { lod, shadow_resolution: 512, ..tiers()[2] }, |rig| {
                rig.sampled(&scene, &camera, [240, 160], 16)
            })
        });
        let likeness = throng_bench::Likeness::of(&picture, &reference, Vec3::splat(0.4));
        let is_even = [likeness.coverage, likeness.brightness].iter().all(|ratio| (ratio - 1.0).abs() < 0.02);
        assert!(likeness.flip < most_flip && is_even, "{file}: {likeness:?}");
    }
}

/// Each arrow must end at its green mark.
#[test]
fn texture_transforms_point_at_their_pass_marks() {
    let mut scene = throng::load(&models_in(&folder().join("gltf/TextureTransformTest"))[0]).unwrap().scene;
    let lens = Projection::Orthographic { height: 2.4, near: 0.0, far: 10.0 };
    let camera = Camera::looking_at([0.0, 0.0, 5.0], [0.0; 3]).with_projection(lens);
    scene.environment.background = Vec4::ONE;
    on_each_tier(|rig| {
        let picture = rig.export(&scene, &camera, [360, 240]);
        for left in [10, 125, 235] {
            let square = || (125..240).flat_map(move |y| (left..left + 110).map(move |x| [x, y]));
            let found = |is_wanted: fn([u8; 4]) -> bool| -> Vec<Vec2> {
                square()
                    .filter(|&[x, y]| is_wanted(pixel(&picture, x, y)))
                    .map(|[x, y]| Vec2::new(x as f32, y as f32))
                    .collect()
            };
            let (arrow, mark) =
                (found(|[r, g, b, _]| r.max(g).max(b) < 40), found(|[r, g, b, _]| g > 120 && r.max(b) < 40));
            let gap = arrow.iter().flat_map(|a| mark.iter().map(|b| a.distance(*b))).fold(f32::MAX, f32::min);
            assert!(gap < 9.0, "{gap} pixels in the square at {left}");
        }
    });
}

#[test]
fn a_real_panorama_lights_from_above() {
    let mut scene = Scene::new();
    let ball = scene.add_model(Mesh::sphere(32));
    scene.place(ball, Instance::default()).unwrap();
    (scene.environment.sun, scene.environment.sky) =
        (None, Some(throng::load_panorama(folder().join("hdr/sky.hdr")).unwrap().into()));
    let picture = with_rig(tiers()[2], |rig| {
        rig.export(&scene, &Camera::looking_at([0.0, 0.0, 1.5], [0.0; 3]), [64; 2])
    });
    assert!(linear(pixel(&picture, 32, 8)).y > 1.5 * linear(pixel(&picture, 32, 56)).y);
}

/// As a model each animation is compared, and as a scene the one that plays.
#[test]
fn poses_match_those_of_the_cpu() {
    let files = ["Fox", "RiggedFigure", "Animation_Skin", "InterpolationTest", "AnimatedMorphCube"];
    let files = files
        .into_iter()
        .map(|name| models_in(&folder().join("gltf").join(name)))
        .inspect(|found| assert!(!found.is_empty()));
    for path in files.flatten().chain([folder().join("nature/packed/goblin.glb")]) {
        let (model, mut document) = (throng::load_model(&path).unwrap(), throng::load(&path).unwrap());
        with_rig(Settings { lod: throng::Lod::Finest, ..tiers()[2] }, |rig| {
            let alone = |model: Model, row: Instance| {
                let mut scene = Scene::new();
                let model = scene.add_model(model);
                scene.place(model, row).unwrap();
                scene
            };
            let camera = Camera::framing(&alone(model.clone(), Instance::default()).bounds(), 1.5);
            let mut draw = |scene: &mut Scene| {
                scene.environment.sun = Some(Sun { shadows: Shadows::Off, ..Sun::default() });
                rig.live(scene, &camera, [240, 160])
            };
            let expected = |number: usize, time: f32| {
                alone(posed(&model, number, time.into(), &[]), Instance::default())
            };
            assert_eq!(model.animations().is_empty(), path.ends_with("Animation_Skin_11.gltf"));
            if model.animations().is_empty() {
                // Its skins are baked in, as its joints stand.
                return assert_alike(
                    &draw(&mut alone(model.clone(), Instance::default())),
                    &draw(&mut document.scene),
                );
            }
            for (number, animation) in model.animations().iter().enumerate() {
                for time in [0.23, 0.71].map(|share| share * animation.duration()) {
                    println!("{}, {} at {time}", path.display(), animation.name);
                    let reference = draw(&mut expected(number, time));
                    assert_alike(
                        &draw(&mut alone(
                            model.clone(),
                            Instance::default().animation(number as u32).phase(time),
                        )),
                        &reference,
                    );
                    document.choose_animation(&number.to_string()).unwrap();
                    document.seek(time.into()).unwrap();
                    assert_alike(&draw(&mut document.scene), &reference);
                }
            }
        });
    }
}

#[test]
fn no_damage_to_compressed_meshes_and_textures_makes_a_reader_panic_hang_or_hoard() {
    let copies = tempfile::tempdir().unwrap();
    let copy = |name: &str| {
        let path = copies.path().join(Path::new(name).file_name().unwrap());
        std::fs::write(&path, std::fs::read(folder().join(name)).unwrap()).map(|()| path).unwrap()
    };
    let [model, draco] = ["RiggedSimple.gltf", "RiggedSimple0.bin"]
        .map(|name| copy(&format!("gltf/RiggedSimple/draco/{name}")));
    damaging::survives(&draco, 1000, |_| throng::load(&model).is_ok());
    damaging::survives(&copy("nature/packed/rock_1.glb"), 100, |path| throng::load(path).is_ok());

    // The last picture in the file, as the texture of a triangle.
    let balloon = std::fs::read(folder().join("gltf/CesiumBalloonKTX2.glb")).unwrap();
    let start = balloon.windows(7).rposition(|bytes| bytes == b"\xabKTX 20").unwrap();
    let files = [
        ("a.ktx2", &balloon[start..]),
        ("a.mtl", b"newmtl a\nmap_Kd a.ktx2"),
        ("a.obj", b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
    ];
    let [texture, _, model] = files.map(|(name, bytes)| {
        std::fs::write(copies.path().join(name), bytes).map(|()| copies.path().join(name)).unwrap()
    });
    let is_read = |_: &Path| throng::load(&model).unwrap().warnings.is_empty();
    damaging::survives(&texture, 100, is_read);
}
