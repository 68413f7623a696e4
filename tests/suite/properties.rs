//! What must hold on any board, tried on random ones with every kind of part.
//!
//! `KUGI_BOARDS=5000` tries more than the usual few.

use kugi::{Machine, Report};

use crate::scales::{Scale, energy, scales};
use crate::support::{advance, load, options};

const BOARD: &str = include_str!("../fixtures/random_board.lua");
/// Boards that once failed.
const KEPT: &[u64] = &[49, 58, 74, 90, 285];

fn seeds() -> impl Iterator<Item = u64> {
    let count = std::env::var("KUGI_BOARDS").map_or(45, |count| count.parse().unwrap());
    KEPT.iter().copied().chain(0..count)
}

/// Reports of a board every quarter of a unit of time.
fn run(seed: u64, driven: bool, looking: bool) -> (Scale, Vec<Report>) {
    let (scale, mut options) = (scales()[seed as usize % 3], options(seed));
    let params = [
        ("length", scale.length),
        ("time", scale.time),
        ("driven", driven.into()),
        ("looking", looking.into()),
    ];
    options.params = params.map(|(name, value)| (name.to_owned(), value)).into();
    let settings = params.map(|(name, value)| format!("--set {name}={value}")).join(" ");
    println!("kugi sim tests/fixtures/random_board.lua --seed {seed} {settings}");
    let mut machine = Machine::from_source("random_board.lua", BOARD, &options).unwrap();
    (scale, (0..16).map(|_| scale.advance(&mut machine, 0.25)).collect())
}

#[track_caller]
fn assert_sound(report: &Report) {
    for ball in &report.balls {
        assert!(
            (0.0..12.0).contains(&ball.x) && (0.0..12.0).contains(&ball.y),
            "at {}: {ball:?}",
            report.time
        );
        assert!((ball.vx + ball.vy + ball.spin).is_finite(), "at {}: {ball:?}", report.time);
    }
    for part in &report.parts {
        assert!(
            (part.x + part.y + part.angle + part.vx + part.vy + part.spin).is_finite(),
            "{part:?}"
        );
        let is_inside = (0.0..12.0).contains(&part.x) && (0.0..12.0).contains(&part.y);
        assert!(is_inside || part.kind != "car", "at {}: {part:?}", report.time);
    }
    let counts = report.counts;
    assert_eq!((counts.lost, counts.live), (0, report.balls.len() as u64));
    assert_eq!(counts.spawned, counts.live + counts.pocketed + counts.removed);
    assert_eq!(counts.pocketed, report.pockets.values().sum::<u64>());
}

#[test]
fn nothing_escapes_a_driven_board_and_looking_changes_nothing() {
    for seed in seeds() {
        let (_, reports) = run(seed, true, false);
        reports.iter().for_each(assert_sound);
        assert_eq!(run(seed, true, true).1.last().unwrap().hash, reports.last().unwrap().hash);
    }
}

#[test]
fn a_board_that_nothing_drives_gains_no_energy() {
    for seed in seeds() {
        let (scale, reports) = run(seed, false, false);
        let gravity = reports[0].state["gravity"].as_f64().unwrap() * scale.time / scale.speed;
        let total = |report: &Report| {
            let of_parts = report.parts.iter().map(|part| match part.kind.as_str() {
                "car" => 1.5 * (part.vx.powi(2) + part.vy.powi(2)),
                _ => 0.25 * part.spin.to_radians().powi(2),
            });
            energy(report, gravity) + of_parts.sum::<f64>()
        };
        // Resting contacts are springs: as they recover, they may lift each ball by 1% of a radius.
        let springs: f64 =
            reports[0].balls.iter().map(|ball| 0.01 * ball.radius * ball.mass * gravity).sum();
        let mut least = total(&reports[0]);
        for report in &reports {
            assert_sound(report);
            assert!(
                total(report) <= least * (1.0 + 1e-9) + springs,
                "at {}: {least} became {}",
                report.time,
                total(report)
            );
            least = least.min(total(report));
        }
    }
}

#[test]
fn skipping_quiet_ticks_changes_nothing() {
    let level = "for i = 0, 99 do kugi.peg { x = 3 + i % 10 + i // 10 % 2 / 2, y = 3 + i // 10 } end
    local function drop() kugi.ball { x = 7 + math.random(), y = 20, radius = 0.03 + 0.2 * math.random() } end
    kugi.on('lost', drop)
    kugi.every(7.3, drop)
    drop()";
    let (mut skipping, mut ticking) = (load(level), load(level));
    (0..7200).for_each(|_| ticking.tick().unwrap());
    assert_eq!(advance(&mut skipping, 60.0), ticking.report().unwrap());
}
