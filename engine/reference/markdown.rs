//! Fills the marked stretches of the reference with tables. The prose between them is left alone.

use super::catalogue::{
    EVENTS, FUNCTIONS, Function, HIT_FIELDS, Kind, METHODS, OPTIONS, SHARED, VALUES, kinds,
};
use crate::script::tables::DEFINE_FIELDS;
use crate::sources::bundled_scripts;
use crate::world::schema::field::{Field, Initial, Range, Type};
use crate::world::schema::kinds::Native;
use crate::world::{KEYS, KEYS_IN_WORDS};

const OPEN: &str = "<!-- generated: ";
const CLOSE: &str = "<!-- end -->";

pub(super) fn filled(page: &str) -> String {
    let mut stretches = page.split(OPEN);
    let mut filled = stretches.next().unwrap().to_owned();
    for stretch in stretches {
        let (name, rest) = stretch.split_once(" -->").unwrap();
        let prose = rest.split_once(CLOSE).unwrap().1;
        filled += &format!("{OPEN}{name} -->\n\n{}\n{CLOSE}{prose}", section(name));
    }
    filled
}

fn section(name: &str) -> String {
    let constructors = |wanted: fn(&Kind) -> bool| {
        kinds().iter().filter(|kind| wanted(kind)).map(constructor).collect::<Vec<_>>().join("\n")
    };
    match name {
        "handle" => fields(SHARED[0].1),
        "part" => fields(SHARED[1].1),
        "body" => fields(SHARED[2].1),
        "joint" => fields(SHARED[3].1),
        "joints" => constructors(|kind| kind.native.is_joint()),
        "board and ball" => constructors(|kind| !(kind.native.is_part() || kind.native.is_joint())),
        "native parts" => constructors(|kind| kind.native.is_part() && !kind.is_scripted()),
        "scripted parts" => constructors(Kind::is_scripted),
        "methods" => table(
            ["Method", "Returns", "Meaning"],
            METHODS.iter().map(|(class, it)| function(&format!("{}:", class.to_lowercase()), it)),
        ),
        "functions" => {
            let values =
                VALUES.map(|(name, _, doc)| [format!("`kugi.{name}`"), String::new(), doc.into()]);
            let rows = FUNCTIONS.iter().map(|it| function("kugi.", it)).chain(values);
            let options =
                OPTIONS.iter().filter(|(name, _)| *name != "define").map(|(name, options)| {
                    let more = if *name == "predict" {
                        "It also takes the fields of a ball.\n\n"
                    } else {
                        ""
                    };
                    format!("\n### kugi.{name}\n\n{more}{}", fields(options))
                });
            let keys = format!(
                "\nA key is {}, as a string. The workshop [keeps some letters and Space](workshop.md#play-mode) for itself.\n",
                KEYS_IN_WORDS.replace("\"", "`")
            );
            table(["Name", "Returns", "Meaning"], rows) + &keys + &options.collect::<String>()
        }
        "define" => fields(DEFINE_FIELDS),
        "hit" => {
            table(["Field", "Meaning"], HIT_FIELDS.iter().map(|it| [code(&it.name), it.doc.into()]))
        }
        "events" => table(
            ["Event", "Listener gets", "When"],
            EVENTS.into_iter().map(|(event, params, when)| {
                [choices(&[event]), code(&names(params)), when.into()]
            }),
        ),
        "behaviours" => {
            table(["Module", "Options", "Does"], bundled_scripts().filter_map(behaviour))
        }
        module => module_functions(module),
    }
}

fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let row = |cells: [String; N]| {
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    format!(
        "{}{}|\n{}",
        row(head.map(String::from)),
        "|---".repeat(N),
        rows.map(row).collect::<String>()
    )
}

fn code(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("`{text}`") }
}

fn choices(names: &[&str]) -> String {
    names.iter().map(|name| format!("`\"{name}\"`")).collect::<Vec<_>>().join(", ")
}

/// The parameters of a LuaCATS signature, without their types.
fn names(params: &str) -> String {
    let names = params.split(", ").filter_map(|param| param.split_once(": "));
    let shown = |(name, _): (&str, &str)| {
        name.strip_suffix('?').map_or(name.into(), |it| format!("[{it}]"))
    };
    names.map(shown).collect::<Vec<_>>().join(", ")
}

fn function(owner: &str, function: &Function) -> [String; 3] {
    let call = match function.params {
        table if table.starts_with("fields") => format!("`{owner}{} {{ ... }}`", function.name),
        params => format!("`{owner}{}({})`", function.name, names(params)),
    };
    let results: Vec<_> = function.returns.iter().filter_map(|it| it.rsplit(' ').next()).collect();
    [call, results.join(", "), function.doc.into()]
}

