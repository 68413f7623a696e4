//! The bundled patterns, paths and option checks, and libraries in the usual Lua styles.

use crate::support::{Folder, fault, load, part, sim};

const MODULES: &str =
    "local patterns, paths, check = require 'patterns', require 'paths', require 'check'";

/// The numbers in a Lua list.
#[track_caller]
fn numbers(before: &str, list: &str) -> Vec<f64> {
    let state = sim(&format!("{MODULES} {before} kugi.state.list = {list}"), 0.0).state;
    state["list"].as_array().into_iter().flatten().map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_all_near(what: &str, actual: &[f64], expected: &[f64]) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9);
    assert!(is_near && actual.len() == expected.len(), "{what}: {actual:?} is not {expected:?}");
}

#[track_caller]
fn points(board: &str, call: &str) -> Vec<f64> {
    let gather = "do table.insert(all, p.x) table.insert(all, p.y) end";
    numbers(
        &format!("{board} local all = {{}} for _, p in ipairs(patterns.{call}) {gather}"),
        "all",
    )
}

#[test]
fn patterns_give_their_points() {
    let rise = 3_f64.sqrt();
    let cases: &[(&str, &[[f64; 2]])] = &[
        ("grid { columns = 2, rows = 2 }", &[[0., 0.], [1., 0.], [0., 1.], [1., 1.]]),
        ("grid { x = 5, y = 6, columns = 1, rows = 2, row_spacing = 3 }", &[[5., 6.], [5., 9.]]),
        ("grid { columns = 0, rows = 4 }", &[]),
        ("staggered { columns = 2, rows = 2, spacing = 2 }", &[[0., 0.], [2., 0.], [1., rise]]),
        ("triangle { x = 4, rows = 2, spacing = 2 }", &[[4., 0.], [3., -rise], [5., -rise]]),
        ("ring { x = 1, radius = 2, count = 4 }", &[[3., 0.], [1., 2.], [-1., 0.], [1., -2.]]),
        ("ring { count = 3, from = 270, to = 90 }", &[[0., -1.], [1., 0.], [0., 1.]]),
        ("ring { count = 2, from = 0, to = 360 }", &[[1., 0.], [-1., 0.]]),
        ("ring { count = 1, from = 90, to = 180 }", &[[0., 1.]]),
        (
            "line { from = { 0, 0 }, to = { x = 4, y = 2 }, count = 3 }",
            &[[0., 0.], [2., 1.], [4., 2.]],
        ),
        ("line { from = { 1, 1 }, to = { 1, 1 } }", &[[1., 1.]]),
        ("line { from = { 0, 0 }, to = { 0, 2.5 } }", &[[0., 0.], [0., 1.], [0., 2.]]),
        (
            "line { from = { 0, 0 }, to = { 0.3, 0 }, spacing = 0.1 }",
            &[[0., 0.], [0.1, 0.], [0.2, 0.], [0.3, 0.]],
        ),
        ("map { text = '\\n  é.o\\r\\n\\n   #\\n  ', y = 1 }", &[[0., 3.], [2., 3.], [1., 1.]]),
        ("map { text = ' ' }", &[]),
    ];
    for (call, expected) in cases {
        assert_all_near(call, &points("", call), expected.as_flattened());
    }
}

