//! The command's files, in other programs. Not part of the usual run: it needs ffmpeg, GNU parallel, Python with
//! `usd-core`, Node with `gltf-validator`, and `THRONG_ASSETS`. `.ci/run` sets them up.

#[expect(dead_code, reason = "the command's own tests use the rest")]
#[path = "../command/folder.rs"]
mod folder;
mod manual;

use std::{os::unix::process::ExitStatusExt, path::PathBuf, process::Command};

use folder::{Folder, MOVING};
use serde_json::{Value, json};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../throng-io/tests/files/samples");
const THRONG: &str = env!("CARGO_BIN_EXE_throng");

fn output_of(folder: &Folder, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(&folder.0)
        .output()
        .unwrap_or_else(|error| panic!("{program}: {error}"));
    let [out, err] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    assert!(output.status.success(), "{program} {arguments:?}: {out}{err}");
    out
}

fn inputs() -> Vec<PathBuf> {
    fn below(folder: PathBuf) -> Vec<PathBuf> {
        let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        entries.flat_map(|path| if path.is_dir() { below(path) } else { vec![path] }).collect()
    }
    let mut all =
        [std::env::var("THRONG_ASSETS").unwrap(), SAMPLES.into()].map(|folder| below(folder.into())).concat();
    all.retain(|path| {
        path.extension().is_some_and(|own| {
            ["glb", "gltf", "obj", "stl", "ply", "csv", "toml"]
                .iter()
                .any(|known| own.eq_ignore_ascii_case(known))
        })
    });
    assert!(all.len() > 50);
    all
}

/// Exports every input, and returns the new files' names.
fn exports(folder: &Folder, extension: &str, options: &[&str]) -> Vec<String> {
    let export = |(number, input): (usize, PathBuf)| {
        let name = format!("{number} {}.{extension}", input.file_stem().unwrap().display());
        output_of(folder, THRONG, &[&["export", input.to_str().unwrap(), "-o", &name], options].concat());
        name
    };
    inputs().into_iter().enumerate().map(export).collect()
}

#[test]
fn every_glb_passes_the_khronos_validator() {
    for options in [&[][..], &["--flat", "--time", "0.5"]] {
        let (folder, script) = (Folder::new(&[]), format!("{HERE}/validate.cjs"));
        let names = exports(&folder, "glb", options);
        let arguments: Vec<&str> = [&script].into_iter().chain(&names).map(String::as_str).collect();
        assert_eq!(output_of(&folder, "node", &arguments).lines().count(), names.len());
    }
}

