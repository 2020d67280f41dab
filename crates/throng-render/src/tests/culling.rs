//! The GPU's survivors against a reference in double precision, as sets of rows.

use std::collections::BTreeSet;

use fastrand::Rng;
use glam::{DAffine3, DVec2, DVec3, Vec3};
use throng_scene::{Bounds, Camera, Instance, Lod, Mesh, Projection, Scene};
use wgpu::{BufferUsages, TextureUsages};

use crate::{AntiAliasing, Renderer, Settings, View, device_descriptor, gpu, layout::Record};

const SIZE: DVec2 = DVec2::new(120.0, 70.0);

struct Rig {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
}

impl Rig {
    fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&device_descriptor(&adapter))).unwrap();
        // The reference takes the mesh's own box, which coarser levels would widen.
        let settings = Settings { lod: Lod::Finest, ..Settings::default() };
        Self { renderer: Renderer::new(&device, &queue, settings).unwrap(), device, queue }
    }

    /// The scene must have no shadows, so that every record is the camera's.
    fn survivors(&mut self, scene: &Scene, camera: &Camera, view: &mut View) -> BTreeSet<usize> {
        let size = [SIZE.x as u32, SIZE.y as u32, 1];
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let target = gpu::texture(&self.device, "", size, 1, format, TextureUsages::STORAGE_BINDING).unwrap();
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, scene, camera, view, &target).unwrap();
        let records = self.renderer.scratch.records.fit(&self.device, 0).unwrap();
        let copy =
            gpu::buffer(&self.device, "", records.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST)
                .unwrap();
        encoder.copy_buffer_to_buffer(&records, 0, &copy, 0, None);
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let records: Vec<Record> = bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap());
        let drawn = view.stats().unwrap().drawn as usize;
        let rows: BTreeSet<usize> = records[..drawn].iter().map(|record| record.row as usize).collect();
        assert_eq!(rows.len(), drawn, "a row was drawn twice");
        rows
    }
}

