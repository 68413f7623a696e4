//! Pacing, pausing, going back and ghosts.

use std::cell::Cell;

use super::*;
use crate::live::history::History;
use crate::live::{SPEEDS, Wanted};
use crate::machine::{Machine, Options};

fn batch(level: &str, ticks: u32) -> Report {
    let sources = Sources::inline("level.lua", level);
    let setup = Setup { options: Options::default(), ..Setup::default() };
    let mut machine = Machine::build(sources, setup, std::rc::Rc::new(|_| {})).ok().unwrap();
    (0..ticks).for_each(|_| machine.tick().unwrap());
    machine.report().unwrap()
}

fn session_to(tick: u64, now: Instant) -> Session {
    let run = Run::start(load_of(Sources::inline("level.lua", BUSY)), quiet()).unwrap();
    Session::new(run, Ending { tick: Some(tick), ..ENDLESS }, now)
}

#[test]
fn every_frame_rate_and_speed_ends_on_time_with_one_hash() {
    let expected = batch(BUSY, 480);
    assert!(expected.score > 0.0);
    for (fps, speed) in
        [30.0, 60.0, 144.0].into_iter().flat_map(|f| [0.2, 1.0, 8.0].map(|s| (f, s)))
    {
        let began = Instant::now();
        let (mut session, mut now) = (session_to(480, began), began);
        session.receive(Request::Speed(speed), now);
        session.receive(
            Request::Inspect(Wanted { timing: true, velocities: true, normals: true }),
            now,
        );
        while !session.ended {
            now += Duration::from_secs_f64(1.0 / fps);
            session.advance(&|| now);
            assert_eq!(session.snapshot(now).slowed_to, None);
        }
        assert_eq!(session.run.machine().report().unwrap(), expected);
        let late = (now - began).as_secs_f64() - 4.0 / speed;
        assert!(late.abs() <= 1.0 / fps + 1.0 / (120.0 * speed), "{late} s at {fps}, {speed}");
    }
}

#[test]
fn the_picture_moves_evenly_whenever_it_is_drawn() {
    for speed in SPEEDS {
        let began = Instant::now();
        let mut session = session_to(u64::MAX, began);
        session.receive(Request::Speed(speed), began);
        let mut next = session.advance(&|| began);
        let (mut snapshot, mut last) = (session.snapshot(began), None);
        for frame in 10..60 {
            let now = began + Duration::from_secs(frame) / 144;
            while next <= now {
                let woken = next + Duration::from_micros(200);
                next = session.advance(&|| woken);
                snapshot = session.snapshot(woken);
            }
            let (frame, blend) = snapshot.reel.at(now);
            let place = frame.tick as f64 + f64::from(blend);
            let moved = last.replace(place).map(|last| (place - last) / (speed * 120.0 / 144.0));
            assert!(moved.is_none_or(|moved| (moved - 1.0).abs() < 0.05), "{moved:?} at {speed}");
        }
    }
}

#[test]
fn a_heavy_scene_slows_down_and_builds_no_debt() {
    let now = Cell::new(Instant::now());
    let mut session = session_to(u64::MAX, now.get());
    // Each look at the clock takes 10 ms, so a tick and its slice take 30.
    let slow = || now.replace(now.get() + Duration::from_millis(10));
    for _ in 0..100 {
        let before = session.run.player.tick;
        session.advance(&slow);
        assert!(session.run.player.tick - before <= 1);
    }
    let reached = session.snapshot(now.get()).slowed_to.unwrap();
    assert!((reached - 1.0 / 0.03 / 120.0).abs() < 0.02, "{reached}");
    let before = session.run.player.tick;
    session.advance(&|| now.get());
    assert!(session.run.player.tick - before <= 13);
}

#[test]
fn a_pause_keeps_velocities_and_a_freeze_does_not() {
    let mut bench = Bench::new("kugi.ball { x = 8, y = 20, vx = 1 }");
    bench.step(12);
    bench.wait(1.0);
    assert_eq!((bench.look().timeline.shown, bench.report().balls[0].vx), (12, 1.0));
    bench.ask(Request::ToggleFreeze);
    bench.wait(1.0);
    let (look, ball) = (bench.look(), bench.report().balls.remove(0));
    assert!(look.frozen && look.paused && look.timeline.shown == 12);
    assert_eq!((ball.vx, ball.vy), (0.0, 0.0));
    bench.ask(Request::ToggleFreeze);
    bench.wait(0.05);
    assert!(!bench.look().paused && bench.report().balls[0].vy < 0.0);
}

#[test]
fn the_speed_keys_step_through_the_list_and_stop_at_its_ends() {
    let mut bench = Bench::new("kugi.peg {}");
    for (from, places, to) in [
        (1.0, 1, 2.0),
        (1.0, -1, 0.5),
        (3.0, 1, 4.0),
        (3.0, -1, 2.0),
        (1.0, 99, 16.0),
        (1.0, -99, 0.02),
    ] {
        bench.ask(Request::Speed(from));
        bench.ask(Request::ShiftSpeed(places));
        assert_eq!(bench.look().speed, to);
    }
}

#[test]
fn stepping_back_shows_each_tick_and_loses_nothing() {
    let mut bench = Bench::new(BUSY);
    bench.step(200);
    let (present, frame) = (bench.report(), bench.look().reel.newest().balls.clone());
    for tick in (190..200).rev() {
        bench.step(-1);
        assert_eq!(bench.look().reel.at(bench.now).0.tick, tick);
    }
    bench.key("z", true);
    bench.ask(Request::Select { at: DVec2::new(8.0, 20.0), reach: REACH });
    bench.key("z", false);
    bench.step(10);
    assert_eq!((bench.report(), &bench.look().reel.newest().balls), (present, &frame));
    bench.step(-1000);
    assert_eq!(bench.look().timeline.shown, 0);
}

