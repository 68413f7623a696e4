//! What the field tables do not tell: the functions, methods and events, and the scripted parts.

use crate::script::tables::{
    ADJUST_FIELDS, BURST_FIELDS, CAMERA_FIELDS, DEFINE_FIELDS, MIRROR_FIELDS, MUSIC_FIELDS,
    NOTE_FIELDS, PARAM_FIELDS, PREDICT_FIELDS,
};
use crate::world::KEYS;
use crate::world::schema::field::Initial::{Bool, Color, Derived, Nil, Number, Required, Scaled};
use crate::world::schema::field::{Field, Range, Type, option};
use crate::world::schema::kinds::{BODY_FIELDS, HANDLE_FIELDS, JOINT_FIELDS, Native, PART_FIELDS};

pub(super) struct Function {
    pub name: &'static str,
    /// As in LuaCATS: `x: number, tag?: string`.
    pub params: &'static str,
    pub returns: &'static [&'static str],
    pub doc: &'static str,
}

impl Function {
    /// Each name, with its `?`, and type.
    pub fn params(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.params.split(", ").filter_map(|param| param.split_once(": "))
    }
}

macro_rules! functions {
    ($($name:literal $params:literal $returns:tt $doc:literal;)*) => {
        [$(Function { name: $name, params: $params, returns: &$returns, doc: $doc }),*]
    };
}

pub(super) const FUNCTIONS: &[Function] = &functions! {
    "time" "" ["number seconds"] "Simulated time.";
    "score" "points?: number" ["number score"] "Adds to the score, and returns it.";
    "stop" "" [] "Ends the run, in any command.";
    "on" "event: kugi.Event, listener: function" [] "Adds a listener for an event.";
    "after" "seconds: number, action: fun()" ["kugi.Timer timer"] "Calls a function once, after a time.";
    "every" "seconds: number, action: fun()" ["kugi.Timer timer"] "Calls a function again and again, first after one period.";
    "task" "action: fun()" ["kugi.Timer timer"] "Runs a function that may `kugi.wait`, from the next tick on.";
    "wait" "seconds?: number" [] "Pauses the task that calls it, for at least one tick.";
    "find" "name: string" ["any thing"] "The oldest live part, joint or ball with this name, or nil.";
    "parts" "tag?: string" ["kugi.AnyPart[] parts"] "The live parts, or the parts and joints with a tag, in order of `id`.";
    "balls" "tag?: string" ["kugi.Ball[] balls"] "The live balls, or those with a tag, in order of `id`.";
    "balls_near" "x: number, y: number, radius: number" ["kugi.Ball[] balls"] "The balls whose centres are within `radius` of a point, in order of `id`.";
    "predict" "fields: kugi.PredictFields" ["kugi.Point[] points"] "The points that such a ball would pass among the parts as they stand, with bodies held still, one a tick and one at each bounce. It ignores other balls, runs no callback and changes nothing.";
    "key_down" "key: kugi.Key" ["boolean down"] "Whether a key is held.";
    "pointer" "" ["number x", "number y"] "The mouse's place on the board, or the board's centre when there is no mouse.";
    "param" "fields: kugi.ParamFields" ["number value"] "A number that `--set name=value` or a slider changes, by a reload.";
    "camera" "fields?: kugi.CameraFields" [] "Aims the view. With no fields it shows the whole board. It has no effect on the run.";
    "sound" "fields: kugi.SoundFields" [] "Plays a note or a sample. It has no effect on the run.";
    "music" "fields?: kugi.MusicFields" [] "Plays one track, which goes on through a reload. With no file it stops. It has no effect on the run.";
    "read" "file: string" ["string contents"] "The contents of a CSV, text, JSON, SVG or MIDI [file](art.md#files). Text comes as UTF-8, with `\\n` at each line's end.";
    "outline" "file: string, id?: string" ["kugi.Point[] points", "boolean closed"] "The points of a shape in an SVG: the one with this `id`, or the first. They are in the units of its `viewBox`, from the bottom left with y up.";
    "burst" "fields: kugi.BurstFields" [] "Throws sparks. It has no effect on the run.";
    "plot" "name: string, value: number" [] "Adds a point to a live graph in the window, and a column to `sim --trace`. It has no effect on the run. A level may use 32 names.";
    "adjust" "fields: kugi.AdjustFields" ["any part"] "Changes or removes a declared part, and returns it. The editor writes these for parts that a loop placed. One that finds no part, or could mean several, is a warning.";
    "each" "kind: string|function, visit: fun(part:any)" [] "Calls a function for each part of a kind, or of one built on it: those that exist, and those made later, other than by the function itself.";
    "mirror" "line: kugi.MirrorFields, declare: fun()" [] "Runs a function once, and makes each part and joint that it declares again, as its [mirror image](modding.md#symmetry).";
    "chain" "fields: kugi.ChainFields" ["kugi.Chain chain"] "Solid links on hinges. It returns their lists as `links` and `hinges`, with a `remove` method for them all.";
    "define" "fields: kugi.DefineFields" ["kugi.Constructor constructor"] "Makes a new kind of part, whose fields are checked like those of the native ones.";
};

