//! A recording's film shows what its replay shows, in few bytes, and for good.

use std::path::Path;
use std::sync::Arc;

use super::recording::{STILL, read, record};
use super::*;
use crate::fault::Fault;
use crate::frame::{Frame, Part, Pose, Shape, Sound};
use crate::live::Film;
use crate::live::viewer::Viewer;
use crate::machine::ticks_in;
use crate::media::Media;

/// It has one of each thing that can be seen or heard, and a reload, a restart and a rewind.
pub(super) const FIXTURE: &[u8] = include_bytes!("../../../tests/fixtures/films/show.kugi");

/// Opens a recording as a kugi with other rules would.
pub(super) fn film(bytes: &[u8]) -> Result<Film, Fault> {
    let text = String::from_utf8_lossy(bytes).replacen(r#""rules":"#, r#""rules":900"#, 1);
    let recording = read(text.as_bytes())?;
    assert!(recording.needs_film || !text.contains("rules\":900"));
    Film::open(Arc::new(recording))
}

fn recorded(level: &Path, seconds: f64) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let mut run = Run::start(load_of(Sources::open(level)), quiet()).unwrap();
    run.record(&folder.path().join("run.kugi")).unwrap();
    (0..ticks_in(seconds)).for_each(|_| run.step());
    run.finish();
    std::fs::read(folder.path().join("run.kugi")).unwrap()
}

fn assert_alike(seen: &Frame, right: &Frame) {
    let near = |a: Pose, b: Pose| {
        let turn = (a.angle - b.angle) / std::f32::consts::TAU;
        a.position.distance(b.position) < right.stage().max_element() / 5000.0
            && (turn - turn.round()).abs() < 0.003
    };
    let looks = |part: &Part| {
        let style = part.style.as_deref();
        style.map(|it| (it.image.as_ref().map(Media::checksum), it.crop, it.outline, it.layer))
    };
    let parts = |it: &Frame| [&it.scenery[..], &it.lively].concat();
    let counts = |it: &Frame| {
        let things = [it.scenery.len(), it.lively.len(), it.balls.len(), it.labels.len()];
        (things, [it.flashes.len(), it.bursts.len(), it.shards.len()])
    };
    let at = right.tick;
    assert_eq!(
        (&seen.board, seen.score, counts(seen)),
        (&right.board, right.score, counts(right)),
        "{at}"
    );
    for (a, b) in parts(seen).iter().zip(&parts(right)) {
        let plain = |it: &Part| (it.id, it.color, it.finish, it.anchor.is_some(), looks(it));
        let is_joint = matches!(b.shape, Shape::Link { .. } | Shape::Rail { .. });
        let is_alike =
            plain(a) == plain(b) && near(a.pose, b.pose) && (a.shape == b.shape || is_joint);
        assert!(is_alike, "{at}: {a:?} {b:?}");
    }
    for (a, b) in seen.balls.iter().zip(&right.balls) {
        assert!(near(a.pose, b.pose) && a.color == b.color, "{at}: {a:?} {b:?}");
    }
    for (a, b) in seen.labels.iter().zip(&right.labels) {
        assert!(near(a.pose, b.pose) && a.text == b.text, "{at}: {a:?} {b:?}");
    }
    let music = |it: &Frame| {
        it.music.as_ref().map(|it| (it.file.checksum(), (it.position * 120.0).round()))
    };
    assert_eq!((music(seen), seen.camera.is_some()), (music(right), right.camera.is_some()));
}

fn assert_heard_alike(heard: &[Sound], right: &[Sound]) {
    assert_eq!(heard.len(), right.len());
    for (a, b) in heard.iter().zip(right) {
        let off =
            [a.pitch / b.pitch - 1.0, (a.volume / b.volume - 1.0) / 50.0, (a.pan - b.pan) / 11.0];
        assert!(
            off.iter().all(|it| it.abs() < 1e-3) && (a.time - b.time).abs() < 1e-4,
            "{a:?} {b:?}"
        );
        assert_eq!(std::mem::discriminant(&a.voice), std::mem::discriminant(&b.voice));
    }
}

