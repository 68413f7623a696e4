//! What must hold on any board, tried on random ones with every kind of part.
//!
//! `KUGI_BOARDS=5000` tries more than the usual few.

use kugi::{Machine, Report};

use crate::scales::{Scale, energy, scales};
use crate::support::{advance, load, options};

const BOARD: &str = include_str!("../fixtures/random_board.lua");
const CONTAINER: &str = include_str!("../fixtures/container.lua");
const MECHANISM: &str = include_str!("../fixtures/random_mechanism.lua");
/// Boards that once failed.
const KEPT: &[u64] = &[49, 58, 74, 90, 96, 118, 263, 285, 567, 670, 768];

fn count(usual: u64) -> u64 {
    std::env::var("KUGI_BOARDS").map_or(usual, |count| count.parse().unwrap())
}

fn seeds() -> impl Iterator<Item = u64> {
    KEPT.iter().copied().chain(0..count(45))
}

/// Loads a fixture at the scale that the seed picks, and prints the command that would run it.
fn load_fixture(name: &str, source: &str, seed: u64, more: &[(&str, f64)]) -> (Scale, Machine) {
    let (scale, mut options) = (scales()[seed as usize % 3], options(seed));
    let params = [&[("length", scale.length), ("time", scale.time)], more].concat();
    options.params = params.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
    let settings: String = params.iter().map(|(name, it)| format!(" --set {name}={it}")).collect();
    println!("kugi sim tests/fixtures/{name} --seed {seed}{settings}");
    (scale, Machine::from_source(name, source, &options).unwrap())
}

/// Reports of a board every quarter of a unit of time.
fn run(seed: u64, driven: bool, looking: bool) -> (Scale, Vec<Report>) {
    let params = [("driven", driven.into()), ("looking", looking.into())];
    let (scale, mut machine) = load_fixture("random_board.lua", BOARD, seed, &params);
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
fn nothing_leaves_a_closed_container() {
    for seed in seeds() {
        let (scale, mut machine) = load_fixture("container.lua", CONTAINER, seed, &[]);
        let report = scale.advance(&mut machine, 6.0);
        assert_eq!(report.state["outside"], 0, "{}", report.state["case"]);
        assert_eq!(report.state["count"], report.counts.live, "{}", report.state["case"]);
    }
}

#[test]
fn balls_that_keep_their_places_in_a_container_score_nothing() {
    // Distances from the hub and from one ball stay the same when all turn together.
    let distances = |report: &Report| -> Vec<f64> {
        let (first, balls) = (&report.balls[0], report.balls.iter());
        let from = |x: f64, y: f64| balls.clone().map(move |it| (it.x - x).hypot(it.y - y));
        from(30.0, 30.0).chain(from(first.x, first.y)).collect()
    };
    let mut settled = 0;
    for seed in seeds() {
        let (scale, mut machine) = load_fixture("container.lua", CONTAINER, seed, &[]);
        let first = scale.advance(&mut machine, 0.0);
        if first.balls.len() > 30 {
            continue;
        }
        let reports =
            [20.0, 0.37, 0.41, 0.43, 0.47, 0.53].map(|it| scale.advance(&mut machine, it));
        let keeps_places = reports.iter().all(|report| {
            distances(report).iter().zip(distances(&reports[0])).all(|(a, b)| (a - b).abs() < 1e-3)
        });
        if keeps_places {
            assert_eq!(
                reports[5].counts.impacts, reports[0].counts.impacts,
                "{}",
                first.state["case"]
            );
            settled += 1;
        }
    }
    assert!(settled >= 5);
}

#[test]
fn nothing_sleeps_that_would_move_if_it_were_kept_awake() {
    let (source, mut sleepers) = (format!("{BOARD}\n{}", include_str!("../fixtures/wake.lua")), 0);
    for seed in seeds() {
        let (scale, mut machine) = load_fixture("random_board.lua", &source, seed, &[]);
        let (early, late) = (scale.advance(&mut machine, 20.5), scale.advance(&mut machine, 3.0));
        if let Some(drift) = late.state["drift"].as_f64() {
            assert!(drift < 0.1, "a sleeper moves by {drift} radii");
            assert!(late.counts.impacts == early.counts.impacts || drift > 0.01);
            sleepers += late.state["sleepers"].as_u64().unwrap();
        }
    }
    assert!(sleepers > 100);
}

#[test]
fn a_mechanism_stays_in_its_box_holds_together_and_gains_no_energy() {
    for seed in 0..count(30) {
        let (scale, mut machine) = load_fixture("random_mechanism.lua", MECHANISM, seed, &[]);
        let mut least = f64::INFINITY;
        for step in 0..17 {
            let report = scale.advance(&mut machine, if step == 0 { 0.0 } else { 0.25 });
            let [energy, weight, outside, gap] =
                ["energy", "weight", "outside", "gap"].map(|it| report.state[it].as_f64().unwrap());
            assert_sound(&report);
            assert_eq!(outside, 0.0, "at {}", report.time);
            assert!(gap < 0.05, "by {}: a joint opened by {gap}", report.time);
            // Contacts may lift it all by 1% of a ball's radius, and a swing is not exact.
            let most = least * 1.001 + 0.002 * weight + 1e-9;
            assert!(energy <= most, "at {}: {least} became {energy}", report.time);
            least = least.min(energy);
        }
    }
}

#[test]
fn a_heap_of_mechanisms_that_fight_each_other_stays_bounded() {
    for seed in 0..count(12) {
        let (scale, mut machine) =
            load_fixture("random_mechanism.lua", MECHANISM, seed, &[("wild", 1.0)]);
        // The fixture itself fails on a number that is not finite.
        let state = scale.advance(&mut machine, 3.0).state;
        let [outside, fastest] = ["outside", "fastest"].map(|it| state[it].as_f64().unwrap());
        assert!(outside < 24.0 && fastest < 1000.0, "{state}");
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
