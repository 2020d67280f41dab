//! The viewer as a user drives it, in egui's test harness.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use eframe::egui_wgpu::{RenderState, ScreenDescriptor};
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Vec2, vec2};
use egui_kittest::{Harness, kittest::Queryable};
use tempfile::TempDir;
use throng::{Input, Picture, prelude::*, wgpu};
use throng_egui::{Orbit, Viewport};
use throng_viewer::{Options, Source, Viewer};

/// A red cube in the middle of the view, and blue ones beside and behind it.
const SCENE: &str = "version = 1
models.box = { shape = 'cube', material = { color = 'white' } }
sets.middle = { model = 'box', tint = 'red' }
sets.others = { model = 'box', tint = 'blue', positions = [[2, 0, 0], [0, 0, -30], [90, 0, 0]] }
environment = { background = 'black', sun.shadow_distance = 0 }
camera.path = [{ time = 0, position = [0, 0, 9] }, { time = 4, position = [0, 0, 5] }]
";

fn render_state() -> RenderState {
    let setup = throng_egui::wgpu_options(None);
    let instance = pollster::block_on(setup.wgpu_setup.new_instance());
    pollster::block_on(RenderState::create(&setup, &instance, None, Default::default())).unwrap()
}

struct Window {
    harness: Harness<'static, Option<Viewer>>,
    folder: TempDir,
}

impl Window {
    fn open(name: &str, text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), text).unwrap();
        Self::of(Source::File(Input::new(folder.path().join(name)).into()), folder)
    }

    fn of(source: Source, folder: TempDir) -> Self {
        let settings = Settings { shadow_resolution: 128, ..Settings::default() };
        let options = Options {
            settings,
            folder: folder.path().into(),
            traced_samples: Some(3),
            time: Some(0.0),
            ..Options::default()
        };
        let builder =
            Harness::builder().with_size([430.0, 900.0]).with_pixels_per_point(0.5).with_step_dt(0.02);
        let mut harness = builder.build_ui_state(
            |ui, viewer: &mut Option<Viewer>| viewer.iter_mut().for_each(|viewer| viewer.show(ui)),
            None,
        );
        *harness.state_mut() = Some(Viewer::new(&harness.ctx, render_state(), source, options));
        let mut window = Self { harness, folder };
        window.rest();
        window
    }

    fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(180), "{what}: {}", self.viewer().status());
            self.harness.step();
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Until nothing asks for another frame.
    fn rest(&mut self) {
        self.harness.step();
        self.until("it never rests", |window| {
            !window.harness.ctx.has_requested_repaint() && !window.viewer().status().contains("loading")
        });
    }

    fn viewer(&self) -> &Viewer {
        self.harness.state().as_ref().unwrap()
    }

    fn view(&mut self) -> &mut Viewport {
        self.harness.state_mut().as_mut().unwrap().viewport().unwrap()
    }

    fn picture(&mut self) -> Picture {
        self.view().picture().unwrap().unwrap()
    }

    /// The pixels in which one channel far outweighs the others.
    fn count(&mut self, channel: usize) -> usize {
        let leads = |pixel: &&[u8; 4]| {
            (0..3).all(|other| {
                other == channel || pixel[channel] / 2 > pixel[other] + 10u8.min(255 - pixel[other])
            })
        };
        self.picture().pixels.iter().filter(leads).count()
    }

    fn middle(&self) -> Pos2 {
        self.harness.get_by_label("3D view").rect().center()
    }

    fn press(&mut self, label: &str) {
        self.harness.get_by_label(label).click_accesskit();
        self.rest();
    }

    fn drag(&mut self, button: PointerButton, from: Pos2, by: Vec2) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        for event in [
            Event::PointerMoved(from),
            press(from, true),
            Event::PointerMoved(from + by),
            press(from + by, false),
        ] {
            self.harness.event(event);
        }
        self.rest();
    }

    fn click(&mut self, at: Pos2) {
        self.drag(PointerButton::Primary, at, Vec2::ZERO);
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn save(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.folder.path().join(name), text).unwrap();
        self.folder.path().join(name)
    }

    fn instances(&self) -> Option<u64> {
        self.viewer().scene().map(Scene::instance_count)
    }

    fn drawn(&mut self) -> u64 {
        self.view().view.stats().unwrap().drawn
    }
}

