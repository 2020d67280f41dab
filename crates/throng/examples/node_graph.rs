//! A node graph, box → grid → instances → render, whose producers run only when their inputs change.
//! Drawing alone keeps what they made on the GPU.
//!
//! `cargo run --release --example node_graph -- OUT.png`

use throng::{Error, Gpu, ModelId, SetId, prelude::*};

/// Remembers its last input and output, and sleeps while the input stays the same.
struct Node<In, Out> {
    name: &'static str,
    last: Option<(In, Out)>,
}

impl<In: PartialEq + Clone, Out: Clone> Node<In, Out> {
    fn new(name: &'static str) -> Self {
        Self { name, last: None }
    }

    /// `run` is also given the node's last output, to use again.
    fn pull(
        &mut self,
        input: In,
        run: impl FnOnce(In, Option<Out>) -> Result<Out, Error>,
    ) -> Result<Out, Error> {
        let output = match self.last.take() {
            Some((known, output)) if known == input => output,
            last => {
                println!("  {} runs", self.name);
                run(input.clone(), last.map(|(_, output)| output))?
            }
        };
        self.last = Some((input, output.clone()));
        Ok(output)
    }
}

fn main() -> Result<(), Error> {
    let gpu = Gpu::open()?;
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Settings::default())?;
    let (mut scene, mut view, target) = (Scene::new(), View::new(), gpu.target([640, 360])?);
    let mut box_node = Node::<(), ModelId>::new("box");
    let mut grid_node = Node::<u16, Vec<Vec3>>::new("grid");
    let mut instances_node = Node::<(ModelId, Vec<Vec3>), SetId>::new("instances");

    for frame in 0..5u8 {
        println!("frame {frame}");
        let model = box_node.pull((), |(), _| {
            Ok(scene.add_model(Model::new(Mesh::cube(), Material::color([0.2, 0.5, 0.9]))?))
        })?;
        // Somebody drags the grid's slider in frame 2.
        let points = grid_node.pull(if frame < 2 { 10 } else { 30 }, |side, _| {
            Ok((0..side * side).map(|n| Vec3::new((n % side).into(), 0.0, (n / side).into()) * 1.6).collect())
        })?;
        let wire = instances_node.pull((model, points), |(model, points), old| {
            old.into_iter().try_for_each(|set| scene.remove_set(set))?;
            Ok(scene.place(model, Instances::at(points))?)
        })?;

        // The render node draws what its wires bring: each set that arrives is put on its layer.
        scene.edit(wire)?.layers(0b10);
        let camera = Camera {
            layers: 0b10,
            ..Camera::looking_at([-8.0, 14.0, f64::from(frame) - 12.0], [16.0, 0.0, 16.0])
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.render(&mut encoder, &scene, &camera, &mut view, &target)?;
        gpu.wait_for(gpu.queue.submit([encoder.finish()]))?;
        println!("  {} bytes uploaded", view.stats().unwrap_or_default().uploaded_bytes);
    }
    Ok(gpu.read(&target)?.save(std::env::args().nth(1).unwrap_or("node_graph.png".into()))?)
}
