//! Compiles each variant of each pass when it is first needed.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use rayon::prelude::*;

use super::{
    bindings::{Slot, slots_of},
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
    pub color: Option<(wgpu::TextureFormat, wgpu::ColorWrites)>,
    pub depth: Option<(wgpu::TextureFormat, wgpu::CompareFunction)>,
    pub samples: u32,
}

impl Default for Drawing {
    fn default() -> Self {
        Self { culls_backs: false, color: None, depth: None, samples: 1 }
    }
}

impl Program {
    pub const fn compute(shader: &'static str, entry: &'static str, flags: Flags) -> Self {
        Self { shader, entry, flags, drawing: None }
    }

    pub fn module(&self) -> Result<(naga::Module, Vec<Slot>), RenderError> {
        let (entries, stages) = match self.drawing {
            Some(_) if self.entry == DEPTH_ONLY => (&["vertex"][..], wgpu::ShaderStages::VERTEX),
            Some(_) => (&["vertex", self.entry][..], wgpu::ShaderStages::VERTEX_FRAGMENT),
            None => (&[self.entry][..], wgpu::ShaderStages::COMPUTE),
        };
        let module = compose(self.shader, entries, self.flags)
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

#[derive(Debug, Default)]
pub struct Pipelines(HashMap<Program, Pipeline>);

impl Pipelines {
    /// Compiles, side by side, those of the programs that are new.
    pub fn warm(
        &mut self,
        device: &wgpu::Device,
        programs: impl Iterator<Item = Program>,
    ) -> Result<(), RenderError> {
        let new: HashSet<Program> = programs.filter(|program| !self.0.contains_key(program)).collect();
        if !new.is_empty() {
            let compiled = new.into_par_iter().map(|program| Ok((program, compile(device, &program)?)));
            self.0.extend(compiled.collect::<Result<Vec<_>, RenderError>>()?);
        }
        Ok(())
    }

    /// The program must have been warmed.
    pub fn get(&self, program: &Program) -> &Pipeline {
        &self.0[program]
    }
}

fn compile(device: &wgpu::Device, program: &Program) -> Result<Pipeline, RenderError> {
    let label = Some(program.shader);
    let (module, slots) = program.module()?;
    let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    // SAFETY: every loop in these shaders ends, no divisor is zero, and every index comes from tables that
    // the host built from checked scenes or from lists that it sized for the worst case.
    #[expect(unsafe_code)]
    let module =
        &unsafe { device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked()) };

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
        Some(Drawing { culls_backs, color, depth, samples }) => {
            let target =
                color.map(|(format, write_mask)| wgpu::ColorTargetState { format, blend: None, write_mask });
            let targets = [target];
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
                    targets: &targets[..usize::from(color.is_some())],
                }),
                multiview_mask: None,
                cache: None,
            }))
        }
    };
    Ok(Pipeline { compiled, layout, slots })
}
