//! The command, as a user runs it.

mod files;
mod folder;

use std::fs;

use folder::Folder;
use serde_json::{Value, json};

const NO_ADAPTER: [(&str, &str); 1] = [("WGPU_BACKEND", "noop")];

#[test]
fn info_needs_no_adapter_and_render_says_what_to_install() {
    let folder = Folder::new(&[]);
    let facts: Value =
        serde_json::from_str(&folder.run_with("info in.gltf --json", &NO_ADAPTER).out).unwrap();
    assert_eq!([&facts["instances"], &facts["triangles"], &facts["sets"]], [2, 2, 1]);
    assert_eq!(facts["bounds"], json!([[0.0, 0.0, 0.0], [3.0, 1.0, 0.0]]));
    assert!(folder.run("info in.gltf").out.contains("instances  2"));
    let ran = folder.run_with("render in.gltf -o out.png", &NO_ADAPTER);
    assert!(ran.status == 1 && ran.err.contains("mesa-vulkan-drivers"), "{}", ran.err);
}

#[test]
fn a_file_is_framed_and_anti_aliased_the_same_way_every_time() {
    let (folder, line) = (Folder::new(&[]), "render in.gltf --size 61x33 --background transparent");
    let pixels = folder.picture(line);
    let with_alpha =
        |range: std::ops::RangeInclusive<u8>| pixels.iter().filter(|pixel| range.contains(&pixel[3])).count();
    assert!(with_alpha(255..=255) > 200 && with_alpha(1..=254) > 40);
    assert!(pixels.chunks(61).all(|row| row[0][3] == 0 && row[60][3] == 0));
    assert_eq!(pixels, folder.picture(line));
    assert_eq!(pixels, folder.picture(&format!("{line} --no-cull --no-lod")));
}

#[test]
fn the_files_camera_and_the_flags_are_obeyed() {
    let folder = Folder::new(&[json!({"camera": 0, "translation": [0.2, 0.2, 1], "name": "close"})]);
    let line = "render in.gltf --size 8x8 --samples 1 --tier portable --background #102030";
    assert_eq!(folder.picture(&format!("{line} --tonemap none --exposure 2")), [[188, 0, 0, 255]; 64]);
    assert_eq!(folder.picture(&format!("{line} --camera auto"))[0], [0x10, 0x20, 0x30, 255]);
}

