//! Bodies and joints through reloads, recordings, rewinding and drags.

use super::recording::replay;
use super::*;

/// One of each thing, all in motion and none near another.
const MOVING: &str = r#"
local arm = kugi.box { name = "arm", x = 3, y = 20, width = 2, height = 0.2, mass = 1 }
kugi.hinge { name = "hinge", part = arm, x = 2, y = 20 }
local weight = kugi.box { name = "weight", x = 7, y = 20, mass = 1 }
kugi.slider { name = "slider", part = weight, angle = 90, spring = 0.7 }
kugi.link { from = { 12, 21 }, to = kugi.ball { x = 14, y = 21 } }
kugi.chain { from = { 4, 12 }, to = kugi.ball { x = 6, y = 12 } }
kugi.box { name = "free", x = 12, y = 8, vx = 0.5, spin = 50, mass = 1, gravity_scale = 0 }
"#;

const PENDULUM: &str = r#"
local bob = kugi.box { name = "bob", x = 8, y = 10, mass = 1 }
kugi.hinge { name = "pin", part = bob, x = 8, y = 14 }
"#;

#[track_caller]
fn assert_alike(a: &Report, b: &Report, tolerance: f64) {
    let motions = |report: &Report| -> Vec<[f64; 6]> {
        let parts = report
            .parts
            .iter()
            .map(|it| [it.x, it.y, it.vx, it.vy, it.angle.to_radians(), it.spin.to_radians()]);
        parts.chain(report.balls.iter().map(|it| [it.x, it.y, it.vx, it.vy, 0.0, 0.0])).collect()
    };
    let (a, b) = (motions(a), motions(b));
    assert_eq!(a.len(), b.len());
    for (a, b) in a.iter().zip(&b) {
        assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < tolerance), "{a:?} is not {b:?}");
    }
}

/// Pulls for a tick, as a step lets go.
fn pull(bench: &mut Bench, from: [f64; 2], to: [f64; 2]) {
    bench.drag(from, to);
    bench.step(1);
}

#[test]
fn a_reload_keeps_the_motion_of_bodies_and_joints() {
    let (mut bench, mut direct) = (Bench::new(MOVING), Bench::new(MOVING));
    bench.step(50);
    let before = bench.report();
    bench.touch();
    assert_alike(&bench.report(), &before, 1e-9);
    // A joint that took the present pose for its rest would now go its own way.
    bench.step(30);
    direct.step(80);
    assert_alike(&bench.report(), &direct.report(), 0.05);
}

#[test]
fn a_reload_keeps_a_removed_joint_gone_and_a_parked_ball_parked() {
    let mut bench = Bench::new(&format!(
        "{PENDULUM} local declared = kugi.ball {{ x = 2, y = 9, vx = 3, rotation = 5 }}
        kugi.on('start', function(reloaded)
          if reloaded then return end
          kugi.find('pin'):remove()
          declared.enabled, declared.rotation = false, 40
          kugi.ball {{ x = 4, y = 9, vx = 3, rotation = 40, enabled = false }}
        end)
        kugi.on('key', function()
          for _, ball in ipairs(kugi.balls()) do
            assert(not ball.enabled and ball.rotation == 40)
            ball.enabled = true
          end
        end)"
    ));
    bench.step(60);
    bench.touch();
    bench.step(60);
    assert!((bench.place_of("bob")[1] - 5.0).abs() < 1e-6);
    bench.key("z", true);
    bench.step(120);
    assert_eq!(bench.faults(), "");
    let places: Vec<_> = bench.report().balls.iter().map(|it| (it.x * 1e6).round() / 1e6).collect();
    assert_eq!(places, [5.0, 7.0]);
}

#[test]
fn a_mechanism_that_an_edit_moves_starts_again_in_its_new_place() {
    let level = PENDULUM.replace("mass", "vx = 2, mass");
    let mut bench = Bench::new(&level);
    bench.step(50);
    bench.edit(&level.replace("x = 8", "x = 5"));
    assert_eq!((bench.place_of("bob"), bench.place_of("pin")), ([5.0, 10.0], [5.0, 14.0]));
}

