//! Building a table in a real window, with nothing but the mouse and keys.

use super::desktop::{Desktop, Window};
use super::testbed::BRASS;
use crate::support::Folder;

/// The palette's tools, three to a row.
const TOOLS: &str =
    "select peg bumper wall polygon box arc flipper spinner booster emitter pocket sensor";

/// Where a place of the board is, in a window of the usual size.
fn at([x, y]: [f64; 2]) -> [f64; 2] {
    [275.5 + 33.78 * x, 865.5 - 33.78 * y]
}

impl Window {
    /// Waits for the tool to light up, as a hand is never quicker than that.
    fn take(&mut self, tool: &str) {
        let place = TOOLS.split(' ').position(|name| name == tool).unwrap();
        let corner = [18.0 + 57.0 * (place % 3) as f64, 76.0 + 51.0 * (place / 3) as f64];
        self.click(corner);
        self.until(tool, |window| window.pixels().at(corner) == BRASS);
    }

    fn place(&mut self, tool: &str, places: &[[f64; 2]]) {
        self.take(tool);
        places.iter().for_each(|&place| self.click(at(place)));
        self.keys("Return");
    }

    fn save_until(&mut self, text: &str) {
        self.until(text, |window| {
            window.keys("ctrl+s");
            window.file("table.lua").contains(text)
        });
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_symmetric_table_of_sixty_parts_is_built_without_typing_lua() {
    let (desktop, folder) = (Desktop::new(1320, 1050), Folder::new());
    folder.kugi(&["new", "table.lua", "--empty"]).ok();
    let command = desktop.command(&folder, &["run", "table.lua", "--json"]);
    let mut window = Window::open(desktop, folder, command);
    window.keys("e s");
    window.until("the palette", |window| window.pixels().at([18.0, 76.0]) == BRASS);

    window.place("wall", &[[1.0, 17.0], [1.0, 6.0], [5.5, 3.25]]);
    window.place("wall", &[[2.5, 10.0], [2.5, 6.75], [4.5, 5.5]]);
    for x in [4.25, 5.75, 7.25] {
        window.place("wall", &[[x, 21.0], [x, 19.5]]);
    }
    window.place("sensor", &[[5.0, 20.25], [6.5, 20.25], [8.0, 20.25], [1.75, 8.0]]);
    window.place("flipper", &[[5.5, 3.0]]);
    window.place("polygon", &[[3.75, 10.0], [3.75, 7.5], [5.5, 6.25]]);
    window.until("the sling's swatches", |window| {
        window.pixels().at([1103.0, 189.0]) == [0xb0, 0x6c, 0xff]
    });
    window.click([1103.0, 189.0]);
    window.save_until("color = \"#b06cff\"");
    // Its `kick`, which takes a number once it shows a cursor.
    window.click([1020.0, 265.0]);
    window.until("the field", |window| window.pixels().at([1006.0, 265.0]) == [12, 14, 20]);
    window.keys("7 Return");
    window.save_until("kick = 7");

    window.place("bumper", &[[5.75, 16.25], [8.0, 13.75]]);
    window.place("spinner", &[[8.0, 9.0]]);
    let pegs = (0..18).map(|it| {
        [2.0 + f64::from(it % 3) + 0.5 * f64::from(it / 3 % 2), 17.5 - 1.25 * f64::from(it / 3)]
    });
    window.place("peg", &pegs.collect::<Vec<_>>());
    window.place("emitter", &[[8.0, 22.75]]);
    window.place("arc", &[[8.0, 17.0]]);
    window.keys("Escape");
    window.drag(1, at([8.0, 18.0]), at([8.0, 24.0]));
    window.place("pocket", &[[8.0, 0.5]]);
    window.keys("Escape");
    window.drag(1, at([8.5, 1.0]), at([12.0, 1.0]));
    window.keys("ctrl+s");
    window.save_until("width = 8");
    assert_eq!(
        window.file("table.lua"),
        include_str!("../../fixtures/table.lua").replace('\r', "")
    );

    window.folder.write("count.lua", "kugi.state.parts = #kugi.parts()");
    let played = window.folder.kugi(&["sim", "table.lua", "--mod", "count.lua", "--json"]).json();
    assert!(played["state"]["parts"].as_u64() >= Some(60) && played["score"].as_f64() > Some(0.0));
    window.keys("e");
    window.quit();
}
