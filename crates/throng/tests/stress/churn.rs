//! Random edits, resizes and switches of features, within a world whose size stays about the same.

use std::collections::VecDeque;

use fastrand::Rng;
use throng::{
    AlphaMode, AntiAliasing, Clip, ColorSpace, Edges, Feed, Gpu, InstanceId, Lod, ModelId, Pick, Rays,
    Region, SetId, Sky, prelude::*, wgpu, wgpu::util::DeviceExt,
};

use crate::{MEMORY, draw, scenes::*};

/// The bytes that a journal, a late shader or some chunks for uploads may add.
const SLACK: u64 = 2 << 20;

/// Each is switched on alone, so that the shaders that they need are soon all compiled.
const FEATURES: [fn(&mut World); 7] = [
    |_| {},
    |world| (world.view.anti_aliasing, world.shutter) = (AntiAliasing::Temporal, 0.5),
    |world| {
        (world.view.anti_aliasing, world.scene.environment.ambient_occlusion) =
            (AntiAliasing::Spatial, Some(1.0))
    },
    |world| world.scene.environment.lights = vec![Light::point([0.0, 3.0, 2.0], 90.0).shadowed()],
    |world| {
        (world.scene.environment.sky, world.scene.environment.wind) =
            (Some(Sky::default()), Some(Wind::default()));
        world.scene.environment.clips = vec![Clip::plane([5.0, 0.0, 0.0], [-1.0, 0.0, 0.0])];
    },
    |world| {
        let glass = Material { alpha_mode: AlphaMode::Blend, ..Material::default() };
        world.scene.edit(world.list).unwrap().material(glass).unwrap().edges(Edges::default()).unwrap();
    },
    |world| world.view.rays.reflections = true,
];

struct World<'a> {
    gpu: &'a Gpu,
    rng: Rng,
    scene: Scene,
    renderer: Renderer,
    view: View,
    target: wgpu::Texture,
    shutter: f32,
    field: SetId,
    ids: Vec<InstanceId>,
    list: SetId,
    feed: SetId,
    tiles: VecDeque<(SetId, ModelId)>,
    picks: VecDeque<Pick>,
}

impl<'a> World<'a> {
    fn new(gpu: &'a Gpu) -> Self {
        let mut scene = Scene::new();
        let [tree, cube] = [tree(0), Mesh::cube().into()].map(|model| scene.add_model(model));
        let settings =
            Settings { shadow_resolution: 64, kept_frames: 20, precompile: true, ..Settings::default() };
        let mut world = Self {
            gpu,
            rng: Rng::with_seed(1),
            renderer: Renderer::new(&gpu.device, &gpu.queue, settings).unwrap(),
            view: View::new(),
            target: gpu.target([8; 2]).unwrap(),
            shutter: 0.0,
            field: scene.add_field(cube).unwrap(),
            ids: Vec::new(),
            list: scene.place(cube, Instance::default()).unwrap(),
            feed: scene.add_feed(cube).unwrap(),
            tiles: VecDeque::new(),
            picks: VecDeque::new(),
            scene,
        };
        world.scene.place(tree, Instance::default()).unwrap();
        world.refeed();
        world.stream();
        world
    }

    fn rows(&mut self, most: usize) -> Instances {
        (0..self.rng.usize(1..most)).map(|_| tumbled(&mut self.rng, 12.0)).collect()
    }

    fn switch(&mut self, feature: fn(&mut World)) {
        (self.view.anti_aliasing, self.view.rays, self.shutter) = (AntiAliasing::Off, Rays::default(), 0.0);
        self.scene.environment = Default::default();
        self.scene.edit(self.list).unwrap().material(None).unwrap().edges(None).unwrap();
        feature(self);
    }

