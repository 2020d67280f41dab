//! Tables, scene files, exports, and kinds of picture.

use std::fs;

use exr::prelude::*;
use serde_json::{Value, json};

use crate::folder::{Folder, MOVING};

#[test]
fn a_map_is_not_mirrored_and_has_a_legend_unless_told() {
    let folder = Folder::new(&[]);
    folder.write(
        "map.csv",
        "X;Y;Colour;Kind\n500000;5000000;black;a\n500090;5000000;red;b\n500000;5000090;lime;b\n",
    );
    let line = "render map.csv --size 160x120 --samples 1 --background transparent";
    let pixels = folder.picture(line);
    let place = |channel: usize| {
        pixels
            .iter()
            .position(|pixel| pixel[channel] > 120 && pixel[1 - channel] < 60)
            .map(|at| [at % 160, at / 160])
            .unwrap()
    };
    let [east, north] = [0, 1].map(place);
    assert!(east[0] > 100 && east[1] > 60 && north[0] < 60 && north[1] < 50, "{east:?}, {north:?}");
    let corners = ["", " --no-legend"]
        .map(|more| folder.picture(&format!("{line} --color-by kind{more}"))[8 * 160 + 150]);
    assert_eq!(corners, [[255; 4], [0; 4]]);

    let ran = folder.run("info map.csv --model b=in.gltf --model in.gltf --model-by kind --json");
    let facts: Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!(
        [&facts["instances"], &facts["triangles"], &facts["bounds"][0]],
        [&json!(3), &json!(6), &json!([5e5, 0.0, -5_000_090.0])]
    );
    assert!(ran.err.contains("note: map.csv") && ran.err.contains("y is north"), "{}", ran.err);
    assert!(folder.run("info in.gltf --color-by kind").err.contains("not a table"));
}

#[test]
fn an_export_renders_as_its_source_and_never_replaces_it() {
    let folder = Folder::new(&[]);
    folder.write("a.csv", "x,y,z,t\n0,0,0,1\n1,0,0,2\n0,1,2,3\n");
    let expected = folder.picture("render a.csv --color-by t --no-legend --size 48x32");
    for flat in ["", " --flat"] {
        assert_eq!(folder.run(&format!("export a.csv --color-by t -o a.glb{flat}")).status, 0);
        let found = folder.picture("render a.glb --size 48x32");
        assert!(
            found.iter().zip(&expected).filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 8)).count()
                < 8
        );
    }
    let before = folder.read("a.glb");
    for line in [
        "export a.glb -o ./a.glb",
        "export a.csv --model a.glb -o a.glb",
        "export gone.csv -o a.glb",
        "export a.csv -o a.fbx",
    ] {
        assert_eq!(folder.run(line).status, 1, "{line}");
    }
    assert_eq!(folder.read("a.glb"), before);
}

#[test]
fn a_frame_has_the_same_bytes_alone_and_resuming_draws_only_what_is_missing() {
    let (folder, line) =
        (Folder::animated(), "render in.gltf --size 32x24 --samples 2 --fps 4 --shutter 0.5");
    assert_eq!(folder.run(&format!("{line} --frames 0..3 -o a.png")).status, 0);
    assert_eq!(folder.run(&format!("{line} --time 0.25 -o b.png")).status, 0);
    let middle = folder.read("a_0001.png");
    assert!(middle == folder.read("b.png") && middle != folder.read("a_0002.png"));
    fs::remove_file(folder.path("a_0001.png")).unwrap();
    let ran = folder.run(&format!("{line} --frames 0..3 -o a.png --resume"));
    assert!(ran.err.contains("2 of 3 frames exist") && ran.err.matches("wrote").count() == 1, "{}", ran.err);
    assert!(folder.read("a_0001.png") == middle);
}

#[test]
fn exr_has_its_layers_and_jpeg_is_white_behind() {
    let folder = Folder::new(&[]);
    folder.write("a.toml", MOVING);
    let line = "render a.toml --size 16x16 --samples 1 --background transparent --time 1 --fps 2";
    assert_eq!(["a.exr", "a.JPG"].map(|name| folder.run(&format!("{line} -o {name}")).status), [0; 2]);
    let layer = read_first_flat_layer_from_file(folder.path("a.exr")).unwrap().layer_data;
    let middle = |name: &str| {
        layer
            .channel_data
            .list
            .iter()
            .find(|channel| channel.name == *name)
            .unwrap()
            .sample_data
            .value_by_flat_index(8 * 16 + 8)
            .to_f32()
    };
    let found = ["R", "A", "depth.Z", "normal.Z", "id.set", "id.row", "motion.X", "motion.Y"].map(middle);
    assert!(
        found.iter().zip([5.0, 1.0, 9.5, 1.0, 1.0, 0.0, -2.0, 0.0]).all(|(a, b)| (a - b).abs() < 0.01),
        "{found:?}"
    );
    let jpeg = image::open(folder.path("a.JPG")).unwrap().into_rgb8();
    assert!(jpeg[(0, 0)][2] > 240 && jpeg[(8, 8)][2] < 190, "{:?}", jpeg[(8, 8)]);
}

#[test]
fn a_video_without_ffmpeg_says_so_and_leaves_the_old_one() {
    let folder = Folder::new(&[]);
    folder.write("a.mp4", "mine");
    let ran = folder.run_with("render in.gltf --size 8x8 -o a.mp4", &[("PATH", "")]);
    assert!(ran.status == 1 && ran.err.contains("needs ffmpeg"), "{}", ran.err);
    assert_eq!((folder.read("a.mp4"), fs::read_dir(&folder.0).unwrap().count()), (b"mine".to_vec(), 2));
}

#[test]
fn specks_are_enlarged_alike_in_a_table_and_in_its_export_unless_told() {
    let folder = Folder::new(&[]);
    folder.write("a.csv", "x,y,size\n0,0,1\n900,900,1\n400,600,1\n");
    assert_eq!(folder.run("export a.csv -o a.glb").status, 0);
    let [table, export, plain] = ["a.csv", "a.glb", "a.csv --true-size"]
        .map(|input| folder.picture(&format!("render {input} --size 96x96 --samples 1")));
    let shown = |pixels: &[[u8; 4]]| pixels.iter().filter(|&&pixel| pixel != pixels[0]).count();
    assert!(shown(&table) > 30 && shown(&table) == shown(&export) && shown(&plain) < 3);
}

#[test]
fn no_file_that_the_input_names_is_replaced_and_a_tables_model_can_stand_up() {
    let folder = Folder::new(&[]);
    assert_eq!(folder.run("export in.gltf -o a.glb").status, 0);
    folder.write("a.toml", "version = 1\nmodels.a.file = 'a.glb'\nsets.a.model = 'a'");
    folder.write("a.csv", "x,y\n0,0");
    let before = std::fs::read(folder.path("a.glb")).unwrap();
    for input in ["a.toml", "a.csv --model a.glb", "a.glb"] {
        let ran = folder.run(&format!("export {input} -o ./a.glb"));
        assert!(ran.status == 1 && ran.err.contains("is an input"), "{input}");
        assert_eq!(std::fs::read(folder.path("a.glb")).unwrap(), before);
    }
    let facts: serde_json::Value =
        serde_json::from_str(&folder.run("info a.csv --model a.glb --model-up z --json").out).unwrap();
    assert_eq!(facts["bounds"], serde_json::json!([[0.0, 0.0, -1.0], [3.0, 0.0, 0.0]]));
}
