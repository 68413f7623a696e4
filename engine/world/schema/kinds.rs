//! The native kinds of thing and their fields: the one table behind constructors, handles,
//! suggestions, the inspector and the reference.

use super::field::Initial::{
    Bool as Switch, Color as Tint, Derived, Nil, Number as Is, ReadOnly, Required, Scaled,
    Text as Word,
};
use super::field::Type::{Behaviours, Bool, Choice, Color, Function, Handle, Points, Table, Text};
use super::field::{Field, HUGE, Key, Range, Type};
use crate::media::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Native {
    Board,
    Ball,
    Peg,
    Wall,
    Polygon,
    Box,
    Arc,
    Spinner,
    Shield,
    Car,
    Sensor,
    Pocket,
    Emitter,
    Label,
    Hinge,
    Slider,
    Link,
    Picture,
}

/// Compass points, a quarter turn apart from +x.
pub(crate) const HEADINGS: &[&str] = &["east", "north", "west", "south"];

/// In the order of [`crate::frame::Material`].
pub(in crate::world) const MATERIALS: &[&str] = &["metal", "flat", "wood", "glass", "neon"];

const IMAGE: Type = Type::File(Role::Picture);
const LAYER: Type = Type::Whole { least: -1000.0, most: 1000.0 };
const ANY: Type = Type::Number(Range::Any);
const POSITIVE: Type = Type::Number(Range::Positive);
const AMOUNT: Type = Type::Number(Range::NotNegative);
const SHARE: Type = Type::Number(Range::Share);
const COUNT: Type = Type::Whole { least: 0.0, most: HUGE };
const ON_CROSS: Type = Function("fun(self: kugi.Sensor, ball: kugi.Ball)");

macro_rules! fields {
    ($($key:ident $name:literal $ty:expr, $initial:expr, $doc:literal;)*) => {
        &[$(Field::new(Key::$key, $name, $ty, $initial, $doc)),*]
    };
}

/// The fields that every handle has.
pub(crate) const HANDLE_FIELDS: &[Field] = fields! {
    Id "id" COUNT, ReadOnly, "Rises with each new thing, and is never used again.";
    Kind "kind" Text, ReadOnly, "The name of its constructor.";
    Name "name" Text, Nil, "For `kugi.find`, reports, and matching across a reload.";
    Tag "tag" Text, Nil, "For `kugi.parts` and `kugi.balls`.";
    Script "data" Table, Derived("`{}`"), "Your own table.";
    Alive "alive" Bool, ReadOnly, "False once it is removed. It then reads its last values and ignores writes.";
};