/// Plays a recording both ways, and returns how many sounds it has.
fn compare(bytes: &[u8]) -> usize {
    let (mut film, mut recording, mut sounds) = (film(bytes).unwrap(), read(bytes).unwrap(), 0);
    recording.show();
    let mut run = Run::replay(recording, quiet()).unwrap();
    while run.goes_on() {
        run.step();
        film.step().unwrap();
        assert_alike(&film.frame(), &run.machine().world_mut().frame());
        assert_heard_alike(&film.sounds(), &run.sounds);
        sounds += run.sounds.len();
    }
    assert!(run.trouble.is_none() && !film.goes_on());
    let report = serde_json::to_string(&run.finish().report.unwrap()).unwrap();
    assert_eq!(film.recording().report().unwrap().get(), report);
    sounds
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/films")
}

#[test]
fn a_film_has_every_tick_of_all_that_can_be_seen_and_heard() {
    assert!(compare(&recorded(&fixtures().join("show.lua"), 4.0)) > 20);
}

#[test]
fn a_film_follows_reloads_restarts_and_rewinds() {
    let busy = BUSY.replace("y = 20", "y = 17, vy = -9");
    assert!(compare(&record(&format!("{}{busy}", STILL.replace("gravity = 0", ""))).0) > 5);
}

#[test]
fn a_picture_that_is_saved_anew_changes_in_the_film() {
    let svg = |color| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='4' height='2' fill='{color}'/>")
    };
    let level = "kugi.picture { image = 'a.svg', x = 8, y = 8, width = 6 }";
    let mut bench = Bench::with_files(&[("level.lua", level), ("a.svg", &svg("red"))]);
    bench.step(10);
    std::fs::write(bench.path("a.svg"), svg("blue")).unwrap();
    bench.touch();
    bench.step(10);
    let path = bench.path("run.kugi");
    bench.session.run.finish();
    let mut film = film(&std::fs::read(path).unwrap()).unwrap();
    for color in ["red", "blue"] {
        let part = film.frame().lively.remove(0);
        assert_eq!(part.shape, Shape::Picture { size: [6.0, 3.0].into() });
        let image = part.style.unwrap().image.clone().unwrap();
        assert_eq!(image.checksum(), crc32fast::hash(svg(color).as_bytes()));
        (0..10).for_each(|_| film.step().unwrap());
    }
}

#[test]
fn a_minute_takes_at_most_two_megabytes() {
    for machine in ["classic", "pinball"] {
        let bytes = recorded(Path::new(machine), 60.0);
        assert!(bytes.len() <= 2_000_000, "{machine}: {}", bytes.len());
        assert!(read(&bytes).unwrap().run_logs[0].events.is_empty(), "hashes stay in the file");
    }
}

#[test]
fn a_crowd_keeps_fewer_pictures_and_moves_between_them() {
    let folder = TempDir::new().unwrap();
    let level = "kugi.board { width = 200, height = 200, gravity = 0, edges = 'box', restitution = 1 }
        for i = 0, 5999 do
          kugi.ball { x = 2 + i % 78 * 2.5, y = 2 + i // 78 * 2.5, vx = 9 * math.random(), vy = 9 * math.random() }
        end
        local clock = kugi.label { text = 0 }
        kugi.on('tick', function() clock.text = ('%.0f'):format(kugi.time() * 120) end)";
    std::fs::write(folder.path().join("a.lua"), level).unwrap();
    let bytes = recorded(&folder.path().join("a.lua"), 4.0);
    let lines = bytes.split(|&byte| byte == b'\n').filter(|it| it.starts_with(b"{\"film"));
    let rate = lines.map(<[u8]>::len).sum::<usize>() / 4;
    assert!((125_000..300_000).contains(&rate), "{rate}");
    let (mut film, mut last) = (film(&bytes).unwrap(), None);
    while film.goes_on() {
        film.step().unwrap();
        let mut frame = film.frame();
        let lag = frame.tick as i64 - frame.labels[0].text.parse::<i64>().unwrap();
        assert!((0..30).contains(&lag), "tick {}: the label is {lag} behind", frame.tick);
        let ball = frame.balls.swap_remove(3000);
        let step = ball.pose.position.distance(last.unwrap_or(ball.previous.position));
        assert!(step > 0.0 && step < 0.3, "tick {}: {step}", film.elapsed());
        last = Some(ball.pose.position);
    }
}

#[test]
fn a_viewer_shows_any_tick_as_playing_up_to_it_would() {
    let mut played = film(FIXTURE).unwrap();
    let (mut now, last) = (Instant::now(), played.recording().length());
    let mut viewer = Viewer::new(played.clone(), ENDLESS, now);
    let mut digests = vec![digest(&played.frame())];
    while played.goes_on() {
        played.step().unwrap();
        digests.push(digest(&played.frame()));
    }
    let asked =
        [last, 7, last / 2, last / 2 + 1, 0, last - 130].map(|tick| (Request::Scrub(tick), tick));
    for (request, tick) in asked.into_iter().chain([(Request::Step(-1), last - 131)]) {
        viewer.receive(request, now);
        viewer.advance(&|| now);
        let snapshot = viewer.snapshot(now);
        assert_eq!((snapshot.timeline.shown, snapshot.timeline.last), (tick, last));
        assert_eq!(digest(snapshot.reel.newest()), digests[tick as usize]);
    }
    assert!(viewer.sounds.is_empty());
    viewer.receive(Request::TogglePause, now);
    for _ in 0..20 {
        now += Duration::from_millis(100);
        viewer.advance(&|| now);
    }
    let snapshot = viewer.snapshot(now);
    assert!(snapshot.paused && snapshot.timeline.shown == last && !viewer.sounds.is_empty());
}

fn mix(sum: u32, numbers: impl IntoIterator<Item = f32>) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum);
    numbers.into_iter().for_each(|it| hasher.update(&((it * 256.0).round() as i32).to_le_bytes()));
    hasher.finalize()
}

