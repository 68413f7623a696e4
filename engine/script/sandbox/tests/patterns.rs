//! The budgeted matcher against Lua's own, on random patterns.

use super::*;

const CASES: &str = r#"
    local state = 1
    local function draw(n)
      state = state * 6364136223846793005 + 1442695040888963407
      return (state >> 33) % n + 1
    end
    local function some(pieces, most)
      local picked = {}
      for i = 1, draw(most) - 1 do picked[i] = pieces[draw(#pieces)] end
      return table.concat(picked)
    end
    local items = { "a", "a", "b", ".", ".", "%a", "%d", "%S", "%s", "%p", "%W", "%z", "%.", "%", "*", "+",
      "-", "?", "(", ")", "()", "(.)", "(a*)", "[", "]", "[^", "[a-c]", "[]a]", "[%d-]", "^", "$", "%b()",
      "%baa", "%b", "%f[%w]", "%f[^a]", "%f", "%1", "%2", "%0", "\0", "\xe9" }
    local letters = { "a", "a", "a", "b", "B", "1", " ", "(", ")", "]", "-", ".", "%", "^", "\0", "\v", "\xe9" }
    local replacements = { "", "x", "%0%1", "%2", "%%", "%", "%a", 7, { a = "A", b = false, [1] = 1, B = {} },
      function(a, b) return b or a ~= "a" and a end }
    local function all(text, pattern, from)
      local found = {}
      for a, b in string.gmatch(text, pattern, from) do found[#found + 1] = a .. "," .. (b or "") end
      return table.concat(found, ";")
    end
    local lines = {}
    local function note(case, ok, ...)
      local t = table.pack(...)
      for i = 1, t.n do t[i] = tostring(t[i]) end
      if not ok then t[1] = t[1]:gsub("^cases:%d+: ", "") end
      lines[#lines + 1] = ("%q"):format(case .. " gives " .. table.concat(t, " "))
    end
    for _ = 1, 20000 do
      local text, pattern, from = some(letters, 10), some(items, 6), draw(9) - 4
      local case = ("%s in %s from %d"):format(pattern, text, from)
      note("find " .. case, pcall(string.find, text, pattern, from, draw(5) == 1))
      note("match " .. case, pcall(string.match, text, pattern, from))
      note("gmatch " .. case, pcall(all, text, pattern, from))
      note("gsub " .. case, pcall(string.gsub, text, pattern, replacements[draw(#replacements)], from > 0 and from or nil))
    end
    note("deep", pcall(string.find, ("a"):rep(300), ("a?"):rep(300)))
    note("captures", pcall(string.find, "", ("()"):rep(33)))
    return lines
"#;

#[test]
fn the_matcher_agrees_with_lua() {
    let run = |lua: &Lua| {
        let lines: Table = lua.load(CASES).set_name("=cases").eval().unwrap();
        let lines = lines.sequence_values::<mlua::LuaString>();
        lines.map(|line| line.unwrap().as_bytes().escape_ascii().to_string()).collect::<Vec<_>>()
    };
    let (ours, theirs) = (run(&Rig::new("").sandbox.lua), run(&Lua::new()));
    assert_eq!(ours.len(), 80_002);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(ours, theirs);
    }
}