#[test]
fn failures_name_the_file_and_the_cause_and_leave_the_output_alone() {
    let folder = Folder::new(&[]);
    let whole = fs::read(folder.path("in.gltf")).unwrap();
    fs::write(folder.path("cut.gltf"), &whole[..100]).unwrap();
    fs::write(folder.path("valley.png"), "mine").unwrap();
    for (line, status, words) in [
        ("render gone.glb -o valley.png", 1, ["gone.glb", "No such file"]),
        ("render cut.gltf -o valley.png", 1, ["cut.gltf", "truncated"]),
        ("render in.gltf -o valley.png --camera 3", 1, ["in.gltf", "no camera"]),
        ("render in.gltf -o valley.png --size 999999x1", 1, ["in.gltf", "999999×1"]),
        ("render in.gltf -o nowhere/a.png", 1, ["nowhere", "no folder"]),
        ("render in.gltf -o in.gltf", 1, ["in.gltf", ".png"]),
        ("info cut.gltf", 1, ["cut.gltf", "truncated"]),
        ("demo nowhere", 2, ["nowhere", "forest"]),
        ("demo -o valley.png --adapter abacus", 1, ["abacus", "this machine has"]),
        ("view gone.csv", 1, ["gone.csv", "No such file"]),
        ("view in.gltf --color-by age", 1, ["in.gltf", "not a table"]),
        ("render in.gltf -o valley.png --size 0x5", 2, ["--size", "1920x1080"]),
        ("render in.gltf -o valley.png --exposure nan", 2, ["--exposure", "finite"]),
        ("render in.gltf", 2, ["--output", "required"]),
    ] {
        let ran = folder.run(line);
        assert!(
            ran.status == status && words.iter().all(|word| ran.err.contains(word)),
            "{line}: {}",
            ran.err
        );
    }
    assert_eq!(fs::read(folder.path("valley.png")).unwrap(), b"mine");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn the_demo_shows_sky_water_and_trees() {
    let pixels = Folder::new(&[]).picture("demo --size 96x54 --samples 1");
    let share = |is_wanted: fn([i32; 4]) -> bool| {
        pixels.iter().filter(|pixel| is_wanted(pixel.map(i32::from))).count() * 100 / pixels.len()
    };
    assert!(share(|[r, g, b, _]| r > 190 && b > g) > 10, "sky");
    assert!(share(|[r, g, b, _]| r < 130 && b > g) > 8, "water");
    assert!(share(|[r, g, b, _]| g > r && g > b) > 20, "pines");
    assert!(share(|[r, _, b, _]| r > b + 80) > 4, "birches");
}

#[test]
fn every_demo_renders_and_moves_unless_it_is_a_landscape() {
    let folder = Folder::new(&[]);
    for name in ["cubes", "pillars", "plain", "forest", "swirl", "crowd", "street", "embers"] {
        let ran = folder.run(&format!(
            "demo {name} --size 48x27 --samples 1 --shadow-distance 0 --frames 0..2 --fps 2 -o {name}#.png"
        ));
        assert_eq!(ran.status, 0, "{}", ran.err);
        let [a, b] =
            [0, 1].map(|frame| image::open(folder.path(&format!("{name}{frame}.png"))).unwrap().into_rgba8());
        assert!(
            a.pixels().collect::<std::collections::HashSet<_>>().len() > 40 && (a == b) == (name == "plain"),
            "{name}"
        );
    }
}

#[test]
fn help_has_examples_shells_have_completions_and_the_environment_chooses_the_adapter() {
    let folder = Folder::new(&[]);
    assert!(folder.run("export --help").out.contains("Examples:\n  throng export trees.csv"));
    assert!(
        ["bash", "zsh", "fish", "powershell"]
            .iter()
            .all(|shell| folder.run(&format!("completions {shell}")).out.contains("color-by"))
    );
    assert!(
        folder.run_with("render in.gltf -o a.png", &[("WGPU_ADAPTER_NAME", "abacus")]).err.contains("abacus")
    );
}

#[test]
fn a_sky_shows_unless_there_is_a_background_and_edges_are_drawn() {
    let folder = Folder::new(&[]);
    image::Rgb32FImage::from_pixel(8, 4, image::Rgb([0.0, 1.0, 0.0])).save(folder.path("sky.hdr")).unwrap();
    let line = "render in.gltf --size 48x32 --samples 1 --tonemap none --sky sky.hdr";
    assert_eq!(folder.picture(line)[0], [0, 255, 0, 255]);
    let inked = folder.picture(&format!("{line} --background white --edges 1"));
    assert!(inked[0] == [255; 4] && inked.contains(&[0, 0, 0, 255]));
    let ran = folder.run("render in.gltf -o out.png --sky in.gltf");
    assert!(ran.status == 1 && ran.err.contains("neither"), "{}", ran.err);
    assert_eq!(folder.run("render in.gltf -o out.png --lighting disco").status, 2);
}

#[test]
fn frames_play_an_animation_under_one_camera_and_a_shutter_blurs_it() {
    let folder = Folder::animated();
    let line = "render in.gltf --size 48x32 --samples 1 --background transparent";
    assert_eq!(folder.run(&format!("{line} --frames 0..=2 --fps 2 -o a.##.png")).status, 0);
    assert_eq!(folder.run(&format!("{line} --frames 7..8 -o b.png")).status, 0);
    let left_edge = |name: &str| {
        let picture = image::open(folder.path(name)).unwrap().into_rgba8();
        picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0).map(|(x, ..)| x).min().unwrap()
    };
    assert!(
        ["a.00.png", "a.01.png", "a.02.png"].map(left_edge).is_sorted_by(|a, b| a + 4 < *b)
            && left_edge("b_0007.png") < 9
    );
    let partial = |more: &str| {
        folder
            .picture(&format!(
                "render in.gltf --size 48x32 --background transparent --time 0.5 --fps 1 {more}"
            ))
            .iter()
            .filter(|pixel| (1..255).contains(&pixel[3]))
            .count()
    };
    assert!(partial("--shutter 0.5") > partial("--shutter 0") + 40);
    assert_eq!(folder.run(&format!("{line} --frames 3..3 -o c.png")).status, 2);
    assert_eq!(folder.run(&format!("{line} --animation walk -o c.png")).status, 1);
}

