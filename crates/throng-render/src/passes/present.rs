//! Develops the picture into the host's textures.

use glam::UVec2;
use throng_scene::DepthOrder;
use wgpu::CompareFunction;

use super::Job;
use crate::{
    gpu::{
        pipelines::{Drawing, Program},
        script::{Attachment, Call, RenderPass, Script, Viewport, Work},
        shaders::Flags,
    },
    layout::CAMERA,
    target::Canvas,
};

pub fn present(script: &mut Script, job: Job, canvas: &Canvas) {
    let program = |entry| Program::compute("present", entry, job.flags & (Flags::SAMPLES | Flags::OUTLINE));
    if job.flags.contains(Flags::SAMPLES) {
        script.dispatch("present", program("accumulate"), Work::tiled(job.size()));
    }
    if canvas.is_storage {
        script.bind_texture("target", &canvas.color);
        return script.dispatch("present", program("store"), Work::tiled(job.size()));
    }
    let test = |order| match order {
        _ if !canvas.keeps => CompareFunction::Always,
        DepthOrder::Standard => CompareFunction::LessEqual,
        DepthOrder::Reversed => CompareFunction::GreaterEqual,
    };
    let drawing = Drawing {
        color: Some((canvas.color.texture().format(), wgpu::ColorWrites::ALL)),
        depth: canvas.depth.as_ref().map(|(view, order)| (view.texture().format(), test(*order))),
        samples: canvas.color.texture().sample_count(),
        ..Drawing::default()
    };
    let flags = job.flags & (Flags::SAMPLES | Flags::RASTERISERS | Flags::OUTLINE)
        | Flags::DEPTH.when(canvas.depth.is_some())
        | Flags::OVER.when(canvas.keeps);
    let program = Program { drawing: Some(drawing), flags, ..program("blit") };
    let call = Call {
        program,
        viewport: Viewport::of(&job.frame.lenses[CAMERA as usize]),
        work: Work::Direct(UVec2::new(3, 1)),
    };
    let attachment = |view: &wgpu::TextureView| Attachment { view: view.clone(), clears: !canvas.keeps };
    let depth = canvas.depth.as_ref().map(|(view, _)| attachment(view));
    script.render("present", RenderPass { color: Some(attachment(&canvas.color)), depth, calls: vec![call] });
}