/// The fields that every part has.
pub(crate) const PART_FIELDS: &[Field] = fields! {
    X "x" ANY, Is(0.0), "Its centre or hinge. Writing it strikes nothing, but a [small write](physics.md#writes) moves balls out of the way.";
    Y "y" ANY, Is(0.0), "Upwards from the bottom of the board.";
    Angle "angle" ANY, Is(0.0), "Degrees anticlockwise.";
    Parent "parent" Handle, Nil, "A part or ball that `x`, `y` and `angle` are relative to. The part moves and goes with it.";
    Color "color" Color, Tint(0x8f9bb3), "Its colour.";
    Visible "visible" Bool, Switch(true), "Whether it is drawn.";
    Glow "glow" Bool, Switch(false), "Draws it as a lamp that flares when hit.";
    Image "image" IMAGE, Nil, "A PNG, JPEG or SVG [file](art.md#files) that fills its shape, over its colour, and turns with it.";
    Crop "crop" Type::Crop, Nil, "The pixels of the image to use, from its top left.";
    Material "material" Choice(MATERIALS), Nil, "What it looks made of. If nil, the board's, unless it glows or is not solid.";
    Outline "outline" Color, Nil, "The colour of its rim.";
    Layer "layer" LAYER, Is(0.0), "Higher layers cover lower ones.";
    Screen "screen" Bool, Switch(false), "Fixes it to the view, with what rides on it. `x` and `y` then run from 0 to 1 across that. It must not be solid.";
    Locked "locked" Bool, Nil, "The pointer cannot select or drag it. If nil, the board's for scenery, and else false.";
    Twin "twin" Handle, ReadOnly, "Its image, if `kugi.mirror` made one, or the part that it is the image of.";
    Solid "solid" Bool, Switch(true), "If false, balls pass through it and it is drawn flat.";
    Enabled "enabled" Bool, Switch(true), "If false, it does nothing at all and is not drawn.";
    Restitution "restitution" AMOUNT, Nil, "The share of the approach speed that a bounce keeps. Over 1 it adds speed, up to `max_speed`. If nil, the ball's.";
    Friction "friction" AMOUNT, Nil, "Coulomb friction. If nil, the ball's.";
    Kick "kick" AMOUNT, Is(0.0), "Speed added along the normal after a bounce, to one ball at most once a tick.";
    SurfaceSpeed "surface_speed" ANY, Is(0.0), "Makes a conveyor. The surface runs clockwise, so its top moves right.";
    Score "score" ANY, Is(0.0), "Added to the score at each hit.";
    Hits "hits" COUNT, ReadOnly, "Hits so far, the present one included. For a sensor, pocket or emitter: balls.";
    Sound "sound" Type::Sound, Switch(true), "What a hit sounds like: false for silence, a voice, a sound file, or the fields of `kugi.sound`.";
    Group "group" Text, Nil, "The name of a group that others can pass through.";
    Ignores "ignores" Type::Names, Nil, "The groups that it passes through.";
    Script "path" Function("fun(t: number): number?, number?, number?"), Nil, "Returns its offset `dx, dy, dangle` at time `t`. It sweeps there, striking what it meets.";
    Script "behaviours" Behaviours, Nil, "Tables of callbacks, run in order before its own.";
    Script "on_hit" Function("fun(self: kugi.Part, ball: kugi.Ball, hit: kugi.Hit)"), Nil, "Called at each impact, after the bounce and the kick, and once when a slow touch begins.";
    Script "on_tick" Function("fun(self: kugi.Part, dt: number)"), Nil, "Called before each tick.";
    Script "on_click" Function("fun(self: kugi.Part, x: number, y: number)"), Nil, "Called when it is clicked, in place of the `\"click\"` event.";
};

/// The fields of the kinds that can be bodies.
pub(crate) const BODY_FIELDS: &[Field] = fields! {
    Mass "mass" POSITIVE, Nil, "Makes it a body, which falls and turns. With a body as `parent`, it adds to that one's mass.";
    Inertia "inertia" POSITIVE, Nil, "Its moment of inertia about its centre of mass. If nil, the mass is spread evenly.";
    Vx "vx" ANY, Is(0.0), "The velocity of a body's centre of mass, to the right.";
    Vy "vy" ANY, Is(0.0), "The same, upwards.";
    Spin "spin" ANY, Is(0.0), "A body's degrees a second, anticlockwise.";
    Drag "drag" AMOUNT, Is(0.0), "Slows a body as it does a ball.";
    GravityScale "gravity_scale" ANY, Is(1.0), "A body's share of gravity.";
};

/// The fields that every joint has.
pub(crate) const JOINT_FIELDS: &[Field] = fields! {
    Spring "spring" POSITIVE, Nil, "Makes it springy: the hertz at which the joined mass would swing, up to 1,000.";
    Damping "damping" AMOUNT, Is(0.0), "The spring's damping ratio. At 1 it comes to rest without swinging.";
    Color "color" Color, Tint(0xc9d1de), "Its colour.";
    Visible "visible" Bool, Switch(true), "Whether it is drawn.";
    Layer "layer" LAYER, Is(0.0), "Higher layers cover lower ones.";
    Locked "locked" Bool, Nil, "The pointer cannot select or drag it.";
    Twin "twin" Handle, ReadOnly, "As a part's.";
    Enabled "enabled" Bool, Switch(true), "If false, it holds nothing and is not drawn.";
};

const HINGE: &[Field] = fields! {
    Part "part" Handle, Required, "The body that it pins.";
    To "to" Handle, Nil, "The part that it is pinned to, or a ball, at its centre. If nil, the board.";
    X "x" ANY, Derived("the part's"), "Where the pin is on the board.";
    Y "y" ANY, Derived("the part's"), "Where the pin is on the board.";
    Min "min" ANY, Nil, "The least `angle`.";
    Max "max" ANY, Nil, "The most `angle`.";
    Motor "motor" ANY, Nil, "Turns the part at this many degrees a second.";
    Strength "torque" AMOUNT, Nil, "The most torque that the motor has. If nil, it stalls only when jammed.";
    Angle "angle" ANY, ReadOnly, "Degrees turned anticlockwise since it was declared.";
    Spin "spin" ANY, ReadOnly, "How fast `angle` grows.";
};