#[test]
fn a_replay_follows_mechanisms_through_reloads_and_drags() {
    let mut bench = Bench::new(MOVING);
    bench.drag([2.0, 20.0], [2.5, 19.0]);
    pull(&mut bench, [14.0, 21.0], [11.0, 18.0]);
    bench.step(120);
    bench.touch();
    let weight = bench.place_of("weight");
    pull(&mut bench, [weight[0] + 0.3, weight[1] + 0.3], [7.0, 22.0]);
    bench.step(60);
    assert_eq!(bench.faults(), "");
    let (path, report) = (bench.path("run.kugi"), bench.session.run.finish().report.unwrap());
    assert_eq!(replay(&std::fs::read(path).unwrap()).unwrap(), report);
}

#[test]
fn going_on_from_the_past_repeats_the_motion_of_mechanisms() {
    let mut bench = Bench::new(MOVING);
    bench.step(200);
    let first = bench.report();
    bench.ask(Request::Scrub(80));
    bench.ask(Request::TogglePause);
    assert_eq!(bench.look().timeline.last, 81);
    bench.step(119);
    assert_eq!(bench.report(), first);
}

#[test]
fn dragging_a_free_body_is_a_move_that_can_be_saved() {
    let level = "kugi.box { name = 'crate', x = 4, y = 5, mass = 1 }";
    let mut bench = Bench::new(level);
    bench.drag([4.0, 5.0], [6.0, 9.0]);
    assert_eq!((bench.place_of("crate"), bench.look().unsaved), ([6.0, 9.0], 1));
    bench.ask(Request::Save);
    assert_eq!(bench.text(), level.replace("4, y = 5", "6, y = 9"));
}

#[test]
fn dragging_what_a_joint_holds_pulls_it_and_is_no_edit() {
    let on_a_rod = "kugi.link { from = { 8, 14 }, to = kugi.ball { x = 8, y = 10 } }";
    for level in [PENDULUM, on_a_rod] {
        let mut bench = Bench::new(level);
        let arm = |bench: &Bench| {
            let ball = bench.report().balls.first().map(|ball| [ball.x, ball.y]);
            DVec2::from(ball.unwrap_or_else(|| bench.place_of("bob"))) - DVec2::new(8.0, 14.0)
        };
        for _ in 0..120 {
            let place = arm(&bench) + DVec2::new(8.0, 14.0);
            pull(&mut bench, place.into(), [14.0, 14.0]);
        }
        let held = arm(&bench);
        assert!(held.x > 3.5 && (held.length() - 4.0).abs() < 0.04, "{level}: {held}");
        bench.step(120);
        assert!(arm(&bench).y < held.y - 1.0, "{level}");
        assert!(bench.look().unsaved == 0 && !bench.look().can_undo);
    }
}

#[test]
fn dragging_the_pin_of_a_chain_is_no_edit() {
    let mut bench = Bench::new("kugi.chain { from = { 4, 12 }, to = { 8, 12 }, length = 5 }");
    bench.drag([4.0, 12.0], [3.0, 13.0]);
    assert!(bench.look().unsaved == 0);
}

#[test]
fn a_new_adjustment_starts_its_mechanism_again() {
    let mut bench = Bench::new(PENDULUM);
    bench.step(10);
    bench.edit(&format!(
        "{PENDULUM} kugi.adjust {{ from = {{ 8, 10 }}, to = {{ 5, 10 }} }}
        kugi.adjust {{ from = {{ 8, 14 }}, to = {{ 5, 14 }} }}"
    ));
    let bob = &bench.report().parts[0];
    assert!((bob.x - 5.0).hypot(bob.y - 10.0) < 1e-6 && bob.spin.abs() < 1e-6, "{bob:?}");
}

#[test]
fn dragging_a_hinge_on_the_board_moves_its_mechanism_and_is_an_edit() {
    let mut bench = Bench::new(PENDULUM);
    bench.drag([8.0, 14.0], [5.0, 16.0]);
    bench.step(60);
    let moved = bench.report();
    assert!(DVec2::from(bench.place_of("bob")).distance(DVec2::new(5.0, 12.0)) < 0.01);
    assert!(bench.look().unsaved > 0);

    bench.ask(Request::Save);
    let mut saved = Bench::new(&bench.text());
    saved.step(60);
    assert_alike(&saved.report(), &moved, 0.01);

    bench.ask(Request::Undo);
    assert!(DVec2::from(bench.place_of("bob")).distance(DVec2::new(8.0, 10.0)) < 0.01);
    assert!(!bench.look().can_undo);
}
