//! Lists, fields and GPU feeds differ in nothing but how rows arrive.

use fastrand::Rng;
use throng::{
    Feed, FeedKind, InstanceId, ModelId, Picture, Region, RenderError, SetId, Strided,
    prelude::*,
    wgpu::{self, util::DeviceExt},
};

use crate::{rig::*, scenes::*};

/// An `array<ThrongInstance>` with room for `capacity`, and then the count.
pub fn fed(rig: &Rig, rows: &[Instance], capacity: usize) -> Feed {
    let mut words = vec![f32::NAN; capacity * 20];
    for (cell, row) in words.as_chunks_mut::<20>().0.iter_mut().zip(rows) {
        Mat4::from(row.transform()).write_cols_to_slice(cell);
        row.color().write_to_slice(&mut cell[16..]);
    }
    words.push(f32::from_bits(rows.len() as u32));
    Feed {
        count: Some(capacity as u64 * Feed::INSTANCE_BYTES),
        ..Feed::of_instances(&storage(rig, &words), capacity as u32)
    }
}

/// The same rows as a list, as a field, or as the columns of a GPU feed.
pub fn place_by(kind: FeedKind, rig: &mut Rig, scene: &mut Scene, model: ModelId, rows: Instances) -> SetId {
    if kind == FeedKind::List {
        return scene.place(model, rows).unwrap();
    } else if kind == FeedKind::Field {
        let set = scene.add_field(model).unwrap();
        rows.iter().for_each(|row| _ = scene.insert(set, row).unwrap());
        return set;
    }
    let set = scene.add_feed(model).unwrap();
    let feed = in_columns(rig, &rows, rows.len() as u32);
    rig.renderer.feed(scene, set, feed).unwrap();
    set
}

/// The count, and then each column.
pub fn in_columns(rig: &Rig, rows: &Instances, capacity: u32) -> Feed {
    let mut words = vec![f32::from_bits(rows.len() as u32)];
    words.extend(rows.columns().flat_map(|(_, column)| column.values.clone()));
    words.resize(words.len() + 16 * capacity as usize, 0.0);
    let (mut feed, mut offset) = (Feed { count: Some(0), ..Feed::new(&storage(rig, &words), capacity) }, 4);
    for (kind, column) in rows.columns() {
        let slot = match (kind.name(), kind.width()) {
            ("position", _) => &mut feed.positions,
            ("rotation", _) => &mut feed.rotations,
            ("scale", 1) => &mut feed.sizes,
            ("scale", _) => &mut feed.scales,
            ("tint", _) => &mut feed.tints,
            ("opacity", _) => &mut feed.opacities,
            ("texture cell", _) => &mut feed.cells,
            ("lightmap region", _) => &mut feed.regions,
            ("shader data", _) => &mut feed.data,
            ("animation", _) => &mut feed.animations,
            ("phase", _) => &mut feed.phases,
            ("rate", _) => &mut feed.rates,
            ("blended animation", _) => &mut feed.blends,
            ("morph weight", _) => &mut feed.morphs,
            ("id", _) => &mut feed.ids,
            other => panic!("{other:?}"),
        };
        *slot = Some(Strided { offset, stride: 4 * kind.width() as u64 });
        offset += 4 * column.values.len() as u64;
    }
    feed
}

pub fn storage(rig: &Rig, words: &[f32]) -> wgpu::Buffer {
    let contents: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    rig.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: &contents,
        usage,
    })
}

fn stage() -> (Scene, throng::ModelId) {
    let mut scene = Scene::new();
    scene.environment.sun = Some(Sun { shadows: Shadows::Within(60.0), ..Sun::default() });
    add(&mut scene, Mesh::plane(), Material::default(), Instance::at([0.0, -9.0, 0.0]).size(60.0));
    let model = scene.add_model(Mesh::cylinder(20));
    (scene, model)
}

fn outside() -> Camera {
    Camera::looking_at([14.0, 9.0, 20.0], [0.0; 3])
}

