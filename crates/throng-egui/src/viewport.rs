//! The widget, and when it draws.

use std::time::Duration;

use egui::{Align2, Color32, Rect, Response, Sense, Ui, WidgetInfo, pos2};
use egui_wgpu::RenderState;
use throng::{
    AntiAliasing, Bounds, Environment, Error, Gpu, Hit, Picture, Rays, Sample, Snapshot, Tracing, prelude::*,
    wgpu,
};
use web_time::Instant;

use crate::{
    Orbit,
    canvas::{self, Canvas},
    pointer::Pointer,
};

/// The frames after a change in which temporal filters settle, and those of them that come before tracing.
const SETTLING: u32 = 24;
const BEFORE_TRACING: u32 = 6;

/// Shows a scene, and lets the user look around in it. It draws only while something changes.
pub struct Viewport {
    /// The camera.
    pub orbit: Orbit,
    /// Anti-aliasing, rays, and statistics.
    pub view: View,
    /// For GPU feeds and settings. Call [`redraw`](Self::redraw) after changing either.
    pub renderer: Renderer,
    /// With this, the picture is path traced whenever nothing changes.
    pub tracing: Option<Tracing>,
    /// The samples at which tracing stops.
    pub traced_samples: u32,
    state: RenderState,
    gpu: Gpu,
    canvas: Option<Canvas>,
    premultiplier: wgpu::util::TextureBlitter,
    pointer: Pointer,
    /// Until the widget's shape is known.
    to_frame: Option<Bounds>,
    /// What the canvas shows, and the frames drawn of that.
    drawn: Option<(Inputs, u32)>,
    /// Takes the frames that only answer the pointer, once a traced picture is finished.
    spare: Option<wgpu::Texture>,
    error: Option<String>,
}

/// All that a picture depends on.
#[derive(PartialEq)]
struct Inputs {
    scene: Snapshot,
    environment: Environment,
    camera: Camera,
    size: [u32; 2],
    view: (AntiAliasing, Rays, [bool; 2]),
    tracing: Option<(Tracing, u32)>,
}

/// What happened in a [`Viewport`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Shown {
    /// The widget's own.
    pub response: Response,
    /// The instance under the pointer.
    pub hovered: Option<Hit>,
    /// Once for each click, a frame or two after it: what it met, or `None` for the background.
    pub clicked: Option<Option<Hit>>,
    /// Whether the user has moved the camera.
    pub is_steered: bool,
    /// The CPU's time for recording and submitting a frame, if one was drawn.
    pub cpu_time: Option<Duration>,
}

impl Viewport {
    /// The camera starts by framing `scene`.
    pub fn new(state: &RenderState, settings: Settings, scene: &Scene) -> Result<Self, Error> {
        let (gpu, bounds) =
            (Gpu { device: state.device.clone(), queue: state.queue.clone() }, scene.bounds());
        Ok(Self {
            orbit: Orbit::within(Camera::framing(&bounds, 1.0), &bounds),
            to_frame: Some(bounds),
            view: View::new(),
            renderer: Renderer::new(&gpu.device, &gpu.queue, settings)?,
            tracing: None,
            traced_samples: 1024,
            state: state.clone(),
            gpu,
            canvas: None,
            premultiplier: canvas::premultiplier(&state.device),
            pointer: Pointer::default(),
            drawn: None,
            spare: None,
            error: None,
        })
    }

    /// egui's device.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Fills the rest of `ui`. If the scene cannot be drawn, it shows why. A double click sets the point to orbit.
    pub fn show(&mut self, ui: &mut Ui, scene: &Scene) -> Shown {
        let response = allocate(ui);
        if let Some(bounds) = self.to_frame.take_if(|_| response.rect.is_positive())
            && self.orbit.camera.position == Camera::framing(&bounds, 1.0).position
        {
            let position = Camera::framing(&bounds, response.rect.aspect_ratio().into()).position;
            self.orbit = Orbit::within(Camera { position, ..self.orbit.camera }, &bounds);
        }
        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        let clicks = self.pointer.listen(scene);
        if let Some(hit) = clicks.double {
            self.orbit.distance = hit.depth.into();
            self.orbit.turn_about(hit.position);
        }
        let is_steered = self.orbit.steer(&response) || clicks.double.is_some();

        let pixels = (response.rect.size() * ui.pixels_per_point()).round();
        let most = self.gpu.device.limits().max_texture_dimension_2d as f32;
        let size = <[f32; 2]>::from(pixels * (most / pixels.max_elem()).min(1.0)).map(|side| side as u32);
        let mut cpu_time = None;
        if !size.contains(&0) {
            let has_changed = self.notice(scene, size);
            let is_asked = self.pointer.ask(&response, size, &mut self.view, has_changed);
            if is_asked || !self.is_at_rest() {
                let start = Instant::now();
                self.error = self.draw(scene, size).err().map(|error| error.to_string());
                cpu_time = Some(start.elapsed());
            }
            if self.error.is_some() {
                self.pointer.give_up();
            } else if cpu_time.is_some() || self.pointer.is_waiting() {
                ui.request_repaint();
            }
        }
        self.paint(ui, response.rect);
        Shown { response, hovered: self.pointer.hovered, clicked: clicks.single, is_steered, cpu_time }
    }

