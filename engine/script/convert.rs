//! Checks Lua values against fields, and turns the world's values back into Lua's.

use glam::DVec2;
use mlua::{IntoLua, Lua, Table, Value as LuaValue};

use super::handle::Handle;
use super::show::note_to_lua;
use super::{Bindings, sandbox};
use crate::fault::did_you_mean;
use crate::media::Role;
use crate::world::Thing;
use crate::world::schema::field::{Field, Initial, Key, Range, Type};
use crate::world::schema::value::{Paint, Spelling, VOICE_NAMES, Value, whole};

const LONGEST_TEXT: usize = 10_000;
const LONGEST_NAME: usize = 200;
/// What looking for a near name among a few hundred costs.
const HINT_COST: u64 = 20_000;
const MOST_POINTS: usize = 100_000;
const MOST_NAMES: usize = 32;
const CROP_NAMES: [&str; 4] = ["x", "y", "width", "height"];

/// A value as an error shows it.
pub(super) fn shown(value: &LuaValue) -> String {
    match value {
        LuaValue::Nil => "nil".into(),
        LuaValue::Boolean(switch) => switch.to_string(),
        LuaValue::Integer(integer) => integer.to_string(),
        LuaValue::Number(number) if number.is_nan() => "NaN".into(),
        LuaValue::Number(number) if *number != 0.0 && !(1e-5..1e15).contains(&number.abs()) => {
            format!("{number:e}")
        }
        LuaValue::Number(number) => number.to_string(),
        LuaValue::String(text) => {
            let bytes = text.as_bytes();
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(60)]);
            format!("\"{start}{}\"", if bytes.len() > 60 { "..." } else { "" })
        }
        LuaValue::UserData(_) => "a handle".into(),
        other => format!("a {}", other.type_name()),
    }
}

#[inline]
pub(super) fn number_of(value: &LuaValue) -> Option<f64> {
    match *value {
        LuaValue::Integer(integer) => Some(integer as f64),
        LuaValue::Number(number) => Some(number),
        _ => None,
    }
}

/// A number that is not in a table of fields, such as an argument. `name` is how errors call it.
pub(super) fn number(lua: &Lua, name: &str, value: &LuaValue, range: Range) -> mlua::Result<f64> {
    let checked = number_of(value).ok_or("a number").and_then(|number| range.check(number));
    checked
        .map_err(|must| sandbox::raise(lua, format!("{name} must be {must}, not {}", shown(value))))
}

/// A whole number is an integer, so that it shows without a decimal point.
pub(super) fn count_to_lua(count: f64) -> LuaValue {
    whole(count).map_or(LuaValue::Number(count), LuaValue::Integer)
}

pub(super) fn one_of(choices: &[&str]) -> String {
    let quoted: Vec<_> = choices.iter().map(|choice| format!("\"{choice}\"")).collect();
    format!("one of {}", quoted.join(", "))
}

/// Has both `x` and `y`, and `1` and `2`, so that it can be read either way.
fn point_to_lua(lua: &Lua, point: DVec2) -> mlua::Result<Table> {
    let table = lua.create_sequence_from([point.x, point.y])?;
    table.raw_set("x", point.x)?;
    table.raw_set("y", point.y)?;
    Ok(table)
}

/// A point that is read has each coordinate twice, and the listed one counts. Where only the named one
/// differs from the `old` points, that is the one that the author has changed.
pub(super) fn take_named_changes(new: &Table, old: &Value) -> mlua::Result<()> {
    let Value::Points(old) = old else { return Ok(()) };
    for (point, old) in new.sequence_values::<LuaValue>().zip(old.iter()) {
        let LuaValue::Table(point) = point? else { continue };
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let named = number_of(&point.raw_get(name)?).filter(|&named| named != old[axis]);
            if named.is_some() && number_of(&point.raw_get(axis + 1)?) == Some(old[axis]) {
                point.raw_set(axis + 1, named)?;
            }
        }
    }
    Ok(())
}