#[test]
fn the_same_rows_give_the_same_picture_through_every_feed() {
    let rng = &mut Rng::with_seed(1);
    let values: Vec<_> = (0..300)
        .map(|_| {
            (
                vector(rng, 9.0),
                Quat::from_scaled_axis(vector(rng, 2.0)),
                vector(rng, 2.0),
                vector(rng, 0.4) + 0.6,
            )
        })
        .collect();
    let by_parts: Vec<_> = values
        .iter()
        .map(|&(at, turn, scale, tint)| Instance::at(at).rotation(turn).scale(scale).tint(tint))
        .collect();
    let by_matrix: Vec<_> =
        by_parts.iter().map(|row| Instance::from_matrix(row.transform()).tint(row.color())).collect();
    on_each_tier(|rig| {
        let columns: [Vec<f32>; 4] = [
            values.iter().flat_map(|row| row.0.to_array()).collect(),
            values.iter().flat_map(|row| row.1.to_array()).collect(),
            values.iter().flat_map(|row| row.2.to_array()).collect(),
            values.iter().flat_map(|row| row.3.to_array()).collect(),
        ];
        let at = |before: u64, width: u64| Some(Strided { offset: before * 300 * 4, stride: width * 4 });
        let separate = Feed {
            positions: at(0, 3),
            rotations: at(3, 4),
            scales: at(7, 3),
            tints: at(10, 3),
            ..Feed::new(&storage(rig, &columns.concat()), 300)
        };
        for (rows, feed) in [(&by_parts, separate), (&by_matrix, fed(rig, &by_matrix, 500))] {
            let [(mut list, a), (mut field, b), (mut gpu, c)] = [(); 3].map(|()| stage());
            list.place(a, &rows[..]).unwrap();
            let set = field.add_field(b).unwrap();
            field.insert_all(set, &rows[..100]).unwrap();
            rows[100..].iter().for_each(|&row| _ = field.insert(set, row).unwrap());
            let set = gpu.add_feed(c).unwrap();
            rig.renderer.feed(&gpu, set, feed).unwrap();
            let expected = rig.export(&list, &outside(), SIZE);
            assert_same(&rig.export(&field, &outside(), SIZE), &expected);
            assert_same(&rig.export(&gpu, &outside(), SIZE), &expected);
        }
    });
}

/// What a scene should hold: a list, a field in the order of insertion, and a feed.
#[derive(Default)]
struct Expected {
    list: Vec<Instance>,
    count: usize,
    field: Vec<(InstanceId, Instance, bool)>,
    feed: Vec<Instance>,
}

/// One in four lands on the same spot, so that placement order shows.
fn random_row(rng: &mut Rng) -> Instance {
    let tint = vector(rng, 0.4) + 0.6;
    if rng.u8(..4) == 0 {
        Instance::at([0.0, 5.0, 8.0]).tint(tint)
    } else {
        tumbled(rng, 9.0).size(0.3 + rng.f32())
    }
}

fn random_rows(rng: &mut Rng, most: usize) -> Vec<Instance> {
    (0..rng.usize(..most)).map(|_| random_row(rng)).collect()
}

fn edit_at_random(rng: &mut Rng, scene: &mut Scene, [list, field, _]: [SetId; 3], expected: &mut Expected) {
    let share = rng.f32().powi(3);
    let chosen: Vec<usize> = (0..expected.field.len()).filter(|_| rng.f32() < share).collect();
    let ids: Vec<InstanceId> = chosen.iter().map(|&at| expected.field[at].0).collect();
    match rng.u8(..9) {
        0 => {
            expected.list = random_rows(rng, 200);
            expected.count = rng.usize(..=expected.list.len());
            scene
                .edit(list)
                .unwrap()
                .instances(Instances::from(&expected.list[..]).count(expected.count))
                .unwrap();
        }
        1 => {
            expected.count = rng.usize(..=expected.list.len());
            scene.edit(list).unwrap().count(expected.count).unwrap();
        }
        2 => {
            let rows = random_rows(rng, 150);
            let ids = scene.insert_all(field, &rows[..]).unwrap();
            expected.field.extend(ids.into_iter().zip(rows).map(|(id, row)| (id, row, false)));
        }
        3 => expected.field.extend(
            random_rows(rng, 4).into_iter().map(|row| (scene.insert(field, row).unwrap(), row, false)),
        ),
        4 => {
            scene.remove(&ids).unwrap();
            expected.field.retain(|(id, ..)| !ids.contains(id));
        }
        5 => {
            let is_hidden = rng.bool();
            scene.edit_instances(&ids).unwrap().hidden(is_hidden);
            chosen.iter().for_each(|&at| expected.field[at].2 = is_hidden);
        }
        6 => {
            chosen.iter().for_each(|&at| expected.field[at].1 = random_row(rng));
            scene
                .edit_instances(&ids)
                .unwrap()
                .instances(chosen.iter().map(|&at| expected.field[at].1).collect::<Instances>())
                .unwrap();
        }
        7 => {
            let reach = if rng.bool() { 0.05 } else { 6.0 };
            let places: Vec<Vec3> = chosen
                .iter()
                .map(|&at| Vec3::from(expected.field[at].1.transform().translation) + vector(rng, reach))
                .collect();
            scene.edit_instances(&ids).unwrap().positions(&places).unwrap();
            chosen
                .iter()
                .zip(places)
                .for_each(|(&at, place)| expected.field[at].1 = expected.field[at].1.position(place));
        }
        _ => expected.feed = random_rows(rng, 100),
    }
}