    fn refeed(&mut self) {
        let positions: Vec<_> = (0..self.rng.u32(1..20)).map(|_| vector(&mut self.rng, 12.0)).collect();
        let (contents, usage) = (bytemuck::cast_slice(&positions), wgpu::BufferUsages::STORAGE);
        let buffer = self.gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        });
        let column = Some(throng::Strided { offset: 0, stride: 12 });
        let feed = Feed { positions: column, ..Feed::new(&buffer, positions.len() as u32) };
        self.renderer.feed(&self.scene, self.feed, feed).unwrap();
    }

    /// A tile comes with a mesh and a texture that have never been seen, and the oldest goes.
    fn stream(&mut self) {
        let mesh = Mesh::cylinder(self.rng.u32(3..12)).scaled([1.0, 0.5 + self.rng.f32(), 1.0]).unwrap();
        let color = self.rng.u32(..).to_le_bytes();
        let base_color_map = Some(texture(self.rng.u32(1..40), ColorSpace::Srgb, |_, _| color).into());
        let model = self
            .scene
            .add_model(Model::new(mesh, Material { base_color_map, ..Material::default() }).unwrap());
        let rows = self.rows(12);
        self.tiles.push_back((self.scene.place(model, rows).unwrap(), model));
        self.keep_tiles(4);
    }

    fn keep_tiles(&mut self, count: usize) {
        for (set, model) in self.tiles.drain(..self.tiles.len().saturating_sub(count)) {
            self.scene.remove_set(set).unwrap();
            self.scene.remove_model(model).unwrap();
        }
    }

    fn edit(&mut self) {
        let (rows, choice) = (self.rows(40), self.rng.u32(..40));
        self.rng.shuffle(&mut self.ids);
        let some = &self.ids[..self.ids.len() / 8];
        match choice {
            0..6 => {
                self.scene.remove(&self.ids[self.ids.len().min(60)..]).unwrap();
                self.ids.truncate(60);
                let new = self.scene.insert_all(self.field, rows).unwrap();
                let entities: Vec<_> = new.iter().map(|_| self.rng.u64(..)).collect();
                self.scene.edit_instances(&new).unwrap().entities(entities).unwrap();
                self.ids.extend(new);
            }
            6..14 => {
                let places: Vec<_> = some.iter().map(|_| vector(&mut self.rng, 12.0)).collect();
                self.scene
                    .edit_instances(some)
                    .unwrap()
                    .positions(places)
                    .unwrap()
                    .hidden(self.rng.u32(..4) == 0);
            }
            14..16 => self.scene.highlight(some, self.rng.bool()).unwrap(),
            16..20 => _ = self.scene.edit(self.list).unwrap().instances(rows).unwrap(),
            20..24 => self.stream(),
            24..26 => self.refeed(),
            26 => _ = self.scene.edit(self.tiles[0].0).unwrap().layers(self.rng.u32(..2)),
            27..30 => self.target = self.gpu.target([(); 2].map(|()| self.rng.u32(1..24))).unwrap(),
            30..33 => {
                let feature = self.rng.choice(FEATURES).unwrap();
                self.switch(feature)
            }
            33 => self.renderer.set_culling(self.rng.u32(..4) > 0),
            34 => self.view.keep_outputs(self.rng.u32(..4) == 0),
            35 => drop(self.scene.near([0.0; 3], 5.0).unwrap()),
            // This starts the GPU's copies afresh, which would hide a leak if it were done often.
            36 if self.rng.u32(..500) == 0 => {
                self.renderer.set_lod(Lod::Automatic(1.0 + self.rng.f32())).unwrap()
            }
            _ => {
                self.picks.push_front(self.view.pick(Region::Circle([4, 4], 3.0)));
                self.picks.truncate(3);
            }
        }
    }

    fn draw(&mut self, camera: Camera) {
        let camera = Camera { shutter: self.shutter, ..camera };
        draw(self.gpu, (&mut self.renderer, &mut self.view), (&self.scene, &camera), &self.target).unwrap();
    }

    fn churn(&mut self, frames: u32) {
        for _ in 0..frames {
            self.edit();
            let camera = wandering(&mut self.rng);
            self.draw(camera);
        }
    }

    /// The bytes in use once all has come to rest: on the heap, on the GPU by the renderer's count, and by wgpu's.
    fn rest(&mut self) -> [u64; 3] {
        self.switch(FEATURES[0]);
        self.keep_tiles(0);
        self.view.keep_outputs(false);
        self.target = self.gpu.target([8; 2]).unwrap();
        (0..150).for_each(|_| self.draw(overhead(9.0)));

        let bytes = [MEMORY.allocated() as u64, self.view.stats().unwrap().held_bytes, allocated(self.gpu)];
        self.stream();
        bytes
    }
}

