//! A window whose graphics fail under it.

use std::process::Command;

use super::desktop::{Desktop, Window};
use super::testbed::LEVEL;
use crate::support::{Folder, Ran, assert_near};

/// With an unsaved edit and a recording, on the driver in tests/fixtures.
fn open() -> Window {
    let (desktop, folder) = (Desktop::new(520, 440), Folder::new());
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/failing_driver.c");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-Wl,-z,nodelete", source, "-o", "driver.so", "-ldl"]);
    Ran::from(compiler.current_dir(folder.path()).output().unwrap()).ok();
    let manifest = r#"{"file_format_version":"1.0.0","ICD":{"library_path":"./driver.so","api_version":"1.3.0"}}"#;
    let manifest = folder.write("driver.json", manifest);

    folder.write("bench.lua", LEVEL);
    let mut command = desktop.command(&folder, &["bench.lua", "--json", "--record", "r.kugi"]);
    command.env("VK_ICD_FILENAMES", manifest).env("WGPU_BACKEND", "vulkan");
    let mut window = Window::open(desktop, folder, command);
    let board = window.board(|_| true);
    window.drag(1, board.at(2.0, 2.0), board.at(3.0, 4.0));
    window.see_title("* Bench - Kugi");
    window
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_lost_device_or_surface_is_opened_again() {
    let mut window = open();
    for (loss, color) in [("lose-device", [255, 0, 0]), ("lose-surface", [0, 0, 255])] {
        let sign = window.folder.write(loss, "");
        window.until(loss, |_| !sign.exists());
        let fill = color.map(|level| level / 255).map(|level| level.to_string()).join(", ");
        let patch = format!("kugi.box {{ x = 4, y = 3, solid = false, color = {{ {fill} }} }}");
        window.folder.write("bench.lua", format!("{LEVEL}{patch}"));
        window.wait("a new picture", |window| window.pixels().find(color, 60));
    }
    window.keys("ctrl+s");
    window.hear("saved 1 edit");
    assert!(!window.log().contains("panicked"), "{}", window.log());
    assert_near(window.quit()["parts"][0]["x"].as_f64().unwrap(), 3.0, 0.05);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn with_no_way_back_it_leaves_a_message_the_edits_and_the_recording() {
    let mut window = open();
    window.folder.write("no-device", "");
    window.folder.write("lose-device", "");
    assert_eq!(window.hear("the unsaved edits are in"), "bench-unsaved.lua");
    window.hear("cannot be opened again");
    assert_eq!(window.file("bench.lua"), LEVEL);
    for command in [["sim", "bench-unsaved.lua", "--json"], ["replay", "r.kugi", "--json"]] {
        let ran = window.folder.kugi(&command);
        assert!(!ran.err.contains("cut short"));
        assert_near(ran.json()["parts"][0]["x"].as_f64().unwrap(), 3.0, 0.05);
    }
}