const SLIDER: &[Field] = fields! {
    Part "part" Handle, Required, "The body that it guides.";
    To "to" Handle, Nil, "The part that it slides along. If nil, the board.";
    Angle "angle" ANY, Is(0.0), "The direction in which `offset` grows, in degrees.";
    Min "min" ANY, Nil, "The least `offset`.";
    Max "max" ANY, Nil, "The most `offset`.";
    Motor "motor" ANY, Nil, "Moves the part at this speed.";
    Strength "force" AMOUNT, Nil, "The most force that the motor has. If nil, it stalls only when jammed.";
    Offset "offset" ANY, ReadOnly, "How far the part has moved since it was declared.";
    Speed "speed" ANY, ReadOnly, "How fast `offset` grows.";
};

const LINK: &[Field] = fields! {
    From "from" Type::End, Required, "One end: a ball, a part or a point of the board.";
    To "to" Type::End, Required, "The other end.";
    FromAt "from_at" Type::Point, Nil, "Where it is tied on the part `from`, relative to that.";
    ToAt "to_at" Type::Point, Nil, "Where it is tied on the part `to`, relative to that.";
    Length "length" AMOUNT, Derived("the declared distance"), "Its length, at which a spring is slack.";
    Rope "rope" Bool, Switch(false), "Lets it go slack.";
    Thickness "thickness" AMOUNT, Scaled(0.05), "How thick it is drawn. Nothing hits it.";
};

const BOARD: &[Field] = fields! {
    BallRadius "ball_radius" POSITIVE, Is(0.2), "The default radius of a ball. Other default lengths and speeds scale with it.";
    Title "title" Text, Nil, "Shown in the window.";
    Width "width" POSITIVE, Scaled(16.0), "From the left edge, at x = 0.";
    Height "height" POSITIVE, Scaled(24.0), "From the bottom edge, at y = 0.";
    Gravity "gravity" Type::Gravity, Is(10.0), "A number, downwards, or `{ x =, y = }`.";
    Edges "edges" Choice(&["sides", "box", "none"]), Word("sides"), "Walls round the board. Sides rise without end.";
    Color "background" Color, Tint(0x161b2b), "The board's colour.";
    Material "material" Choice(MATERIALS), Word("metal"), "What balls and solid parts look made of, unless they say.";
    Bleed "bleed" Bool, Switch(false), "Draws it with no margin, border or vignette.";
    Locked "locked" Bool, Switch(false), "The default for scenery: labels, pictures, and shapes that are not solid.";
    MaxSpeed "max_speed" POSITIVE, Scaled(1000.0), "Kicks and boosts never raise a speed past this.";
    Restitution "restitution" SHARE, Is(0.5), "The default for balls, cars and bodies.";
    Friction "friction" AMOUNT, Is(0.1), "The default for balls and bodies.";
    Drag "drag" AMOUNT, Is(0.0), "The default for balls.";
    Rolling "rolling" AMOUNT, Is(0.0), "The default for balls.";
};

