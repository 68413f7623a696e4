//! Nothing that a level can see depends on addresses, hash seeds or the collector.

use mlua::{UserData, UserDataMethods};

use super::*;

#[test]
fn keys_come_in_one_order() {
    let level = "local t = { 'a', 'b', [4] = 1, [0] = 1, [-2] = 1, [1.5] = 1, z = 1, ab = 1, a = 1,
                             [true] = 1, [false] = 1, [math.maxinteger] = 1, [-math.huge] = 1 }
                 for _, walk in ipairs { pairs, function(t) return next, t end, pairs } do
                   local keys = {}
                   for k in walk(t) do keys[#keys + 1] = tostring(k) end
                   print(table.concat(keys, ' '))
                 end";
    let order = "1 2 4 9223372036854775807 -inf -2 0 1.5 a ab z false true";
    assert_eq!(output(level), [order; 3].join("\n"));
}

struct Handle(i64);

impl UserData for Handle {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method("__order", |_, handle, ()| Ok(handle.0));
    }
}

#[test]
fn objects_come_in_order_of_creation_and_handles_of_id() {
    let rig = Rig::new(
        "t = {}
         local makers = { function() return {} end, function(i) return function() return i end end,
                          function() return coroutine.create(print) end, opaque,
                          function() return coroutine.wrap(print) end }
         for i = 101, 5000 do
           for _ = 1, i % 7 do local _ = { {} } end
           t[makers[i % #makers + 1](i)] = i
         end
         for i = 100, 1, -1 do t[handle(i)] = i end
         local n = 0
         for _, i in pairs(t) do n = n + 1 assert(i == n) end
         print(n)",
    );
    let lua = &rig.sandbox.lua;
    let handle = lua.create_function(|_, id| Ok(Handle(id))).unwrap();
    let opaque = lua.create_function(|lua, n: i64| lua.create_any_userdata(n)).unwrap();
    lua.globals().set("handle", handle).unwrap();
    lua.globals().set("opaque", opaque).unwrap();
    assert_eq!(rig.output(), "5000");
    let pairs = sorted_pairs(lua, &rig.global("t")).unwrap();
    assert!(pairs.iter().map(|(_, value)| value.as_i64().unwrap()).eq(1..=5000));
    assert!(sorted_pairs(lua, &lua.create_table().unwrap()).unwrap().is_empty());
}

/// Kept snapshots must never show: after any changes, a traversal is that of a fresh copy.
#[test]
fn traversals_follow_every_change() {
    let level = "
        local keys, t = { 1, 2, 3, 5, 'a', 'b', 'c', 'd', 'e' }, {}
        local function least(after)
          for i = after + 1, #keys do if rawget(t, keys[i]) then return i end end
        end
        for _ = 1, 30000 do
          local i, action = math.random(#keys), math.random(9)
          if action == 1 then t[keys[i]] = i
          elseif action == 2 then rawset(t, keys[i], i)
          elseif action == 3 then t[keys[i]] = nil
          elseif action == 4 then setmetatable({}, t)
          elseif action == 5 and i <= 3 then table.move({ i }, 1, 1, i, t)
          elseif action == 6 then assert(next(t) == keys[least(0)])
          elseif action == 7 then assert(next(t, keys[i]) == keys[least(i)])
          else
            local at = 0
            for _, v in pairs(t) do
              assert(v == least(at))
              at = v
              if math.random(8) == 1 then t[keys[math.random(#keys)]] = nil end
            end
            assert(not least(at))
          end
        end
        print 'same'";
    assert_eq!(output(level), "same");
}

#[test]
fn traversals_nest_and_respect_pairs() {
    let level = "local t, n = { a = 1, b = 2, c = 3 }, 0
                 for _ in next, t do for _ in next, t do for _ in pairs(t) do n = n + 1 end end end
                 local step = pairs(t)
                 print(n, step(t), step(t, 'b'), step({ 9 }))
                 for k, v in pairs(setmetatable({}, { __pairs = function() return ipairs { 'x' } end })) do print(k, v) end";
    assert_eq!(output(level), "27\ta\tc\t1\t9\n1\tx");
}

#[test]
fn kept_snapshots_go_with_their_tables() {
    let rig = Rig::new("for i = 1, 2e4 do local t = { a = i } for _ = 1, 3 do next(t) end end");
    rig.output();
    rig.sandbox.lua.gc_collect().unwrap();
    assert!(rig.sandbox.lua.used_memory() < 1 << 20);
}

#[test]
fn sorting_is_stable() {
    let level = "local t = {}
                 for i = 1, 3000 do t[i] = { key = math.random(9), at = i } end
                 table.sort(t, function(a, b) return a.key < b.key end)
                 for i = 2, #t do
                   local a, b = t[i - 1], t[i]
                   assert(a.key < b.key or a.key == b.key and a.at < b.at)
                 end
                 table.sort(t, function() return math.random() < 0.5 end)
                 local sum = 0
                 for _, v in ipairs(t) do sum = sum + v.at end
                 print(sum)";
    assert_eq!(output(level), "4501500");
}

#[test]
fn names_are_distinct_repeatable_and_unmoved_by_looking() {
    let level = "local a, b = {}, function() end
                 assert(tostring(a) == tostring(a) and tostring(a) ~= tostring({}))
                 assert(('%s'):format(b) == 'function: ' .. ('%p'):format(b))
                 print(a, b, print, _G, coroutine.running(), ('%p %5p'):format('text', 1))";
    let plain = output(level);
    assert!(plain.starts_with("table: 0x") && plain.ends_with("(null)"), "{plain}");
    assert_eq!(output(level), plain);
    assert_eq!(output(&format!("for _ = 1, 1e4 do tostring({{}}) end\n{level}")), plain);
}

#[test]
fn the_collector_cannot_be_seen() {
    let rig = Rig::new(
        "local late = {}
         early, later = setmetatable({ {} }, { __mode = 'v' }), setmetatable({ {} }, late)
         late.__mode = 'v'
         setmetatable({}, { __gc = function() print 'finalised' end })
         print(collectgarbage('count'), collectgarbage(), collectgarbage('step'))",
    );
    rig.output();
    rig.sandbox.lua.gc_collect().unwrap();
    assert_eq!(["early", "later"].map(|name| rig.global::<Table>(name).raw_len()), [1, 1]);
    assert_eq!(*rig.printed.borrow(), ["0.0\t0\ttrue"]);
}