/// `missing` stands in for a coordinate that is left out, as long as the other is there.
fn point_of(value: &LuaValue, missing: Option<f64>) -> Option<DVec2> {
    let table = value.as_table()?;
    let coordinate = |index: i64, name: &str| {
        let (listed, named): (LuaValue, LuaValue) =
            (table.raw_get(index).ok()?, table.get(name).ok()?);
        Some([listed, named].into_iter().find(|value| !value.is_nil()))
    };
    // It stops at a failed `__index`, or one that comes back here would be tried twice at each depth.
    let [x, y] = [coordinate(1, "x")?, coordinate(2, "y")?];
    let check = |value: &Option<LuaValue>| {
        value.as_ref().map_or(missing, |value| Range::Any.check(number_of(value)?).ok())
    };
    let has_one_key = || sandbox::capacity(table) < 64 && sandbox::has_entries(table, 1);
    let sound = (x.is_some() && y.is_some()) || ((x.is_some() || y.is_some()) && has_one_key());
    Some(DVec2::new(check(&x)?, check(&y)?)).filter(|_| sound)
}

/// What a value should have been, and a hint to add.
struct Mismatch(String, String);

impl From<&str> for Mismatch {
    fn from(expected: &str) -> Self {
        Self(expected.to_owned(), String::new())
    }
}

impl Bindings {
    /// Checks a value against its field. What only a script can hold comes back as nil.
    #[inline]
    pub(super) fn check(
        &self,
        lua: &Lua,
        owner: &str,
        field: &Field,
        value: &LuaValue,
    ) -> mlua::Result<Value> {
        if field.initial == Initial::ReadOnly {
            return Err(sandbox::raise(lua, format!("{owner}: '{}' is read-only", field.name)));
        }
        if let (LuaValue::Table(table), Some(copies)) = (value, self.copies.get()) {
            copies.note_use(table);
        }
        let checked = match (field.ty, value) {
            (_, LuaValue::Nil) if field.initial == Initial::Nil => Ok(Value::Nil),
            (Type::Number(range), _) => number_of(value)
                .ok_or("a number")
                .and_then(|number| range.check(number))
                .map(Value::Number)
                .map_err(Mismatch::from),
            (Type::Sound, LuaValue::Table(_)) => Ok(Value::Note(self.note(lua, value)?.into())),
            (Type::Sound, LuaValue::String(name)) if name.as_bytes().contains(&b'.') => {
                Ok(Value::File(self.file(lua, name, Role::Sound)?))
            }
            (Type::File(role), LuaValue::String(name)) => {
                Ok(Value::File(self.file(lua, name, role)?))
            }
            (Type::Points(least), LuaValue::Table(table)) => {
                sandbox::charge(lua, 60 * table.raw_len().min(MOST_POINTS) as u64)?;
                points(table, least)
                    .map_err(|why| sandbox::raise(lua, format!("{owner}: '{}' {why}", field.name)))
                    .map(Ok)?
            }
            (Type::Site, LuaValue::Table(list)) if list.raw_get::<LuaValue>(1)?.is_table() => {
                let field = Field { ty: Type::Points(2), ..field.clone() };
                Ok(self.check(lua, owner, &field, value)?)
            }
            (Type::Names, LuaValue::Table(list)) => {
                sandbox::charge_traversal(lua, list)?;
                sandbox::charge(lua, 100 * list.raw_len().min(MOST_NAMES) as u64)?;
                names(list)
                    .ok_or("a list of up to 32 short names, as in { \"red\", \"blue\" }".into())
            }
            (Type::Text, LuaValue::String(text)) => {
                let bytes = text.as_bytes();
                sandbox::charge(lua, bytes.len().min(LONGEST_TEXT) as u64 / 4)?;
                check_text(field.key, &bytes)
            }
            (ty, _) => check_simple(ty, value),
        };
        checked.map_err(|Mismatch(expected, hint)| {
            if let Err(spent) = sandbox::charge(lua, HINT_COST) {
                return spent;
            }
            sandbox::raise(
                lua,
                format!("{owner}: '{}' must be {expected}, not {}{hint}", field.name, shown(value)),
            )
        })
    }