/// The picture, and each hit as (set, place among the set's shown rows, pixel, position).
fn observe(
    rig: &mut Rig,
    scene: &Scene,
    name: impl Fn(InstanceId) -> (u32, usize),
) -> (Picture, Vec<String>) {
    let pick = rig.view.pick(Region::Rectangle([8, 4], [56, 40]));
    let picture = rig.export(scene, &outside(), [64, 44]);
    (
        picture,
        pick.ready()
            .unwrap()
            .hits(scene)
            .iter()
            .map(|hit| format!("{:?} {:?} {}", name(hit.id), hit.pixel, hit.position))
            .collect(),
    )
}

#[test]
fn random_edits_through_all_feeds_give_the_picture_and_picks_of_a_fresh_scene() {
    for (seed, settings) in (0..).zip(tiers().into_iter().chain([Settings {
        page_bytes: 64 << 10,
        scratch_bytes: 48 << 10,
        ..tiers()[2]
    }])) {
        with_rig(settings, |rig| {
            let rng = &mut Rng::with_seed(seed);
            let (mut scene, model) = stage();
            let sets = [scene.place(model, Instances::new()), scene.add_field(model), scene.add_feed(model)]
                .map(Result::unwrap);
            let (mut expected, mut largest, mut picked) = (Expected::default(), 0, 0);
            expected.field.extend(
                (0..300)
                    .map(|_| random_row(rng))
                    .map(|row| (scene.insert(sets[1], row).unwrap(), row, false)),
            );
            for _ in 0..30 {
                (0..rng.u8(1..6)).for_each(|_| edit_at_random(rng, &mut scene, sets, &mut expected));
                let feed = fed(rig, &expected.feed, 100);
                rig.renderer.feed(&scene, sets[2], feed).unwrap();
                let shown: Vec<_> = expected.field.iter().filter(|(.., is_hidden)| !is_hidden).collect();
                let rank = |scene: &Scene, id: InstanceId| scene.set(id.set()).unwrap().rank();
                let edited = observe(rig, &scene, |id| {
                    (rank(&scene, id), shown.iter().position(|row| row.0 == id).unwrap_or(id.row()))
                });

                let (mut fresh, model) = stage();
                fresh.place(model, &expected.list[..expected.count]).unwrap();
                fresh.place(model, shown.iter().map(|row| row.1).collect::<Instances>()).unwrap();
                fresh
                    .place(
                        model,
                        expected
                            .feed
                            .iter()
                            .map(|row| Instance::from_matrix(row.transform()).tint(row.color()))
                            .collect::<Instances>(),
                    )
                    .unwrap();
                let afresh = observe(rig, &fresh, |id| (rank(&fresh, id), id.row()));
                assert_same(&edited.0, &afresh.0);
                assert_eq!(edited.1, afresh.1);
                (largest, picked) = (largest.max(shown.len()), picked + edited.1.len());
            }
            assert!(largest > 150 && picked > 1000, "{largest} {picked}");
        });
    }
}

#[test]
fn what_a_kernel_writes_is_drawn_culled_and_shadowed_in_that_frame() {
    const KERNEL: &str = "
        @group(0) @binding(0) var<storage, read_write> rows: array<ThrongInstance>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            var places = array(vec3f(-2.0, 2.0, 0.0), vec3f(900.0, 0.0, 0.0));
            let turn = mat4x4f(vec4f(1, 0, 0, 0), vec4f(0, 1, 0, 0), vec4f(0, 0, 1, 0), vec4f(places[id.x], 1));
            rows[id.x] = ThrongInstance(turn, vec3f(1.0, 0.0, 0.0));
        }";
    on_each_tier(|rig| {
        let mut scene = dark();
        scene.environment.sun = Some(Sun { direction: Vec3::new(1.0, -1.0, 0.0), ..Sun::default() });
        add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(16.0));
        let model = scene.add_model(Mesh::cube());
        let set = scene.add_feed(model).unwrap();
        // The third row is left with NaN in its tint, and the fourth in its matrix.
        let unwritten = [
            Instance::default().size(0.0),
            Instance::default().size(0.0),
            Instance::default().size(9.0).tint(Vec3::NAN),
        ];
        let feed = Feed { count: None, ..fed(rig, &unwritten, 4) };
        rig.renderer.feed(&scene, set, feed.clone()).unwrap();
        let camera = Camera::looking_at([0.0, 10.0, 0.0], [0.0; 3]);
        assert!(middle(&rig.live(&scene, &camera, SIZE))[1] > 150);

        let device = &rig.gpu.device;
        let source = wgpu::ShaderSource::Wgsl(format!("{}{KERNEL}", Feed::WGSL).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        };
        let pipeline = device.create_compute_pipeline(&descriptor);
        let entries = [wgpu::BindGroupEntry { binding: 0, resource: feed.buffer.as_entire_binding() }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let target = rig.gpu.target(SIZE).unwrap();
        rig.submit(|rig, encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(2, 1, 1);
            drop(pass);
            rig.renderer.render(encoder, &scene, &camera, &mut rig.view, &target).unwrap();
        });
        let picture = rig.gpu.read(&target).unwrap();
        assert!(middle(&picture)[1] < 10, "the shadow");
        assert!(matches!(pixel(&picture, 28, 32), [150..=255, ..30, ..30, _]), "the cube");
        assert_eq!((rig.stats().drawn, rig.stats().uploaded_bytes), (2, 0));
    });
}