    /// Fills the rest of `ui` with the last picture, for a time when the scene is elsewhere.
    pub fn show_last(&self, ui: &mut Ui) {
        let response = allocate(ui);
        self.paint(ui, response.rect);
    }

    /// Draws its first frames out of sight. On another thread, that keeps uploads and compiling from stalling the window.
    pub fn warm_up(&mut self, scene: &Scene) -> Result<(), Error> {
        let (target, _pick) = (self.gpu.target([128; 2])?, self.view.pick(throng::Region::Pixel([0; 2])));
        // A view's second frame is the first to use a history.
        (0..2).try_for_each(|_| self.submit(scene, &target, None))
    }

    /// Draws again although nothing seems to have changed: for when a kernel has written a GPU feed.
    pub fn redraw(&mut self) {
        self.drawn = None;
    }

    /// Whether the picture is finished.
    pub fn is_at_rest(&self) -> bool {
        let needed = if self.tracing.is_some() {
            BEFORE_TRACING.saturating_add(self.traced_samples)
        } else {
            SETTLING
        };
        self.drawn.as_ref().is_some_and(|&(_, frames)| frames >= needed || self.error.is_some())
    }

    /// The samples that the traced picture has so far.
    pub fn traced(&self) -> u32 {
        let frames =
            self.drawn.as_ref().filter(|_| self.tracing.is_some()).map_or_default(|&(_, frames)| frames);
        frames.saturating_sub(BEFORE_TRACING).min(self.traced_samples)
    }

    /// The picture's width / height.
    pub fn aspect(&self) -> f64 {
        self.canvas
            .as_ref()
            .map(Canvas::size)
            .map_or(1.0, |[width, height]| f64::from(width) / f64::from(height))
    }

    /// Waits for the last picture, if there is one. A browser cannot.
    pub fn picture(&self) -> Result<Option<Picture>, Error> {
        self.canvas.as_ref().map(|canvas| self.gpu.read(&canvas.texture)).transpose()
    }

    /// Returns whether anything has changed.
    fn notice(&mut self, scene: &Scene, size: [u32; 2]) -> bool {
        let View { anti_aliasing, rays, freezes_culling, colors_levels, .. } = self.view;
        let inputs = Inputs {
            scene: scene.snapshot(),
            environment: scene.environment.clone(),
            camera: self.orbit.camera,
            size,
            view: (anti_aliasing, rays, [freezes_culling, colors_levels]),
            tracing: self.tracing.map(|tracing| (tracing, self.traced_samples)),
        };
        let has_changed = self.drawn.as_ref().is_none_or(|(drawn, _)| *drawn != inputs);
        if has_changed {
            (self.drawn, self.spare, self.error) = (Some((inputs, 0)), None, None);
        }
        has_changed
    }

    fn draw(&mut self, scene: &Scene, size: [u32; 2]) -> Result<(), Error> {
        if self.tracing.is_some() && self.is_at_rest() {
            let spare = self.spare.take().map_or_else(|| self.gpu.target(size), Ok)?;
            self.spare = Some(spare.clone());
            return self.submit(scene, &spare, None);
        }
        let fitting = self.canvas.take().filter(|canvas| canvas.size() == size);
        let canvas = fitting.map_or_else(|| Canvas::new(&self.state, &self.gpu, size), Ok)?;
        let target = self.canvas.insert(canvas).texture.clone();
        let frame = self
            .drawn
            .as_mut()
            .map_or_default(|(_, frames)| std::mem::replace(frames, frames.saturating_add(1)));
        let number = frame.checked_sub(BEFORE_TRACING).filter(|_| self.tracing.is_some());
        let sample = number.and_then(|number| Sample::all(self.traced_samples).nth(number as usize));
        self.submit(scene, &target, sample.map(|sample| sample.traced(self.tracing)))?;
        self.canvas.iter().for_each(|canvas| canvas.publish(&self.premultiplier));
        Ok(())
    }

    fn submit(&mut self, scene: &Scene, target: &wgpu::Texture, sample: Option<Sample>) -> Result<(), Error> {
        let (mut encoder, camera) =
            (self.gpu.device.create_command_encoder(&Default::default()), &self.orbit.camera);
        match sample {
            Some(sample) => {
                self.renderer.export(&mut encoder, scene, camera, &mut self.view, target, sample)?
            }
            None => self.renderer.render(&mut encoder, scene, camera, &mut self.view, target)?,
        }
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    fn paint(&self, ui: &Ui, rect: Rect) {
        let painter = ui.painter_at(rect);
        if let Some(error) = &self.error {
            let font = egui::TextStyle::Body.resolve(ui.style());
            let text = painter.layout(error.clone(), font, ui.visuals().error_fg_color, 0.8 * rect.width());
            painter.galley(
                Align2::CENTER_CENTER.anchor_size(rect.center(), text.size()).min,
                text,
                Color32::RED,
            );
        } else if let Some(canvas) = &self.canvas {
            painter.image(
                canvas.id,
                rect,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
    }
}

/// On whole pixels, so that the picture stays sharp.
fn allocate(ui: &mut Ui) -> Response {
    use egui::emath::GuiRounding;
    let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
    let response = ui.allocate_rect(rect, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Image, true, "3D view"));
    response
}