const BALL: &[Field] = fields! {
    X "x" ANY, Is(0.0), "Its centre. Writing it places the ball without crossing anything.";
    Y "y" ANY, Is(0.0), "Upwards from the bottom of the board.";
    Vx "vx" ANY, Is(0.0), "Velocity to the right.";
    Vy "vy" ANY, Is(0.0), "Velocity upwards.";
    Speed "speed" AMOUNT, ReadOnly, "The length of its velocity.";
    Spin "spin" ANY, Is(0.0), "Degrees a second, anticlockwise.";
    Radius "radius" POSITIVE, Derived("the board's"), "Its radius.";
    Mass "mass" POSITIVE, Is(1.0), "Its mass.";
    Restitution "restitution" SHARE, Derived("the board's"), "The share of the approach speed that a bounce keeps. Of two balls, the lower counts.";
    Friction "friction" AMOUNT, Derived("the board's"), "Coulomb friction. Of two balls, the lower counts.";
    Drag "drag" AMOUNT, Derived("the board's"), "Scales velocity and spin by `exp(-drag * dt)` each step.";
    Color "color" Color, Tint(0xd8dee8), "Its colour.";
    Image "image" IMAGE, Nil, "A PNG, JPEG or SVG [file](art.md#files) that fills it, over its colour, and turns with it.";
    Crop "crop" Type::Crop, Nil, "The pixels of the image to use, from its top left.";
    Material "material" Choice(MATERIALS), Nil, "What it looks made of. If nil, the board's.";
    Outline "outline" Color, Nil, "The colour of its rim.";
    Layer "layer" LAYER, Is(0.0), "Higher layers cover lower ones.";
    Trail "trail" Type::Trail, Switch(false), "Draws a trail: true, or its length in seconds, up to 10.";
    Rotation "rotation" ANY, Is(0.0), "Degrees turned. Parts that ride on it do not turn with it.";
    GravityScale "gravity_scale" ANY, Is(1.0), "Its share of gravity.";
    Ax "ax" ANY, Is(0.0), "A steady acceleration of its own, to the right.";
    Ay "ay" ANY, Is(0.0), "The same, upwards.";
    Rolling "rolling" AMOUNT, Derived("the board's"), "Rolling resistance. Rolling on the level, it slows by this times gravity.";
    Group "group" Text, Nil, "The name of a group that others can pass through.";
    Ignores "ignores" Type::Names, Nil, "The groups that it passes through. Either side's wish is enough.";
    Enabled "enabled" Bool, Switch(true), "If false, it is parked: still, unseen and touching nothing. It keeps its velocity for later.";
    Visible "visible" Bool, Switch(true), "Whether it is drawn.";
};

const PEG: &[Field] = fields! {
    Radius "radius" POSITIVE, Scaled(0.15), "Its radius.";
    Color "color" Color, Tint(0xd9a441), "Its colour.";
};

const WALL: &[Field] = fields! {
    Points "points" Points(2), Required, "`{ { x, y }, ... }`, relative to its `x` and `y`.";
    Closed "closed" Bool, Switch(false), "Joins the last point to the first.";
    Thickness "thickness" AMOUNT, Is(0.0), "From one face to the other.";
    OneWay "one_way" Bool, Switch(false), "Blocks only balls from its left, looking from each point to the next.";
};

const POLYGON: &[Field] = fields! {
    Points "points" Points(3), Required, "`{ { x, y }, ... }`, relative to its `x` and `y`, in either winding.";
};

const BOX: &[Field] = fields! {
    Width "width" POSITIVE, Scaled(1.0), "Its size along its own x.";
    Height "height" POSITIVE, Scaled(1.0), "Its size along its own y.";
};

const ARC: &[Field] = fields! {
    Radius "radius" POSITIVE, Scaled(1.0), "From its `x` and `y` to the middle of the rail.";
    From "from" ANY, Is(0.0), "Where it starts, in degrees.";
    To "to" ANY, Is(360.0), "Where it ends, going anticlockwise, through 0 if need be.";
    Thickness "thickness" AMOUNT, Is(0.0), "From one face to the other.";
};

const SPINNER: &[Field] = fields! {
    Arms "arms" Type::Whole { least: 1.0, most: 1000.0 }, Is(4.0), "How many. The first lies along `angle`.";
    Length "length" POSITIVE, Scaled(1.0), "Of each arm, from the hinge.";
    Thickness "thickness" AMOUNT, Scaled(0.1), "Of each arm.";
    Inertia "inertia" POSITIVE, Derived("1, scaled as a length squared"), "Its moment of inertia.";
    Damping "damping" AMOUNT, Is(0.2), "Slows its spin as `drag` does a ball's.";
    Spin "spin" ANY, Is(0.0), "Degrees a second, anticlockwise.";
    Motor "motor" ANY, Nil, "Turns it at this many degrees a second, whatever hits it.";
    Min "min" ANY, Nil, "The least `angle`.";
    Max "max" ANY, Nil, "The most `angle`.";
    Color "color" Color, Tint(0x5fc9c0), "Its colour.";
};

