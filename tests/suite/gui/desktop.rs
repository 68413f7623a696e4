//! A real window on an X server of its own, worked with xdotool and watched through its pixels.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Folder;

const PATIENCE: Duration = Duration::from_secs(120);

/// Stops its process when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Desktop {
    server: Process,
    display: String,
    folder: Folder,
}

impl Desktop {
    pub fn new(width: u32, height: u32) -> Self {
        let folder = Folder::new();
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-screen", "0"])
            .arg(format!("{width}x{height}x24"))
            .arg("-fbdir")
            .arg(folder.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map(Process)
            .expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Self { server, display: format!(":{}", number.trim()), folder }
    }

    /// The binary, in `folder` and on this desktop.
    pub fn command(&self, folder: &Folder, args: &[&str]) -> Command {
        let mut command = folder.command(args);
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command
    }

    /// Takes its words split at spaces. Returns what it printed, or `None` if it failed.
    fn xdotool(&self, words: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        let ran = command.args(words.split(' ')).env("DISPLAY", &self.display).output();
        let ran = ran.expect("xdotool is installed");
        ran.status.success().then(|| String::from_utf8_lossy(&ran.stdout).trim().to_owned())
    }

    /// Reads the server's frame buffer, which is an XWD file.
    fn pixels(&self) -> Pixels {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(file.as_chunks().0[index]) as usize;
        let (header, stride, height, palette) = (field(0), field(12), field(5), field(19));
        let rows = &file[header + 12 * palette..][..stride * height];
        let colors = rows.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]);
        Pixels { width: stride / 4, colors: colors.collect() }
    }
}

impl Drop for Desktop {
    /// Unlike a kill, this lets the server remove its socket.
    fn drop(&mut self) {
        if Command::new("kill").arg(self.server.0.id().to_string()).status().is_ok() {
            self.server.0.wait().ok();
        }
    }
}

pub struct Pixels {
    width: usize,
    colors: Vec<[u8; 3]>,
}

impl Pixels {
    fn matching(&self, color: [u8; 3], within: u8) -> impl Iterator<Item = [f64; 2]> {
        let is_near = move |found: [u8; 3]| (0..3).all(|i| found[i].abs_diff(color[i]) <= within);
        let found = self.colors.iter().enumerate().filter(move |(_, found)| is_near(**found));
        found.map(|(index, _)| [index % self.width, index / self.width].map(|at| at as f64 + 0.5))
    }

    /// The middle of the pixels of about this colour, if there are more than a few.
    pub fn find(&self, color: [u8; 3], within: u8) -> Option<[f64; 2]> {
        let found: Vec<_> = self.matching(color, within).collect();
        let mean = |axis: usize| found.iter().map(|at| at[axis]).sum::<f64>() / found.len() as f64;
        (found.len() >= 12).then(|| [mean(0), mean(1)])
    }

    /// Whether a row keeps to a colour for so many pixels, as the board's dithering never does.
    pub fn has_stretch_of(&self, color: [u8; 3], length: usize) -> bool {
        let differs = |found: &[u8; 3]| *found != color;
        self.colors.split(differs).any(|stretch| stretch.len() >= length)
    }

    pub fn at(&self, [x, y]: [f64; 2]) -> [u8; 3] {
        self.colors[y as usize * self.width + x as usize]
    }

    pub fn count(&self, color: [u8; 3], within: u8) -> usize {
        self.matching(color, within).count()
    }
}

/// Kugi with its window open, in the top left corner. The level's prints go to a log.
pub struct Window {
    process: Process,
    desktop: Desktop,
    pub folder: Folder,
    id: String,
    /// How much of the log has been waited for.
    read: usize,
}

impl Window {
    pub fn open(desktop: Desktop, folder: Folder, mut command: Command) -> Self {
        let file = |name| File::create(desktop.folder.path().join(name)).unwrap();
        let process = Process(command.stdout(file("out")).stderr(file("log")).spawn().unwrap());
        let mut window = Self { process, desktop, folder, id: String::new(), read: 0 };
        window.id =
            window.wait("a window", |it| it.desktop.xdotool("search --onlyvisible --name Kugi"));
        window.x("windowmove ID 0 0 windowfocus --sync ID");
        window
    }

    /// Runs xdotool. `ID` stands for the window.
    #[track_caller]
    pub fn x(&self, words: &str) -> String {
        let output = self.desktop.xdotool(&words.replace("ID", &self.id));
        output.unwrap_or_else(|| panic!("xdotool {words} failed\n{}", self.log()))
    }

    #[track_caller]
    pub fn keys(&self, keys: &str) {
        self.x(&format!("key {keys}"));
    }

    #[track_caller]
    pub fn point(&self, [x, y]: [f64; 2]) {
        self.x(&format!("mousemove {} {}", x.floor(), y.floor()));
    }

    #[track_caller]
    pub fn click(&self, at: [f64; 2]) {
        self.point(at);
        self.x("click 1");
    }

    #[track_caller]
    pub fn drag(&self, button: u8, from: [f64; 2], to: [f64; 2]) {
        self.point(from);
        self.x(&format!("mousedown {button}"));
        self.point(to);
        self.x(&format!("mouseup {button}"));
    }

    pub fn pixels(&self) -> Pixels {
        self.desktop.pixels()
    }

    pub fn log(&self) -> String {
        let bytes = fs::read(self.desktop.folder.path().join("log")).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    #[track_caller]
    pub fn wait<T>(&mut self, what: &str, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let ended = self.process.0.try_wait().unwrap();
            if let Some(found) = look(self) {
                return found;
            }
            assert!(ended.is_none(), "it ended ({ended:?}) before {what}\n{}", self.log());
            assert!(Instant::now() < deadline, "waited in vain for {what}\n{}", self.log());
            std::thread::sleep(Duration::from_millis(40));
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        self.wait(what, |window| holds(window).then_some(()));
    }

    /// Waits for the next line of the log that holds `text`, and returns the rest of that line.
    #[track_caller]
    pub fn hear(&mut self, text: &str) -> String {
        let (rest, read) = self.wait(text, |window| {
            let log = window.log();
            let start = window.read + log[window.read..].find(text)? + text.len();
            let end = start + log[start..].find('\n')?;
            Some((log[start..end].trim().to_owned(), end))
        });
        self.read = read;
        rest
    }

    #[track_caller]
    pub fn see_title(&mut self, title: &str) {
        self.until(title, |window| window.x("getwindowname ID") == title);
    }

    /// Waits for the run to end well, and returns its `--json` report.
    #[track_caller]
    pub fn report(&mut self) -> serde_json::Value {
        let out = self.desktop.folder.path().join("out");
        let report =
            self.wait("the report", |_| serde_json::from_slice(&fs::read(&out).unwrap()).ok());
        assert!(self.process.0.wait().unwrap().success(), "{}", self.log());
        report
    }

    #[track_caller]
    pub fn quit(&mut self) -> serde_json::Value {
        self.keys("Escape");
        self.report()
    }
}