#[test]
fn a_map_tags_the_parts_that_it_places() {
    load(&format!(
        "{MODULES} for _, p in ipairs(patterns.map {{ text = 'oéo' }}) do kugi.peg(p) end
        assert(#kugi.parts 'o' == 2 and kugi.parts('é')[1].x == 1)"
    ));
}

#[test]
fn scattered_points_keep_their_gap_and_fill_their_area() {
    let all = points("", "scatter { x = -3, y = 2, width = 12, height = 8, gap = 0.8 }");
    let (all, _) = all.as_chunks::<2>();
    for (index, [x, y]) in all.iter().enumerate() {
        assert!((-3.0..=9.0).contains(x) && (2.0..=10.0).contains(y));
        assert!(all[..index].iter().all(|[u, v]| (x - u).hypot(y - v) >= 0.8));
    }
    // Discs dropped at random jam when they cover 55% of a plane, which would be 104 here.
    assert!(all.len() > 85, "{}", all.len());
    assert_eq!(points("", "scatter { width = 1e9, height = 1e9, count = 7 }").len(), 2 * 7);
    assert_eq!(points("", "scatter { width = 1, height = 1, gap = 2, count = 7 }").len(), 2);
}

#[test]
fn paths_give_their_offsets() {
    let square = "points = { { 0, 0 }, { 2, 0 }, { 2, 0 }, { 2, 2 }, { 0, 2 } }";
    let cases: &[(&str, &[f64])] = &[
        ("sway()(1)", &[1., 0.]),
        ("sway { dy = 3, period = 2 }(1.5)", &[0., -3.]),
        ("sway { dx = 2, dy = 4, phase = 30 }(0)", &[1., 2.]),
        ("circle { radius = 2, phase = 90 }(1)", &[-2., 0.]),
        ("circle { period = -8 }(2)", &[0., -1.]),
        (&format!("route {{ {square}, speed = 1 }}(3)"), &[2., 1.]),
        (&format!("route {{ {square} }}(7.5)"), &[0., 1.]),
        (&format!("route {{ {square}, phase = -90 }}(0)"), &[0., 2.]),
        ("turn { speed = -30, phase = 10 }(2)", &[0., 0., -50.]),
    ];
    for (call, expected) in cases {
        assert_all_near(call, &numbers("", &format!("{{ paths.{call} }}")), expected);
    }
    let level =
        format!("{MODULES} kugi.peg {{ name = 'p', x = 5, path = paths.sway {{ dx = 2 }} }}");
    assert_all_near("a swaying peg", &[part(&sim(&level, 1.0), "p").x], &[7.0]);
}

#[test]
fn defaults_scale_with_the_ball_and_given_values_do_not() {
    let board = "kugi.board { ball_radius = 2 }";
    assert_all_near("grid", &points(board, "grid { columns = 2, rows = 1 }"), &[0., 0., 10., 0.]);
    assert_all_near("ring", &points(board, "ring { count = 1, radius = 3 }"), &[3., 0.]);
    assert_all_near("circle", &numbers(board, "{ paths.circle {}(0) }"), &[10., 0.]);
}

#[test]
fn a_wrong_option_is_named_at_the_authors_line() {
    for (call, message) in [
        ("patterns.grid { colums = 3 }", "grid: no option 'colums'; did you mean 'columns'?"),
        ("paths.turn { rate = 3 }", "turn: no option 'rate'; the options are phase, speed"),
        ("paths.turn { 3 }", "turn: no option 1; the options are phase, speed"),
        ("paths.turn(3)", "turn: it takes a table of options, not 3"),
        ("patterns.grid { columns = 3 }", "grid: 'rows' is missing"),
        ("patterns.ring { count = 2.5 }", "ring: 'count' must be a whole number, not 2.5"),
        ("patterns.ring { count = -1 }", "ring: 'count' must be at least 0, not -1"),
        ("patterns.ring { count = 1, x = 0/0 }", "ring: 'x' must be a finite number, not NaN"),
        ("paths.sway { dx = '1' }", "sway: 'dx' must be a finite number, not '1'"),
        ("paths.sway { period = 0 }", "sway: 'period' must be a number over 0, not 0"),
        ("paths.circle { period = 0 }", "circle: 'period' must not be 0"),
        (
            "paths.route { points = { { 1, 1 } } }",
            "route: 'points' must hold two different points at least",
        ),
        (
            "paths.route { points = { 1, 1 } }",
            "route: 'points' must be a list in which each item is a point, such as { 1, 2 }",
        ),
        (
            "patterns.line { from = { 0, 0 }, to = { 1, 1 }, count = 2, spacing = 1 }",
            "line: give 'count' or 'spacing', not both",
        ),
        (
            "check('mod', {}, { size = { 'int' } })",
            "check: the rule for 'size' must start with a type, such as 'number'",
        ),
    ] {
        assert_eq!(fault(&format!("{MODULES}\n{call}"), 0.0), format!("test.lua:2: {message}"));
    }
}

#[test]
fn a_false_option_is_not_a_missing_one() {
    load(&format!(
        "{MODULES} local rules = {{ on = {{ 'boolean', default = true }} }}
        assert(check('mod', {{ on = false }}, rules).on == false and check('mod', nil, rules).on)"
    ));
}

#[test]
fn locate_sees_through_parents_and_orbits() {
    let setup = "local locate = require 'locate'
        local arm = kugi.box { x = 5, y = 5, angle = 90 }
        local hand = kugi.peg { parent = arm, x = 2, angle = 90, radius = 0.5 }
        local moon = kugi.shield { around = hand, distance = 3 }
        local rider = kugi.box { parent = kugi.ball { x = 1, y = 2 }, y = 1 }";
    assert_all_near("hand", &numbers(setup, "{ locate(hand) }"), &[5., 7., 180., 0.5]);
    assert_all_near("moon", &numbers(setup, "{ locate(moon) }")[..2], &[8., 7.]);
    assert_all_near("rider", &numbers(setup, "{ locate(rider) }"), &[1., 3., 0., 0.]);
}

const CLASS: &str = r#"
local Object = { _VERSION = "class 1.0" }
Object.__index = Object
function Object:extend(name)
  local class = { name = name, super = self, subclasses = setmetatable({}, { __mode = "k" }) }
  for key, value in pairs(self) do
    if key:find("^__") then class[key] = value end
  end
  class.__index = class
  return setmetatable(class, self)
end
function Object:__tostring() return ("instance of %s"):format(self.name) end
function Object:__call(...)
  local instance = setmetatable({}, self)
  if rawget(self, "new") then instance:new(...) end
  return instance
end
return Object
"#;

const TWEEN: &str = r#"
local pow, unpack = math.pow or function(a, b) return a ^ b end, unpack or table.unpack
local tween = { easing = {} }
for name, formula in pairs { quad = "p * p", sine = "1 - math.cos(p * math.pi / 2)" } do
  tween.easing[name] = assert((loadstring or load)("return function(p) return " .. formula .. " end"))()
end
function tween.new(seconds, subject, goal, easing)
  assert(type(subject) == "table" or type(subject) == "userdata")
  local start, clock = {}, 0
  for key in next, goal do start[key] = subject[key] end
  return coroutine.wrap(function(dt)
    while true do
      clock = math.min(clock + dt, seconds)
      local share = pow(tween.easing[easing](clock / seconds), 1)
      for key, to in pairs(goal) do subject[key] = start[key] + (to - start[key]) * share end
      dt = coroutine.yield(unpack { clock == seconds })
    end
  end)
end
return setmetatable(tween, { __call = function(_, ...) return tween.new(...) end })
"#;

const UTILITIES: &str = r#"
local path = (...):gsub("%.init$", "")
local M = require(path .. ".text")
function M.map(list, f, ...)
  local result = {}
  for index, value in ipairs(list) do result[index] = f(value, select(1, ...)) end
  return result
end
function M.time(f) local start = os.clock() f() return os.clock() - start end
_G.util = _G.util or M
return M
"#;

const TEXT: &str = r#"
local M, string = {}, require "string"
local _ENV = setmetatable(M, { __index = _G })
function trim(text) return string.match(text, "^%s*(.-)%s*$") end
return M
"#;

#[test]
fn libraries_in_the_usual_styles_load() {
    let folder = Folder::new();
    folder.write("lib/class.lua", CLASS);
    folder.write("scripts/tween.lua", TWEEN);
    folder.write("util/init.lua", UTILITIES);
    folder.write("util/text.lua", TEXT);
    folder.write(
        "level.lua",
        r#"local Object, tween = require "lib.class", require "tween"
        require "util"
        local Counter = Object:extend "Counter"
        function Counter:new(step) self.step = step end
        local counter = Counter(7)
        function Counter.on_hit() kugi.score(counter.step) end

        local peg = kugi.peg { name = "peg", x = 2, y = 5, behaviours = { counter } }
        local slide = tween(0.5, peg, { x = 8 }, "quad")
        kugi.on("tick", slide)
        kugi.ball { x = 8.1, y = 10 }
        kugi.state.words = table.concat(util.map({ " a ", tostring(counter) }, util.trim), "|")"#,
    );
    let report = folder.kugi(&["sim", "level.lua", "--seconds", "2", "--json"]).json();
    assert_eq!(report["state"]["words"], "a|instance of Counter");
    assert_eq!(report["parts"][0]["x"], 8.0);
    assert_eq!(report["score"], 7);
}

#[test]
fn the_pi_machine_counts_the_digits_of_pi() {
    for (digits, count) in [(1, 3), (2, 31), (3, 314), (4, 3141), (5, 31415)] {
        let set = format!("digits={digits}");
        let report = Folder::new().kugi(&["sim", "pi", "--set", &set, "--seconds", "12", "--json"]);
        assert_eq!(report.json()["state"]["result"], count);
    }
}