fn constructor(kind: &Kind) -> String {
    let rest = match kind.native {
        Native::Pocket => {
            "It has the fields of a sensor. `on_enter` is called before the ball goes.\n".into()
        }
        _ => fields(&kind.own),
    };
    format!("### kugi.{}\n\n{}\n\n{rest}", kind.name, kind.doc)
}

fn fields(fields: &[Field]) -> String {
    let row =
        |field: &Field| [code(&field.name), type_of(field.ty), default_of(field), field.doc.into()];
    table(["Field", "Type", "Default", "Meaning"], fields.iter().map(row))
}

pub(super) fn default_of(field: &Field) -> String {
    match field.initial {
        Initial::Nil => String::new(),
        Initial::Required => "required".into(),
        Initial::ReadOnly => "read only".into(),
        Initial::Number(number) => number.to_string(),
        Initial::Scaled(number) => format!("{number} †"),
        Initial::Bool(switch) => switch.to_string(),
        Initial::Text(text) => choices(&[text]),
        Initial::Color(rgb) => format!("`\"#{rgb:06x}\"`"),
        Initial::Derived(words) => words.into(),
    }
}

fn type_of(ty: Type) -> String {
    match ty {
        Type::Number(Range::Any) => "number",
        Type::Number(Range::Positive) => "number > 0",
        Type::Number(Range::NotNegative) => "number ≥ 0",
        Type::Number(Range::Share) => "0 to 1",
        Type::Whole { least, most } if most < 1e9 => return format!("integer, {least} to {most}"),
        Type::Whole { least, .. } => return format!("integer ≥ {least}"),
        Type::Bool => "boolean",
        Type::Text => "string",
        Type::File(_) => "file name",
        Type::Crop => "x, y, width, height",
        Type::Choice(names) if names == KEYS => "key",
        Type::Choice(names) => return choices(names),
        Type::Color => "colour",
        Type::Points(least) => return format!("{least} or more points"),
        Type::Point => "point",
        Type::Site => "point or points",
        Type::Gravity => "number or point",
        Type::Handle => "part or ball",
        Type::End => "part, ball or point",
        Type::Names => "list of strings",
        Type::Sound => "boolean, voice, file name or table",
        Type::Trail => "boolean or number",
        Type::Function(signature) => {
            return format!("`function({})`", names(signature.split(['(', ')']).nth(1).unwrap()));
        }
        Type::Table | Type::Ball => "table",
        Type::Behaviours => "list",
        Type::Any => "any",
    }
    .into()
}

/// The name and comment of each `@field` of a class in a script.
fn annotated<'a>(script: &'a str, class: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let head = format!("---@class {class}");
    let lines =
        script.lines().skip_while(move |line| line.split(':').next() != Some(&head)).skip(1);
    lines.map_while(|line| line.strip_prefix("---@field ")).map(|field| {
        let mut words = field.splitn(3, ' ');
        (words.next().unwrap(), words.nth(1).unwrap_or_default())
    })
}

fn options_class(annotations: &str) -> &str {
    let line = annotations.lines().rfind(|line| line.starts_with("---@param options")).unwrap();
    line.split([' ', '|']).nth(2).unwrap()
}

fn behaviour((path, script): (&str, &str)) -> Option<[String; 3]> {
    let name = path.strip_prefix("behaviours/")?.strip_suffix(".lua")?;
    let options =
        annotated(script, options_class(script)).map(|(name, _)| name.trim_end_matches('?'));
    Some([code(name), code(&options.collect::<Vec<_>>().join(", ")), summary(script)])
}

fn summary(block: &str) -> String {
    block.lines().map_while(|line| line.strip_prefix("--- ")).collect::<Vec<_>>().join(" ")
}

/// From the module's own annotations.
fn module_functions(module: &str) -> String {
    let script = bundled_scripts().find(|(path, _)| *path == format!("{module}.lua")).unwrap().1;
    let script = script.replace("\r\n", "\n");
    let described = script.split("\n\n").filter_map(|block| {
        let (notes, body) = block.split_once(&format!("\nfunction {module}."))?;
        let rows = annotated(&script, options_class(notes)).map(|(name, doc)| {
            match name.strip_suffix('?') {
                Some(name) => [code(name), doc.into()],
                None => [code(name), format!("{doc} Required.")],
            }
        });
        let name = body.split('(').next()?;
        Some(format!(
            "### {module}.{name}\n\n{}\n\n{}",
            summary(notes),
            table(["Option", "Meaning"], rows)
        ))
    });
    described.collect::<Vec<_>>().join("\n")
}
