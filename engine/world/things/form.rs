//! The fields that give a part its form, and the outline and freedom that follow from them.

use std::sync::Arc;

use glam::DVec2;

use super::emitter::Emitter;
use super::joints::Joint;
use crate::frame::Align;
use crate::physics::{Car, Freedom, Orbit, Outline, SolidState};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Peg {
        radius: f64,
    },
    Wall {
        points: Arc<[DVec2]>,
        closed: bool,
        thickness: f64,
        one_way: bool,
    },
    Polygon {
        points: Arc<[DVec2]>,
    },
    Box {
        size: DVec2,
    },
    Arc {
        radius: f64,
        from: f64,
        to: f64,
        thickness: f64,
    },
    Spinner {
        arms: f64,
        length: f64,
        thickness: f64,
        inertia: f64,
        damping: f64,
        motor: Option<f64>,
        stops: [Option<f64>; 2],
    },
    Shield {
        radius: f64,
        orbit: Orbit,
    },
    /// `skid` is the author's own, if any.
    Car {
        size: DVec2,
        car: Car,
        skid: Option<f64>,
    },
    /// A sensor or pocket.
    Region {
        size: DVec2,
        radius: Option<f64>,
    },
    Emitter(Emitter),
    Joint(Box<Joint>),
    Label {
        text: Arc<str>,
        size: f64,
        align: Align,
    },
    Picture {
        sides: [Option<f64>; 2],
    },
}

const ALIGNS: [(&str, Align); 3] =
    [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];
/// Tyres grip this much harder sideways than they roll.
const SKID_PER_ROLLING: f64 = 20.0;

impl Form {
    /// Still to be given its fields' defaults.
    pub(in crate::world) fn blank(native: Native, scale: f64) -> Self {
        let (size, points, thickness) = (DVec2::ZERO, Arc::from([]), 0.0);
        match native {
            Native::Peg | Native::Board | Native::Ball => Self::Peg { radius: 0.0 },
            Native::Wall => Self::Wall { points, closed: false, thickness, one_way: false },
            Native::Polygon => Self::Polygon { points },
            Native::Box => Self::Box { size },
            Native::Arc => Self::Arc { radius: 0.0, from: 0.0, to: 0.0, thickness },
            Native::Spinner => Self::Spinner {
                arms: 0.0,
                length: 0.0,
                thickness,
                inertia: scale * scale,
                damping: 0.0,
                motor: None,
                stops: [None; 2],
            },
            Native::Shield => Self::Shield { radius: 0.0, orbit: Orbit::default() },
            Native::Car => Self::Car { size, car: Car::default(), skid: None },
            Native::Sensor | Native::Pocket => Self::Region { size, radius: None },
            Native::Hinge | Native::Slider | Native::Link => Self::Joint(Box::default()),
            Native::Emitter => Self::Emitter(Emitter::default()),
            Native::Label => Self::Label { text: "".into(), size: 0.0, align: Align::Center },
            Native::Picture => Self::Picture { sides: [None; 2] },
        }
    }

    fn number(&mut self, key: Key) -> Option<&mut f64> {
        Some(match (self, key) {
            (
                Self::Peg { radius } | Self::Arc { radius, .. } | Self::Shield { radius, .. },
                Key::Radius,
            ) => radius,
            (
                Self::Wall { thickness, .. }
                | Self::Arc { thickness, .. }
                | Self::Spinner { thickness, .. },
                Key::Thickness,
            ) => thickness,
            (Self::Box { size } | Self::Region { size, .. }, Key::Width)
            | (Self::Car { size, .. }, Key::Length) => &mut size.x,
            (Self::Box { size } | Self::Region { size, .. }, Key::Height)
            | (Self::Car { size, .. }, Key::Width) => &mut size.y,
            (Self::Arc { from, .. }, Key::From) => from,
            (Self::Arc { to, .. }, Key::To) => to,
            (Self::Spinner { arms, .. }, Key::Arms) => arms,
            (Self::Spinner { length, .. }, Key::Length) => length,
            (Self::Spinner { inertia, .. }, Key::Inertia) => inertia,
            (Self::Spinner { damping, .. }, Key::Damping) => damping,
            (Self::Shield { orbit, .. }, Key::Distance) => &mut orbit.distance,
            (Self::Shield { orbit, .. }, Key::Speed) => &mut orbit.speed,
            (Self::Shield { orbit, .. }, Key::Phase) => &mut orbit.phase,
            (Self::Car { car, .. }, Key::Mass) => &mut car.mass,
            (Self::Car { car, .. }, Key::Thrust) => &mut car.thrust,
            (Self::Car { car, .. }, Key::Rolling) => &mut car.rolling,
            (Self::Emitter(emitter), Key::Rate) => &mut emitter.rate,
            (Self::Emitter(emitter), Key::Spread) => &mut emitter.spread,
            (Self::Emitter(emitter), Key::Vx) => &mut emitter.velocity.x,
            (Self::Emitter(emitter), Key::Vy) => &mut emitter.velocity.y,
            (Self::Label { size, .. }, Key::Size) => size,
            _ => return None,
        })
    }

    pub fn points(&self) -> Option<&Arc<[DVec2]>> {
        if let Self::Wall { points, .. } | Self::Polygon { points } = self {
            Some(points)
        } else {
            None
        }
    }

