//! Generates the LuaCATS file and the tables of the reference, and fails when they are stale.
//!
//! To regenerate both: `KUGI_UPDATE=1 cargo test --lib reference`.

mod catalogue;
mod luacats;
mod markdown;

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use crate::machine::{Machine, Setup};
use crate::script::SCRIPTED_PARTS;
use crate::script::tables::{Method, SIGNALS};
use crate::sources::Sources;
use crate::world::Thing;
use crate::world::schema::field::{Initial, Type};
use crate::world::schema::kinds::Native;
use catalogue::{EVENTS, FUNCTIONS, METHODS, VALUES, kinds};

fn keep_fresh(file: &str, generate: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let old = std::fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
    let new = generate(&old);
    if new != old && std::env::var_os("KUGI_UPDATE").is_some() {
        std::fs::write(path, new).unwrap();
    } else {
        assert!(new == old, "{file} is stale: run KUGI_UPDATE=1 cargo test --lib reference");
    }
}

fn load(level: &str) -> Machine {
    let built = Machine::build(Sources::inline("a.lua", level), Setup::default(), Rc::new(|_| {}));
    built.unwrap_or_else(|rejected| panic!("{}", rejected.fault))
}

#[test]
fn the_luacats_file_is_fresh() {
    keep_fresh("scripts/types/kugi.lua", |_| luacats::file());
}

#[test]
fn the_manual_is_fresh() {
    keep_fresh("docs/reference.md", markdown::filled);
}

#[test]
fn every_name_is_documented() {
    let report = load("for name in pairs(kugi) do kugi.state[name] = true end").report().unwrap();
    let real: BTreeSet<_> = report.state.as_object().unwrap().keys().map(String::as_str).collect();
    let documented = (kinds().into_iter().map(|kind| kind.name))
        .chain(FUNCTIONS.iter().map(|function| function.name))
        .chain(VALUES.iter().map(|value| value.0));
    assert_eq!(real, documented.collect());

    assert!(EVENTS.iter().map(|event| event.0).eq(SIGNALS));
    let methods = Native::ALL.iter().flat_map(|&(native, ..)| Method::of(native).map(Method::name));
    let documented = METHODS.iter().map(|(_, method)| method.name);
    assert_eq!(methods.collect::<BTreeSet<_>>(), documented.collect());
}

#[test]
fn scripted_parts_have_the_documented_fields_and_defaults() {
    for kind in kinds().iter().filter(|kind| SCRIPTED_PARTS.contains(&kind.name)) {
        let machine = load(&format!("kugi.{} {{}}", kind.name));
        let slot = machine.world().parts().next().unwrap().0;
        let real = machine.script().describe(Thing::Part(slot));
        for (name, _) in &real {
            assert!(kind.fields().any(|field| field.name == *name), "{}.{name}", kind.name);
        }
        for field in &kind.own {
            let value = real.iter().find(|(name, _)| field.name == *name).map(|(_, value)| value);
            if !matches!(
                (&field.initial, field.ty),
                (Initial::Derived(_), _) | (_, Type::Points(_))
            ) {
                let documented = markdown::default_of(field).replace(['`', '"', '†', ' '], "");
                assert_eq!(value, Some(&documented), "{}.{}", kind.name, field.name);
            }
        }
    }
}
