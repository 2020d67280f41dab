//! A program with its own colour and depth textures and its own triangle, which cuts through Throng's spheres.
//!
//! `cargo run --release --example host -- OUT.png`

use throng::{DepthOrder, Gpu, Region, Target, prelude::*, wgpu};

const SHADER: &str = "
@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    var corners = array(vec3f(-5.0, -1.5, 3.0), vec3f(5.0, -1.5, 1.0), vec3f(0.0, 3.5, -4.0));
    return CLIP_FROM_WORLD * vec4f(corners[corner], 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { return vec4f(0.9, 0.2, 0.05, 1.0); }";

fn main() -> Result<(), throng::Error> {
    let mut scene = Scene::new();
    let sphere = scene.add_model(Mesh::sphere(24));
    let grid =
        (0..49u8).map(|n| Instance::at([f32::from(n % 7) * 1.3 - 3.9, 0.0, f32::from(n / 7) * 1.3 - 3.9]));
    scene.place(sphere, Instances::from_iter(grid))?;
    let lens = Projection::Perspective { fov_y: 0.7, near: 0.1, far: 100.0 };
    let camera = Camera::looking_at([4.0, 6.0, 11.0], [0.0; 3]).with_projection(lens);

    let gpu @ Gpu { device, queue } = &Gpu::open()?;
    let [color, depth] =
        [wgpu::TextureFormat::Rgba8UnormSrgb, wgpu::TextureFormat::Depth32Float].map(|format| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: 640, height: 360, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
    let matrix = camera.clip_from_world(640.0 / 360.0, DepthOrder::Standard).as_mat4().to_cols_array();
    let matrix = format!("mat4x4f({})", matrix.map(|number| number.to_string()).join(", "));
    let source = wgpu::ShaderSource::Wgsl(SHADER.replace("CLIP_FROM_WORLD", &matrix).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let triangle = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(color.format().into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: depth.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });

    // The host draws first,
    let mut encoder = device.create_command_encoder(&Default::default());
    let store = wgpu::StoreOp::Store;
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &color.create_view(&Default::default()),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store },
            depth_slice: None,
            resolve_target: None,
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&triangle);
    pass.draw(0..3, 0..1);
    drop(pass);

    // and Throng goes into the same textures.
    let (mut renderer, mut view) = (Renderer::new(device, queue, Settings::default())?, View::new());
    let pick = view.pick(Region::Circle([320, 290], 40.0));
    let target = Target::new(&color).depth(&depth, DepthOrder::Standard).over_contents();
    renderer.render(&mut encoder, &scene, &camera, &mut view, target)?;
    queue.submit([encoder.finish()]);

    gpu.read(&color)?.save(std::env::args().nth(1).unwrap_or("host.png".into()))?;
    for hit in pick.ready().map(|picked| picked.hits(&scene)).unwrap_or_default() {
        println!("sphere {} is near the cursor, at {:.2}", hit.id.row(), hit.position);
    }
    Ok(())
}
