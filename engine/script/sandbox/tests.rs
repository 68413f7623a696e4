//! Tests of the sandbox, through Lua.
use super::*;
#[test]
fn smoke() {
    let text = "local t = {b=1,a=2,3,[{}]=4} for k,v in pairs(t) do print(k,v) end for k in next,t do print(k) end print(pcall(require,'nope')) print(require'paths', ('abc'):gsub('b','%0%0'), ('%s %p'):format({}, {})) local s={3,1,2} table.sort(s) print(table.concat(s,','), coroutine.wrap(function() coroutine.yield(1) end)())\nerror({})";
    let host = Host {
        print: Box::new(|l| println!("{l}")),
        random: Box::new(|| 1),
        reseed: Box::new(|_| ()),
        clock: Box::new(|| 0.0),
    };
    let sandbox =
        Sandbox::new(Rc::new(RefCell::new(Sources::inline("a.lua", text))), host).unwrap();
    assert_eq!(sandbox.run_level().unwrap_err().line(), Some(2));
}