#[test]
fn a_wrong_feed_is_refused_and_the_old_one_stays() {
    with_rig(tiers()[0], |rig| {
        let mut scene = dark();
        let list = add(&mut scene, Mesh::cube(), unlit(), Instances::new());
        let set = scene.add_feed(scene.set(list).unwrap().model()).unwrap();
        let target = rig.gpu.target([4, 4]).unwrap();
        rig.submit(|rig, encoder| {
            assert!(matches!(
                rig.renderer.render(encoder, &scene, &overhead(1.0), &mut rig.view, &target),
                Err(RenderError::Feed(_))
            ));
        });
        let good = fed(rig, &[Instance::default().tint(GREEN)], 2);
        rig.renderer.feed(&scene, set, good.clone()).unwrap();
        let uniform = wgpu::BufferDescriptor {
            label: None,
            size: 999 * 4,
            usage: wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: false,
        };
        for (set, feed, message) in [
            (
                set,
                Feed { capacity: 3, ..good.clone() },
                "too small: it has 164 bytes, and the matrix reaches to 224",
            ),
            (set, Feed { count: Some(u64::MAX - 3), ..good.clone() }, "too small"),
            (set, Feed { tints: Some(Strided { offset: 2, stride: 12 }), ..good.clone() }, "multiples of 4"),
            (set, Feed { sizes: good.tints, ..good.clone() }, "not by both"),
            (set, Feed { buffer: rig.gpu.device.create_buffer(&uniform), ..good.clone() }, "STORAGE"),
            (list, good.clone(), "add_feed"),
        ] {
            let refused = rig.renderer.feed(&scene, set, feed).unwrap_err().to_string();
            assert!(refused.contains(message), "{refused}");
        }
        assert_color(middle(&rig.live(&scene, &overhead(1.0), [4, 4])), GREEN);
    });
}

#[test]
fn a_fields_live_shadows_forget_an_instance_that_was_far_away() {
    let rng = &mut Rng::with_seed(5);
    let rows: Vec<_> = (0..100).map(|_| tumbled(rng, 8.0)).collect();
    on_each_tier(|rig| {
        let [(mut list, a), (mut field, b)] = [(); 2].map(|()| stage());
        [&mut list, &mut field].into_iter().for_each(|scene| scene.environment.sun = Some(Sun::default()));
        list.place(a, &rows[..]).unwrap();
        let set = field.add_field(b).unwrap();
        let ids = field.insert_all(set, [&rows[..], &[Instance::at([20_000.0; 3]); 2]].concat()).unwrap();
        rig.live(&field, &outside(), SIZE);
        field.remove(ids[100]).unwrap();
        field.edit_instances(ids[101]).unwrap().hidden(true);
        assert_alike(&rig.live(&field, &outside(), SIZE), &rig.live(&list, &outside(), SIZE));
    });
}

#[test]
fn a_feeds_shadow_follows_it_between_the_samples_of_an_export() {
    let mut scene = dark();
    scene.environment.sun =
        Some(Sun { direction: Vec3::new(0.0, -1.0, 3.0), shadows: Shadows::Within(60.0), ..Sun::default() });
    add(&mut scene, Mesh::plane(), Material::default(), Instance::default().size(40.0));
    let model = scene.add_model(Mesh::plane());
    let set = scene.add_feed(model).unwrap();
    with_rig(tiers()[0], |rig| {
        let [here, gone] = [0.0, 30.0].map(|x| Mat4::from_translation(Vec3::new(x, 1.0, -3.0)));
        let buffer = storage(rig, &[0.0; 20]);
        rig.renderer.feed(&scene, set, Feed::of_instances(&buffer, 1)).unwrap();
        let target = rig.gpu.target([8, 8]).unwrap();
        let [dark, half, lit] = [[here, here], [here, gone], [gone, gone]].map(|places| {
            for (sample, place) in throng::Sample::all(2).zip(places) {
                rig.gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&place));
                rig.export_into(&target, &scene, &overhead(1.0), [sample].into_iter());
            }
            middle(&rig.gpu.read(&target).unwrap())[0]
        });
        assert!(dark + 20 < half && half + 20 < lit, "{dark}, {half}, {lit}");
    });
}
