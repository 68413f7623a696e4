//! What levels can reach, and that it behaves as Lua's own library does.

use super::*;

#[test]
fn only_the_allowed_names_exist() {
    let level = "for _, t in ipairs { _G, os, debug, package } do
                   local names = {}
                   for name in pairs(t) do names[#names + 1] = name end
                   print(table.concat(names, ' '))
                 end
                 print(string.dump, ('').dump, load('\\27Lua', 'x', 'b'), load('\\27Lua'))";
    let expected = "_G _VERSION assert collectgarbage coroutine debug error getmetatable ipairs load \
        math next os package pairs pcall print rawequal rawget rawlen rawset require select \
        setmetatable string table tonumber tostring type utf8 warn xpcall\n\
        clock difftime time\ntraceback\nconfig loaded path preload\n\
        nil\tnil\tnil\tnil\tattempt to load a binary chunk (mode is 't')";
    assert_eq!(output(level), expected);
}

fn assert_answers_as_lua_does(body: &str) {
    let show = "local function show(...)
                  local t = table.pack(...)
                  for i = 1, t.n do t[i] = type(t[i]) == 'table' and table.concat(t[i], ',') or tostring(t[i]) end
                  return table.concat(t, ' ')
                end";
    let chunk = format!("{show} return show((function() {body} end)())");
    let expected: String = Lua::new().load(&chunk).set_name("@level.lua").eval().unwrap();
    assert_eq!(output(&format!("print((function() {chunk} end)())")), expected, "{body}");
}

#[test]
fn replaced_functions_answer_as_lua_does() {
    for body in [
        "local t = { 1, 2 } table.insert(t, 3) table.insert(t, 1, 0) table.insert(t, 5, 9) return t",
        "return (pcall(table.insert, {}, 3, 1)), (pcall(table.insert, {})), (pcall(table.remove, { 1 }, 3))",
        "local t = { 1, 2, 3 } return table.remove(t, 4), table.remove(t, 1), table.remove(t), t",
        "return table.remove({}), table.remove({ [0] = 5 }, 0), table.move({ 1, 2, 3 }, 1, 2, 2)",
        "return table.concat({ 1, 2, 3 }, '-', 2), table.concat({}, 'x'), table.concat({ 1, 2 }, '', 1, 1)",
        "return table.concat({ 1.5, 'a' }, 7), (pcall(table.concat, { {} })), (pcall(table.concat, {}, {}))",
        "return select('#', table.unpack({}, 1, 3)), table.unpack({ 1, 2, 3 }, 2), table.unpack({ 4 })",
        "return (pcall(table.unpack, {}, 1, 1e7)), (pcall(table.unpack, {}, math.mininteger, math.maxinteger)), (pcall(table.unpack)), table.unpack('', 1, 0)",
        "local t = setmetatable({}, {}) for i = 1, 2000 do t[i] = i end table.move(t, 1, 2000, 3) table.move(t, 5, 1900, 2) return t, table.move(t, 1, 1500, 1, {})",
        "return (pcall(table.move, setmetatable({}, {}), 1, 2000, math.maxinteger))",
        "local t = { 'b', 'a', 'c' } table.sort(t) return t, (pcall(table.sort, { 1, 'a' }))",
        "return ('%5s|%-5.2s|%%|%d|%q|%s'):format(1, 'abc', 3, 'a\\n', nil), (pcall(string.format, '%s'))",
        "return ('ab'):rep(3, '-'), ('a'):rep(-1), '10' + 1, select(-1, 1, 2), select('#')",
        "return string.unpack('zi2', string.pack('zi2', 'ab', 7))",
        "local n = 0 for _, c in utf8.codes('aé€') do n = n + c end return n, utf8.len('aé'), utf8.offset('aé€', -1), utf8.codepoint('é')",
        "return math.log(8, 2), math.log(1000, 10), math.atan(0, -1), math.sin(0), math.exp(0), math.pow(2, 3)",
        "return pcall(function(...) return ... end, 1, nil, 3)",
        "return xpcall(function(a) error({ a }) end, function(e) return e[1] + 1 end, 4)",
        "local f = coroutine.wrap(function() return pcall(function() error(coroutine.yield(1), 0) end) end) return f(), f('x')",
        "local co = coroutine.create(function(a) return a + coroutine.yield(a) end) coroutine.resume(co, 1) return show(coroutine.resume(co, 2)), coroutine.resume(co)",
        "return coroutine.resume(coroutine.running())",
        "local n = 0 local co = coroutine.create(function() local c <close> = setmetatable({}, { __close = function() n = 1 end }) coroutine.yield() end) coroutine.resume(co) return coroutine.close(co), n, coroutine.status(co)",
        "local co = coroutine.create(error) coroutine.resume(co, 'x') return coroutine.close(co)",
        "return pcall(coroutine.wrap(function() local c <close> = setmetatable({}, { __close = function() error(2) end }) error(1) end))",
        "return load('return x', 'chunk', 't', { x = 4 })(), load('x =', '=name')",
        "local parts = { '1', 'return ' } return load(function() return table.remove(parts) end)()",
        "return (pcall(setmetatable, setmetatable({}, { __metatable = 1 }), {})), rawset({}, 1, 2)",
    ] {
        assert_answers_as_lua_does(body);
    }
}

#[test]
fn tables_are_called_as_in_lua() {
    let pass = "function(_, ...) return select('#', ...), ... end";
    for body in [
        "return setmetatable({}, { __call = PASS })(1, nil, 3, nil)",
        "local m = {} local t = setmetatable({}, m) m.__call = PASS return t(1, nil), t(2, nil)",
        "local m = { __call = error } local t = setmetatable({}, m) m.__call = PASS return t(1)",
        "local t = PASS for _ = 1, 300 do t = setmetatable({}, { __call = t }) end return (t(1))",
        "getmetatable('').__call = string.rep return ('ab')(2), ('c')(3)",
        "local t = setmetatable({}, { __call = PASS }) return -setmetatable({}, { __unm = t }), pcall(t, 1)",
        "local m = {} local t = setmetatable({}, m) function m:__call(n) return n > 0 and 1 + t(n - 1) or 0 end return t(2e4)",
        "local t = setmetatable({}, { __call = function(t, n) if n > 0 then return t(n - 1) end return n end }) return t(5e5)",
        "local m = {} local t = setmetatable({}, m) function m:__call(n) return coroutine.yield(n) end local f = coroutine.wrap(function() return t(t(1)), 4 end) return f(), f(2), f(3)",
        "local t = setmetatable({}, { __call = function() error('x', 2) end }) return pcall(function()\nt() end)",
        "local t = setmetatable({}, {}) return select(2, pcall(t)), pcall(function()\nreturn t() end)",
        "x = { y = setmetatable({}, { __name = 'Thing' }) } return pcall(function() x:y() end)",
        "local t = setmetatable({}, { __call = 5 }) return pcall(function() t() end)",
        "local t = setmetatable({}, { __call = setmetatable({}, {}) }) return pcall(function() t() end)",
        "local m = { __call = PASS } local t = setmetatable({}, m) t() m.__call = nil return pcall(function() t() end)",
        "return pcall(setmetatable({}, setmetatable({}, { __index = { __call = PASS } })))",
        "local m = {} setmetatable({}, m) local first = next(m) m.a = 1 for k in pairs(m) do first = first or k end return first, next(m, 'a')",
        "return getmetatable(1), getmetatable(setmetatable({}, { __metatable = 2 })), (pcall(getmetatable))",
    ] {
        assert_answers_as_lua_does(&body.replace("PASS", pass));
    }
}

#[test]
fn the_host_supplies_time_chance_and_print() {
    let level = "math.randomseed(5) local a = math.random()
                 math.randomseed(5) math.randomseed() assert(a == math.random() and a < 1)
                 local seen = {}
                 for _ = 1, 200 do seen[math.random(-1, 1) + 2] = 1 end
                 assert(#seen == 3 and not seen[0] and not pcall(math.random, 2, 1))
                 print(os.clock(), os.time(), math.type(math.random(0)), 'a\\nb\\27')";
    assert_eq!(output(level), "2.5\t2\tinteger\ta\nb\\u{1b}");
}

#[test]
fn modules_load_once_and_know_their_name() {
    let (_folder, sources) = on_disk(&[
        (
            "level.lua",
            "print(require 'named', require 'named', require 'quiet', require 'string' == string)
             package.loaded.named = nil
             package.preload.made = function(name) return name .. '!' end
             print(require 'named', require 'made', (pcall(require, 'bad')), (pcall(require, 'bad')), tries)",
        ),
        ("named.lua", "loads = (loads or 0) + 1 return ... .. loads"),
        ("quiet.lua", ""),
        ("bad.lua", "tries = (tries or 0) + 1 error('no')"),
    ]);
    assert_eq!(
        Rig::of(sources).output(),
        "named1\tnamed1\ttrue\ttrue\nnamed2\tmade!\tfalse\tfalse\t2"
    );
}

#[test]
fn faults_in_modules_name_the_module() {
    for (module, message) in [
        ("\nrequire 'a'", "circular require: module 'a' is still loading"),
        ("\nerror({})", "error raised with a table value instead of a message"),
        ("\nx = = 1", "unexpected symbol near '='"),
        ("\nrequire '../x'", "'../x' is not a module name"),
        ("\nreturn require 'path'", "module 'path' not found in"),
    ] {
        let files = [("level.lua", "require 'a'"), ("a.lua", "require 'b'"), ("b.lua", module)];
        let (_folder, sources) = on_disk(&files);
        let failure = Rig::of(sources).failure();
        assert!(failure.contains(&format!("b.lua:2: {message}")), "{failure}");
    }
}

#[test]
fn bundled_scripts_are_shadowed_only_for_the_user() {
    let require_paths =
        |rig: &Rig| rig.sandbox.lua.load("return (require 'paths')").eval::<mlua::Value>().unwrap();
    let (_folder, sources) = on_disk(&[("level.lua", ""), ("paths.lua", "return 'mine'")]);
    let rig = Rig::of(sources);
    assert!(require_paths(&rig).is_string());
    assert!(super::super::require_bundled(&rig.sandbox.lua, "paths").unwrap().is_table());
    let rig = Rig::new("");
    let first = super::super::require_bundled(&rig.sandbox.lua, "paths").unwrap();
    assert_eq!(require_paths(&rig), first);
}
