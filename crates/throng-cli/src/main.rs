//! The `throng` command.

mod demo;
mod info;
mod look;
mod options;
mod render;

use std::process::ExitCode;

use clap::Parser;
use options::Command;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Render(options) => render::run(&options),
        Command::Info(options) => info::run(&options),
        Command::Demo(options) => demo::run(&options),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Reads a file, and says what in it will not be drawn as its author meant.
fn load(path: &std::path::Path) -> Result<throng::Document, throng::FileError> {
    let document = throng::load(path)?;
    for warning in &document.warnings {
        eprintln!("warning: {}: {warning}", path.display());
    }
    Ok(document)
}