#[test]
fn the_camera_orbits_pans_zooms_looks_flies_and_frames() {
    let mut window = Window::open("a.toml", SCENE);
    let (middle, start) = (window.middle(), window.view().orbit);
    let mut moved = |action: &dyn Fn(&mut Window)| -> Orbit {
        window.view().orbit = start;
        action(&mut window);
        window.rest();
        window.view().orbit
    };
    let orbited = moved(&|window| window.drag(PointerButton::Primary, middle, vec2(40.0, 20.0)));
    assert!(
        orbited.pivot().distance(start.pivot()) < 1e-9
            && orbited.camera.position.x < -1.0
            && orbited.camera.position.y > 0.5
    );
    let panned = moved(&|window| window.drag(PointerButton::Middle, middle, vec2(40.0, 0.0)));
    assert!(panned.camera.rotation == start.camera.rotation && panned.camera.position.x < -0.1);
    let looked = moved(&|window| window.drag(PointerButton::Secondary, middle, vec2(40.0, 0.0)));
    assert!(looked.camera.position == start.camera.position && looked.pivot().x > 0.5);
    let zoomed = moved(&|window| window.harness.event(Event::Zoom(2.0)));
    assert!(
        (zoomed.distance - start.distance / 2.0).abs() < 1e-6
            && zoomed.pivot().distance(start.pivot()) < 1e-9
    );
    let flown = moved(&|window| {
        window.harness.key_down(Key::W);
        window.harness.run_steps(5);
        window.harness.key_up(Key::W);
    });
    assert!(flown.camera.position.z < start.camera.position.z - 0.3 && flown.camera.position.x == 0.0);
    assert!(moved(&|window| window.press("Frame all")).pivot().x > 40.0);
    let framed = moved(&|window| {
        window.click(middle);
        window.harness.key_press(Key::F);
    });
    assert!(framed.pivot().length() < 1e-6 && framed.distance < 15.0);
}

#[test]
fn hovering_highlights_and_a_click_shows_the_id_and_the_tables_row() {
    let mut window =
        Window::open("trees.csv", "id;x;y;species\n70;-9;0;Oak\n\n71;0;0;\"Lime; small\"\n72;9;0;Ash\n");
    let highlighted = |window: &Window| {
        window
            .viewer()
            .scene()
            .unwrap()
            .sets()
            .flat_map(|(_, set, _)| set.highlights().clone())
            .collect::<Vec<_>>()
    };
    let (rect, plain) = (window.harness.get_by_label("3D view").rect(), window.picture());
    let at = window
        .view()
        .orbit
        .camera
        .clip_from_world(rect.aspect_ratio().into(), throng::DepthOrder::Reversed)
        .project_point3(DVec3::ZERO)
        .as_vec3();
    let middle = rect.center() + vec2(at.x, -at.y) * rect.size() / 2.0;
    window.harness.hover_at(middle);
    window.rest();
    assert_eq!(highlighted(&window), [1]);
    assert!(window.picture() != plain && !window.shows("Lime"));
    window.click(middle);
    window.until("no cells", |window| window.shows("Lime; small"));
    assert!(window.shows("71") && window.viewer().status().ends_with("row 1 is selected"));
    window.harness.run_steps(40);
    window.click(middle + vec2(0.0, 200.0));
    assert!(highlighted(&window).is_empty() && !window.shows("Lime"));
}

