//! Dragging in a real window, and what becomes of the moves.

use super::desktop::{Desktop, Window};
use super::testbed::{CARD, LEVEL, numbers, open, open_with};
use crate::support::{Folder, assert_near};

/// Drags the peg to about 3, 4, and returns where it went.
#[track_caller]
fn move_peg(window: &mut Window) -> [f64; 2] {
    let board = window.board(|_| true);
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    let peg = window.state().peg;
    assert_near(peg[0], 3.0, 1.5 / board.scale);
    assert_near(peg[1], 4.0, 1.5 / board.scale);
    peg
}

fn level_with([x, y]: [f64; 2]) -> String {
    LEVEL.replace("x = 2, y = 2", &format!("x = {x}, y = {y}"))
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_drag_is_saved_in_place_and_undone() {
    let mut window = open("");
    let peg = move_peg(&mut window);
    window.see_title("* Bench - Kugi");
    assert_eq!(window.file("bench.lua"), LEVEL);
    window.keys("ctrl+s");
    window.hear("saved 1 edit");
    window.see_title("Bench - Kugi");
    assert_eq!(window.file("bench.lua"), level_with(peg));

    window.keys("ctrl+z ctrl+s");
    window.hear("saved 1 edit");
    assert_eq!(window.file("bench.lua"), LEVEL);
    assert_eq!(window.quit()["parts"][0]["x"], 2.0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn one_point_of_a_polygon_and_a_ball_can_be_dragged() {
    let mut window = open("kugi.ball { x = 4, y = 5 }");
    let board = window.board(|_| true);
    window.drag(1, board.at(6.0, 3.0), board.at(5.5, 3.5));
    window.drag(1, board.at(4.0, 5.0), board.at(3.0, 3.0));
    window.keys("ctrl+s");
    window.hear("saved 1 edit");
    let points = numbers(window.file("bench.lua").lines().nth(4).unwrap());
    assert_eq!(points[..4], [5.0, 1.0, 7.0, 1.0]);
    let ball = &window.quit()["balls"][0];
    let found = [points[4], points[5], ball["x"].as_f64().unwrap(), ball["y"].as_f64().unwrap()];
    for (found, right) in found.into_iter().zip([5.5, 3.5, 3.0, 3.0]) {
        assert_near(found, right, 1.5 / board.scale);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_pointer_picks_what_is_under_it_at_any_scale() {
    for factor in ["1.25", "1.5", "2"] {
        let mut window = open_with("", [613, 557], &[("WINIT_X11_SCALE_FACTOR", factor)]);
        move_peg(&mut window);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_level_that_listens_gets_clicks_and_ctrl_drags() {
    let mut window = open("kugi.on('click', function(x, y) print('click', x, y) end)");
    let board = window.board(|_| true);
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    numbers(&window.hear("click")).iter().for_each(|&at| assert_near(at, 2.0, 1.5 / board.scale));
    assert_eq!(window.state().peg, [2.0, 2.0]);

    window.x("keydown ctrl");
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    window.x("keyup ctrl");
    assert_near(window.state().peg[1], 4.0, 1.5 / board.scale);
    assert_eq!(window.log().matches("click").count(), 1);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn quitting_asks_about_unsaved_moves() {
    for (answer, saves) in [("d", false), ("Return", true)] {
        let mut window = open("");
        let peg = move_peg(&mut window);
        for (key, is_asking) in [("Escape", true), ("Escape", false), ("Escape", true)] {
            window.keys(key);
            window.see(CARD, is_asking);
        }
        window.keys(answer);
        window.report();
        assert_eq!(window.file("bench.lua"), if saves { level_with(peg) } else { LEVEL.into() });
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_level_that_stops_keeps_its_window_for_unsaved_moves() {
    let mut window = open("kugi.on('key', function(key) if key == 'x' then kugi.stop() end end)");
    let peg = move_peg(&mut window);
    window.keys("x Escape");
    window.see(CARD, true);
    window.keys("Return");
    window.report();
    assert!(window.file("bench.lua").starts_with(&level_with(peg)));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_refused_save_does_not_quit() {
    let mut window = open("");
    let peg = move_peg(&mut window);
    let path = window.folder.path().join("bench.lua");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    window.keys("Escape");
    window.see(CARD, true);
    window.keys("Return");
    window.hear("read-only");
    window.see_title("* Bench - Kugi");
    assert_eq!(window.file("bench.lua"), LEVEL);
    window.until("the dimmed board", |window| window.pixels().find([0, 255, 0], 60).is_none());
    window.keys("Escape");
    assert_eq!(window.state().peg, peg);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_bundled_machine_offers_a_copy() {
    let (desktop, folder) = (Desktop::new(520, 440), Folder::new());
    let command = desktop.command(&folder, &["run", "cradle", "--json"]);
    let mut window = Window::open(desktop, folder, command);
    window.keys("ctrl+s");
    window.see(CARD, true);
    window.keys("Return");
    window.hear("saved a copy as cradle.lua");
    assert_eq!(window.file("cradle.lua"), include_str!("../../../levels/cradle.lua"));
    assert_eq!(window.quit()["level"], "cradle.lua");
}