const SHIELD: &[Field] = fields! {
    Parent "around" Handle, Required, "The part or ball that it circles. It deflects every other ball, and goes with its host.";
    Distance "distance" AMOUNT, Scaled(1.0), "From its host's centre to its own. Its `x`, `y` and `angle` follow from the orbit.";
    Speed "speed" ANY, Is(90.0), "Degrees a second. Writing it shifts `phase`, so that the shield does not jump.";
    Phase "phase" ANY, Is(0.0), "Its angle is `phase + speed * kugi.time()`.";
    Radius "radius" POSITIVE, Scaled(0.15), "Its radius.";
    Color "color" Color, Tint(0x5ec8ff), "Its colour.";
    Glow "glow" Bool, Switch(true), "Draws it as a lamp that flares when hit.";
};

const CAR: &[Field] = fields! {
    Length "length" POSITIVE, Scaled(2.0), "From back to front.";
    Width "width" POSITIVE, Scaled(1.0), "From side to side.";
    Heading "heading" Choice(HEADINGS), Word("east"), "Where its front points.";
    Mass "mass" POSITIVE, Is(1.0), "Its mass.";
    Vx "vx" ANY, Is(0.0), "Velocity to the right.";
    Vy "vy" ANY, Is(0.0), "Velocity upwards.";
    Thrust "thrust" ANY, Is(0.0), "Acceleration along its heading.";
    Rolling "rolling" AMOUNT, Is(0.0), "Constant deceleration along it.";
    Skid "skid" AMOUNT, Derived("20 × `rolling`"), "Constant deceleration across it.";
    Restitution "restitution" SHARE, Derived("the board's"), "The share of the approach speed that a crash keeps. Against a car or ball, the lower counts.";
    Friction "friction" AMOUNT, Is(0.0), "Coulomb friction where it touches. Against a car or ball, the lower counts.";
    Color "color" Color, Tint(0xe8554e), "Its colour.";
    Script "on_hit" Function("fun(self: kugi.Car, other: kugi.Ball|kugi.Part|kugi.Board, hit: kugi.Hit)"), Nil, "Called when it meets a ball, a car, a part or the board's edge.";
};

const SENSOR: &[Field] = fields! {
    Width "width" POSITIVE, Scaled(1.0), "Its size along its own x.";
    Height "height" POSITIVE, Scaled(1.0), "Its size along its own y.";
    Radius "radius" POSITIVE, Nil, "Makes it a disc instead.";
    Solid "solid" Bool, Switch(false), "Has no effect: balls always pass through.";
    Color "color" Color, Tint(0x62c98d), "Its colour.";
    Script "on_enter" ON_CROSS, Nil, "Called as a ball's centre crosses in. A ball that is placed inside has not entered.";
    Script "on_leave" ON_CROSS, Nil, "Called as a ball's centre crosses out.";
};

const EMITTER: &[Field] = fields! {
    Rate "rate" AMOUNT, Is(1.0), "Balls a second. While its mouth is blocked it waits, with no backlog.";
    Count "count" COUNT, Nil, "How many balls in all.";
    Spread "spread" AMOUNT, Is(0.0), "The width of its mouth. Each ball starts at a random place across it.";
    Angle "angle" ANY, Is(-90.0), "Where it points, in degrees.";
    Vx "vx" ANY, Is(0.0), "Each ball's velocity to the right.";
    Vy "vy" ANY, Is(0.0), "Each ball's velocity upwards.";
    Solid "solid" Bool, Switch(false), "Has no effect: balls always pass through.";
    Script "ball" Type::Ball, Derived("`{}`"), "Fields for each ball.";
    Script "on_emit" Function("fun(self: kugi.Emitter, ball: kugi.Ball)"), Nil, "Called with each new ball.";
};

const LABEL: &[Field] = fields! {
    Text "text" Text, Word(""), "May hold `\\n`. A number is written out.";
    Size "size" POSITIVE, Scaled(0.6), "The font size, as a length on the board.";
    Align "align" Choice(&["left", "center", "right"]), Word("center"), "Which part of each line is at `x`.";
    Screen "screen" Bool, Switch(false), "If true, `x` and `y` run from 0 to 1 across the view, and zooming leaves it alone.";
    Solid "solid" Bool, Switch(false), "Has no effect: balls always pass through.";
    Color "color" Color, Tint(0xeef1f8), "Its colour.";
    Outline "outline" Color, Nil, "The colour of a line round its letters.";
    Font "font" Type::File(Role::Font), Nil, "A TrueType or OpenType [file](art.md#files). What it lacks comes from the system's fonts.";
    Wrap "wrap" POSITIVE, Nil, "The width at which its lines break.";
};

