//! Throng's frames together with a host's own passes.

use throng::{
    DepthOrder, Picture, Target,
    glam::DMat4,
    prelude::*,
    wgpu::{self, CompareFunction, TextureFormat, TextureUsages},
};

use crate::{rig::*, scenes::*};

const SIDE: u32 = 32;

fn attachment(rig: &Rig, format: TextureFormat, sample_count: u32) -> wgpu::Texture {
    let is_readable = sample_count == 1 && format.has_color_aspect();
    rig.gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT
            | if is_readable { TextureUsages::COPY_SRC } else { TextureUsages::empty() },
        view_formats: &[],
    })
}

/// The host's geometry: a level square.
struct Square<'a> {
    center: DVec3,
    half: f64,
    /// Declarations, and then the expression for the colour at `world`.
    shading: [&'a str; 2],
    layout: Option<&'a wgpu::BindGroupLayout>,
}

impl Square<'_> {
    fn pipeline(
        &self,
        device: &wgpu::Device,
        clip_from_world: DMat4,
        color: Option<&wgpu::Texture>,
        (format, compare): (TextureFormat, CompareFunction),
    ) -> wgpu::RenderPipeline {
        let list = |numbers: &[f64]| {
            numbers.iter().map(|number| format!("{number:e}")).collect::<Vec<_>>().join(", ")
        };
        let [declarations, shade] = self.shading;
        let source = format!(
            "{declarations}
            struct Corner {{ @builtin(position) clip: vec4f, @location(0) world: vec3f }}
            @vertex fn vertex(@builtin(vertex_index) i: u32) -> Corner {{
                let world = vec3f({}) + vec3f(f32(i & 1u) * 2.0 - 1.0, 0.0, f32(i >> 1u) * 2.0 - 1.0) * {:e};
                return Corner(mat4x4f({}) * vec4f(world, 1.0), world);
            }}
            @fragment fn fragment(@location(0) world: vec3f) -> @location(0) vec4f {{ return vec4f({shade}, 1.0); }}",
            list(&self.center.to_array()), self.half, list(&clip_from_world.to_cols_array()),
        );
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[None, self.layout],
            ..Default::default()
        });
        let targets = [color.map(|color| color.format().into())];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(true),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: color.map_or(1, |color| color.sample_count()),
                ..Default::default()
            },
            fragment: color.map(|_| wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A host's textures, of which the last receives the resolved picture.
struct Host {
    color: wgpu::Texture,
    depth: wgpu::Texture,
    resolved: wgpu::Texture,
    order: DepthOrder,
}

impl Host {
    fn new(rig: &Rig, depth: TextureFormat, samples: u32, order: DepthOrder) -> Self {
        let color = attachment(rig, TextureFormat::Rgba8UnormSrgb, samples);
        let resolved = if samples == 1 { color.clone() } else { attachment(rig, color.format(), 1) };
        Self { color, depth: attachment(rig, depth, samples), resolved, order }
    }

    fn target(&self) -> Target<'_> {
        Target::new(&self.color).depth(&self.depth, self.order)
    }

    fn pass<'e>(&self, encoder: &'e mut wgpu::CommandEncoder, clears: bool) -> wgpu::RenderPass<'e> {
        fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let [color, depth, resolved] = [&self.color, &self.depth, &self.resolved]
            .map(|texture| texture.create_view(&Default::default()));
        let resolve_target = (self.color != self.resolved).then_some(&resolved);
        let far = f32::from(self.order == DepthOrder::Standard);
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target,
                ops: operations(clears.then_some(wgpu::Color::BLUE)),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(operations(clears.then_some(far))),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    fn pipeline(&self, rig: &Rig, square: &Square, camera: &Camera) -> wgpu::RenderPipeline {
        let compare =
            if self.order == DepthOrder::Standard { CompareFunction::Less } else { CompareFunction::Greater };
        square.pipeline(
            &rig.gpu.device,
            camera.clip_from_world(1.0, self.order),
            Some(&self.color),
            (self.depth.format(), compare),
        )
    }
}

fn draw(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..4, 0..1);
}