#[test]
fn a_traced_picture_follows_its_seed_and_its_options_need_the_flag() {
    let folder = Folder::new(&[]);
    fs::write(folder.path("corner.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\nf 1 4 2\n")
        .unwrap();
    let traced =
        |more: &str| folder.picture(&format!("render corner.obj --size 24x24 --samples 4 --trace{more}"));
    let brightness = |pixels: &[[u8; 4]]| pixels.iter().map(|pixel| u32::from(pixel[0])).sum::<u32>();
    let first = traced("");
    assert_eq!(first, traced(" --seed 0 --bounces 4"));
    assert!(first != traced(" --seed 1") && first != traced(" --denoise"));
    assert!(brightness(&first) > brightness(&traced(" --bounces 0")) + 200);
    for wrong in ["--denoise", "--seed 1", "--trace --bounces 65"] {
        assert_eq!(folder.run(&format!("render in.gltf -o out.png {wrong}")).status, 2);
    }
}

#[test]
fn a_turntable_turns_the_model_and_keeps_the_light() {
    let folder = Folder::new(&[]);
    let sky =
        image::Rgb32FImage::from_fn(16, 8, |x, _| image::Rgb([x as f32 / 16.0, 0.2, 1.0 - x as f32 / 16.0]));
    sky.save(folder.path("sky.hdr")).unwrap();
    folder.write("ball.toml", "version = 1\nmodels.a.shape = 'sphere'\nsets.a.model = 'a'");
    let at = |input: &str, time: u32| {
        folder.picture(&format!("render {input} --size 32x32 --samples 1 --turntable 4 --time {time}"))
    };
    let changed = |input: &str, time| {
        let pairs = at(input, 0).into_iter().zip(at(input, time));
        pairs.filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 12)).count()
    };
    assert!(changed("ball.toml --lighting studio", 1) < 10 && changed("ball.toml --sky sky.hdr", 1) < 10);
    assert!(changed("in.gltf", 1) > 40 && changed("in.gltf", 4) == 0);
}

#[test]
fn no_frame_and_no_demo_replaces_an_input() {
    let folder = Folder::new(&[]);
    image::Rgb32FImage::new(8, 4).save(folder.path("sky_1.exr")).unwrap();
    let before = fs::read(folder.path("sky_1.exr")).unwrap();
    for line in ["demo cubes -o sky_1.exr", "render in.gltf --frames 0..2 -o sky_#.exr"] {
        let ran = folder.run(&format!("{line} --sky sky_1.exr"));
        assert!(ran.status == 1 && ran.err.contains("is an input"), "{line}");
        assert_eq!(fs::read(folder.path("sky_1.exr")).unwrap(), before);
    }
}

#[test]
fn a_side_and_a_zoom_choose_the_view_and_an_animation_can_be_held() {
    let folder = Folder::animated();
    let picture = |more: &str| {
        folder.picture(&format!("render in.gltf --size 48x32 --samples 1 --background transparent {more}"))
    };
    let covered = |more: &str| picture(more).iter().filter(|pixel| pixel[3] > 0).count() as f32;
    assert!(
        covered("--from front") > 150.0 && covered("--from top") == 0.0 && covered("--from -180,0") == 0.0
    );
    assert!((covered("--from front --zoom 0.5") / covered("--from front") - 0.25).abs() < 0.06);
    assert_eq!(picture("--animation none --time 0.5"), picture("--zoom 1"));
    assert_ne!(picture("--time 0.5"), picture("--zoom 1"));
}

#[test]
fn messages_about_tables_name_flags_and_leave_the_users_names_alone() {
    let folder = Folder::new(&[]);
    folder.write("a.csv", "x,y,z,scale\n1,2,3,4");
    assert!(folder.run("info a.csv").err.contains("set --up to y"));
    assert!(folder.run("info a.csv --color-by scalee").err.contains("did you mean `scale`"));
    assert!(folder.run("info a.csv --keep x=5..").err.contains("--keep and --sample leave none"));
}