const PICTURE: &[Field] = fields! {
    Image "image" IMAGE, Required, "A PNG, JPEG or SVG [file](art.md#files).";
    Width "width" POSITIVE, Nil, "If nil, it follows from `height` and the image's shape. With neither, it is 10 ball radii.";
    Height "height" POSITIVE, Nil, "If nil, it follows from `width`.";
    Solid "solid" Bool, Switch(false), "Has no effect: balls always pass through.";
    Color "color" Color, Tint(0xffffff), "Tints the image, and its alpha fades it.";
};

impl Native {
    /// Each kind with its name and its line of documentation, in the order of the enum.
    pub const ALL: [(Self, &str, &str); 18] = [
        (Self::Board, "board", "Sets up the board. It is optional, and comes before any part."),
        (Self::Ball, "ball", "A free disc."),
        (Self::Peg, "peg", "A solid disc."),
        (Self::Wall, "wall", "A two-sided line through its points."),
        (Self::Polygon, "polygon", "A solid shape, concave or convex."),
        (Self::Box, "box", "A solid rectangle."),
        (Self::Arc, "arc", "A true circular rail, two-sided."),
        (Self::Spinner, "spinner", "Arms on a hinge, turned by balls or by a motor."),
        (Self::Shield, "shield", "A peg that circles a part or a ball."),
        (
            Self::Car,
            "car",
            "A free box, seen from above. It ignores gravity, and crashes never turn it.",
        ),
        (Self::Sensor, "sensor", "A region that sees each ball's centre cross it, at any speed."),
        (Self::Pocket, "pocket", "A sensor that takes each ball, and counts it under its `name`."),
        (Self::Emitter, "emitter", "Adds balls."),
        (Self::Label, "label", "Text."),
        (Self::Hinge, "hinge", "Pins a body at a point, about which it can turn."),
        (Self::Slider, "slider", "Lets a body move only along a line."),
        (Self::Link, "link", "A massless rod, rope or spring between two ends."),
        (Self::Picture, "picture", "An image as scenery, centred on its `x` and `y`."),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn is_part(self) -> bool {
        !matches!(self, Self::Board | Self::Ball) && !self.is_joint()
    }

    pub fn is_joint(self) -> bool {
        matches!(self, Self::Hinge | Self::Slider | Self::Link)
    }

    pub fn can_be_body(self) -> bool {
        matches!(self, Self::Peg | Self::Wall | Self::Polygon | Self::Box | Self::Arc)
    }

    /// Its fields beyond those of every handle, part, body or joint, and those of them that it redefines.
    pub fn own_fields(self) -> &'static [Field] {
        match self {
            Self::Board => BOARD,
            Self::Ball => BALL,
            Self::Peg => PEG,
            Self::Wall => WALL,
            Self::Polygon => POLYGON,
            Self::Box => BOX,
            Self::Arc => ARC,
            Self::Spinner => SPINNER,
            Self::Shield => SHIELD,
            Self::Car => CAR,
            Self::Sensor | Self::Pocket => SENSOR,
            Self::Emitter => EMITTER,
            Self::Label => LABEL,
            Self::Hinge => HINGE,
            Self::Slider => SLIDER,
            Self::Link => LINK,
            Self::Picture => PICTURE,
        }
    }

    /// All its fields, in the order in which a constructor sets them.
    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        let own = self.own_fields();
        let shared = HANDLE_FIELDS.iter().chain(if self.is_part() { PART_FIELDS } else { &[] });
        let last = if self.can_be_body() {
            BODY_FIELDS
        } else if self.is_joint() {
            JOINT_FIELDS
        } else {
            &[]
        };
        let has_use = move |field: &Field| match self {
            Self::Label => !matches!(field.key, Key::Image | Key::Crop | Key::Material),
            Self::Picture => field.key != Key::Material,
            _ => true,
        };
        shared
            .filter(move |field| has_use(field) && own.iter().all(|other| other.name != field.name))
            .chain(own)
            .chain(last)
    }
}
