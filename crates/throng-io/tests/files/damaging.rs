//! Damages a file in seeded ways.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

/// Only a reader that hangs comes near it.
const PATIENCE: Duration = Duration::from_secs(30);

/// Calls `load`, which says whether it succeeded, for so many damaged forms of a file. Restores the file.
pub fn survives(path: &Path, count: u64, load: impl Fn(&Path) -> bool) {
    assert!(load(path), "{} is refused even undamaged", path.display());
    let (whole, mut refused) = (fs::read(path).unwrap(), 0);
    let count = std::env::var("THRONG_DAMAGES").map_or(count, |text| text.parse().unwrap());
    for seed in 0..count {
        let (rng, mut bytes) = (&mut fastrand::Rng::with_seed(seed), whole.clone());
        for _ in 0..rng.u32(1..4) {
            // Headers lie at the start, and Parquet's at the end.
            let near = rng.usize(..bytes.len().min(300));
            let at = [near, bytes.len() - 1 - near, rng.usize(..bytes.len())][rng.usize(..3)];
            match rng.u32(..8) {
                0 => bytes.truncate(at + 1),
                1 => bytes[at..].iter_mut().take(rng.usize(1..9)).for_each(|byte| *byte = 0xff),
                2 => _ = bytes.splice(at..at, *b"99999999"),
                3 => bytes[at] = *rng.choice(b"\0\x7f\"\n,-.e[9").unwrap(),
                _ => bytes[at] = rng.u8(..),
            }
        }
        fs::write(path, bytes).unwrap();
        let start = Instant::now();
        let loaded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| load(path)));
        assert!(loaded.is_ok() && start.elapsed() < PATIENCE, "{}, seed {seed}", path.display());
        refused += u64::from(!loaded.unwrap());
    }
    fs::write(path, whole).unwrap();
    assert!(refused > 0, "no damage to {} was noticed", path.display());
}
