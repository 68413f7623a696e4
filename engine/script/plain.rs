//! Plain data as a tree, as it appears in reports.

use std::ffi::c_void;

use mlua::{Lua, Table, Value};
use serde_json::Value as Json;

use super::sandbox;

const DEEPEST: usize = 64;
/// Values, and sixteens of bytes of text, in all that one reader reads.
pub(super) const LARGEST: usize = 4_000_000;
pub(super) const TOO_LARGE: &str = "is over the limit of 4,000,000 keys and values";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Plain {
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Vec<u8>),
    /// In order of key: integers first.
    Table(Vec<(Plain, Plain)>),
}

impl Default for Plain {
    fn default() -> Self {
        Self::Table(Vec::new())
    }
}

/// Copies tables without running any Lua. Functions, handles and cycles are left out.
#[derive(Default)]
pub(super) struct Reader {
    size: usize,
    open: Vec<*const c_void>,
}

impl Reader {
    /// One that gives up after a few lines' worth.
    pub fn brief() -> Self {
        Self { size: LARGEST - 100, open: Vec::new() }
    }

    /// The error completes a sentence that begins with the table's name.
    pub fn read(&mut self, table: &Table) -> Result<Plain, &'static str> {
        if self.open.len() >= DEEPEST {
            return Err("is over the limit of 64 tables deep");
        }
        self.size += sandbox::capacity(table) as usize / 32;
        if self.size > LARGEST {
            return Err(TOO_LARGE);
        }
        self.open.push(table.to_pointer());
        let (mut entries, mut problem) = (Vec::new(), "could not be read");
        let walked = sandbox::for_each(table, |key, value| {
            let key = if key.is_table() { Ok(None) } else { self.value(&key) };
            match key.and_then(|key| Ok(key.zip(self.value(&value)?))) {
                Ok(entry) => entries.extend(entry),
                Err(why) => {
                    problem = why;
                    return Err(mlua::Error::StackError);
                }
            }
            Ok(())
        });
        self.open.pop();
        walked.map_err(|_| problem)?;
        entries.sort_by(|(a, _), (b, _)| a.order(b));
        Ok(Plain::Table(entries))
    }

    fn value(&mut self, value: &Value) -> Result<Option<Plain>, &'static str> {
        self.size += 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 16);
        if self.size > LARGEST {
            return Err(TOO_LARGE);
        }
        match value {
            Value::Table(it) if !self.open.contains(&it.to_pointer()) => self.read(it).map(Some),
            _ => Ok(Plain::scalar(value)),
        }
    }
}

impl Plain {
    pub(super) fn scalar(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Boolean(switch) => Self::Bool(*switch),
            Value::Integer(integer) => Self::Integer(*integer),
            Value::Number(number) => Self::Float(*number),
            Value::String(text) => Self::Text(text.as_bytes().to_vec()),
            _ => return None,
        })
    }

    /// An entry of a table.
    pub(super) fn get(&self, key: &Self) -> Option<&Self> {
        let Self::Table(entries) = self else { return None };
        entries.binary_search_by(|(other, _)| other.order(key)).ok().map(|place| &entries[place].1)
    }

    pub(super) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rank = |key: &Self| match key {
            Self::Integer(_) => 0,
            Self::Float(_) => 1,
            Self::Text(_) => 2,
            Self::Bool(switch) => 3 + u8::from(*switch),
            Self::Table(_) => 5,
        };
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            _ => rank(self).cmp(&rank(other)),
        }
    }

    pub(super) fn to_lua(&self, lua: &Lua) -> mlua::Result<Value> {
        Ok(match self {
            Self::Bool(switch) => Value::Boolean(*switch),
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Float(number) => Value::Number(*number),
            Self::Text(text) => Value::String(lua.create_string(text)?),
            Self::Table(entries) => {
                let table = lua.create_table()?;
                for (key, value) in entries {
                    table.raw_set(key.to_lua(lua)?, value.to_lua(lua)?)?;
                }
                Value::Table(table)
            }
        })
    }

    /// A list becomes an array, any other table an object, and NaN and infinities null.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool(switch) => Json::Bool(*switch),
            Self::Integer(integer) => Json::from(*integer),
            Self::Float(number) => Json::from(*number),
            Self::Text(text) => Json::from(String::from_utf8_lossy(text)),
            Self::Table(entries) => {
                let is_list =
                    entries.iter().zip(1..).all(|((key, _), index)| *key == Self::Integer(index));
                if is_list && !entries.is_empty() {
                    entries.iter().map(|(_, value)| value.to_json()).collect()
                } else {
                    self.to_json_object()
                }
            }
        }
    }

    /// As an object, even if it is a list.
    pub fn to_json_object(&self) -> Json {
        let name = |key: &Self| match key.to_json() {
            Json::String(text) => text,
            other => other.to_string(),
        };
        let entries = if let Self::Table(entries) = self { entries.as_slice() } else { &[] };
        Json::Object(entries.iter().map(|(key, value)| (name(key), value.to_json())).collect())
    }
}
