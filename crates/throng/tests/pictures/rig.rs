//! Devices, renderers and comparisons that the tests share.

use std::sync::{Arc, LazyLock, Mutex};

use throng::{Gpu, Picture, Sample, Stats, Tier, prelude::*, wgpu};

pub const SIZE: [u32; 2] = [96, 64];

/// A software driver compiles one shader at a time on each device, so tests that run side by side have their own.
struct Lane {
    best: LazyLock<Gpu>,
    /// No features, and WebGPU's default limits.
    plain: LazyLock<Gpu>,
    /// Each test in the lane holds a clone.
    tests: LazyLock<Arc<()>>,
}

static LANES: [Lane; 2] = [const {
    Lane {
        best: LazyLock::new(|| Gpu::open().unwrap()),
        plain: LazyLock::new(|| open(|_| Default::default())),
        tests: LazyLock::new(Arc::default),
    }
}; _];

thread_local! {
    static LANE: (&'static Lane, Arc<()>) = {
        static CHOOSING: Mutex<()> = Mutex::new(());
        let _alone = CHOOSING.lock();
        let lane = LANES.iter().min_by_key(|lane| Arc::strong_count(&lane.tests)).unwrap();
        (lane, lane.tests.clone())
    };
}

fn gpu_for(settings: Settings) -> &'static Gpu {
    LANE.with(|&(lane, _)| if settings.tier == Some(Tier::Portable) { &*lane.plain } else { &*lane.best })
}

pub fn open(descriptor: impl FnOnce(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static>) -> Gpu {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor(&adapter))).unwrap();
    Gpu { device, queue }
}

/// Hardware alone, both rasterisers together, and compute alone.
pub fn tiers() -> [Settings; 3] {
    [(Tier::Portable, None), (Tier::Fast, Some(8.0)), (Tier::Fast, Some(f32::INFINITY))].map(
        |(tier, compute_limit)| Settings {
            tier: Some(tier),
            compute_limit,
            shadow_resolution: 256,
            ..Settings::default()
        },
    )
}

pub fn with_small_lists(settings: Settings) -> Settings {
    Settings { scratch_bytes: 16 << 10, page_bytes: 64 << 10, ..settings }
}

/// Its live frames are exact, and depend on none before.
pub fn plain_view() -> View {
    View::with(throng::AntiAliasing::Off)
}

pub struct Rig {
    pub settings: Settings,
    pub gpu: &'static Gpu,
    pub renderer: Renderer,
    pub view: View,
}

impl Rig {
    pub fn new(settings: Settings) -> Self {
        let gpu = gpu_for(settings);
        Self {
            settings,
            gpu,
            renderer: Renderer::new(&gpu.device, &gpu.queue, settings).unwrap(),
            view: plain_view(),
        }
    }

    /// An export of one sample.
    pub fn export(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Picture {
        self.sampled(scene, camera, size, 1)
    }

    pub fn sampled(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2], samples: u32) -> Picture {
        let target = self.gpu.target(size).unwrap();
        self.export_into(&target, scene, camera, Sample::all(samples));
        self.gpu.read(&target).unwrap()
    }

    pub fn export_into(
        &mut self,
        target: &wgpu::Texture,
        scene: &Scene,
        camera: &Camera,
        samples: impl Iterator<Item = Sample>,
    ) {
        for sample in samples {
            self.submit(|rig, encoder| {
                rig.renderer.export(encoder, scene, camera, &mut rig.view, target, sample).unwrap()
            });
        }
    }

    pub fn live(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Picture {
        let target = self.gpu.target(size).unwrap();
        self.submit(|rig, encoder| {
            rig.renderer.render(encoder, scene, camera, &mut rig.view, &target).unwrap()
        });
        self.gpu.read(&target).unwrap()
    }

    pub fn submit(&mut self, record: impl FnOnce(&mut Self, &mut wgpu::CommandEncoder)) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        record(self, &mut encoder);
        // The callback follows the one that delivers the statistics, whichever test's thread runs them.
        let (done, finished) = std::sync::mpsc::channel();
        self.gpu.wait_for(self.gpu.queue.submit([encoder.finish()])).unwrap();
        self.gpu.queue.on_submitted_work_done(move || done.send(()).unwrap());
        self.gpu.wait_for(self.gpu.queue.submit([])).unwrap();
        finished.recv().unwrap();
    }

    /// The numbers of a texture whose rows need no padding.
    pub fn floats(&mut self, texture: &wgpu::Texture) -> Vec<f32> {
        let row = texture.width() * texture.format().block_copy_size(None).unwrap();
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (row * texture.height()).into(),
            usage,
            mapped_at_creation: false,
        });
        self.submit(|_, encoder| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                texture.size(),
            );
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        });
        buffer.get_mapped_range(..).unwrap().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }

    pub fn stats(&self) -> Stats {
        self.view.stats().unwrap()
    }
}