#[test]
fn the_inspector_shows_the_tick_that_is_looked_at() {
    let mut bench = Bench::new("\nkugi.ball { x = 8, y = 20 }");
    bench.step(200);
    bench.ask(Request::Scrub(120));
    bench.ask(Request::Select { at: DVec2::new(8.0, 15.0), reach: REACH });
    let selection = bench.look().selection.unwrap();
    assert!(selection.fields.contains(&("vy".into(), "-10".into())), "{selection:?}");
    assert_eq!((selection.origin.line, bench.look().timeline.last), (2, 200));
}

#[test]
fn going_on_from_the_past_brings_back_lua_state_and_drops_the_future() {
    let (mut bench, mut direct) = (Bench::new(BUSY), Bench::new(BUSY));
    for bench in [&mut bench, &mut direct] {
        bench.step(100);
        bench.key("z", true);
        bench.step(50);
        bench.key("z", false);
        bench.ask(Request::Command(Command::AddBall(None)));
        bench.step(100);
    }
    bench.step(40);
    bench.key("x", true);
    bench.step(60);
    bench.key("x", false);
    let printed = bench.look().printed;
    bench.ask(Request::Scrub(250));
    bench.ask(Request::TogglePause);
    assert_eq!((bench.look().timeline.last, bench.look().printed), (251, printed.clone()));
    bench.step(149);
    direct.step(150);
    assert_eq!(
        (bench.report().hash, bench.report().state),
        (direct.report().hash, direct.report().state)
    );
    assert_eq!(bench.look().printed.len(), printed.len() + 2);
}

#[test]
fn going_back_past_an_edit_keeps_the_edit_and_the_unsaved_moves() {
    let level = |x| {
        format!(
            "kugi.peg {{ name = 'edited', x = {x}, y = 1 }} kugi.peg {{ name = 'dragged', x = 5, y = 5 }} kugi.ball {{ x = 12, y = 20 }}"
        )
    };
    let mut bench = Bench::new(&level(1));
    bench.step(150);
    bench.edit(&level(2));
    bench.drag([5.0, 5.0], [6.0, 7.0]);
    bench.step(10);
    bench.ask(Request::Scrub(119));
    bench.ask(Request::TogglePause);
    assert_eq!((bench.place_of("edited"), bench.place_of("dragged")), ([2.0, 1.0], [6.0, 7.0]));
    assert!((bench.report().balls[0].y - 15.0).abs() < 1e-9);
    assert_eq!(bench.look().unsaved, 1);
}

#[test]
fn a_long_way_back_is_simulated_in_slices_and_can_be_called_off() {
    let mut bench = Bench::new(BUSY);
    bench.step(300);
    let present = bench.report();
    let now = Cell::new(bench.now);
    bench.session.receive(Request::Scrub(290), now.get());
    bench.session.receive(Request::TogglePause, now.get());
    bench.session.advance(&|| now.replace(now.get() + Duration::from_millis(1)));
    assert!(bench.look().timeline.catching_up.is_some_and(|share| share > 0.0 && share < 0.1));
    bench.now = now.get();
    bench.ask(Request::Scrub(300));
    assert_eq!((bench.report(), bench.look().timeline.catching_up), (present, None));
}

#[test]
fn the_history_is_bounded_by_memory() {
    let frame = Bench::new("kugi.ball {}").look().reel.newest().clone();
    let count = (40 << 20) / size_of::<crate::frame::Ball>();
    let heavy = || crate::frame::Frame { balls: Vec::with_capacity(count), ..frame.clone() };
    let mut history = History::new(0, heavy());
    (1..=50).for_each(|tick| history.put(tick, heavy()));
    assert_eq!((history.first(), history.last()), (48, 50));
    (51..=10_000).for_each(|tick| history.put(tick, frame.clone()));
    assert_eq!(history.last() - history.first() + 1, 7200);
}

#[test]
fn a_restart_after_an_edit_shows_the_last_paths_as_ghosts() {
    let mut bench = Bench::new("kugi.ball { x = 8, y = 10 } kugi.peg { x = 8.1, y = 8 }");
    bench.step(120);
    bench.ask(Request::Restart);
    assert!(bench.look().ghosts.is_empty());
    bench.ask(Request::Scrub(0));
    bench.step(120);
    let first = bench.look().reel.newest().balls[0].pose.position;
    bench.drag([8.1, 8.0], [7.9, 8.0]);
    for _ in 0..2 {
        bench.ask(Request::Restart);
        bench.step(119);
        let look = bench.look();
        assert_eq!((look.ghosts.len(), look.ghosts[0].position), (1, Some(first)));
        assert_eq!(look.ghosts[0].path[0], glam::Vec2::new(8.0, 10.0));
        assert!(first.x < 8.0 && look.reel.newest().balls[0].pose.position.x > 8.0);
    }
    bench.ask(Request::NewSeed);
    assert!(bench.look().ghosts.is_empty());
}

#[test]
fn a_key_held_through_a_restart_is_still_down() {
    let mut bench =
        Bench::new("kugi.peg {} kugi.on('tick', function() kugi.state.z = kugi.key_down('z') end)");
    bench.key("z", true);
    bench.ask(Request::Restart);
    assert_eq!(bench.report().state["z"], true);
}