fn vector(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

/// A box's rectangle in pixels from the picture's middle, and its range of distances.
fn project(camera: &Camera, corners: [DVec3; 8]) -> Bounds {
    Bounds::of(corners.map(|corner| {
        let seen = camera.rotation.inverse() * (corner - camera.position);
        (seen.truncate() * (SIZE.y / 2.0 / camera.projection.half_height_at(-seen.z))).extend(-seen.z)
    }))
}

fn holds_a_pixel_center(rect: &Bounds, margin: f64) -> bool {
    let first = (rect.min.truncate() - margin + SIZE / 2.0 - 0.5).ceil().max(DVec2::ZERO);
    first.cmple((rect.max.truncate() + margin + SIZE / 2.0 - 0.5).floor().min(SIZE - 1.0)).all()
}

fn unlit(mesh: Mesh, rows: &[Instance], parent: DAffine3) -> Scene {
    let mut scene = Scene::new();
    scene.environment.sun = None;
    let model = scene.add_model(mesh);
    let set = scene.place(model, rows).unwrap();
    scene.edit(set).unwrap().parent(parent).unwrap();
    scene
}

#[test]
fn frustum_culling_matches_the_reference() {
    let mut rig = Rig::new();
    for seed in 0..24 {
        // The last are specks. A sphere around the mesh sifts those, and holds the whole box only of a cube.
        let (rng, are_specks) = (&mut Rng::with_seed(seed), seed >= 16);
        let mesh = if rng.bool() || are_specks { Mesh::cube() } else { Mesh::sphere(12) };
        let mesh = mesh.moved(vector(rng, if are_specks { 0.1 } else { 2.0 })).unwrap();
        let row = |_| {
            Instance::at(vector(rng, 60.0)).euler(vector(rng, 3.0)).scale(if are_specks {
                Vec3::splat(0.1)
            } else {
                vector(rng, 4.0) * rng.f32().powi(3)
            })
        };
        let rows: Vec<Instance> = (0..if are_specks { 40_000 } else { 3000 }).map(row).collect();
        let origin = vector(rng, 1e6).as_dvec3();
        let parent = DAffine3::from_scale_rotation_translation(
            DVec3::new(-1.0, 0.5, 1.5),
            glam::DQuat::from_rotation_x(1.0),
            origin,
        );
        let (near, far) = (0.1 + rng.f32(), 40.0 + 60.0 * rng.f32());
        let lens = match seed % 4 {
            0 => Projection::Orthographic { height: 50.0, near, far },
            _ => Projection::Perspective { fov_y: 0.3 + 1.5 * rng.f32(), near, far },
        };
        let camera = Camera::looking_at(origin + vector(rng, 30.0).as_dvec3(), origin).with_projection(lens);
        let survivors =
            rig.survivors(&unlit(mesh.clone(), &rows, parent), &camera, &mut View::with(AntiAliasing::Off));
        assert!((20..2000).contains(&survivors.len()), "seed {seed}: {}", survivors.len());

        for (number, row) in rows.iter().enumerate() {
            let corners = mesh
                .bounds()
                .corners()
                .map(|corner| (parent * row.transform().as_daffine3()).transform_point3(corner));
            let (rect, [near, far]) = (project(&camera, corners), [near, far].map(f64::from));
            let reach = Bounds::of(corners).half().length() + 0.01;
            // In perspective, a box that reaches behind the eye has no rectangle.
            let is_in_front = |of: f64| rect.min.z > of || matches!(lens, Projection::Orthographic { .. });
            let has_corner_in_view = corners
                .iter()
                .map(|&corner| project(&camera, [corner; 8]))
                .any(|at| (near..far).contains(&at.min.z) && at.min.truncate().abs().cmplt(SIZE / 2.0).all());
            let must = has_corner_in_view && (!is_in_front(0.0) || holds_a_pixel_center(&rect, 0.0));
            let may = (near - reach..far + reach).contains(&rect.center().z)
                && (!is_in_front(near) || holds_a_pixel_center(&rect, 0.1));
            assert!(
                if survivors.contains(&number) { may } else { !must },
                "seed {seed}, row {number}: {rect:?}"
            );
        }
    }
}

#[test]
fn occlusion_culling_matches_the_reference() {
    let mut rig = Rig::new();
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let wall = Instance::at(vector(rng, 3.0)).scale([44.0, 30.0, 0.1]);
        // Cubes squeezed into lines have boxes, and yet hide nothing.
        let sliver = |_| Instance::at(vector(rng, 25.0)).euler(vector(rng, 3.0)).scale([1.5, 0.0, 0.0]);
        let rows: Vec<Instance> = [wall].into_iter().chain((0..2000).map(sliver)).collect();
        let scene = unlit(Mesh::cube(), &rows, DAffine3::IDENTITY);
        let camera = Camera::looking_at([0.0, 0.0, 70.0], [0.0; 3]);
        let view = &mut View::with(AntiAliasing::Off);
        let (all, seen) = (rig.survivors(&scene, &camera, view), rig.survivors(&scene, &camera, view));
        assert!(seen.is_subset(&all) && seen.len() + 50 < all.len(), "seed {seed}");

        let rect = |row: usize| {
            project(
                &camera,
                Mesh::cube()
                    .bounds()
                    .corners()
                    .map(|corner| rows[row].transform().as_daffine3().transform_point3(corner)),
            )
        };
        let shadow = |inset: f64| Bounds {
            min: (rect(0).min + inset).with_z(rect(0).min.z + inset.max(0.0) / 100.0),
            max: (rect(0).max - inset).with_z(f64::INFINITY),
        };
        for &row in all.iter().skip(1) {
            // A cell of the pyramid is 4 pixels wide.
            let is_right = if seen.contains(&row) {
                !shadow(4.5).contains(&rect(row))
            } else {
                shadow(-0.6).contains(&rect(row))
            };
            assert!(is_right, "seed {seed}, row {row}");
        }
    }
}
