//! No way of wrapping a loop, or of hiding it in C, outlasts the budget.

use super::*;

/// Runs `setup`, then `body` as line 2 on a small budget, which it must use up.
fn assert_stops(setup: &str, body: &str) {
    let rig =
        Rig::new(&format!("{setup}\nfunction run() {body} end\nfunction fine() return 7 end"));
    rig.output();
    rig.sandbox.refill(Budget::Tick);
    rig.sandbox.shared.meter.left.set(1_000_000);
    let fault = rig.call::<()>("run").expect_err(body);
    assert!(fault.message().contains("instructions in one tick"), "{body}: {fault}");
    assert_eq!(fault.line(), Some(2), "{body}");
    assert!(is_exhausted(&rig.sandbox.lua));
    assert!(rig.call::<i32>("fine").is_err());
    rig.sandbox.refill(Budget::Tick);
    assert_eq!(rig.call("fine"), Ok(7));
}

#[test]
fn loops_in_lua_are_stopped() {
    for body in [
        "SPIN",
        "::again:: goto again",
        "local function f() return f() end f()",
        "while true do pcall(function() SPIN end) end",
        "return pcall(pcall, function() SPIN end)",
        "while true do xpcall(function() SPIN end, function() SPIN end) end",
        "xpcall(error, function() SPIN end)",
        "while true do coroutine.resume(coroutine.create(function() SPIN end)) end",
        "while true do pcall(coroutine.wrap(function() while true do pcall(function() SPIN end) end end)) end",
        "local f = coroutine.wrap(function() while true do coroutine.yield() end end) while true do f() end",
        "local c <close> = setmetatable({}, { __close = function() SPIN end }) SPIN",
        "coroutine.wrap(function() local c <close> = setmetatable({}, { __close = function() SPIN end }) SPIN end)()",
        "return setmetatable({}, { __index = function() SPIN end }).x",
        "error(setmetatable({}, { __tostring = function() SPIN end }))",
        "while true do load(function() SPIN end) end",
        "load(math.random)",
        "load('while true do end')()",
        "table.sort({ 1, 2 }, function() SPIN end)",
        "string.gsub('a', '.', function() SPIN end)",
        "local t = {} setmetatable(t, { __call = t }) t()",
        "setmetatable({}, { __call = function(t) return t() end })()",
        "local t = {} setmetatable(t, t) t.__call = t table.unpack({}, 1, 2e5) pcall(t)",
        "local t = {} setmetatable(t, { __call = t, __unm = t }) return -t",
        "getmetatable('').__call = '' for _ in '' do end",
        "local t = type for _ = 1, 3000 do t = setmetatable({}, { __call = t }) end t()",
    ] {
        assert_stops("", &body.replace("SPIN", "while true do end"));
    }
}

#[test]
fn loops_in_c_are_stopped() {
    let setup = "local liar = setmetatable({}, { __len = function() return 1 << 60 end, __index = type }) \
                 local long = ('a'):rep(1e5)";
    for body in [
        "string.find(('a'):rep(40), ('a*'):rep(40) .. 'b')",
        "string.match(long, '.-.-.-b')",
        "for _ in long:gmatch('(.*)%1b') do end",
        "long:gsub('%bab', '')",
        "long:find(('a'):rep(5e4) .. 'b', 1, true)",
        "long:gsub('', ('%1'):rep(1e4))",
        "table.move({}, 1, 1 << 60, 2)",
        "table.insert(liar, 1, 0)",
        "table.remove(liar, 1)",
        "table.concat(liar)",
        "table.sort(liar)",
        "print(('\\n'):rep(1e5))",
    ] {
        assert_stops(setup, body);
    }
    assert_eq!(output("print(#string.rep('', 1 << 62), #string.rep('', 1 << 62, ''))"), "0\t0");
}

