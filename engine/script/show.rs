//! The functions that are only for show: the camera, sparks, notes, music and graphs.

use glam::DVec2;
use mlua::{Lua, Table, Value as LuaValue};

use super::convert::{count_to_lua, number_of, shown};
use super::{Bindings, sandbox};
use crate::frame::Voice;
use crate::media::Role;
use crate::world::schema::field::Initial::{Bool, Nil, Number, Required};
use crate::world::schema::field::{Field, Range, Type, option};
use crate::world::schema::value::{Note, VOICE_NAMES, Value, name_of_voice, voice_named};
use crate::world::{CameraRequest, Sparks};

const ANY: Type = Type::Number(Range::Any);
const POSITIVE: Type = Type::Number(Range::Positive);
const AMOUNT: Type = Type::Number(Range::NotNegative);
const SHARE: Type = Type::Number(Range::Share);
const LONGEST_BURST: f64 = 10.0;
const MUSIC_VOLUME: f64 = 0.5;

pub(crate) const CAMERA_FIELDS: &[Field] = &[
    option("follow", Type::Handle, Nil, "A ball or part to keep in view."),
    option("x", ANY, Nil, "The middle of the view. With `follow`, it locks that axis."),
    option("y", ANY, Nil, "The middle of the view. With `follow`, it locks that axis."),
    option("width", POSITIVE, Nil, "A width that stays in view, whatever the picture's shape."),
    option(
        "height",
        POSITIVE,
        Nil,
        "The same for a height. If nil, the board's, or 9/16 of a `width`.",
    ),
    option(
        "ease",
        AMOUNT,
        Nil,
        "Smooths every move and zoom: the seconds in which it goes two thirds of the way.",
    ),
];

pub(crate) const BURST_FIELDS: &[Field] = &[
    option("x", ANY, Required, "Where the sparks start."),
    option("y", ANY, Required, "Where the sparks start."),
    option("color", Type::Color, Nil, "If nil, gold."),
    option("count", Type::Whole { least: 0.0, most: 1000.0 }, Number(18.0), "How many sparks."),
    option("seconds", POSITIVE, Number(0.6), "How long they last, up to 10."),
    option("speed", POSITIVE, Nil, "About how fast they start. If nil, they fly 8 ball radii."),
];

/// The fields of `kugi.sound`, and of a part's `sound`.
pub(crate) const NOTE_FIELDS: &[Field] = &[
    option("pitch", POSITIVE, Nil, "In hertz. If nil, one that suits the voice."),
    option("volume", SHARE, Nil, "From 0 to 1. If nil, 0.6."),
    option("voice", Type::Choice(&VOICE_NAMES), Nil, "If nil, a bell."),
    option(
        "file",
        Type::File(Role::Sound),
        Nil,
        "A WAV, Ogg, MP3 or FLAC [file](art.md#files), in place of a voice. It is taken to be of middle C.",
    ),
    option("note", AMOUNT, Nil, "A MIDI note number, in place of a pitch: 60 is middle C."),
    option("seconds", AMOUNT, Nil, "How long it is held. If nil, it rings out."),
];

pub(crate) const MUSIC_FIELDS: &[Field] = &[
    option(
        "file",
        Type::File(Role::Sound),
        Nil,
        "A WAV, Ogg, MP3 or FLAC [file](art.md#files). If nil, the music stops.",
    ),
    option("loop", Type::Bool, Bool(true), "Whether it starts again at its end."),
    option("volume", SHARE, Number(MUSIC_VOLUME), "From 0 to 1."),
];

pub(super) fn note_to_lua(lua: &Lua, note: &Note) -> mlua::Result<Table> {
    let numbers = [("pitch", note.pitch), ("volume", note.volume), ("seconds", note.seconds)];
    let table =
        lua.create_table_from(numbers.into_iter().filter(|(_, number)| number.is_some()))?;
    if let Some(number) = note.number {
        table.raw_set("note", count_to_lua(number))?;
    }
    match &note.voice {
        Some(Voice::Sample(file)) => table.raw_set("file", &**file.name())?,
        voice => table.raw_set("voice", voice.as_ref().and_then(name_of_voice))?,
    }
    Ok(table)
}

