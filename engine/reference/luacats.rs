//! Writes the LuaCATS file, from which lua-language-server completes and checks levels.

use super::catalogue::{
    EVENTS, FUNCTIONS, Function, HIT_FIELDS, Kind, METHODS, OPTIONS, SHARED, VALUES, kinds,
};
use super::markdown::default_of;
use crate::script::tables::DEFINE_FIELDS;
use crate::world::KEYS;
use crate::world::schema::field::{Field, Initial, Type};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::VOICE_NAMES;

const HEAD: &str = r##"---@meta
--- Kugi's Lua API, for lua-language-server. It is generated, by `KUGI_UPDATE=1 cargo test --lib reference`.

--- `"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, a CSS name, or `{ r, g, b [, a] }` from 0 to 1.
---@alias kugi.Color string|number[]

--- A place. Kugi also takes `{ x, y }`, and the points that it returns read either way.
---@alias kugi.Point { x: number, y: number }

--- The constructor of a kind that `kugi.define` made.
---@alias kugi.Constructor fun(fields: kugi.PartFields|table): any

--- What `kugi.chain` makes. Both lists start at its `from` end.
---@class kugi.Chain
---@field links kugi.Wall[]
---@field hinges kugi.Hinge[]
---@field remove fun(self: kugi.Chain) Removes every link, and the hinges with them.

--- A timer or a task.
---@class kugi.Timer
---@field cancel fun(self: kugi.Timer) Stops it. Doing so again does nothing.
"##;

pub(super) fn file() -> String {
    let kinds = kinds();
    let parts = kinds.iter().filter(|kind| kind.native.is_part()).map(|kind| class_of(kind.name));
    let mut blocks = vec![
        HEAD.to_owned(),
        format!("---@alias kugi.Key {}\n", choices(KEYS.iter().copied())),
        format!("---@alias kugi.Voice {}\n", choices(VOICE_NAMES)),
        format!("---@alias kugi.Event {}\n", choices(EVENTS.map(|event| event.0))),
        format!("---@alias kugi.AnyPart {}\n", parts.collect::<Vec<_>>().join("|")),
        class("One impact.", "kugi.Hit", HIT_FIELDS.iter().map(given)),
        class(
            "Callbacks that any part can take on.",
            "kugi.Behaviour",
            DEFINE_FIELDS.iter().filter(|field| field.name.starts_with("on_")).map(given),
        ),
    ];
    for ((name, fields), base) in
        SHARED.into_iter().zip([None, Some("kugi.Handle"), Some("kugi.Part"), Some("kugi.Handle")])
    {
        // Each kind declares the callbacks itself, so that `self` has its type.
        let plain = fields.iter().filter(|field| !takes_self(field));
        let [handle, table] = heads(name, base);
        blocks.push(
            class(&format!("Any {name}."), &handle, fields.iter().map(held)) + &methods(name),
        );
        blocks.push(class(
            &format!("What any {name} can be given."),
            &table,
            plain.filter(writable).map(given),
        ));
    }
    blocks.extend(kinds.iter().flat_map(classes_of));
    for (name, fields) in OPTIONS {
        let base = if name == "predict" { ": kugi.BallFields" } else { "" };
        let head = format!("{}Fields{base}", class_of(name));
        blocks.push(class(&format!("What `kugi.{name}` takes."), &head, fields.iter().map(given)));
    }
    let values = VALUES.into_iter().map(|(name, ty, doc)| format!("{name} {ty} {doc}"));
    blocks.push(class("The engine.", "kugi", values) + "kugi = {}\n");
    blocks.extend(kinds.iter().map(constructor));
    blocks.extend(FUNCTIONS.iter().map(|it| function("kugi.", it)));
    blocks.join("\n")
}

fn class_of(name: &str) -> String {
    format!("kugi.{}{}", name[..1].to_uppercase(), &name[1..])
}

/// The `@class` lines of a handle and of its constructor's table.
fn heads(name: &str, base: Option<&str>) -> [String; 2] {
    ["", "Fields"].map(|suffix| {
        let base = base.map(|base| format!(": {base}{suffix}")).unwrap_or_default();
        format!("{}{suffix}{base}", class_of(name))
    })
}

fn class(doc: &str, head: &str, fields: impl Iterator<Item = String>) -> String {
    let fields: String = fields.map(|field| format!("---@field {field}\n")).collect();
    format!("--- {doc}\n---@class {head}\n{fields}")
}

fn takes_self(field: &Field) -> bool {
    matches!(field.ty, Type::Function(signature) if signature.starts_with("fun(self"))
}

fn writable(field: &&Field) -> bool {
    field.initial != Initial::ReadOnly
}

fn classes_of(kind: &Kind) -> [String; 2] {
    let class_name = class_of(kind.name);
    let base = match kind.native {
        native if native.can_be_body() => "kugi.Body",
        native if native.is_part() => "kugi.Part",
        native if native.is_joint() => "kugi.Joint",
        _ => "kugi.Handle",
    };
    let is_own = |field: &&Field| {
        let mut own = kind.own.iter().chain(kind.native.own_fields());
        takes_self(field) || own.any(|own| own.name == field.name)
    };
    let with_self = |line: String| {
        let selves = ["(self: kugi.Part", "(self: kugi.Sensor"].into_iter();
        selves.fold(line, |line, old| line.replace(old, &format!("(self: {class_name}")))
    };
    let fields = || kind.fields().filter(is_own);
    let [mut handle, table] = heads(kind.name, Some(base));
    if kind.is_scripted() || kind.native == Native::Pocket {
        let base = if kind.is_scripted() { kind.native } else { Native::Sensor };
        handle = format!("{class_name}: {}", class_of(base.name()));
    }
    let takes = format!("What `kugi.{}` takes.", kind.name);
    [
        class(kind.doc, &handle, fields().map(held).map(with_self)) + &methods(kind.name),
        class(&takes, &table, fields().filter(writable).map(given).map(with_self)),
    ]
}

fn methods(name: &str) -> String {
    let own = METHODS.iter().filter(|(class, _)| class.eq_ignore_ascii_case(name));
    let bodies: String =
        own.map(|(class, it)| format!("\n{}", function(&format!("{class}:"), it))).collect();
    if bodies.is_empty() {
        bodies
    } else {
        format!("local {} = {{}}\n{bodies}", &class_of(name)[5..])
    }
}

fn constructor(kind: &Kind) -> String {
    let (name, class, is_board) = (kind.name, class_of(kind.name), kind.native == Native::Board);
    let (optional, more) =
        if is_board { ("?", " With no fields, it returns the board.") } else { ("", "") };
    format!(
        "--- {}{more}\n---@param fields{optional} {class}Fields\n---@return {class}\nfunction kugi.{name}(fields) end\n",
        kind.doc
    )
}

fn function(owner: &str, function: &Function) -> String {
    let Function { name, doc, .. } = function;
    if *name == "on" {
        let form = |(event, params, when): (&str, &str, &str)| {
            format!(
                "--- {doc} {when}\n---@param event \"{event}\"\n---@param listener fun({params})\nfunction kugi.on(event, listener) end\n"
            )
        };
        return EVENTS.map(form).join("\n");
    }
    let params = function.params().map(|(name, ty)| format!("---@param {name} {ty}\n"));
    let returns = function.returns.iter().map(|result| format!("---@return {result}\n"));
    let names: Vec<_> = function.params().map(|(name, _)| name.trim_end_matches('?')).collect();
    let notes: String = params.chain(returns).collect();
    format!("--- {doc}\n{notes}function {owner}{name}({}) end\n", names.join(", "))
}

/// A field as a handle has it.
fn held(field: &Field) -> String {
    let note = if field.initial == Initial::ReadOnly { " Read only." } else { "" };
    line(field, field.initial == Initial::Nil, note)
}

/// A field as a constructor takes it.
fn given(field: &Field) -> String {
    let note = match field.initial {
        Initial::Nil | Initial::Required => String::new(),
        _ => {
            format!(" Default: {}.", default_of(field).replace(" †", ", scaled with `ball_radius`"))
        }
    };
    line(field, field.initial != Initial::Required, &note)
}

fn line(field: &Field, optional: bool, note: &str) -> String {
    format!(
        "{}{} {} # {}{note}",
        field.name,
        if optional { "?" } else { "" },
        type_of(field),
        field.doc
    )
}

fn choices<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join("|")
}

fn type_of(field: &Field) -> String {
    match field.ty {
        Type::Number(_) => "number",
        Type::Whole { .. } => "integer",
        Type::Bool => "boolean",
        // What a label is given as a number reads back as a string.
        Type::Text if field.name == "text" => "string|number",
        Type::Text | Type::File(_) => "string",
        Type::Crop => "number[]|{ x: number, y: number, width: number, height: number }",
        Type::Choice(names) if names == KEYS => "kugi.Key|false",
        Type::Choice(names) => return choices(names.iter().copied()),
        Type::Color => "kugi.Color",
        Type::Points(_) => "(kugi.Point|number[])[]",
        Type::Point => "kugi.Point|number[]",
        Type::Site => "kugi.Point|number[]|(kugi.Point|number[])[]",
        Type::Gravity => "number|{ x: number?, y: number? }|number[]",
        Type::Handle => "kugi.Part|kugi.Ball",
        Type::End => "kugi.Part|kugi.Ball|kugi.Point|number[]",
        Type::Names => "string[]",
        Type::Sound => "boolean|kugi.Voice|string|kugi.SoundFields",
        Type::Trail => "boolean|number",
        Type::Function(signature) => return format!("({signature})"),
        Type::Table => "table",
        Type::Behaviours => "kugi.Behaviour[]",
        Type::Ball => "kugi.BallFields",
        Type::Any => "any",
    }
    .into()
}
