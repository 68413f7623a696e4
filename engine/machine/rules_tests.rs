//! The version of the rules must rise whenever a run's result changes.

use std::hash::Hasher;

use super::{Machine, Options};
use crate::rules::FINGERPRINTS;

/// Takes the short cuts for crowds, settles into a pile, and sleeps.
const CROWD: &str = r#"
kugi.board { width = 20, edges = "box", restitution = 0.2, friction = 0.4 }
for i = 0, 1199 do
  kugi.ball { x = 0.5 + i % 40 * 0.48 + 0.05 * math.random(), y = 0.3 + i // 40 * 0.42 }
end"#;

/// Leans on Lua's arithmetic, on the order of `pairs`, and on writes to things that touch.
const SCRIPTED: &str = r#"
local ring = kugi.arc { x = 8, y = 8, radius = 5 }
kugi.pocket { x = 8, y = 8, score = 2 }
kugi.emitter { x = 8, y = 11, rate = 20, spread = 5, count = 60 }
kugi.on("tick", function()
  local t = kugi.time()
  ring.radius = 5 + math.sin(t) * math.exp(-t) + math.atan(t, 2) ^ 1.7 - math.log(1 + t)
  for key, ball in pairs { a = kugi.balls()[1], z = kugi.balls()[2], [0.5] = kugi.balls()[3] } do
    ball:push(#tostring(key) * math.random() / 50, 0.01)
    ball.radius = 0.2 + t / 100
  end
end)"#;

#[test]
fn the_version_of_the_rules_names_these_results() {
    let mut digest = rustc_hash::FxHasher::default();
    let mut add = |before: &str, after: &str, options: &Options, seconds: f64| {
        let mut machine = Machine::from_source("rules.lua", before, options).unwrap();
        machine.run(seconds).unwrap();
        let sources = crate::sources::Sources::inline("rules.lua", after);
        let mut machine = machine.reloaded(sources, machine.setup().clone()).ok().unwrap();
        machine.run(0.5).unwrap();
        digest.write_u64(machine.hash());
    };
    let board = include_str!("../../tests/fixtures/random_board.lua");
    for seed in 0..60 {
        let params = [("driven".into(), (seed % 2) as f64)].into();
        add(board, board, &Options { seed, params }, 2.0);
    }
    let mechanism = include_str!("../../tests/fixtures/random_mechanism.lua");
    for seed in 0..20 {
        add(mechanism, mechanism, &Options { seed, ..Options::default() }, 1.0);
    }
    add(CROWD, CROWD, &Options::default(), 8.0);
    add(SCRIPTED, &SCRIPTED.replace("y = 11", "y = 10"), &Options::default(), 6.0);
    // A level's own copy of this script gets native motions only while the two are alike.
    include_str!("../../scripts/paths.lua").lines().for_each(|line| digest.write(line.as_bytes()));
    let found = digest.finish();
    assert!(
        FINGERPRINTS.last() == Some(&found),
        "Results have changed, so recordings of the last rules no longer play. \
         If that is meant, add {found:#018x} to FINGERPRINTS in engine/rules.rs."
    );
}
