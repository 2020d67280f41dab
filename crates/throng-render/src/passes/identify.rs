//! Writes ids, normals and distances for picks and for the host.

use super::Job;
use crate::gpu::{
    pipelines::Program,
    script::{Script, Work},
    shaders::Flags,
};

pub fn identify(script: &mut Script, job: Job) {
    let flags =
        job.flags & (Flags::RASTERISERS | Flags::SURFACING | Flags::EXPORT | Flags::KEYS | Flags::IMPOSTORS);
    let work = (job.frame.probe_size.min_element() > 0).then(|| Work::tiled(job.frame.probe_size));
    job.dispatch_if(script, "identify", Program::compute("identify", "main", flags), work);
}
