//! Tests of the sandbox, through Lua.

mod determinism;
mod faults;
mod library;
mod limits;
mod patterns;

use std::cell::Cell;

use super::*;

/// A sandbox, and the lines that it has printed.
struct Rig {
    sandbox: Sandbox,
    printed: Rc<RefCell<Vec<String>>>,
}

impl Rig {
    fn new(level: &str) -> Self {
        Self::of(Sources::inline("level.lua", level))
    }

    fn of(sources: Sources) -> Self {
        let printed = Rc::new(RefCell::new(Vec::new()));
        let (lines, stream) = (printed.clone(), Rc::new(Cell::new(1u64)));
        let seed = stream.clone();
        let host = Host {
            print: Box::new(move |line| lines.borrow_mut().push(line.to_owned())),
            random: Box::new(move || {
                stream.set(stream.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
                stream.get()
            }),
            reseed: Box::new(move |n| seed.set(n)),
            clock: Box::new(|| 2.5),
        };
        Self { sandbox: Sandbox::new(Rc::new(RefCell::new(sources)), host).unwrap(), printed }
    }

    fn global<T: mlua::FromLua>(&self, name: &str) -> T {
        self.sandbox.lua.globals().get(name).unwrap()
    }

    fn call<R: FromLuaMulti>(&self, name: &str) -> Result<R, Fault> {
        try_call(&self.sandbox.lua, &self.global(name), ())
    }

    fn output(&self) -> String {
        self.sandbox.run_level().unwrap_or_else(|fault| panic!("{fault}"));
        self.printed.borrow().join("\n")
    }

    fn failure(&self) -> String {
        self.sandbox.run_level().unwrap_err().to_string()
    }
}

fn output(level: &str) -> String {
    Rig::new(level).output()
}

/// Sources in which the bundled script `paths` has this text.
fn with_bundled(level: &str, script: &str) -> Sources {
    let mut sources = Sources::inline("level.lua", level);
    let name = sources.bundled_module("paths").unwrap().name;
    sources.with_bytes(&name, script.as_bytes())
}

/// A level in a new folder, with other files beside it.
fn on_disk(files: &[(&str, &str)]) -> (tempfile::TempDir, Sources) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let sources = Sources::open(&folder.path().join(files[0].0));
    (folder, sources)
}