/// Lends a renderer whose shaders an earlier test may have compiled, with a new view.
pub fn with_rig<T>(settings: Settings, test: impl FnOnce(&mut Rig) -> T) -> T {
    static IDLE: Mutex<Vec<Rig>> = Mutex::new(Vec::new());
    let idle = IDLE
        .lock()
        .unwrap()
        .extract_if(.., |rig| rig.settings == settings && std::ptr::eq(rig.gpu, gpu_for(settings)))
        .next();
    let mut rig = Rig { view: plain_view(), ..idle.unwrap_or_else(|| Rig::new(settings)) };
    println!("{settings:?}");
    let outcome = test(&mut rig);
    IDLE.lock().unwrap().push(rig);
    outcome
}

pub fn on_each_tier(mut test: impl FnMut(&mut Rig)) {
    tiers().into_iter().for_each(|settings| with_rig(settings, &mut test));
}

/// A model's first variant, posed on the CPU straight from its tracks. `given` replaces the first morph weights.
pub fn posed(model: &Model, animation: usize, time: f64, given: &[f32]) -> Model {
    let rig = model.shapes()[0].rig().unwrap().data();
    let (nodes, mut weights) = rig.pose(&rig.animations[animation], time);
    weights[..given.len()].copy_from_slice(given);
    let part = |part: &throng::Part| {
        let (source, mut data) = (part.mesh.data(), part.mesh.data().clone());
        for (morph, &weight) in std::mem::take(&mut data.morphs).iter().zip(&weights[source.first_morph()..])
        {
            let pairs = data
                .positions
                .iter_mut()
                .zip(&morph.positions)
                .chain(data.normals.iter_mut().zip(&morph.normals));
            pairs.for_each(|(value, by)| *value += by * weight);
        }
        data.transform_vertices(|vertex| {
            let joints = source.joints_of(vertex).map(|(joint, share)| (rig.joints[joint], share));
            let each = joints.map(|(joint, share)| {
                Mat4::from((nodes[joint.node] * joint.node_from_mesh).as_affine3a()) * share
            });
            throng::glam::Affine3A::from_mat4(each.reduce(|a, b| a + b).unwrap_or_default())
        });
        throng::Part { mesh: Mesh::new(data).unwrap(), ..part.clone() }
    };
    Model::from_parts(model.parts().iter().map(part)).unwrap()
}

pub fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 4] {
    picture.pixels[(y * picture.size[0] + x) as usize]
}

pub fn middle(picture: &Picture) -> [u8; 4] {
    pixel(picture, picture.size[0] / 2, picture.size[1] / 2)
}

pub fn count(picture: &Picture, is_wanted: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels.iter().filter(|&&pixel| is_wanted(pixel)).count()
}

pub fn srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded.clamp(0.0, 1.0) * 255.0).round() as u8
}

pub fn linear([r, g, b, a]: [u8; 4]) -> Vec3 {
    throng::ColorSpace::Srgb.decode([r, g, b, a]).truncate()
}

pub fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

#[track_caller]
pub fn assert_color(found: [u8; 4], linear: impl Into<Vec3>) {
    let [r, g, b] = linear.into().to_array().map(srgb);
    assert!(distance(found, [r, g, b, 255]) <= 2, "found {found:?}, expected {:?}", [r, g, b]);
}

#[track_caller]
pub fn assert_same(a: &Picture, b: &Picture) {
    assert_differences(a, b, 0, 0.0);
}

/// The pictures differ visibly in no more than scattered pixels: under 1% of all, and no 2×2 block.
#[track_caller]
pub fn assert_alike(a: &Picture, b: &Picture) {
    assert_differences(a, b, 12, 0.01);
}

#[track_caller]
fn assert_differences(a: &Picture, b: &Picture, tolerance: u8, share: f32) {
    assert_eq!(a.size, b.size);
    let differs: Vec<bool> =
        a.pixels.iter().zip(&b.pixels).map(|(&a, &b)| distance(a, b) > tolerance).collect();
    let (width, total) = (a.size[0] as usize, differs.iter().filter(|&&differs| differs).count());
    let blocks =
        differs.windows(width + 2).filter(|run| run[0] && run[1] && run[width] && run[width + 1]).count();
    if total as f32 > share * differs.len() as f32 || blocks > 0 {
        let marks = differs.iter().map(|&differs| if differs { [255; 4] } else { [0, 0, 0, 255] });
        let pixels = a.pixels.iter().chain(&b.pixels).copied().chain(marks).collect();
        let name = std::thread::current().name().unwrap().replace("::", "-");
        let path = std::env::temp_dir().join(format!("throng-{name}.png"));
        Picture { size: [a.size[0], a.size[1] * 3], pixels }.save(&path).unwrap();
        panic!("{total} pixels differ, with {blocks} blocks of 2×2; see {}", path.display());
    }
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// From now on.
pub fn keep_warnings() {
    struct Logger;
    impl log::Log for Logger {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            WARNINGS.lock().unwrap().push(record.args().to_string());
        }
        fn flush(&self) {}
    }
    // Another test may have been first.
    log::set_logger(&Logger).ok();
    log::set_max_level(log::LevelFilter::Warn);
}

pub fn warnings_about(set: throng::SetId) -> Vec<String> {
    WARNINGS.lock().unwrap().iter().filter(|line| line.contains(&format!("{set:?}"))).cloned().collect()
}
