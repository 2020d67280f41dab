//! `throng demo`.

mod valley;

use throng::Picture;

use crate::{
    Outcome,
    options::{Demo, DemoName},
    render,
};

pub fn run(options: &Demo) -> Outcome {
    let (name, build) = match options.name {
        DemoName::Valley => ("valley.png", valley::build),
    };
    let output = options.output.clone().unwrap_or(name.into());
    if options.output.is_none() && output.exists() {
        return Err(format!("{name} exists already; to replace it, add `-o {name}`").into());
    }
    Picture::check_destination(&output)?;
    let (mut scene, camera) = build()?;
    eprintln!("drawing {} instances, {} triangles", scene.instance_count(), scene.triangle_count());
    let size = options.look.size.unwrap_or(render::DEFAULT_SIZE);
    render::save(&render::draw(&mut scene, camera, size, &options.look)?, &output)
}
