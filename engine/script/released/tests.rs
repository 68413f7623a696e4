//! New names, tried by treating some old ones as new.

use std::rc::Rc;

use super::*;
use crate::machine::{Machine, Setup};
use crate::rules::Rules;
use crate::sources::Sources;

fn load(level: &str) -> Result<Machine, String> {
    TAKEN_AS_NEW.set("shield thickness emit burst");
    Machine::build(Sources::inline("a.lua", level), Setup::default(), Rc::new(|_| {}))
        .map_err(|rejected| rejected.fault.to_string())
}

#[test]
fn every_released_name_is_still_there() {
    let mut level = String::new();
    for name in FUNCTIONS.split(' ').chain(KINDS.iter().map(|(kind, _)| *kind)) {
        level += &format!("assert(kugi.{name}, '{name}')\n");
    }
    level += "local needs = { wall = 'points', polygon = 'points', shield = 'around' }
        local given = { points = { { 0, 0 }, { 1, 0 }, { 0, 1 } } }
        local function make(kind)
          given.around = kind == 'shield' and kugi.peg {}
          return kugi[kind](needs[kind] and { [needs[kind]] = given[needs[kind]] } or {})
        end local it, _\n";
    for (index, (kind, own)) in KINDS.iter().enumerate() {
        level += &format!("it = make('{kind}')\n");
        let of_parts = if index < 2 { OF_HANDLES } else { OF_PARTS };
        for name in [own, OF_HANDLES, of_parts].into_iter().flat_map(|names| names.split(' ')) {
            level += &format!("_ = it.{name}\n");
        }
    }
    load(&level).unwrap();
}

#[test]
fn an_authors_kind_wins_over_a_new_one() {
    load(
        "kugi.define { kind = 'shield', base = 'box', fields = { armour = 3 } }
         assert(kugi.define { kind = 'big', base = 'shield' } {}.armour == 3)",
    )
    .unwrap();
    let why = load("kugi.define { kind = 'peg', base = 'box' }").err().unwrap();
    assert!(why.contains("'kind' must be a short new name"), "{why}");
}

#[test]
fn an_authors_field_wins_over_a_new_field_or_method() {
    let machine = load(
        "local ring = kugi.define { kind = 'ring', base = 'arc', fields = { thickness = 5 } }
         local it = ring { name = 'it', x = 8, y = 8, thickness = 6 }
         it.thickness = -it.thickness
         assert(it.thickness == -6)
         assert(kugi.define { kind = 'wider', base = ring, fields = { thickness = 7 } } {}.thickness == 7)
         assert(kugi.define { kind = 'gun', base = 'emitter', fields = { emit = 'red' } } {}.emit == 'red')",
    )
    .unwrap();
    let it = machine.world().find(&"it".into()).unwrap();
    assert_eq!(
        machine.world().get(it, crate::world::schema::field::Key::Thickness).number(),
        Some(0.0)
    );
    let mut shown = machine.script().describe(it);
    shown.retain(|(name, _)| name == "thickness");
    assert_eq!(shown, [("thickness".into(), "-6".into())]);
    let mut hidden: Vec<_> =
        machine.script().hidden_names().iter().map(ToString::to_string).collect();
    hidden.retain(|warning| warning.starts_with("a.lua"));
    assert_eq!(hidden.len(), 2);
    assert!(hidden[0].starts_with("a.lua:1: ") && hidden[0].contains("'defaults'"), "{hidden:?}");
}

#[test]
fn defaults_set_only_what_the_base_has() {
    let machine = load(
        "kugi.board { ball_radius = 0.4 }
         local ring = kugi.define { kind = 'ring', base = 'arc', scaled = { 'radius' },
           defaults = { thickness = 0.5, radius = 3, colour = '#ff0000' }, fields = { thickness = 'thick' } }
         local it = ring { name = 'it' }
         assert(it.radius == 6 and it.thickness == 'thick' and it.color == '#ff0000')",
    )
    .unwrap();
    let it = machine.world().find(&"it".into()).unwrap();
    assert_eq!(
        machine.world().get(it, crate::world::schema::field::Key::Thickness).number(),
        Some(0.5)
    );
    for (defaults, expected) in [
        ("radios = 1", "a.lua:1: peg has no field 'radios'; did you mean 'radius'?"),
        ("radius = 'big'", "'radius' must be"),
        ("radius = 1 }, fields = { radius = 2", "'radius' is in both 'fields' and 'defaults'"),
        ("remove = 1", "peg has no field 'remove'"),
    ] {
        let level =
            format!("kugi.define {{ kind = 'k', base = 'peg', defaults = {{ {defaults} }} }}");
        let why = load(&level).err().unwrap();
        assert!(why.contains(expected), "{why}");
    }
}

#[test]
fn a_name_near_a_new_one_reads_as_nil_and_is_put_right_when_called() {
    load("kugi.bursts = kugi.bursts or print").unwrap();
    assert_eq!(
        load("kugi.bursts {}").err().unwrap(),
        "a.lua:1: attempt to call a nil value (field 'bursts'); did you mean 'burst'?"
    );
    assert!(load("local _ = kugi.pegs").err().unwrap().ends_with("did you mean 'peg'?"));
}

#[test]
fn an_old_recording_sees_no_new_name() {
    TAKEN_AS_NEW.set("shield thickness emit burst");
    let level = "assert(kugi.shield == nil and kugi.burst == nil)
        assert(not pcall(kugi.arc, { thickness = 1 }))
        assert(not pcall(function() return kugi.emitter {}.emit end))";
    let stubs = ["bumper", "booster", "flipper"].map(|part| format!("(bundled)/parts/{part}.lua"));
    let sources = stubs.iter().fold(Sources::inline("a.lua", level), |sources, name| {
        sources.with_bytes(name, b"return print")
    });
    let setup = Setup { rules: Rules::Format2, ..Setup::default() };
    Machine::build(sources, setup, Rc::new(|_| {})).map_err(|rejected| rejected.fault).unwrap();
}