#[test]
fn saving_reloads_and_a_mistake_leaves_the_last_good_scene() {
    let hooked = SCENE.replace("tint = 'red'", "hook.file = 'a.wgsl'")
        + "sets.rows = { table = 'a.csv', position = [0, 0, -90] }\n";
    let hook = |color: &str| {
        format!(
            "fn surface(s: Surface, i: Instance) -> Surface {{ var own = s; own.color = vec3f({color}); return own; }}"
        )
    };
    let mut window = Window::open("a.toml", "version = 1\nsets.a.modle = 1");
    assert!(window.shows("line 2") && window.instances().is_none());
    window.save("a.wgsl", &hook("1, 0, 0"));
    window.save("a.toml", &hooked);
    window.until("the missing table", |window| window.shows("sets.rows"));
    window.save("a.csv", "x,y\n1,2\n");
    window.until("the scene file", |window| window.instances() == Some(5));
    window.harness.hover_at(window.middle());
    window.harness.event(Event::Zoom(1.02));
    window.rest();
    let (orbit, red) = (window.view().orbit, window.count(0));
    assert!(red > 1000 && !window.shows("line 2"), "{red}");

    window.save("a.csv", "x,y\n1,2\n3,four\n");
    window.until("the mistake", |window| window.shows("line 3, column 2"));
    window.rest();
    assert!(window.instances() == Some(5) && window.count(0) > red / 2);
    window.save("a.csv", "x,y\n1,2\n3,4\n");
    window.until("the table", |window| window.instances() == Some(6));
    window.save("a.wgsl", &hook("0, 1.0, 0"));
    window.until("the hook", |window| window.count(1) > red / 2);
    assert_eq!(window.view().orbit, orbit);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn dropped_files_open_and_a_bad_one_changes_nothing() {
    let mut window = Window::open("a.toml", SCENE);
    let drop = |window: &mut Window, files: &[(&str, &str)]| {
        let paths: Vec<_> =
            files.iter().map(|(name, text)| Arc::new(Dropped(window.save(name, text))) as _).collect();
        window.harness.input_mut().dropped_files = paths;
        window.rest();
    };
    drop(&mut window, &[("bad.glb", "glTF")]);
    assert!(window.shows("truncated") && window.instances() == Some(4) && window.count(0) > 1000);
    drop(&mut window, &[("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"), ("a.csv", "x,y\n0,0\n1,1\n")]);
    assert!(window.viewer().scene().unwrap().triangle_count() == 2 && !window.shows("truncated"));
    window.press("a");
    window.save("a.csv", "x,y\n0,0\n1,1\n2,2\n");
    window.until("the table", |window| window.instances() == Some(3));
    assert!(window.viewer().scene().unwrap().sets().all(|(_, set, _)| set.layers() == 0));
}

#[test]
fn sets_hide_the_timeline_plays_and_the_look_changes() {
    let mut window = Window::open("a.toml", SCENE);
    let red = window.count(0);
    window.press("middle");
    assert_eq!(window.count(0), 0);
    window.press("middle");
    window.harness.get_by_label("Play").click_accesskit();
    window.until("time stands still", |window| window.viewer().scene().unwrap().time > 0.3);
    window.press("Pause");
    window.harness.get_by_role_and_label(egui::accesskit::Role::Slider, "s").set_value_accesskit(4.0);
    window.rest();
    assert!(window.view().orbit.camera.position.z == 5.0 && window.count(0) > 2 * red);

    window.press("Light and look");
    window
        .harness
        .get_by_role_and_label(egui::accesskit::Role::Slider, "From north")
        .set_value_accesskit(90.0);
    window.rest();
    let sun = window.viewer().scene().unwrap().environment.sun.unwrap().direction;
    assert!(sun.x < -0.1 && sun.y < 0.0 && sun.z.abs() < 1e-4, "{sun}");
    window.press("Overcast");
    assert!(window.picture().pixels[0][0] > 180);
    for name in ["throng_0001.png", "throng_0002.png"] {
        window.press("Screenshot");
        assert_eq!(
            image::open(window.folder.path().join(name)).unwrap().into_bytes(),
            window.picture().pixels.as_flattened()
        );
    }
}

#[test]
fn the_inspector_counts_and_its_switches_work() {
    let mut window = Window::open("a.toml", SCENE);
    window.harness.set_size(vec2(900.0, 700.0));
    window.rest();
    assert_eq!((window.drawn(), window.shows("CPU"), window.shows("Culled")), (2, true, true));
    window.press("Culling");
    assert_eq!(window.drawn(), 4);
    window.press("Culling");
    window.press("Freeze culling");
    window.press("Frame all");
    window.drag(PointerButton::Primary, window.middle(), vec2(0.0, 150.0));
    assert_eq!(window.drawn(), 2);
    window.press("Freeze culling");
    assert_eq!(window.drawn(), 4);

    window.save("a.toml", &SCENE.replace("'cube'", "'sphere'"));
    window.until("no spheres", |window| {
        window.viewer().scene().is_some_and(|scene| scene.triangle_count() > 48)
    });
    window.press("Colour by level");
    let coarse = window.view().view.stats().unwrap().triangles;
    assert!(window.count(0) + window.count(1) + window.count(2) > 10);
    window.press("Levels of detail");
    assert!(
        window.count(0) + window.count(2) == 0 && window.view().view.stats().unwrap().triangles > 2 * coarse
    );
}

#[test]
fn it_traces_while_the_camera_rests_and_still_answers_clicks() {
    let mut window = Window::open("a.toml", SCENE);
    window.press("Light and look");
    window.press("Path trace at rest");
    let traced = window.picture();
    assert!(window.view().traced() == 3 && window.count(0) > 1000);
    window.harness.hover_at(window.middle());
    window.rest();
    assert!(window.picture() == traced);
    window.harness.event(Event::Zoom(1.1));
    window.harness.step();
    assert_eq!(window.view().traced(), 0);
    window.click(window.middle());
    assert!(window.view().traced() == 3 && window.viewer().status().ends_with("selected"));
}

#[test]
fn it_follows_the_windows_size_and_scale_and_draws_nothing_at_rest() {
    let mut window = Window::open("a.toml", SCENE);
    window.harness.key_press(Key::H);
    let sizes = [(0.0, 1.0), (177.0, 1.0), (177.0, 2.5)].map(|(side, scale)| {
        window
            .harness
            .set_size(Vec2::splat(side))
            .input_mut()
            .viewports
            .values_mut()
            .for_each(|own| own.native_pixels_per_point = Some(scale));
        window.rest();
        window.picture().size[0]
    });
    assert!((120..177).contains(&sizes[1]) && sizes[2].abs_diff(sizes[1] * 5 / 2) <= 1, "{sizes:?}");
    window.click(window.middle());
    assert!(window.viewer().status().ends_with("at rest; row 0 is selected"));
    let frame = window.view().view.stats().unwrap().frame;
    window.harness.run_steps(9);
    assert!(window.view().view.stats().unwrap().frame <= frame + 2);
}

#[test]
fn the_pillars_switch_to_a_set_each() {
    let pillars = Source::Demo(throng_demos::named("pillars").unwrap(), false);
    let mut window = Window::of(pillars, tempfile::tempdir().unwrap());
    window.press("A set for each");
    assert_eq!(window.viewer().scene().unwrap().sets().len(), 12_401);
}

#[test]
fn the_forest_fells_a_tree_that_it_is_told_was_clicked() {
    let mut forest = throng_demos::forest::build().unwrap();
    let found = forest.scene.near([0.0, 6.0, 0.0], 9.0).unwrap();
    let tree = found
        .iter()
        .map(|found| found.id)
        .find(|id| forest.scene.set(id.set()).unwrap().len() == 200_000)
        .unwrap();
    for state in [Some("stump"), None] {
        forest.click(tree).unwrap();
        assert_eq!(forest.scene.state_of(tree).unwrap(), state);
    }
}

#[test]
fn a_half_clear_picture_gives_half_its_colour_to_the_window() {
    let (state, mut scene) = (render_state(), Scene::new());
    scene.environment.background = [1.0, 0.0, 0.0, 0.5].into();
    let mut viewport = Viewport::new(&state, Settings::default(), &scene).unwrap();
    let gpu = viewport.gpu().clone();
    let mut harness = Harness::builder().with_size([32.0; 2]).build_ui(|ui| _ = viewport.show(ui, &scene));
    harness.step();
    let mut meshes = harness.ctx.tessellate(harness.output().shapes.clone(), 1.0);
    meshes.retain(|clipped| {
        matches!(&clipped.primitive, egui::epaint::Primitive::Mesh(mesh) if mesh.texture_id != Default::default())
    });

    let window = gpu.texture([32; 2], state.target_format, wgpu::TextureUsages::RENDER_ATTACHMENT).unwrap();
    let screen = ScreenDescriptor { size_in_pixels: [32; 2], pixels_per_point: 1.0 };
    let (mut painter, mut encoder) =
        (state.renderer.write(), gpu.device.create_command_encoder(&Default::default()));
    painter.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &meshes, &screen);
    let black = wgpu::RenderPassColorAttachment {
        view: &window.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
    };
    let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(black)], ..Default::default() };
    painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &meshes, &screen);
    drop(painter);
    gpu.queue.submit([encoder.finish()]);
    let [red, rest @ ..] = gpu.read(&window).unwrap().pixels[16 * 32 + 16];
    assert!((126..=129).contains(&red) && rest == [0, 0, 255], "{red} {rest:?}");
}
