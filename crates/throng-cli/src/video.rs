//! Hands frames to ffmpeg.

use std::{
    io::{ErrorKind, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};
use throng::{Draft, Picture};

use crate::Outcome;

/// Players want even sides, and take the colours of a video that does not name them to be another's.
const TO_YUV: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=black@0,scale=out_color_matrix=bt709,format=";
const COLORS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

pub fn is_video(path: &Path) -> bool {
    options(path, false).is_some()
}

/// ffmpeg's options for a kind of video. `None` if a name is not that of one which can be so.
fn options(path: &Path, is_clear: bool) -> Option<String> {
    let (format, codec) = match (path.extension()?.to_string_lossy().to_lowercase().as_str(), is_clear) {
        ("gif", _) => return Some("-vf split[a][b];[a]palettegen[p];[b][p]paletteuse".into()),
        ("mp4" | "mov" | "mkv", false) => ("yuv420p", "-crf 17"),
        ("mov", true) => ("yuva444p10le", "-c:v prores_ks -profile:v 4444"),
        ("webm", false) => ("yuv420p", "-crf 24 -b:v 0"),
        ("webm", true) => ("yuva420p", "-crf 24 -b:v 0"),
        _ => return None,
    };
    Some(format!("-vf {TO_YUV}{format} {COLORS} {codec}"))
}

/// Dropping it leaves an existing file as it was.
pub struct Video {
    ffmpeg: Child,
    draft: Option<Draft>,
    /// The one that has asked the run to end, or 0.
    signal: Arc<AtomicUsize>,
}

impl Video {
    /// `is_clear` keeps the alpha.
    pub fn start(
        path: &Path,
        [width, height]: [u32; 2],
        fps: f64,
        is_clear: bool,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let opaque = || {
            format!("{}: this kind of video cannot be transparent, as mov, webm and gif can", path.display())
        };
        // The first signal ends the run after the present frame, so that the draft is removed. A second ends it at once.
        let (signal, is_ending) = (Arc::<AtomicUsize>::default(), Arc::<AtomicBool>::default());
        for number in [SIGINT, SIGTERM] {
            flag::register_conditional_default(number, is_ending.clone())?;
            flag::register(number, is_ending.clone())?;
            flag::register_usize(number, signal.clone(), number as usize)?;
        }
        let (options, draft) = (options(path, is_clear).ok_or_else(opaque)?, Draft::new(path)?);
        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgba"]);
        command.args([
            "-video_size",
            &format!("{width}x{height}"),
            "-framerate",
            &fps.to_string(),
            "-i",
            "pipe:0",
        ]);
        // The draft's path is absolute, so it is neither an option nor a protocol.
        match command.args(options.split(' ')).arg(draft.path()).stdin(Stdio::piped()).spawn() {
            Ok(ffmpeg) => Ok(Self { ffmpeg, draft: Some(draft), signal }),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
                "{}: a video needs ffmpeg, which is not installed; install it, or write PNG frames",
                path.display()
            )
            .into()),
            Err(error) => Err(format!("{}: ffmpeg could not be started: {error}", path.display()).into()),
        }
    }

    pub fn add(&mut self, picture: &Picture) -> Outcome {
        let written =
            self.ffmpeg.stdin.iter_mut().try_for_each(|pipe| pipe.write_all(picture.pixels.as_flattened()));
        self.obey_signal()?;
        Ok(written.map_err(|error| format!("ffmpeg takes no more frames: {error}"))?)
    }

    pub fn finish(mut self) -> Outcome {
        let status = self.ffmpeg.wait()?;
        self.obey_signal()?;
        match status {
            status if status.success() => Ok(self.draft.take().map_or(Ok(()), Draft::finish)?),
            status => Err(format!("ffmpeg failed, with {status}").into()),
        }
    }

    /// Ends the process by the signal itself, so that a shell's loop stops too.
    fn obey_signal(&mut self) -> std::io::Result<()> {
        match self.signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => {
                self.abandon();
                low_level::emulate_default_handler(signal as i32)
            }
        }
    }

    /// ffmpeg must have ended before its file is removed.
    fn abandon(&mut self) {
        _ = self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait());
        self.draft = None;
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        self.abandon();
    }
}