#[test]
fn instances_hide_and_are_hidden_by_the_hosts_geometry() {
    let mut scene = dark();
    scene.environment.background = Vec4::new(0.0, 0.0, 1.0, 1.0);
    add(
        &mut scene,
        Mesh::plane(),
        unlit(),
        [[-1.0, 0.01, 0.0], [1.0, -0.01, 0.0]].map(|at| Instance::at(at).tint(RED)),
    );
    let square = Square { center: DVec3::ZERO, half: 2.0, shading: ["", "0.0, 1.0, 0.0"], layout: None };
    let endless = Camera::looking_at([0.0, 10.0, 0.0], [0.0; 3]).with_tonemap(Tonemap::None);
    let bounded = endless.with_projection(Projection::Perspective { fov_y: 0.8, near: 0.5, far: 30.0 });
    on_each_tier(|rig| {
        for (depth, samples, order, camera) in [
            (TextureFormat::Depth32Float, 1, DepthOrder::Reversed, endless),
            (TextureFormat::Depth24Plus, 4, DepthOrder::Standard, bounded),
            (TextureFormat::Depth24PlusStencil8, 4, DepthOrder::Reversed, bounded),
            (TextureFormat::Depth16Unorm, 1, DepthOrder::Standard, overhead(8.0)),
        ] {
            let host = Host::new(rig, depth, samples, order);
            let pipeline = host.pipeline(rig, &square, &camera);
            for is_host_first in [true, false] {
                rig.submit(|rig, encoder| {
                    if is_host_first {
                        draw(&mut host.pass(encoder, true), &pipeline);
                        rig.renderer
                            .render(encoder, &scene, &camera, &mut rig.view, host.target().over_contents())
                            .unwrap();
                        host.pass(encoder, false);
                    } else {
                        rig.renderer.render(encoder, &scene, &camera, &mut rig.view, host.target()).unwrap();
                        draw(&mut host.pass(encoder, false), &pipeline);
                    }
                });
                let picture = rig.gpu.read(&host.resolved).unwrap();
                [(1, BLUE), (12, RED), (16, GREEN), (20, GREEN)]
                    .into_iter()
                    .for_each(|(x, color)| assert_color(pixel(&picture, x, 16), color));
            }
        }
    });
}

#[test]
fn over_the_hosts_contents_the_default_view_holds_still() {
    let mut scene = dark();
    add(&mut scene, Mesh::plane(), unlit(), Instance::default().yaw(0.3).size(4.0));
    with_rig(tiers()[0], |rig| {
        let host = Host::new(rig, TextureFormat::Depth32Float, 1, DepthOrder::Reversed);
        rig.view = View::new();
        let [first, second] = [(); 2].map(|()| {
            rig.submit(|rig, encoder| {
                host.pass(encoder, true);
                rig.renderer
                    .render(encoder, &scene, &overhead(8.0), &mut rig.view, host.target().over_contents())
                    .unwrap();
            });
            assert_eq!(rig.view.jitter(), Vec2::ZERO);
            rig.gpu.read(&host.resolved).unwrap()
        });
        assert_color(middle(&first), [1.0; 3]);
        assert_same(&first, &second);
    });
}

#[test]
fn shadows_go_both_ways() {
    let mut scene = dark();
    scene.environment.sun = Some(Sun { direction: Vec3::new(0.0, -1.0, 1.0), ..Sun::default() });
    // Throng has the ground on the left and the caster for the right, out of view; the host has the opposite.
    add(
        &mut scene,
        Mesh::plane(),
        Material::default(),
        [Instance::at([-2.0, 0.0, 0.0]).size(4.0), Instance::at([2.0, 9.0, -9.0]).size(1.5)],
    );
    let camera = overhead(8.0);
    for settings in tiers() {
        let rig = &mut Rig::new(settings);
        if settings == tiers()[2] {
            rig.view = View::new();
        }
        let shared = rig.renderer.share_shadows(1).unwrap();
        let shading = [shared.wgsl.as_str(), "vec3f(throng_sunlight(world, vec3f(0.0, 1.0, 0.0)))"];
        let ground = Square { center: DVec3::X * 2.0, half: 2.0, shading, layout: Some(&shared.layout) };
        let host = Host::new(rig, TextureFormat::Depth32Float, 1, DepthOrder::Reversed);
        let pipeline = host.pipeline(rig, &ground, &camera);
        let mut lit = |scene: &Scene, caster_x: Option<f64>| {
            let device = rig.gpu.device.clone();
            let mut casters = |pass: &mut wgpu::RenderPass, clip_from_world| {
                let caster = Square {
                    center: DVec3::new(caster_x.unwrap(), 20.0, -20.0),
                    half: 0.75,
                    shading: ["", "vec3f()"],
                    layout: None,
                };
                draw(
                    pass,
                    &caster.pipeline(
                        &device,
                        clip_from_world,
                        None,
                        (TextureFormat::Depth32Float, CompareFunction::Greater),
                    ),
                );
            };
            rig.submit(|rig, encoder| {
                let target = if caster_x.is_some() {
                    host.target().shadow_casters(&mut casters)
                } else {
                    host.target()
                };
                rig.renderer.render(encoder, scene, &camera, &mut rig.view, target).unwrap();
                let mut pass = host.pass(encoder, false);
                pass.set_bind_group(1, &shared.bind_group, &[]);
                draw(&mut pass, &pipeline);
            });
            let picture: Picture = rig.gpu.read(&host.color).unwrap();
            [[8, 16], [8, 22], [24, 16], [24, 22]].map(|[x, y]| pixel(&picture, x, y)[0] > 128)
        };
        // Nothing that Throng knows of changes, yet a temporal view must follow the caster at once.
        (0..8).for_each(|_| assert!(lit(&scene, Some(50.0))[0]));
        assert_eq!(lit(&scene, Some(-2.0)), [false, true, false, true]);
        assert_eq!(lit(&scene, None), [true, true, false, true]);
        assert_eq!(lit(&dark(), None), [false, false, true, true]);
    }
}