    #[inline]
    pub(super) fn to_lua(&self, lua: &Lua, value: &Value) -> mlua::Result<LuaValue> {
        match value {
            Value::Nil => Ok(LuaValue::Nil),
            Value::Bool(switch) => Ok(LuaValue::Boolean(*switch)),
            Value::Number(number) => Ok(LuaValue::Number(*number)),
            Value::Count(count) => Ok(count_to_lua(*count)),
            Value::Text(text) => (**text).into_lua(lua),
            Value::Paint(paint) => match paint.spelling.as_deref() {
                Some(Spelling::Text(text)) => (**text).into_lua(lua),
                Some(Spelling::Channels(channels)) => {
                    lua.create_sequence_from(channels.iter().copied())?.into_lua(lua)
                }
                None => paint.to_hex().into_lua(lua),
            },
            Value::Vector(point) => {
                lua.create_table_from([("x", point.x), ("y", point.y)])?.into_lua(lua)
            }
            Value::Place(point) => point_to_lua(lua, *point)?.into_lua(lua),
            Value::Names(names) => {
                lua.create_sequence_from(names.iter().map(|it| &**it))?.into_lua(lua)
            }
            Value::Points(points) => {
                sandbox::charge(lua, 40 * points.len() as u64)?;
                let list = lua.create_table_with_capacity(points.len(), 0)?;
                points.iter().try_for_each(|&point| list.raw_push(point_to_lua(lua, point)?))?;
                list.into_lua(lua)
            }
            Value::Note(note) => note_to_lua(lua, note)?.into_lua(lua),
            Value::File(file) => (**file.name()).into_lua(lua),
            Value::Crop(crop) => {
                let table = lua.create_sequence_from(**crop)?;
                CROP_NAMES
                    .iter()
                    .zip(**crop)
                    .try_for_each(|(name, it)| table.raw_set(*name, it))?;
                table.into_lua(lua)
            }
            Value::Thing(thing) => self.handle(lua, *thing)?.into_lua(lua),
        }
    }
}

/// Each thing keeps its own copy of its name and tag, outside Lua's memory, so those are short.
fn check_text(key: Key, bytes: &[u8]) -> Result<Value, Mismatch> {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_TEXT)]);
    match key {
        Key::Name | Key::Tag | Key::Group if text.len() > LONGEST_NAME => {
            Err("at most 200 bytes long".into())
        }
        _ if bytes.len() > LONGEST_TEXT => Err("at most 10,000 bytes long".into()),
        _ => Ok(Value::text(&text)),
    }
}

fn names(list: &Table) -> Option<Value> {
    let count =
        Some(list.raw_len()).filter(|&it| it <= MOST_NAMES && sandbox::has_entries(list, it))?;
    let name = |index: usize| {
        let name: LuaValue = list.raw_get(index).ok()?;
        let Value::Text(name) = check_text(Key::Group, &name.as_string()?.as_bytes()).ok()? else {
            return None;
        };
        Some(name)
    };
    (1..=count).map(name).collect::<Option<_>>().map(Value::Names)
}

fn check_simple(ty: Type, value: &LuaValue) -> Result<Value, Mismatch> {
    let number = number_of(value);
    match (ty, value) {
        (Type::Whole { least, most }, _) => match number {
            Some(number) if number.fract() == 0.0 && (least..=most).contains(&number) => {
                Ok(Value::Count(number))
            }
            _ if most < 1e9 => {
                Err(format!("a whole number from {least} to {most}").as_str().into())
            }
            _ => Err(format!("a whole number, {least} or more").as_str().into()),
        },
        (Type::Bool | Type::Sound | Type::Trail, &LuaValue::Boolean(switch)) => {
            Ok(Value::Bool(switch))
        }
        (Type::Bool, _) => Err("true or false".into()),
        (Type::Text, _) => Err("a string".into()),
        (Type::File(_), _) => Err("the name of a file".into()),
        (Type::Crop, _) => {
            crop(value).ok_or("{ x, y, width, height }, in pixels from the top left".into())
        }
        (Type::Choice(choices), _) => choice(choices, value),
        (Type::Sound, _) => choice(&VOICE_NAMES, value).map_err(|Mismatch(voices, hint)| {
            Mismatch(format!("true, false, a table, a sound file or {voices}"), hint)
        }),
        (Type::Color, _) => color(value).map(Value::Paint),
        (Type::Trail, _) => number
            .filter(|seconds| (0.0..=10.0).contains(seconds))
            .map(Value::Number)
            .ok_or("true, false or up to 10 seconds".into()),
        (Type::Points(_), _) => Err("a list of points, as in { { 0, 0 }, { 4, 1 } }".into()),
        (Type::Point | Type::Site, _) => point_of(value, None)
            .map(Value::Vector)
            .ok_or("a point of two finite numbers, as in { 4, 1 }".into()),
        (Type::Gravity, _) => {
            let downwards =
                number.and_then(|number| Range::Any.check(number).ok()).map(Value::Number);
            downwards
                .or_else(|| point_of(value, Some(0.0)).map(Value::Vector))
                .ok_or("a finite number or { x = ..., y = ... }".into())
        }
        (Type::Names, _) => Err("a list of names, as in { \"red\" }".into()),
        (Type::End, LuaValue::UserData(_)) => check_simple(Type::Handle, value),
        (Type::End, _) => point_of(value, None)
            .map(Value::Vector)
            .ok_or("a ball, a part or a point, as in { 4, 1 }".into()),
        (Type::Handle, _) => {
            match value.as_userdata().and_then(|data| data.borrow::<Handle>().ok()) {
                Some(handle) if handle.remains.is_some() => {
                    Err(Mismatch("a live part or ball".into(), " that has been removed".into()))
                }
                Some(handle) if handle.thing != Thing::Board => Ok(Value::Thing(handle.thing)),
                _ => Err("a part or ball".into()),
            }
        }
        (Type::Function(_), LuaValue::Function(_))
        | (Type::Table | Type::Behaviours | Type::Ball, LuaValue::Table(_))
        | (Type::Any, _) => Ok(Value::Nil),
        (Type::Function(_), _) => Err("a function".into()),
        (Type::Behaviours, _) => Err("a list of behaviours".into()),
        (Type::Table | Type::Ball, _) => Err("a table".into()),
        (Type::Number(_), _) => Err("a number".into()),
    }
}