/// Of what a frame held when format 3 was made, so that a new field does not change it.
fn digest(frame: &Frame) -> u32 {
    let thing = |pose: Pose, color: [u8; 4]| {
        [pose.position.x, pose.position.y, pose.angle].into_iter().chain(color.map(f32::from))
    };
    let lists =
        [frame.flashes.len(), frame.bursts.len(), frame.shards.len(), frame.music.iter().len()];
    let mut sum = mix(0, lists.map(|it| it as f32).into_iter().chain([frame.score as f32]));
    sum = mix(sum, frame.camera.iter().flat_map(|it| [it.center.x, it.center.y, it.size.y]));
    sum =
        mix(sum, frame.scenery.iter().chain(&frame.lively).flat_map(|it| thing(it.pose, it.color)));
    sum = mix(sum, frame.balls.iter().flat_map(|it| thing(it.pose, it.color).chain([it.radius])));
    sum = mix(sum, frame.labels.iter().flat_map(|it| it.text.bytes().map(f32::from)));
    mix(sum, frame.trails.iter().flat_map(|it| &it.points).flat_map(|it| it.to_array()))
}

/// These files are never made again, and nor is a figure here changed.
#[test]
fn the_stored_films_play_for_good() {
    let played = ["show", "killed", "crowd"].map(|name| {
        let mut film =
            film(&std::fs::read(fixtures().join(name).with_extension("kugi")).unwrap()).unwrap();
        let mut sum = 0;
        while film.goes_on() {
            film.step().unwrap();
            let sounds = film.sounds().into_iter().flat_map(|it| [it.pitch, it.volume, it.pan]);
            sum = mix(sum ^ digest(&film.frame()), sounds);
        }
        (film.elapsed(), sum, film.recording().headline().ok().map(|it| it.counts.spawned))
    });
    assert_eq!(
        played,
        [(436, 2374339576, Some(20)), (150, 202123544, None), (60, 505912982, None)]
    );
}

#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn cost_of_recording() {
    for machine in ["classic", "pinball"] {
        let seconds = 60.0;
        let quickest = |work: &dyn Fn()| {
            let timed = |_| Some(Instant::now()).inspect(|_| work()).map(|it| it.elapsed());
            (0..3).filter_map(timed).min().unwrap().as_secs_f64()
        };
        let plain = quickest(&|| {
            let load = Load { sources: Sources::open(Path::new(machine)), setup: Setup::default() };
            let mut run = Run::start(load, quiet()).unwrap();
            (0..ticks_in(seconds)).for_each(|_| run.step());
        });
        let size = std::cell::Cell::new(0);
        let filmed = quickest(&|| size.set(recorded(Path::new(machine), seconds).len()));
        let (share, rate) = ((filmed - plain) / seconds, size.get() as f64 / 1e6);
        println!("{machine}: {rate:.2} MB a minute, and {:.1}% of a tick", 100.0 * share);
    }
}
