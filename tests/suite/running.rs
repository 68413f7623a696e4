//! A `kugi` process that goes on while a test changes its files and reads what it says.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::support::{Folder, Ran};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Running {
    child: Child,
    lines: Receiver<String>,
    heard: String,
}

impl Running {
    /// With `--json`, so that the level's lines and the engine's come in order on standard error.
    pub fn start(folder: &Folder, args: &[&str]) -> Self {
        let mut command = folder.command(args);
        command.args(["--headless", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (reader, (sender, lines)) =
            (BufReader::new(child.stderr.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            reader.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, heard: String::new() }
    }

    /// Waits for a new line that holds `text`.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let Ok(line) = self.lines.recv_timeout(deadline - Instant::now()) else {
                panic!("no '{text}' after:\n{}", self.heard)
            };
            self.heard += &format!("{line}\n");
            if line.contains(text) {
                return line;
            }
        }
    }

    #[cfg(target_os = "linux")]
    pub fn resident_kilobytes(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }

    #[cfg(unix)]
    pub fn interrupt(&self) {
        let command = format!("kill -INT {}", self.child.id());
        assert!(
            std::process::Command::new("sh").args(["-c", &command]).status().unwrap().success()
        );
    }

    /// Waits for it to end.
    pub fn finish(mut self) -> Ran {
        let mut out = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        let err = self.lines.iter().fold(self.heard.clone(), |all, line| all + &line + "\n");
        Ran { status: self.child.wait().unwrap().code(), out, err }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