/// Each with its class.
pub(super) const METHODS: [(&str, Function); 10] = {
    let [remove, push, clone, emit, push_body, balls, shatter, wear, shed, trigger] = functions! {
        "remove" "" [] "Removes it, with its joints and all that rides on it. Doing so again does nothing.";
        "push" "ix: number, iy: number" [] "Gives it an impulse.";
        "clone" "overrides?: kugi.BallFields" ["kugi.Ball ball"] "Adds a ball like it, with no `name` and a shallow copy of its `data`.";
        "emit" "overrides?: kugi.BallFields" ["kugi.Ball? ball"] "Adds a ball now. Returns nil if the mouth is blocked or `count` is used up.";
        "push" "ix: number, iy: number, x?: number, y?: number" [] "Gives a body an impulse, at a point of the board or else at its centre of mass.";
        "balls" "" ["kugi.Ball[] balls"] "The balls whose centres are inside it now, in order of `id`.";
        "shatter" "" [] "Removes it in a shower of its own pieces, which touch nothing.";
        "wear" "behaviour: kugi.Behaviour" [] "Adds a behaviour after the others, unless it wears that one already.";
        "shed" "behaviour: kugi.Behaviour" [] "Takes a behaviour off.";
        "trigger" "ball: kugi.Ball" [] "Counts, scores, flashes and calls back as a hit by that ball would, with no bounce. A sensor or pocket gets `on_enter`, and leaves the ball alone.";
    };
    [
        ("Handle", remove),
        ("Ball", push),
        ("Ball", clone),
        ("Emitter", emit),
        ("Body", push_body),
        ("Sensor", balls),
        ("Part", shatter),
        ("Part", wear),
        ("Part", shed),
        ("Part", trigger),
    ]
};

/// Name, type and meaning.
pub(super) const VALUES: [(&str, &str, &str); 2] = [
    (
        "mode",
        r#""play"|"odds""#,
        r#"`"odds"` under `odds`, `tune` and `seek`, and for the odds in the window; else `"play"`."#,
    ),
    ("state", "table<any, any>", "Plain data that survives reloads and appears in reports."),
];

/// Name, the listener's parameters, and when it is called.
pub(super) const EVENTS: [(&str, &str, &str); 9] = [
    ("start", "reloaded: boolean", "Once loading and carry-over are done."),
    ("tick", "dt: number", "Before each tick."),
    ("key", "key: kugi.Key, down: boolean", "A key goes down or up."),
    ("click", "x: number, y: number", "The board is clicked."),
    ("spawn", "ball: kugi.Ball", "A ball has been added, in any way."),
    ("collide", "a: kugi.Ball, b: kugi.Ball, hit: kugi.Hit", "Two balls have bounced."),
    ("lost", "ball: kugi.Ball", "A ball has left the board, and has been removed."),
    (
        "hit",
        "part: any, ball: any, hit: kugi.Hit",
        "Any part has been hit, and its own callbacks have run.",
    ),
    (
        "pocket",
        "pocket: kugi.Pocket, ball: kugi.Ball",
        "Any pocket takes a ball, and its own callbacks have run.",
    ),
];

const ANY: Type = Type::Number(Range::Any);
const POSITIVE: Type = Type::Number(Range::Positive);
const AMOUNT: Type = Type::Number(Range::NotNegative);
const SIDE: Type = Type::Choice(&["front", "back", "left", "right"]);
const LAMP: Field =
    option("glow", Type::Bool, Bool(true), "Draws it as a lamp that flares when hit.");

pub(super) const HIT_FIELDS: &[Field] = &[
    option("time", ANY, Required, "The instant of the impact."),
    option("x", ANY, Required, "Where they touch."),
    option("y", ANY, Required, "Where they touch."),
    option("nx", ANY, Required, "The unit normal, towards the ball (for two balls, the second)."),
    option("ny", ANY, Required, "The unit normal, towards the ball (for two balls, the second)."),
    option("speed", ANY, Required, "The speed of approach, along the normal."),
    option("side", SIDE, Nil, "For a car: which of its own sides was struck."),
];