fn crop(value: &LuaValue) -> Option<Value> {
    let (table, mut crop) = (value.as_table()?, [0.0; 4]);
    for (index, name) in CROP_NAMES.into_iter().enumerate() {
        let given = [table.raw_get(index + 1).ok()?, table.raw_get(name).ok()?];
        let range = if index < 2 { Range::NotNegative } else { Range::Positive };
        crop[index] = range.check(given.iter().find_map(number_of)?).ok()?;
    }
    Some(Value::Crop(crop.into()))
}

fn choice(choices: &[&str], value: &LuaValue) -> Result<Value, Mismatch> {
    let given = short_text(value).unwrap_or_default();
    let given = if given == "centre" { "center" } else { &given };
    if choices.contains(&given) {
        return Ok(Value::text(given));
    }
    Err(Mismatch(one_of(choices), did_you_mean(given, choices.iter().copied())))
}

/// A string that is short enough to be a name.
pub(super) fn short_text(value: &LuaValue) -> Option<String> {
    value.as_string().filter(|text| text.as_bytes().len() <= 80).map(|text| text.to_string_lossy())
}

fn color(value: &LuaValue) -> Result<Paint, Mismatch> {
    let parsed = match (value, short_text(value)) {
        (_, Some(text)) => Paint::parse(&text),
        (LuaValue::Table(table), _) => {
            let listed = table.raw_len() > 0;
            let channel = |(name, index): (&str, i64)| {
                if listed { table.raw_get(index) } else { table.raw_get(name) }.ok()
            };
            let given = ["r", "g", "b", "a", ""]
                .into_iter()
                .zip(1..)
                .filter_map(channel)
                .take_while(|value: &LuaValue| !value.is_nil());
            let channels: Option<Vec<_>> = given.map(|value| number_of(&value)).collect();
            channels
                .and_then(|channels| Paint::from_channels(&channels))
                .ok_or(" like that".to_owned())
        }
        _ => Err(String::new()),
    };
    parsed.map_err(|hint| {
        Mismatch(
            "a colour (\"#rrggbb\", a CSS name or function, or { r, g, b } from 0 to 1)".into(),
            hint,
        )
    })
}

/// The error completes a sentence that begins with the field's name.
fn points(table: &Table, least: usize) -> Result<Value, String> {
    let count = table.raw_len();
    if count > MOST_POINTS {
        return Err("is over the limit of 100,000 points".into());
    }
    let point = |index| {
        let point = table.raw_get(index).ok().and_then(|value| point_of(&value, None));
        point.ok_or_else(|| format!("must hold points of two finite numbers, as in {{ 4, 1 }}, but point {index} is not one"))
    };
    let points = (1..=count).map(point).collect::<Result<Vec<_>, _>>()?;
    let second = points.iter().find(|&&point| point != points[0]);
    let spans_area = |second: &DVec2| {
        points.iter().any(|&third| (*second - points[0]).perp_dot(third - points[0]) != 0.0)
    };
    match second {
        _ if count < least => Err(format!("must hold at least {least} points, not {count}")),
        None => Err("must not all be the same point".into()),
        Some(second) if least > 2 && !spans_area(second) => {
            Err("must not all lie on one line".into())
        }
        Some(_) => Ok(Value::Points(points.into())),
    }
}