fn allocated(gpu: &Gpu) -> u64 {
    gpu.device.generate_allocator_report().map_or_default(|report| report.total_allocated_bytes)
}

/// Each upload is a little larger than any before.
pub fn a_growing_list_leaves_nothing_behind(gpu: &Gpu) {
    let (mut scene, target) = (dark(), gpu.target([1; 2]).unwrap());
    let set = add(&mut scene, Mesh::plane(), unlit(), Instance::default());
    let (mut renderer, mut view) =
        (Renderer::new(&gpu.device, &gpu.queue, Settings::default()).unwrap(), View::new());
    let held = [(); 200].map({
        let mut rows = 40_000;
        move |()| {
            rows += 1;
            scene.edit(set).unwrap().instances(Instances::at(vec![[rows as f32, 0.0, 0.0]; rows])).unwrap();
            draw(gpu, (&mut renderer, &mut view), (&scene, &overhead(1.0)), &target).unwrap();
            allocated(gpu)
        }
    });
    assert!(held[10..].iter().all(|&bytes| bytes <= held[9] + SLACK), "{held:?}");
}

/// Every eighth frame sends 12 MB.
pub fn staging_memory_goes_right_after_a_load_and_stays_if_loads_recur(gpu: &Gpu) {
    const ROWS: usize = 1_000_000;
    let (mut scene, target) = (dark(), gpu.target([1; 2]).unwrap());
    let set = add(&mut scene, Mesh::plane(), unlit(), Instances::at(vec![[9.0; 3]; ROWS]));
    scene.edit(set).unwrap().reserve(ROWS).unwrap();
    let (mut renderer, mut view) =
        (Renderer::new(&gpu.device, &gpu.queue, Settings::default()).unwrap(), View::new());
    let held: [u64; 80] = std::array::from_fn(|frame| {
        if frame % 8 == 0 {
            scene.edit(set).unwrap().positions(vec![[9.0 + frame as f32; 3]; ROWS]).unwrap();
        }
        draw(gpu, (&mut renderer, &mut view), (&scene, &overhead(1.0)), &target).unwrap();
        allocated(gpu)
    });
    assert!(held[8..].iter().all(|&bytes| bytes.abs_diff(held[2] + 12 * ROWS as u64) < SLACK), "{held:?}");
}

pub fn a_removed_feed_leaves_nothing_behind(gpu: &Gpu) {
    let (mut scene, target) = (dark(), gpu.target([1; 2]).unwrap());
    let model = scene.add_model(Mesh::plane());
    let set = scene.add_feed(model).unwrap();
    let (mut renderer, mut view) =
        (Renderer::new(&gpu.device, &gpu.queue, Settings::default()).unwrap(), View::new());
    let (size, usage) = (8 * SLACK, wgpu::BufferUsages::STORAGE);
    let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
    renderer.feed(&scene, set, Feed::of_instances(&gpu.device.create_buffer(&descriptor), 1)).unwrap();
    let mut held = |scene: &Scene| {
        (0..20)
            .for_each(|_| draw(gpu, (&mut renderer, &mut view), (scene, &overhead(1.0)), &target).unwrap());
        allocated(gpu)
    };
    let before = held(&scene);
    scene.remove_set(set).unwrap();
    assert!(held(&scene) + size <= before + SLACK);
}

/// By half way, the shaders have been compiled.
pub fn memory_stays_flat(gpu: &Gpu, frames: u32) {
    let mut world = World::new(gpu);
    for feature in FEATURES {
        world.switch(feature);
        world.churn(3);
    }
    let quarters = [(); 4].map(|()| {
        world.churn(frames / 4);
        let bytes = world.rest();
        println!("bytes of the heap, of the renderer and of the device: {bytes:?}");
        bytes
    });
    let [_, half, _, end] = quarters;
    assert!((0..3).all(|at| end[at] <= half[at] + SLACK), "{quarters:?}");
}