const CHAIN_FIELDS: &[Field] = &[
    option("from", Type::End, Required, "One end: a ball, a part or a point of the board."),
    option("to", Type::End, Required, "The other end."),
    option("from_at", Type::Point, Nil, "Where it is pinned on the part `from`, relative to that."),
    option("to_at", Type::Point, Nil, "Where it is pinned on the part `to`, relative to that."),
    option(
        "links",
        Type::Whole { least: 1.0, most: 1000.0 },
        Derived("one for each two ball radii"),
        "How many.",
    ),
    option("mass", POSITIVE, Number(1.0), "That of the whole chain."),
    option(
        "thickness",
        POSITIVE,
        Scaled(0.12),
        "That of a link. The default is at most half a link's length.",
    ),
    option(
        "length",
        POSITIVE,
        Derived("the declared distance"),
        "From pin to pin. Any slack sags.",
    ),
    option("loose", Type::Bool, Bool(false), "Leaves the `to` end unpinned."),
    option(
        "drag",
        AMOUNT,
        Nil,
        "That of each link. With none, a slack chain sways for a long time.",
    ),
    option("friction", AMOUNT, Nil, "That of each link."),
    option("color", Type::Color, Nil, "That of the links."),
    option("group", Type::Text, Nil, "That of each link."),
    option("ignores", Type::Names, Nil, "The groups that the links pass through."),
];

/// The functions that take a table, with its fields.
pub(super) const OPTIONS: [(&str, &[Field]); 10] = [
    ("predict", PREDICT_FIELDS),
    ("param", PARAM_FIELDS),
    ("camera", CAMERA_FIELDS),
    ("sound", NOTE_FIELDS),
    ("music", MUSIC_FIELDS),
    ("burst", BURST_FIELDS),
    ("adjust", ADJUST_FIELDS),
    ("mirror", MIRROR_FIELDS),
    ("define", DEFINE_FIELDS),
    ("chain", CHAIN_FIELDS),
];

const BUMPER: &[Field] = &[
    option("radius", POSITIVE, Scaled(0.6), "Its radius."),
    option("kick", AMOUNT, Scaled(5.0), "Speed added along the normal after a bounce."),
    option("score", ANY, Number(10.0), "Added to the score at each hit."),
    option("color", Type::Color, Color(0xff5277), "Its colour."),
    LAMP,
];

const BOOSTER: &[Field] = &[
    option("vx", ANY, Number(0.0), "The velocity that it gives, to the right."),
    option("vy", ANY, Number(0.0), "The velocity that it gives, upwards."),
    option(
        "add",
        Type::Bool,
        Bool(false),
        "Adds to the velocity after the bounce, instead of replacing it.",
    ),
    option("color", Type::Color, Color(0x4be38a), "Its colour."),
    LAMP,
];

const FLIPPER: &[Field] = &[
    option("length", POSITIVE, Scaled(2.0), "From the hinge to the tip."),
    option("thickness", AMOUNT, Scaled(0.3), "From one face to the other."),
    option("swing", ANY, Number(50.0), "How far it swings, in degrees anticlockwise."),
    option("speed", POSITIVE, Number(900.0), "Degrees a second, up and down."),
    option("key", Type::Choice(KEYS), Derived("none"), "The key that raises it."),
    option("pressed", Type::Bool, Bool(false), "Raises it, as the key does."),
    option("points", Type::Points(2), Derived("from `length`"), "Kept up by the flipper itself."),
    option("color", Type::Color, Color(0xf2f4f8), "Its colour."),
];

const SCRIPTED: [(Native, &str, &[Field], &str); 3] = [
    (Native::Peg, "bumper", BUMPER, "A peg that kicks and flashes."),
    (
        Native::Peg,
        "booster",
        BOOSTER,
        "A peg that gives velocity. Any part of the result that points into it is dropped.",
    ),
    (
        Native::Wall,
        "flipper",
        FLIPPER,
        "A wall hinged at `x, y`, at rest along `angle`, that swings while `key` is held or `pressed` is set.",
    ),
];

/// A constructor.
pub(super) struct Kind {
    pub name: &'static str,
    pub doc: &'static str,
    /// Itself, or what it is built on.
    pub native: Native,
    /// What it adds to or changes in the fields of a handle, a part or its base.
    pub own: Vec<Field>,
}

impl Kind {
    pub fn is_scripted(&self) -> bool {
        self.name != self.native.name()
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let is_inherited = |field: &&Field| self.own.iter().all(|own| own.name != field.name);
        self.native.fields().map(|field| field as &Field).filter(is_inherited).chain(&self.own)
    }
}

pub(super) fn kinds() -> Vec<Kind> {
    let native = Native::ALL.map(|(native, name, doc)| (native, name, native.own_fields(), doc));
    let kind =
        |(native, name, own, doc): (_, _, &[Field], _)| Kind { name, doc, native, own: own.into() };
    native.into_iter().chain(SCRIPTED).map(kind).collect()
}

pub(super) const SHARED: [(&str, &[Field]); 4] = [
    ("handle", HANDLE_FIELDS),
    ("part", PART_FIELDS),
    ("body", BODY_FIELDS),
    ("joint", JOINT_FIELDS),
];
