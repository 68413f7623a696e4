//! The editor loses nothing of the author's, whatever they leave half done.

use super::editing::BOARD;
use super::*;
use crate::live::Editing;
use crate::world::schema::value::Value;

fn last_refusal(bench: &mut Bench) -> String {
    bench.look().notices.pop().filter(|it| it.refusal).map(|it| it.text).unwrap_or_default()
}

#[test]
fn a_loop_goes_with_its_parts_only_if_it_does_nothing_else() {
    for (more, goes) in [
        ("local size = math.sqrt(i)", true),
        ("local p = kugi.peg { x = i, y = 3, on_hit = function() print(1) end } p.score = 2", true),
        ("kugi.after(i, function() kugi.ball { x = 8, y = 22 } end)", false),
        ("count = count + 1", false),
        ("seen[i] = true", false),
        ("table.insert(seen, i)", false),
    ] {
        let head = "local count, seen = 0, {}\n";
        let body = format!("for i = 1, 3 do\n  kugi.peg {{ x = 2 * i, y = 16 }}\n  {more}\nend\n");
        let mut bench = Bench::editing(&format!("{BOARD}{head}{body}"));
        let text = bench.send(Editing::SelectAll).send(Editing::Delete).saved();
        let removals = text.matches("remove = true").count();
        assert_eq!((text.contains(&body), removals), (!goes, if goes { 0 } else { 3 }), "{text}");
    }
}

#[test]
fn a_drawing_is_kept_by_a_save_and_a_typed_angle_turns_it_in_place() {
    let mut bench = Bench::editing(BOARD);
    bench.send(Editing::Tool(Some("wall".into()))).click([4.0, 8.0]).click([8.0, 8.0]);
    assert!(bench.saved().contains("{ { 4, 8 }, { 8, 8 } }"));
    let text = bench.set("angle", Value::Number(90.0)).saved();
    assert!(text.contains("{ { 6, 6 }, { 6, 10 } }"), "{text}");
    bench.click([1.0, 1.0]).click([2.0, 1.0]).ask(Request::Editor(false));
    assert!(bench.saved().contains("{ { 1, 1 }, { 2, 1 } }"));
}

#[test]
fn edits_that_would_not_hold_are_told_of() {
    let twins = "kugi.mirror({ x = 8 }, function()\n  kugi.peg { x = 5, y = 3 }\nend)\n";
    let mut bench = Bench::editing(twins);
    bench.click([11.0, 3.0]).set("name", Value::text("right"));
    assert!(last_refusal(&mut bench).contains("a twin has no name"));
    bench.place("peg", &[[5.0, 3.0]]);
    assert!(last_refusal(&mut bench).contains("there already"));

    let mut bench =
        Bench::editing("for i = 1, 3 do kugi.peg { x = 4 * math.random(), y = i } end\n");
    bench.send(Editing::SelectAll).send(Editing::Nudge(DVec2::X)).ask(Request::Save);
    assert!(last_refusal(&mut bench).contains("keep their edits only with --seed"));
}