impl Bindings {
    pub(super) fn note(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<Note> {
        let [pitch, volume, voice, file, number, seconds] =
            self.options(lua, "sound", NOTE_FIELDS, table)?;
        let both =
            |names: &str| Err(sandbox::raise(lua, format!("sound takes {names}, but not both")));
        let voice = match (voice, file) {
            (Value::Text(_), Value::File(_)) => return both("'voice' or 'file'"),
            (Value::Text(name), _) => voice_named(&name),
            (_, Value::File(file)) => Some(Voice::Sample(file)),
            _ => None,
        };
        let [pitch, volume, number, seconds] =
            [pitch, volume, number, seconds].map(|it| it.number());
        match number {
            Some(_) if pitch.is_some() => both("'pitch' or 'note'"),
            Some(number) if number > 127.0 => {
                let why = format!(
                    "sound: 'note' must be from 0 to 127, not {number}; 'pitch' takes hertz"
                );
                Err(sandbox::raise(lua, why))
            }
            _ => Ok(Note { voice, pitch, number, volume, seconds }),
        }
    }

    /// Checks a table of options that may be left out.
    fn options_or_none<const N: usize>(
        &self,
        lua: &Lua,
        owner: &str,
        fields: &[Field],
        table: &LuaValue,
    ) -> mlua::Result<[Value; N]> {
        if table.is_nil() {
            Ok([const { Value::Nil }; N])
        } else {
            self.options(lua, owner, fields, table)
        }
    }

    pub(super) fn music(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<()> {
        let [file, repeats, volume] = self.options_or_none(lua, "music", MUSIC_FIELDS, table)?;
        let file = if let Value::File(file) = file { Some(file) } else { None };
        let (repeats, volume) =
            (repeats != Value::Bool(false), volume.number().unwrap_or(MUSIC_VOLUME));
        self.world.borrow_mut().play_music(file, repeats, volume);
        Ok(())
    }

    pub(super) fn camera(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<()> {
        let values: [Value; 6] = self.options_or_none(lua, "camera", CAMERA_FIELDS, table)?;
        let asked = values.iter().any(|value| *value != Value::Nil);
        let follow = if let Value::Thing(thing) = values[0] { Some(thing) } else { None };
        let [_, x, y, width, height, ease] = values.map(|value| value.number());
        let request = CameraRequest { follow, x, y, width, height, ease };
        self.world.borrow_mut().effects.camera_request = asked.then_some(request);
        Ok(())
    }

    /// A value such as 0/0 leaves a gap, since a mean of nothing yet is no mistake.
    pub(super) fn plot(&self, lua: &Lua, name: &LuaValue, value: &LuaValue) -> mlua::Result<()> {
        let Value::Text(name) =
            self.check(lua, "plot", &option("name", Type::Text, Required, ""), name)?
        else {
            return Ok(());
        };
        sandbox::charge(lua, 20 + name.len() as u64)?;
        let number = number_of(value);
        let number =
            number.ok_or_else(|| format!("plot: the value must be a number, not {}", shown(value)));
        let plotted = number.and_then(|number| self.world.borrow_mut().plot(name, number));
        plotted.map_err(|why| sandbox::raise(lua, why))
    }

    pub(super) fn burst(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<()> {
        let [x, y, color, count, seconds, speed] =
            self.options(lua, "burst", BURST_FIELDS, table)?;
        let color = if let Value::Paint(paint) = color { paint.color } else { [255, 200, 80, 255] };
        let (usual, mut world) = (Sparks::USUAL, self.world.borrow_mut());
        let seconds = seconds.number().unwrap_or(usual.seconds).min(LONGEST_BURST);
        let count = count.number().map_or(usual.count, |count| count as u32);
        // The air slows them, so they get a third as far as they would at that speed.
        let reach =
            speed.number().map_or(usual.reach, |it| it * seconds / 3.0 / world.board.ball_radius);
        if let (Some(x), Some(y)) = (x.number(), y.number()) {
            world.burst(DVec2::new(x, y), color, Sparks { count, seconds, reach });
        }
        Ok(())
    }
}