/// The middle texel of a texture of 16 bytes a texel.
fn middle_words(rig: &mut Rig, texture: &wgpu::Texture) -> [u32; 4] {
    rig.floats(texture).as_chunks().0[(SIDE / 2 * SIDE + SIDE / 2) as usize].map(f32::to_bits)
}

#[test]
fn the_host_gets_linear_light_ids_normals_and_depths() {
    let mut scene = dark();
    let glowing = Material { emissive: Vec3::new(40.0, 2.0, 0.5), ..Material::default() };
    let set = add(&mut scene, Mesh::cube(), glowing, [Instance::at([9.0; 3]), Instance::default().size(4.0)]);
    on_each_tier(|rig| {
        let color = attachment(rig, TextureFormat::Rgba32Float, 1);
        rig.view.keep_outputs(true);
        rig.submit(|rig, encoder| {
            rig.renderer.render(encoder, &scene, &overhead(8.0), &mut rig.view, &color).unwrap()
        });
        let outputs = rig.view.outputs().unwrap();
        assert_eq!(middle_words(rig, &color).map(f32::from_bits), [40.0, 2.0, 0.5, 1.0]);
        assert_eq!(scene.identify(middle_words(rig, &outputs.ids)), scene.id_at(set, 1));
        let facing = Vec4::from(middle_words(rig, &outputs.normals_and_depths).map(f32::from_bits));
        assert!(facing.abs_diff_eq(Vec4::new(0.0, 1.0, 0.0, 48.0), 1e-4), "{facing}");
    });
}

#[test]
fn views_of_one_scene_in_one_frame_each_see_their_own_layers_and_shadows() {
    let mut scene = dark();
    scene.environment.sun =
        Some(Sun { direction: Vec3::new(1.0, -1.0, 0.0), shadows: Shadows::Within(60.0), ..Sun::default() });
    let glow = |color: [f32; 3]| Material { emissive: color.into(), ..Material::color(GREEN) };
    for (layers, material, at) in [
        (0b001, glow(RED), [0.0; 3]),
        (0b010, glow(BLUE), [0.0, 1.0, 0.0]),
        (0b100, glow(BLACK), [-9.0, 9.0, 0.0]),
    ] {
        let set = add(&mut scene, Mesh::plane(), material, Instance::at(at).size(4.0));
        scene.edit(set).unwrap().layers(layers);
    }
    on_each_tier(|rig| {
        let mut shots =
            [0b001, 0b101, 0b011, 0].map(|layers| (layers, plain_view(), rig.gpu.target([8, 8]).unwrap()));
        rig.submit(|rig, encoder| {
            for (layers, view, target) in &mut shots {
                rig.renderer
                    .render(encoder, &scene, &Camera { layers: *layers, ..overhead(2.0) }, view, &*target)
                    .unwrap();
            }
        });
        let seen = shots.map(|(.., target)| {
            middle(&rig.gpu.read(&target).unwrap()).map(|channel| u8::from(channel > 128))
        });
        assert_eq!(seen, [[1, 1, 0, 1], [1, 0, 0, 1], [0, 1, 1, 1], [0, 0, 0, 1]]);
    });
}

#[test]
fn depth_that_does_not_match_the_colour_is_refused() {
    with_rig(tiers()[0], |rig| {
        let color = attachment(rig, TextureFormat::Rgba8Unorm, 1);
        for depth in
            [attachment(rig, TextureFormat::Depth32Float, 4), attachment(rig, TextureFormat::R32Float, 1)]
        {
            let target = Target::new(&color).depth(&depth, DepthOrder::Standard);
            rig.submit(|rig, encoder| {
                assert!(rig.renderer.render(encoder, &dark(), &overhead(1.0), &mut rig.view, target).is_err())
            });
        }
    });
}