fn in_usd(folder: &Folder, names: &[String]) -> Vec<Value> {
    let script = format!("{HERE}/open_usd.py");
    let arguments: Vec<&str> = [&script].into_iter().chain(names).map(String::as_str).collect();
    let output = output_of(folder, "python3", &arguments);
    assert_eq!(output.lines().count(), names.len());
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn usd_opens_with_the_instances_and_the_bounds_of_the_glb() {
    let folder = Folder::new(&[]);
    let (names, twins) = (exports(&folder, "usda", &[]), exports(&folder, "glb", &[]));
    // USD gets no lines and points, which widen that file's bounds.
    for (found, twin) in
        in_usd(&folder, &names).into_iter().zip(twins).filter(|(_, twin)| !twin.contains("PrimitiveModes"))
    {
        let expected: Value =
            serde_json::from_str(&output_of(&folder, THRONG, &["info", &twin, "--json"])).unwrap();
        assert_eq!(
            [&found["instances"], &found["triangles"]],
            [&expected["instances"], &expected["triangles"]],
            "{twin}"
        );
        let [a, b] = [found, expected]
            .map(|facts| serde_json::from_value::<[[f64; 3]; 2]>(facts["bounds"].clone()).unwrap());
        assert!(
            a.as_flattened().iter().zip(b.as_flattened()).all(|(a, b)| (a - b).abs() < 2e-3),
            "{twin}: {a:?}, not {b:?}"
        );
    }
}

#[test]
fn names_stay_text_in_usd_and_tints_survive() {
    let (folder, name) = (Folder::new(&[]), "1 Bäume \"\"\" \\ '\n\tface}) @a@ </World>");
    let set = "{ model = 'a', tint = [0.5, 0.25, 1] }";
    folder.write(
        "a.toml",
        format!("version = 1\nmodels.a.shape = 'cube'\nsets.{} = {set}\nsets.Materials = {set}", json!(name)),
    );
    output_of(&folder, THRONG, &["export", "a.toml", "-o", "a@b.usd"]);
    let found = &in_usd(&folder, &["a@b.usd".into()])[0];
    assert_eq!(
        [&found["names"], &found["tints"][0]],
        [&json!([name, "Materials"]), &json!([0.5, 0.25, 1.0])]
    );
}

#[test]
fn frames_that_gnu_parallel_splits_have_the_bytes_of_one_run() {
    let folder = Folder::animated();
    for extension in ["png", "exr"] {
        let line = "render in.gltf --size 48x32 --samples 2 --fps 4 --shutter 0.5";
        assert_eq!(folder.run(&format!("{line} --frames 0..4 -o whole.{extension}")).status, 0);
        output_of(
            &folder,
            "parallel",
            &[
                &format!("'{THRONG}' {line} --frames {{1}}..={{1}} -o part.{extension}"),
                ":::",
                "3",
                "1",
                "0",
                "2",
            ],
        );
        let frames =
            |name: &str| [0, 1, 2, 3].map(|frame| folder.read(&format!("{name}_000{frame}.{extension}")));
        assert!(frames("whole") == frames("part") && frames("whole")[0] != frames("whole")[1]);
    }
}

#[test]
fn a_video_has_every_frame_of_the_camera_path_in_its_colours() {
    let folder = Folder::new(&[]);
    folder.write("a.toml", MOVING);
    for name in ["a.mp4", "-a:b.webm", "a.gif"] {
        assert_eq!(
            folder
                .run(&format!(
                    "render a.toml --size 63x48 --samples 1 --fps 5 --background #c04020 --output={name}"
                ))
                .status,
            0
        );
        let read = [
            "-i",
            &format!("./{name}"),
            "-vf",
            "crop=8:8:0:0,format=rgb24",
            "-f",
            "rawvideo",
            "-y",
            "frames",
        ];
        output_of(&folder, "ffmpeg", &read);
        let bytes = folder.read("frames");
        assert_eq!(bytes.len(), 10 * 8 * 8 * 3, "{name}");
        assert!(
            bytes.iter().zip([0xc0, 0x40, 0x20].into_iter().cycle()).all(|(a, b)| a.abs_diff(b) < 6),
            "{name}: {:?}",
            &bytes[..3]
        );
    }
}

#[test]
fn the_published_schema_accepts_the_first_versions_file() {
    let check = "import json, sys, tomllib, jsonschema\n\
        jsonschema.validate(tomllib.load(open(sys.argv[1], 'rb')), json.load(open(sys.argv[2])))";
    output_of(
        &Folder::new(&[]),
        "python3",
        &[
            "-c",
            check,
            &format!("{SAMPLES}/version-1.toml"),
            &format!("{HERE}/../../../../docs/scene.schema.json"),
        ],
    );
}

#[test]
fn a_transparent_video_keeps_its_alpha_or_is_refused() {
    let folder = Folder::new(&[]);
    let render = |name: &str| {
        folder.run(&format!("render in.gltf --size 64x48 --samples 1 --background transparent -o {name}"))
    };
    for (name, decoder) in [("a.mov", "prores"), ("a.webm", "libvpx-vp9"), ("a.gif", "gif")] {
        assert_eq!(render(name).status, 0);
        output_of(
            &folder,
            "ffmpeg",
            &["-c:v", decoder, "-i", name, "-pix_fmt", "rgba", "-f", "rawvideo", "-y", "frame"],
        );
        let alphas: Vec<u8> = folder.read("frame").into_iter().skip(3).step_by(4).collect();
        assert!(alphas[0] < 3 && alphas.iter().any(|&alpha| alpha > 252), "{name}");
    }
    assert!(render("a.mp4").err.contains("cannot be transparent") && !folder.path("a.mp4").exists());
}

#[test]
fn an_interrupted_video_leaves_the_folder_as_it_was() {
    let folder = Folder::new(&[]);
    folder.write("a.mp4", "old");
    let files = || std::fs::read_dir(&folder.0).unwrap().count();
    let mut render = Command::new(env!("CARGO_BIN_EXE_throng"))
        .args("render in.gltf --size 16x16 --samples 1 --frames 0..9999 -o a.mp4".split(' '))
        .current_dir(&folder.0)
        .spawn()
        .unwrap();
    while files() == 2 && render.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    output_of(&folder, "sh", &["-c", &format!("kill {}", render.id())]);
    assert_eq!(
        (render.wait().unwrap().signal(), files(), folder.read("a.mp4")),
        (Some(15), 2, b"old".into())
    );
}
