//! `--threads` never changes a bit of a result.

use crate::support::{Folder, advance, load};

/// Enough balls for five threads: a stirred heap, and beside it many small islands in cups.
const HEAPS: &str = "kugi.board { width = 100, height = 30, edges = 'box', restitution = 0.3 }
    for i = 0, 3999 do
      kugi.ball { x = 0.3 + 0.41 * (i % 160) + 0.005 * math.random(), y = 0.21 + 0.41 * (i // 160) }
    end
    for cup = 0, 59 do
      local x, y = 70 + 2.5 * (cup % 12), 1 + 5 * (cup // 12)
      kugi.wall { points = { { x, y + 3 }, { x, y }, { x + 2, y }, { x + 2, y + 3 } } }
      for i = 0, 19 do
        kugi.ball { x = x + 0.35 + 0.42 * (i % 4) + 0.01 * math.random(), y = y + 0.3 + 0.41 * (i // 4) }
      end
    end
    kugi.spinner { x = 20, y = 3, motor = 90 }
    kugi.box { x = 40, y = 11.2, width = 3, mass = 5 }
    kugi.on('collide', function(a, b) kugi.state.order = ((kugi.state.order or 0) * 31 + a.id + 2 * b.id) % 1000003 end)";

#[test]
fn heaps_end_alike_on_one_two_and_five_threads() {
    let hashes = [[1, 1], [2, 2], [5, 5], [5, 1]].map(|counts| {
        let mut machine = load(HEAPS);
        counts.map(|threads| {
            machine.set_threads(threads);
            let report = advance(&mut machine, 0.75);
            assert!(report.counts.impacts > 5000);
            (report.hash, report.state)
        })
    });
    assert!(hashes.iter().all(|it| *it == hashes[0]), "{hashes:?}");
}

#[test]
fn a_run_on_five_threads_replays_and_simulates_on_one_and_two() {
    let folder = Folder::new();
    folder.write("a.lua", HEAPS);
    let hash = |command: &str| {
        let words: Vec<_> = command.split(' ').chain(["--json"]).collect();
        folder.kugi(&words).json()["hash"].take()
    };
    let first = hash("run a.lua --headless --seconds 0.6 --seed 1 --record r.kugi --threads 5");
    assert!(first.is_string());
    assert_eq!(hash("replay r.kugi --headless --threads 1"), first);
    assert_eq!(hash("sim a.lua --seconds 0.6 --threads 2"), first);
}

#[test]
fn no_threads_at_all_is_wrong_usage() {
    for command in ["run", "sim", "replay", "odds"] {
        let ran = Folder::new().kugi(&[command, "classic", "--threads", "0"]);
        assert!(ran.status == Some(2) && ran.err.contains("--threads"), "{ran:?}");
    }
}