/// Each of these takes few instructions but much time, and would pass unless billed for its size.
#[test]
fn work_is_billed_by_its_size() {
    let setup = "local a, b = (' '):rep(1e5) .. 1, (' '):rep(1e5) .. 1 \
                 local tail, keyed, list, emptied = 'a' .. ('\\x80'):rep(1e5), { [a] = 1 }, {}, {} \
                 for i = 1, 1e5 do list[i], emptied[-i] = i, i end \
                 for i = 1, 1e5 do emptied[-i] = nil end \
                 local literal = load('return ... == \"' .. a .. '\"', '=literal')";
    for body in [
        "_ = a .. b",
        "_ = a == b",
        "_ = a < b",
        "_ = keyed[b]",
        "keyed[b] = 1",
        "literal(b)",
        "_ = a + 1",
        "tonumber(a)",
        "math.abs(a)",
        "rawequal(a, b)",
        "select(a, 1)",
        "a:upper()",
        "a:byte(1, -1)",
        "('%.1s'):format(a)",
        "string.packsize(a:sub(1, -2))",
        "pcall(string.unpack, 'z', a)",
        "utf8.len(a)",
        "utf8.offset(a, 1e6)",
        "utf8.codes('')(tail, 1)",
        "table.unpack(list)",
        "next(emptied)",
        "next(list, #list)",
    ] {
        assert_stops(setup, &format!("for _ = 1, 2000 do local _; {body} end"));
    }
    let pass =
        "(function(...) for _ = 1, 2000 do (function() end)(...) end end)(table.unpack(list))";
    assert_stops(setup, pass);
}

#[test]
fn honest_work_on_large_values_fits_a_tick() {
    let rig = Rig::new(
        "local text, n = ('word é '):rep(4e4), 0
         for i = 1, #text do if text:sub(i, i) == 'w' and text ~= '' then n = n + 1 end end
         for _ in text:gmatch('%a+') do n = n + 1 end
         for _ in utf8.codes(text) do n = n + 1 end
         local at = 1
         while at do at = text:find('é', at + 1, true) n = n + 1 end
         local set = {}
         for i = 1, 5e4 do set['k' .. i] = i end
         for k, v in next, set do rawset(set, k, v) n = n + (next(set) and 1) end
         while next(set) do set[next(set)] = nil n = n + 1 end
         print(n)",
    );
    rig.sandbox.refill(Budget::Tick);
    assert_eq!(rig.output(), "500001");
}

#[test]
fn calling_a_table_is_billed_like_calling_its_function() {
    let billed = |callee: &str| {
        let rig = Rig::new(&format!(
            "local function f() end local t = {callee} for _ = 1, 1e5 do t() end"
        ));
        rig.output();
        500e6 - rig.sandbox.shared.meter.left.get() as f64
    };
    let ratio = billed("setmetatable({}, { __call = f })") / billed("f");
    assert!((0.95..1.05).contains(&ratio), "{ratio}");
}

#[test]
fn a_coroutine_stopped_by_the_hook_never_closes() {
    let rig = Rig::new(
        "co = coroutine.create(function()
           local c <close> = setmetatable({}, { __close = function() while true do end end })
           while true do end
         end)
         function close() return coroutine.close(co) end",
    );
    rig.output();
    rig.sandbox.shared.meter.left.set(100_000);
    assert_eq!(rig.sandbox.resume::<()>(&rig.global("co"), ()).unwrap_err().line(), Some(3));
    rig.sandbox.refill(Budget::Tick);
    assert_eq!(rig.call("close"), Ok(false));
}

#[test]
fn native_work_can_be_charged() {
    let rig = Rig::new("\nwhile true do pcall(work) end");
    let work = rig.sandbox.lua.create_function(|lua, ()| charge(lua, 1 << 28)).unwrap();
    rig.sandbox.lua.globals().set("work", work).unwrap();
    assert!(rig.failure().starts_with("level.lua:2: over the limit of 500 million instructions"));
}

