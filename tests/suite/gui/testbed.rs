//! A level for window tests, whose flat colours show where on the screen the board is.

use super::desktop::{Desktop, Window};
use crate::support::Folder;

/// Key 9 prints the state.
pub const LEVEL: &str = r##"kugi.board { title = "Bench", width = 8, height = 6, gravity = 0, edges = "none" }
kugi.box { x = 1, y = 5, width = 1, height = 1, color = "#f0f", solid = false }
kugi.box { x = 7, y = 5, width = 1, height = 1, color = "#0f0", solid = false }
local peg = kugi.peg { name = "peg", x = 2, y = 2, radius = 0.15 } -- keep me
kugi.polygon { points = { { 5, 1 }, { 7, 1 }, { 6, 3 } } }
kugi.on("key", function(key, down)
  print("key", key, down)
  if key == "9" and down then
    print("state", kugi.time(), #kugi.balls(), peg.x, peg.y, kugi.board().gravity)
  end
end)
"##;

/// The fill of the error banner, and of dialogs and notices.
pub const BANNER: [u8; 3] = [48, 18, 26];
pub const CARD: [u8; 3] = [22, 26, 37];
pub const BRASS: [u8; 3] = [236, 183, 82];

pub fn open(more: &str) -> Window {
    open_with(more, [520, 440], &[])
}

/// Runs the level with `more` at its end, on a desktop of this size.
pub fn open_with(more: &str, [width, height]: [u32; 2], variables: &[(&str, &str)]) -> Window {
    let (desktop, folder) = (Desktop::new(width, height), Folder::new());
    folder.write("bench.lua", format!("{LEVEL}{more}"));
    let mut command = desktop.command(&folder, &["run", "bench.lua", "--json", "--seed", "1"]);
    command.envs(variables.iter().copied());
    let mut window = Window::open(desktop, folder, command);
    window.board(|_| true);
    window
}

/// Where the board is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Board {
    origin: [f64; 2],
    /// Pixels per unit.
    pub scale: f64,
}

impl Board {
    pub fn at(&self, x: f64, y: f64) -> [f64; 2] {
        [self.origin[0] + x * self.scale, self.origin[1] - y * self.scale]
    }
}

#[derive(Debug, PartialEq)]
pub struct State {
    pub time: f64,
    pub balls: f64,
    pub peg: [f64; 2],
    pub gravity: f64,
}

pub fn numbers(text: &str) -> Vec<f64> {
    let words = text.split(|c: char| !(c.is_ascii_digit() || ".-".contains(c)));
    words.filter_map(|word| word.parse().ok()).collect()
}

impl Window {
    /// Waits for the board to hold still somewhere that suits.
    #[track_caller]
    pub fn board(&mut self, suits: impl Fn(&Board) -> bool) -> Board {
        let mut last = None;
        self.wait("the board", |window| {
            let pixels = window.pixels();
            let (left, right) = (pixels.find([255, 0, 255], 60)?, pixels.find([0, 255, 0], 60)?);
            let scale = (right[0] - left[0]) / 6.0;
            let board = Board { origin: [left[0] - scale, left[1] + 5.0 * scale], scale };
            (last.replace(board) == Some(board) && suits(&board)).then_some(board)
        })
    }

    /// As of all the input so far.
    #[track_caller]
    pub fn state(&mut self) -> State {
        // The key is held, since a machine that is still catching up would miss a tap.
        self.x("keydown 0x39");
        let [time, balls, x, y, gravity] = numbers(&self.hear("state"))[..] else { panic!() };
        self.x("keyup 0x39");
        State { time, balls, peg: [x, y], gravity }
    }

    #[track_caller]
    pub fn wait_for_state(&mut self, suits: impl Fn(&State) -> bool) {
        assert!((0..2000).any(|_| suits(&self.state())), "{}", self.log());
    }

    /// Waits for something wide of this colour to show, or to go.
    #[track_caller]
    pub fn see(&mut self, fill: [u8; 3], is_shown: bool) {
        let what = format!("{fill:?} to be shown: {is_shown}");
        self.until(&what, |window| window.pixels().has_stretch_of(fill, 200) == is_shown);
    }
}
