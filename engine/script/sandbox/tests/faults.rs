//! Every error ends as `file:line: message`, at the user's own line.

use super::*;

#[test]
fn errors_get_their_line() {
    for (line, message) in [
        ("error('x')", "x"),
        ("error('x', 0)", "x"),
        ("error(42)", "42"),
        ("error()", "error raised with a nil value instead of a message"),
        ("error({})", "error raised with a table value instead of a message"),
        ("error(setmetatable({}, { __tostring = function() return 'mine' end }))", "mine"),
        ("assert(false)", "assertion failed!"),
        ("local t; t.x = 1", "attempt to index a nil value (local 't')"),
        ("string.rep()", "bad argument #1 to 'rep' (string expected, got no value)"),
        ("for _ in pairs(nil) do end", "bad argument #1 to 'pairs' (table expected, got nil)"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("setmetatable({}, { __call = function(t) return 1 + t() end })()", "stack overflow"),
        ("local t = setmetatable({}, {}) return t()", "attempt to call a table value (local 't')"),
        ("local function f() ('a'):gsub('.', f) end f()", "C stack overflow"),
        ("coroutine.wrap(function() error('x') end)()", "x"),
        ("coroutine.yield()", "attempt to yield from outside a coroutine"),
        ("error(select(2, xpcall(error, debug.traceback, 'x')), 0)", "x"),
        ("load('error(\"x\")', '@other.lua')()", "other.lua:1: x"),
        ("x = = 1", "unexpected symbol near '='"),
        ("x = “a”", "unexpected curly quote “ (U+201C); use a straight \""),
        ("x = \"a”", "unexpected curly quote ” (U+201D); use a straight \""),
        ("x = '—' .. −1", "unexpected Unicode minus sign − (U+2212); use -"),
        ("x\u{a0}= 1", "unexpected non-breaking space (U+00A0); use a plain space"),
    ] {
        assert_eq!(Rig::new(&format!("\n{line}\n")).failure(), format!("level.lua:2: {message}"));
    }
    let blames_caller = "local function f() error('x', 2) end\nf()";
    assert_eq!(Rig::new(blames_caller).failure(), "level.lua:2: x");
    assert!(Rig::new(&format!("x = {}", "(".repeat(500))).failure().contains("nested too deeply"));
}

#[test]
fn bundled_lines_are_passed_over() {
    for (body, message) in [
        ("error('x')", "x"),
        ("error('x', 2)", "x"),
        ("return #5", "attempt to get length of a number value"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("coroutine.wrap(function() native() end)()", "from Rust"),
    ] {
        let script = format!("return function() {body} end");
        let rig = Rig::of(with_bundled("local f = require 'paths'\n\nf()", &script));
        add_native(&rig);
        assert_eq!(rig.failure(), format!("level.lua:3: {message}"));
    }
}

fn add_native(rig: &Rig) {
    let lua = &rig.sandbox.lua;
    let native = lua.create_function(|lua, ()| Err::<(), _>(raise(lua, "from Rust"))).unwrap();
    let typed = lua.create_function(|_, _: f64| Ok(())).unwrap();
    let back = lua.create_function(|lua, f: Function| call::<()>(lua, &f, ())).unwrap();
    let plain = lua.create_function(|_, f: Function| f.call::<()>(())).unwrap();
    for (name, f) in [("native", native), ("typed", typed), ("back", back), ("plain", plain)] {
        lua.globals().set(name, f).unwrap();
    }
}

#[test]
fn errors_from_rust_are_caught_as_strings() {
    let rig = Rig::new(
        "print(select(2, pcall(native)) .. '')
         xpcall(native, function(e) print(e .. '') end)
         print(select(2, coroutine.resume(coroutine.create(function() native() end))) .. '')",
    );
    add_native(&rig);
    assert_eq!(rig.output(), [1, 2, 3].map(|n| format!("level.lua:{n}: from Rust")).join("\n"));
}

#[test]
fn errors_keep_their_line_through_rust() {
    for (level, start) in [
        ("\ntyped({})", "level.lua:2: bad argument #1"),
        ("back(function()\nerror({}) end)", "level.lua:2: error raised with a table"),
        ("plain(function()\nerror({}) end)", "level.lua:2: error raised with a table"),
        ("plain(function()\nerror('x', 0) end)", "level.lua:2: x"),
        ("local function f()\nback(f) end f()", "level.lua:2: C stack overflow"),
    ] {
        let rig = Rig::new(level);
        add_native(&rig);
        let failure = rig.failure();
        assert!(failure.starts_with(start) && !failure.contains('\n'), "{level}: {failure}");
    }
}

#[test]
fn a_panic_in_a_binding_cannot_be_caught() {
    let rig = Rig::new("\npcall(broken) print('on')");
    let broken = rig.sandbox.lua.create_function(|_, ()| -> mlua::Result<()> { panic!("test") });
    rig.sandbox.lua.globals().set("broken", broken.unwrap()).unwrap();
    assert_eq!(rig.failure(), "level.lua:2: a bug in Kugi");
}

#[test]
fn long_paths_are_shown_in_full() {
    let name = format!("{}/ä level.lua", "földer/".repeat(20));
    for level in
        ["\nerror('x')", "\nx = = 1", "local _, e = pcall(function()\nerror('x') end)\nerror(e, 0)"]
    {
        let fault = Rig::of(Sources::inline(&name, level)).sandbox.run_level().unwrap_err();
        assert_eq!((fault.file(), fault.line()), (&*name, Some(2)));
        assert!(!fault.message().contains("level.lua"), "{fault}");
    }
}

#[test]
fn coroutines_are_resumed_from_rust() {
    let rig = Rig::new("function f(n)\nn = coroutine.yield(n + 1)\nerror(n, 0) end");
    rig.output();
    let thread = rig.sandbox.lua.create_thread(rig.global("f")).unwrap();
    assert_eq!(rig.sandbox.resume(&thread, 1), Ok(2));
    let failure = |word| rig.sandbox.resume::<()>(&thread, word).unwrap_err().to_string();
    assert_eq!(failure("x"), "level.lua:3: x");
    assert_eq!(failure("y"), "level.lua: cannot resume dead coroutine");
}