    /// The bytes in a label's text.
    pub(in crate::world) fn lettering(&self) -> usize {
        if let Self::Label { text, .. } = self { text.len() } else { 0 }
    }

    pub(in crate::world) fn get(&self, key: Key) -> Value {
        match (self, key) {
            (Self::Wall { points, .. } | Self::Polygon { points }, Key::Points) => {
                Value::Points(points.clone())
            }
            (Self::Wall { closed: switch, .. }, Key::Closed)
            | (Self::Wall { one_way: switch, .. }, Key::OneWay) => Value::Bool(*switch),
            (Self::Spinner { arms, .. }, Key::Arms) => Value::Count(*arms),
            (Self::Spinner { motor: number, .. }, Key::Motor)
            | (Self::Spinner { stops: [number, _], .. }, Key::Min)
            | (Self::Spinner { stops: [_, number], .. }, Key::Max)
            | (Self::Picture { sides: [number, _] }, Key::Width)
            | (Self::Picture { sides: [_, number] }, Key::Height)
            | (Self::Region { radius: number, .. }, Key::Radius) => (*number).into(),
            (Self::Car { car, skid, .. }, Key::Skid) => {
                Value::Number(skid.unwrap_or(SKID_PER_ROLLING * car.rolling))
            }
            (Self::Emitter(emitter), Key::Count) => emitter.count.map_or(Value::Nil, Value::Count),
            (Self::Label { text, .. }, Key::Text) => Value::Text(text.clone()),
            (Self::Label { align, .. }, Key::Align) => Value::text(ALIGNS[*align as usize].0),
            _ => self.clone().number(key).copied().into(),
        }
    }

    pub(in crate::world) fn set(&mut self, key: Key, value: Value) {
        if let Some(number) = self.number(key) {
            *number = value.to_f64();
        }
        match (self, key, value) {
            (Self::Wall { points, .. } | Self::Polygon { points }, _, Value::Points(new)) => {
                *points = new
            }
            (Self::Wall { closed: switch, .. }, Key::Closed, value)
            | (Self::Wall { one_way: switch, .. }, Key::OneWay, value) => *switch = value.is_true(),
            (Self::Spinner { motor: number, .. }, Key::Motor, value)
            | (Self::Spinner { stops: [number, _], .. }, Key::Min, value)
            | (Self::Spinner { stops: [_, number], .. }, Key::Max, value)
            | (Self::Car { skid: number, .. }, Key::Skid, value)
            | (Self::Picture { sides: [number, _] }, Key::Width, value)
            | (Self::Picture { sides: [_, number] }, Key::Height, value)
            | (Self::Region { radius: number, .. }, Key::Radius, value)
            | (Self::Emitter(Emitter { count: number, .. }), Key::Count, value) => {
                *number = value.number()
            }
            (Self::Region { radius, .. }, Key::Width | Key::Height, _) => *radius = None,
            (Self::Label { text, .. }, Key::Text, Value::Text(new)) => *text = new,
            (Self::Label { align, .. }, Key::Align, Value::Text(name)) => {
                *align = ALIGNS
                    .iter()
                    .find(|(known, _)| **known == *name)
                    .map_or(Align::Center, |align| align.1);
            }
            _ => {}
        }
    }

    /// Writes what the form decides into a solid's state.
    pub(in crate::world) fn shape(&self, state: &mut SolidState) {
        state.outline = match *self {
            Self::Peg { radius }
            | Self::Shield { radius, .. }
            | Self::Region { radius: Some(radius), .. } => Outline::Disc { radius },
            Self::Wall { ref points, closed, thickness, one_way } => {
                Outline::Line { points: points.clone(), closed, thickness, one_way }
            }
            Self::Polygon { ref points } => Outline::Polygon { points: points.clone() },
            Self::Box { size } | Self::Car { size, .. } | Self::Region { size, .. } => {
                Outline::Rect { size }
            }
            Self::Arc { radius, from, to, thickness } => {
                let sweep =
                    if (to - from).abs() >= 360.0 { 360.0 } else { (to - from).rem_euclid(360.0) };
                Outline::Arc { radius, from, sweep: sweep.max(1e-6), thickness }
            }
            Self::Spinner { arms, length, thickness, .. } => {
                Outline::Star { arms: arms as u32, length, thickness }
            }
            Self::Emitter(_) | Self::Label { .. } | Self::Picture { .. } | Self::Joint(_) => {
                Outline::Nothing
            }
        };
        if let Self::Spinner { stops: [min, max], .. } = *self {
            state.angle = state.angle.max(min.unwrap_or(f64::MIN)).min(max.unwrap_or(f64::MAX));
        }
        match *self {
            Self::Spinner { motor: Some(spin), .. } => {
                (state.freedom, state.spin) = (Freedom::Fixed, spin)
            }
            Self::Spinner { inertia, damping, .. } => {
                state.freedom = Freedom::Hinge { inertia, damping }
            }
            Self::Car { car, .. } => {
                state.freedom = Freedom::Car(Car { skid: self.get(Key::Skid).to_f64(), ..car })
            }
            Self::Shield { orbit, .. } => state.orbit = Some(orbit),
            _ => {}
        }
    }
}
