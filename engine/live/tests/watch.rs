//! The watch alone, on a clock that stands still so that no poll can cover for a missed event.

use std::fs;
use std::io::Write;
use std::sync::mpsc::{self, Receiver};

use super::*;
use crate::live::watch::Watch;

struct Post {
    watch: Watch,
    events: Receiver<notify::Event>,
    now: Instant,
}

impl Post {
    fn on(file: &std::path::Path) -> Self {
        let (now, (sender, events)) = (Instant::now(), mpsc::channel());
        let mut watch = Watch::new(now);
        watch.listen(move |event| sender.send(event).unwrap_or_default());
        assert!(watch.aim([file].into_iter()));
        Self { watch, events, now }
    }

    /// Hears events until a look at the files is due within so many milliseconds.
    #[track_caller]
    fn hear_until_due_in(&mut self, milliseconds: std::ops::Range<u128>) {
        while !milliseconds.contains(&(self.watch.deadline() - self.now).as_millis()) {
            self.watch.hear(&self.events.recv_timeout(Duration::from_secs(60)).unwrap(), self.now);
        }
    }
}

#[test]
fn each_missing_folder_and_then_the_file_is_noticed() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("a/b/c.lua");
    for made in ["a", "a/b", "a/b/c.lua"].map(|name| folder.path().join(name)) {
        let mut post = Post::on(&file);
        if made == file { fs::write(made, "x") } else { fs::create_dir(made) }.unwrap();
        post.hear_until_due_in(0..50);
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_its_target_are_both_watched_and_a_loop_of_links_ends() {
    use std::os::unix::fs::symlink;
    let (here, there) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let (link, target) = (here.path().join("a.lua"), there.path().join("b.lua"));
    symlink(&target, &link).unwrap();
    let mut post = Post::on(&link);
    symlink(&link, &target).unwrap();
    post.hear_until_due_in(0..50);
    let mut post = Post::on(&link);
    fs::remove_file(&link).unwrap();
    post.hear_until_due_in(50..500);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_still_being_written_is_waited_for() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a.lua");
    fs::write(&path, "old").unwrap();
    let mut post = Post::on(&path);
    let mut file = fs::File::create(&path).unwrap();
    file.write_all(b"half").unwrap();
    post.hear_until_due_in(50..500);
    drop(file);
    post.hear_until_due_in(0..50);
}
