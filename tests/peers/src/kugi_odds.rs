//! Single drops through `kugi odds --solo`, which is how a user gets them.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::Outcome;
use crate::kugi_level::level;
use crate::scene::Scene;

/// Far more than the peers drop, so that starting the program does not matter.
const DROPS: usize = 20_000;

/// The CPU time of all the child processes that have ended.
fn children_seconds() -> f64 {
    // SAFETY: zeros are a valid `rusage`, and the pointer is to a local that outlives the call.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + 1e-6 * time.tv_usec as f64;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// Writes the level into `folder`, and times the whole of `program` on it.
pub fn run(scene: &Scene, program: &str, folder: &str) -> Outcome {
    let file = Path::new(folder).join(scene.name).with_extension("lua");
    std::fs::write(&file, level(scene)).expect("the level is written");
    let before = children_seconds();
    let output = Command::new(program)
        .arg("odds")
        .arg(file)
        .args(["--solo", "--threads", "1", "--json", "--balls", &DROPS.to_string()])
        .stderr(Stdio::inherit())
        .output()
        .expect("kugi starts");
    let seconds = children_seconds() - before;
    let odds: serde_json::Value = serde_json::from_slice(&output.stdout).expect("kugi gives odds");
    assert_eq!(odds["lost"], DROPS, "a ball got stuck");
    Outcome { seconds, falls: DROPS, ..Outcome::default() }
}