#[test]
fn memory_is_limited() {
    for bomb in [
        "local s = ('x'):rep(1 << 30)",
        "while true do pcall(string.rep, 'x', 1 << 30) end",
        "coroutine.wrap(function() local s = ('x'):rep(1 << 20) return s:rep(1500) end)()",
        "local s, t = ('x'):rep(1 << 24), {} for i = 1, 1e9 do t[i] = s .. i end",
    ] {
        let failure = Rig::new(&format!("\n{bomb}")).failure();
        assert_eq!(failure, "level.lua:2: over the limit of 1 GB of Lua memory", "{bomb}");
    }
}

#[test]
fn the_order_of_a_table_does_not_keep_its_cleared_keys() {
    let rig = Rig::new(
        "local name = ('long'):rep(20)
         t = { [key] = 1, [name .. 1] = 1, [name .. 2] = 2, [true] = 3 }
         for _ = 1, 2 do for _ in pairs(t) do end end
         t[key], t[name .. 1], key = nil
         function rest() return select(2, next(t)), select(2, next(t, name .. 2)) end",
    );
    let (lua, alive) = (&rig.sandbox.lua, Rc::new(()));
    lua.globals().set("key", lua.create_any_userdata(alive.clone()).unwrap()).unwrap();
    rig.output();
    (0..3).for_each(|_| lua.gc_collect().unwrap());
    assert_eq!(Rc::strong_count(&alive), 1);
    assert_eq!(rig.call("rest"), Ok((2, 3)));
}

#[test]
fn closing_frees_everything() {
    let rig = Rig::new("t = { tostring({}), coroutine.create(print) } for _ in pairs(_G) do end");
    rig.output();
    let shared = Rc::downgrade(&rig.sandbox.shared);
    drop(rig);
    assert!(shared.upgrade().is_none());
}

/// A level that has loaded, with `deep` at the end of a long chain of metatables.
fn impatient(level: &str) -> Rig {
    let rig = Rig::new(&format!(
        "deep = setmetatable({{}}, {{ __newindex = type }})
         local function long() return 1e7 end
         for _ = 1, 1900 do
           deep = setmetatable({{}}, {{ __index = deep, __newindex = deep, __len = long }})
         end
         {level}"
    ));
    rig.output();
    rig.sandbox.refill(Budget::Tick);
    rig.sandbox.shared.meter.watchdog.patience.set(std::time::Duration::from_millis(200));
    rig
}

#[test]
fn the_watchdog_adds_up_short_calls() {
    let rig = impatient("function run() for _ = 1, 100 do local _ = deep.x end end");
    let fault = std::iter::repeat_with(|| rig.call::<()>("run")).find_map(Result::err).unwrap();
    assert!(fault.message().contains("inside Lua itself"), "{fault}");
}

#[test]
fn the_watchdog_names_the_line_that_the_compiler_is_stuck_on() {
    let rig = Rig::new(&format!("\n\nreturn {}x", "x or ".repeat(1_000_000)));
    rig.sandbox.shared.meter.watchdog.patience.set(std::time::Duration::from_millis(200));
    assert!(rig.failure().starts_with("level.lua:3: over the limit of 4 s"));
}

#[test]
fn the_watchdog_stops_what_the_budget_cannot_see() {
    for body in [
        "while true do local _ = deep.x end",
        "table.move(deep, 1, 3e7, 2)",
        "table.insert(deep, 1, nil)",
        "table.remove(deep, 1)",
        "table.sort(deep)",
        "while true do table.unpack(deep, 1, 9e5) end",
        "string.gsub(('a'):rep(1e7), '.', deep)",
        "local t = {} for i = 1, 1e9 do t[1 + i * 2 ^ -52] = true end",
        // The first part leaves the compiler's arrays room enough never to grow again.
        "load(('a=1 '):rep(2 ^ 21 + 1) .. 'return ' .. ('x or '):rep(6e5) .. 'x')",
    ] {
        let rig = impatient(&format!("function run() {body} end\nfunction fine() return 7 end"));
        let fault = rig.call::<()>("run").expect_err(body);
        assert!(fault.message().contains("inside Lua itself"), "{body}: {fault}");
        rig.sandbox.refill(Budget::Tick);
        assert_eq!(rig.call("fine"), Ok(7));
    }
}
