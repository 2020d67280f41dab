//! Real files by other people. Not part of the usual run: set `THRONG_ASSETS` to their folder, and run
//! `cargo test --workspace --test assets`.

#[expect(dead_code, reason = "the picture tests use the rest")]
#[path = "pictures/rig.rs"]
mod rig;

use std::path::{Path, PathBuf};

use rig::*;
use throng::{Picture, prelude::*};

/// Extensions that files may require and that Throng cannot read.
const UNREADABLE: [&str; 2] = ["KHR_draco_mesh_compression", "KHR_texture_basisu"];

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
            path.extension()
                .is_some_and(|extension| extension == "glb" || extension == "gltf" || extension == "obj")
        })
        .collect()
}

fn framed(rig: &mut Rig, scene: &mut Scene, size: [u32; 2]) -> Picture {
    scene.environment.background = Vec4::ZERO;
    rig.export(scene, &Camera::framing(&scene.bounds(), f64::from(size[0]) / f64::from(size[1])), size)
}

#[test]
fn every_file_shows_the_same_on_both_tiers_or_names_the_extension_it_needs() {
    let mut drawn = 0;
    for path in models_in(&folder()) {
        println!("{}", path.display());
        let mut scene = match throng::load(&path) {
            Ok(document) => document.scene,
            Err(error) => {
                assert!(UNREADABLE.iter().any(|name| error.to_string().contains(name)), "{error}");
                continue;
            }
        };
        let [portable, fast] =
            [0, 2].map(|tier| with_rig(tiers()[tier], |rig| framed(rig, &mut scene, [200, 150])));
        assert!(count(&fast, |pixel| pixel[3] > 0) > 150);
        assert_alike(&portable, &fast);
        drawn += 1;
    }
    assert!(drawn >= 43, "only {drawn} files were drawn");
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
