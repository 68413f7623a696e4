//! `kugi play`, and trying it from the workshop.

use super::desktop::{Desktop, Window};
use super::testbed::{CARD, LEVEL, open};
use crate::support::Folder;

const BAR: [u8; 3] = [12, 14, 20];

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_player_has_every_letter_and_can_change_nothing() {
    let (desktop, folder) = (Desktop::new(520, 440), Folder::new());
    folder.write("bench.lua", format!("{LEVEL} kugi.on('click', function() print 'clicked' end)"));
    let command = desktop.command(&folder, &["play", "bench.lua", "--json"]);
    let mut window = Window::open(desktop, folder, command);
    let board = window.board(|_| true);
    window.see(BAR, false);
    window.keys("F5 Tab KP_Add");
    for key in ('a'..='z').map(String::from).chain(["space".into()]) {
        window.keys(&key);
        assert_eq!(window.hear("key"), format!("{key}\ttrue"));
        assert_eq!(window.hear("key"), format!("{key}\tfalse"));
    }
    window.x("keydown ctrl");
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    window.x("keyup ctrl click 4");
    window.hear("clicked");
    window.drag(3, board.at(2.0, 2.0), board.at(3.0, 4.0));
    let state = window.state();
    assert_eq!((state.peg, state.balls, state.gravity), ([2.0, 2.0], 0.0, 0.0));
    assert_eq!(window.board(|_| true), board);
    window.see(BAR, false);
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn f5_plays_from_the_editor_and_quitting_still_asks_about_edits() {
    let mut window = open("");
    let board = window.board(|_| true);
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    window.see_title("* Bench - Kugi");
    window.keys("p e F5");
    window.see(BAR, false);
    window.keys("a");
    window.hear("key\ta\ttrue");
    let time = window.state().time;
    window.wait_for_state(|state| state.time > time && state.balls == 0.0);
    window.keys("F5");
    window.see(BAR, true);
    window.keys("a");
    assert_eq!(window.state().balls, 1.0);

    window.keys("ctrl+q");
    window.see(CARD, true);
    window.keys("d");
    window.report();
    assert_eq!(
        (window.file("bench.lua"), window.file("bench-unsaved.lua")),
        (LEVEL.into(), "".into())
    );
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_game_that_has_stopped_stays_up_to_be_played_again() {
    let (desktop, folder) = (Desktop::new(520, 440), Folder::new());
    folder.write(
        "bench.lua",
        format!("{LEVEL} kugi.after(0.2, function() print 'over' kugi.stop() end)"),
    );
    let command = desktop.command(&folder, &["play", "bench.lua", "--json"]);
    let mut window = Window::open(desktop, folder, command);
    window.hear("over");
    window.until("the card", |window| window.pixels().has_stretch_of(CARD, 120));
    window.keys("ctrl+r");
    window.hear("over");
    assert_eq!(window.quit()["time"], 0.2);
}
