//! Compiles each variant of each pass when it is first needed.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use rayon::prelude::*;

use super::{
    bindings::{Slot, slots_of},
    hooks::Hooks,
    shaders::{Flags, compose},
};
use crate::RenderError;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Stands for no fragment shader, which lets the hardware write depth at its fastest.
pub const DEPTH_ONLY: &str = "";

/// Everything that decides a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    pub shader: &'static str,
    /// The compute or fragment entry point, or [`DEPTH_ONLY`]. A vertex entry point is always called `vertex`.
    pub entry: &'static str,
    pub flags: Flags,
    pub drawing: Option<Drawing>,
}

/// The fixed-function state of a render pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Drawing {
    pub culls_backs: bool,
    pub colors: [Option<wgpu::TextureFormat>; 3],
    pub writes: wgpu::ColorWrites,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<(wgpu::TextureFormat, wgpu::CompareFunction)>,
    pub samples: u32,
}

impl Default for Drawing {
    fn default() -> Self {
        Self {
            culls_backs: false,
            colors: [None; 3],
            writes: wgpu::ColorWrites::ALL,
            blend: None,
            depth: None,
            samples: 1,
        }
    }
}

impl Drawing {
    pub fn onto(views: &[wgpu::TextureView]) -> Self {
        Self { colors: std::array::from_fn(|at| Some(views.get(at)?.texture().format())), ..Self::default() }
    }
}

impl Program {
    pub const fn compute(shader: &'static str, entry: &'static str, flags: Flags) -> Self {
        Self { shader, entry, flags, drawing: None }
    }

    pub fn module(&self, hooks: &Hooks) -> Result<(naga::Module, Vec<Slot>), RenderError> {
        let (entries, stages) = match self.drawing {
            Some(_) if self.entry == DEPTH_ONLY => (&["vertex"][..], wgpu::ShaderStages::VERTEX),
            Some(_) => (&["vertex", self.entry][..], wgpu::ShaderStages::VERTEX_FRAGMENT),
            None => (&[self.entry][..], wgpu::ShaderStages::COMPUTE),
        };
        let module = compose(self.shader, entries, self.flags, hooks)
            .map_err(|cause| RenderError::Internal(format!("{self:?}: {cause}")))?;
        let slots = slots_of(&module, stages);
        Ok((module, slots))
    }
}

#[derive(Debug)]
pub enum Compiled {
    Compute(wgpu::ComputePipeline),
    Render(wgpu::RenderPipeline),
}

#[derive(Debug)]
pub struct Pipeline {
    pub compiled: Compiled,
    pub layout: wgpu::BindGroupLayout,
    pub slots: Vec<Slot>,
}

/// The pipelines of so many combinations of hooks are kept.
const KEPT_HOOKS: usize = 8;

#[derive(Debug, Default)]
pub struct Pipelines {
    plain: HashMap<Program, Pipeline>,
    /// By the key of their hooks. The latest used are last.
    hooked: Vec<(Vec<u32>, HashMap<Program, Pipeline>)>,
}

impl Pipelines {
    /// Compiles, side by side, those of the programs that are new.
    pub fn warm(
        &mut self,
        device: &wgpu::Device,
        programs: impl Iterator<Item = Program>,
        hooks: &Hooks,
    ) -> Result<(), RenderError> {
        let key = hooks.key();
        let known = self.hooked.extract_if(.., |(other, _)| *other == key).next();
        self.hooked.drain(..self.hooked.len().saturating_sub(KEPT_HOOKS));
        self.hooked.push(known.unwrap_or((key, HashMap::new())));
        let new: HashSet<Program> =
            programs.filter(|program| !self.map_of(program).contains_key(program)).collect();
        if !new.is_empty() {
            let compiled =
                new.into_par_iter().map(|program| Ok((program, compile(device, &program, hooks)?)));
            for (program, pipeline) in compiled.collect::<Result<Vec<_>, RenderError>>()? {
                let hooked = self.hooked.last_mut().filter(|_| program.flags.contains(Flags::HOOKS));
                hooked.map_or(&mut self.plain, |(_, map)| map).insert(program, pipeline);
            }
        }
        Ok(())
    }

    /// The program must have been warmed, by the last call.
    pub fn get(&self, program: &Program) -> &Pipeline {
        &self.map_of(program)[program]
    }

    fn map_of(&self, program: &Program) -> &HashMap<Program, Pipeline> {
        self.hooked
            .last()
            .filter(|_| program.flags.contains(Flags::HOOKS))
            .map_or(&self.plain, |(_, map)| map)
    }
}

fn compile(device: &wgpu::Device, program: &Program, hooks: &Hooks) -> Result<Pipeline, RenderError> {
    let label = Some(program.shader);
    let (module, slots) = program.module(hooks)?;
    let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    let checks = match program.flags.contains(Flags::HOOKS) {
        true => wgpu::ShaderRuntimeChecks::checked(),
        false => wgpu::ShaderRuntimeChecks::unchecked(),
    };
    // SAFETY: code from users is checked. Every loop in our own shaders ends, no divisor is zero, and every index comes from tables that
    // the host built from checked scenes or from lists that it sized for the worst case.
    #[expect(unsafe_code)]
    let module = &unsafe { device.create_shader_module_trusted(source, checks) };

    let entries: Vec<_> = slots.iter().map(|slot| slot.entry).collect();
    let layout =
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout)],
        immediate_size: 0,
    });
    let compilation_options =
        wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory: false, ..Default::default() };
    let entry_point = Some(program.entry);
    let compiled = match program.drawing {
        None => Compiled::Compute(device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module,
            entry_point,
            compilation_options,
            cache: None,
        })),
        Some(Drawing { culls_backs, colors, writes, blend, depth, samples }) => {
            let target = |format| Some(wgpu::ColorTargetState { format, blend, write_mask: writes });
            let targets: Vec<_> = colors.into_iter().flatten().map(target).collect();
            Compiled::Render(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some("vertex"),
                    compilation_options: compilation_options.clone(),
                    buffers: &[],
                },
                primitive: wgpu::PrimitiveState {
                    cull_mode: culls_backs.then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: depth.map(|(format, compare)| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
                fragment: (program.entry != DEPTH_ONLY).then_some(wgpu::FragmentState {
                    module,
                    entry_point,
                    compilation_options,
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            }))
        }
    };
    Ok(Pipeline { compiled, layout, slots })
}
