//! The window's keys, view, panels and reloading, through a real one.

use super::desktop::{Desktop, Window};
use super::pictures::read_png;
use super::testbed::{BANNER, BRASS, CARD, LEVEL, numbers, open, open_with};
use crate::support::{Folder, Ran, assert_near};

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_add_balls_turn_gravity_freeze_and_restart() {
    let mut window = open("");
    let board = window.board(|_| true);
    window.point(board.at(4.0, 4.0));
    window.keys("p a");
    assert_eq!(window.state().balls, 1.0);
    window.keys("plus KP_Add equal minus");
    assert_eq!(window.state().gravity, 2.0);
    window.keys("KP_Subtract r");
    let restarted = window.state();
    assert_eq!((restarted.balls, restarted.gravity), (0.0, 0.0));

    window.keys("n");
    let seed: u64 = window.hear("seed").parse().unwrap();
    window.keys("p a plus");
    let still = window.state().time;
    window.keys("period period period");
    window.wait_for_state(|state| state.time > still + 2.5 / 120.0);
    window.keys("space");
    let report = window.quit();
    let ball = &report["balls"][0];
    assert_eq!((report["seed"].as_u64(), ball["vy"].as_f64()), (Some(seed), Some(0.0)));
    assert_near(ball["x"].as_f64().unwrap(), 4.0, 1.5 / board.scale);
    assert_near(ball["y"].as_f64().unwrap(), 4.0, 1.5 / board.scale);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_level_hears_its_keys_until_focus_is_lost() {
    let mut window = open("");
    // 62 is the right Shift. Asked for by name, xdotool presses the left one too.
    window.keys("ctrl+z Shift_L 62 Left Return x");
    for key in ["lshift", "rshift", "left", "enter", "x"] {
        assert_eq!(window.hear("key"), format!("{key}\ttrue"));
        assert_eq!(window.hear("key"), format!("{key}\tfalse"));
    }
    window.x("keydown z");
    assert_eq!(window.hear("key"), "z\ttrue");
    window.x("windowunmap ID");
    assert_eq!(window.hear("key"), "z\tfalse");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_save_reloads_and_a_broken_one_shows_over_the_running_board() {
    let mut window = open("");
    window.keys("a");
    let before = window.state();
    window.folder.write("bench.lua", format!("{LEVEL}kugi.peg {{ radios = 1 }}"));
    assert!(window.hear("bench.lua:12:").contains("radius"));
    window.see(BANNER, true);
    assert!(window.state().time > before.time);

    window
        .folder
        .write("bench.lua", LEVEL.replace("x = 2,", "x = 3,").replace("Bench", r"A\27[1m\nB"));
    window.see(BANNER, false);
    window.see_title(r"A\u{1b}[1m B - Kugi");
    let after = window.state();
    assert_eq!((after.peg, after.balls), ([3.0, 2.0], 1.0));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn stepping_back_and_scrubbing_take_lua_back_too() {
    let mut window = open(
        "local ticks = 0
        kugi.on('tick', function()
          ticks = ticks + 1
          kugi.state.ticks = ticks
          if ticks == 120 then print('a second') end
        end)",
    );
    window.hear("a second");
    window.keys("p");
    let paused = window.state().time;
    // A new ball changes the moment that is shown, which makes it the present.
    window.keys("comma comma comma period a");
    assert_near(window.state().time, paused - 2.0 / 120.0, 1e-9);

    let [.., width, height] = numbers(&window.x("getwindowgeometry ID"))[..] else { panic!() };
    let middle = [0.5 * width, height - 17.0];
    window.click(middle);
    window.until("the timeline's knob", |window| window.pixels().at(middle) == [244, 246, 251]);
    window.keys("a");
    let scrubbed = window.state();
    assert!(scrubbed.balls == 1.0 && scrubbed.time < 0.9 * paused, "{scrubbed:?}");

    window.keys("p");
    window.wait_for_state(|state| state.time > paused);
    let report = window.quit();
    assert_near(
        report["state"]["ticks"].as_f64().unwrap(),
        120.0 * report["time"].as_f64().unwrap(),
        1e-6,
    );
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_wheel_zooms_about_the_pointer_and_f_fits_again() {
    let mut window = open("");
    let fitted = window.board(|_| true);
    window.point(fitted.at(2.0, 2.0));
    window.x("click 5");
    let zoomed = window.board(|board| board.scale < 0.9 * fitted.scale);
    for axis in 0..2 {
        assert_near(zoomed.at(2.0, 2.0)[axis], fitted.at(2.0, 2.0)[axis], 1.5);
    }
    window.drag(3, [200.0, 200.0], [230.0, 180.0]);
    let panned = window.board(|board| board.at(0.0, 0.0)[0] > zoomed.at(0.0, 0.0)[0] + 29.0);
    assert_near(panned.at(0.0, 0.0)[1], zoomed.at(0.0, 0.0)[1] - 20.0, 1.0);
    window.keys("f");
    window.board(|board| (board.scale - fitted.scale).abs() < 0.2);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_inspector_tunes_and_selects() {
    let level = "print('tilt', kugi.param { name = 'tilt', default = 0.5, min = 0, max = 1 })";
    let mut window = open(level);
    assert_eq!(window.hear("tilt"), "0.5");
    let wide = window.board(|_| true);
    window.keys("Tab");
    let board = window.board(|board| board.scale < 0.8 * wide.scale);

    // The middle of the slider's filled half.
    let filled = window.wait("the slider", |window| window.pixels().find([150, 114, 48], 1));
    window.point(filled);
    window.x("mousedown 1");
    assert_near(window.hear("tilt").parse().unwrap(), 0.22, 0.05);
    window.x("mouseup 1");

    let handles = |window: &Window| window.pixels().count([255; 3], 1);
    let unselected = handles(&window);
    window.click(board.at(6.0, 1.7));
    window.point([5.0, 5.0]);
    window.until("the polygon's handles", |window| handles(window) > unselected + 30);
    window.keys("Tab");
    window.board(|board| board.scale > 0.99 * wide.scale);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn o_shows_the_odds_and_how_a_save_changed_them() {
    let level = |x| {
        format!(
            "kugi.emitter {{ x = {x}, y = 2, vy = -20, rate = 20 }}
            kugi.pocket {{ name = 'in', x = 3, y = 0.5, width = 1, color = 'blue' }}"
        )
    };
    let mut window = open(&level(3));
    window.keys("o");
    window.see(BRASS, true);
    window.folder.write("bench.lua", format!("{LEVEL}{}", level(4)));
    window.until("a fall, in red", |window| window.pixels().count([255, 117, 130], 25) > 10);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_odds_follow_a_change_of_gravity() {
    let mut window = open(
        "kugi.emitter { x = 1, y = 4, angle = 0, vx = 4, rate = 5 }
        kugi.pocket { name = 'in', x = 7, y = 4, width = 1, height = 0.5, color = 'blue' }",
    );
    window.keys("o");
    window.see(BRASS, true);
    window.keys("plus");
    window.until("a fall, in red", |window| window.pixels().count([255, 117, 130], 25) > 10);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_plot_is_drawn_beside_the_board() {
    let mut window = open(
        "kugi.on('key', function() kugi.every(0.02, function() kugi.plot('t', kugi.time()) end) end)",
    );
    let wide = window.board(|_| true);
    window.keys("z");
    window.board(|board| board.scale < 0.8 * wide.scale);
    window.until("the graph's line", |window| window.pixels().count(BRASS, 40) > 150);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn escape_closes_help_and_the_picker_opens_a_machine() {
    let mut window = open("");
    window.keys("h");
    window.see(CARD, true);
    window.keys("Escape");
    window.see(CARD, false);
    window.keys("l Right Return");
    let second = window.folder.kugi(&["list"]).ok().out.lines().nth(1).unwrap().to_owned();
    let name = second.split(' ').next().unwrap();
    assert!(window.hear("opened").contains(name));
    assert!(window.quit()["level"].as_str().unwrap().contains(name));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_screenshot_never_overwrites() {
    let mut window = open("");
    window.folder.write("bench-001.png", "precious");
    window.keys("F12");
    let shot = window.folder.path().join("bench-002.png");
    window.until("the screenshot", |_| shot.metadata().is_ok_and(|file| file.len() > 0));
    assert!(read_png(&shot).1.as_chunks().0.contains(&[255, 0, 255]));
    assert_eq!(window.file("bench-001.png"), "precious");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn any_size_of_window_is_survived_with_every_panel_open() {
    for backend in ["vulkan", "gl"] {
        let mut window = open_with("", [520, 440], &[("WGPU_BACKEND", backend)]);
        window.folder.write("bench.lua", "broken");
        window.see(BANNER, true);
        window.keys("Tab o h");
        for (shot, [width, height]) in
            (1..).zip([[1, 1], [333, 1], [1, 217], [161, 141], [163, 431]])
        {
            window.x(&format!("windowsize --sync ID {width} {height} key F12"));
            // The screenshot is taken as a picture is drawn.
            let path = window.folder.path().join(format!("bench-00{shot}.png"));
            window.until("a picture", |_| path.metadata().is_ok_and(|file| file.len() > 0));
        }
        window.x(
            "windowunmap --sync ID windowsize ID 401 333 windowmap --sync ID windowfocus --sync ID",
        );
        window.keys("Tab o h");
        window.folder.write("bench.lua", LEVEL);
        let board = window.board(|board| board.scale > 40.0);
        window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
        assert_near(window.state().peg[1], 4.0, 1.5 / board.scale);
    }
}

#[test]
#[ignore = "needs Xvfb"]
fn a_window_ends_on_time_or_says_what_to_install() {
    let (desktop, folder) = (Desktop::new(320, 240), Folder::new());
    let mut command = desktop.command(&folder, &["classic", "--seconds", "0.25", "--json"]);
    assert_eq!(Ran::from(command.output().unwrap()).json()["time"], 0.25);

    let ran = Ran::from(command.env("WGPU_BACKEND", "noop").output().unwrap());
    assert!(ran.status == Some(1) && ran.err.contains("apt install mesa"), "{ran:?}");

    // The loader stops at the first file of the name, and this one is no library.
    folder.write("libxkbcommon-x11.so.0", "");
    let ran = Ran::from(command.env("LD_LIBRARY_PATH", folder.path()).output().unwrap());
    assert!(ran.status == Some(1) && ran.err.contains("install libxkbcommon-x11-0"), "{ran:?}");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn quitting_twice_leaves_a_level_that_is_stuck() {
    let mut window = open(
        "local deep = {}
         for _ = 1, 1900 do deep = setmetatable({}, { __index = deep }) end
         kugi.on('click', function() print 'stuck' while true do local _ = deep.x end end)",
    );
    let board = window.board(|_| true);
    window.click(board.at(4.0, 4.0));
    window.hear("stuck");
    window.keys("Escape");
    std::thread::sleep(std::time::Duration::from_millis(1500));
    window.keys("Escape");
    window.hear("closed while the level was busy");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_press_on_the_timeline_scrubs_at_once() {
    let mut window = open("");
    window.wait_for_state(|state| state.time > 3.0);
    window.point([300.0, 370.0]);
    window.x("mousedown 1");
    let knob =
        |window: &super::desktop::Window, x: f64| window.pixels().at([x, 370.0]) == [244, 246, 251];
    window.until("the knob under the pointer", |window| knob(window, 300.0));
    window.point([190.0, 370.0]);
    window.until("the knob to follow", |window| knob(window, 190.0));
    window.x("mouseup 1");
}
