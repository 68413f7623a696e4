//! The native motions: offsets from a solid's home, known exactly for all time.

use std::sync::Arc;

use glam::DVec2;

use super::placement::rotation;
use super::shape::Bound;

/// Phases are degrees into a cycle at time 0.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Path {
    Sway { reach: DVec2, period: f64, phase: f64 },
    Circle { radius: f64, period: f64, phase: f64 },
    Route(Arc<Route>),
    Turn { speed: f64, phase: f64 },
}

/// A closed line, followed at a steady speed.
#[derive(Debug, PartialEq)]
pub(crate) struct Route {
    legs: Vec<Leg>,
    lap: f64,
    speed: f64,
    /// How far along it is at time 0.
    lead: f64,
    center: DVec2,
    reach: f64,
}

#[derive(Debug, PartialEq)]
struct Leg {
    from: DVec2,
    direction: DVec2,
    /// How far into a lap it begins.
    start: f64,
}

/// Where a path is at one instant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offset {
    pub shift: DVec2,
    pub turn: f64,
    pub velocity: DVec2,
    pub spin: f64,
    /// The time until the velocity next jumps, if it ever does.
    pub to_corner: Option<f64>,
}

/// What a path never exceeds.
#[derive(Clone, Copy, Default)]
pub(crate) struct PathBounds {
    /// It holds every shift.
    pub range: Bound,
    pub speed: f64,
    /// Between corners.
    pub acceleration: f64,
}

impl Path {
    /// `None` if the points are all one.
    pub fn route(points: &[DVec2], speed: f64, phase: f64) -> Option<Self> {
        let (mut legs, mut lap) = (Vec::new(), 0.0);
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            let length = from.distance(to);
            if length > 0.0 {
                legs.push(Leg { from, direction: (to - from) / length, start: lap });
                lap += length;
            }
        }
        let corners = || points.iter().copied();
        let center = corners().reduce(DVec2::min)?.midpoint(corners().reduce(DVec2::max)?);
        let reach = corners().map(|point| point.distance(center)).fold(0.0, f64::max);
        let route = Route { legs, lap, speed, lead: lap * phase / 360.0, center, reach };
        (lap > 0.0).then(|| Self::Route(Arc::new(route)))
    }

    #[inline]
    pub fn at(&self, time: f64) -> Offset {
        let cycle = |period: f64, phase: f64| {
            (rotation(360.0 * (time / period) + phase), std::f64::consts::TAU / period)
        };
        let (shift, velocity) = match *self {
            Self::Sway { reach, period, phase } => {
                let (way, rate) = cycle(period, phase);
                (reach * way.y, reach * (rate * way.x))
            }
            Self::Circle { radius, period, phase } => {
                let (way, rate) = cycle(period, phase);
                (way * radius, way.perp() * (radius * rate))
            }
            Self::Route(ref route) => return route.at(time),
            Self::Turn { speed, phase } => {
                return Offset { turn: phase + speed * time, spin: speed, ..Offset::default() };
            }
        };
        Offset { shift, velocity, ..Offset::default() }
    }

    pub fn bounds(&self) -> PathBounds {
        let (reach, period) = match *self {
            Self::Sway { reach, period, .. } => (reach.length(), period),
            Self::Circle { radius, period, .. } => (radius, period),
            Self::Route(ref route) => {
                let range = Bound { center: route.center, reach: route.reach };
                return PathBounds { range, speed: route.speed, acceleration: 0.0 };
            }
            Self::Turn { .. } => return PathBounds::default(),
        };
        let (rate, center) = (std::f64::consts::TAU / period.abs(), DVec2::ZERO);
        let speed = reach * rate;
        PathBounds { range: Bound { center, reach }, speed, acceleration: speed * rate }
    }

    /// The time that it takes for one cycle, or on average for one leg.
    pub fn beat(&self) -> f64 {
        match *self {
            Self::Sway { period, .. } | Self::Circle { period, .. } => period.abs(),
            Self::Route(ref route) => route.lap / route.speed / route.legs.len() as f64,
            Self::Turn { speed, .. } => 360.0 / speed.abs(),
        }
    }
}

impl Route {
    fn at(&self, time: f64) -> Offset {
        let along = (self.speed * time + self.lead).rem_euclid(self.lap);
        let next = self.legs.partition_point(|leg| leg.start <= along).max(1);
        let Leg { from, direction, start } = self.legs[next - 1];
        let end = self.legs.get(next).map_or(self.lap, |leg| leg.start);
        // A little more than rounding error, so that this much later is surely past the corner.
        let spare = 1e-15 * (time + (self.lead.abs() + self.lap) / self.speed);
        Offset {
            shift: from + direction * (along - start),
            velocity: direction * self.speed,
            to_corner: Some((end - along) / self.speed + spare),
            ..Offset::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn paths() -> impl Strategy<Value = Path> {
        let points = prop::collection::vec((-3.0..3.0, -3.0..3.0).prop_map(DVec2::from), 2..6);
        (0..3, points, 0.2..5.0, -400.0..400.0).prop_map(|(kind, points, period, phase)| match kind
        {
            0 => Path::Sway { reach: points[0], period, phase },
            1 => Path::Circle { radius: points[0].length(), period: -period, phase },
            _ => Path::route(&points, period, phase).expect("the points differ"),
        })
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn a_path_keeps_its_bounds_and_moves_at_its_velocity(path in paths(), time in 0.0..4000.0) {
            let (now, bounds) = (path.at(time), path.bounds());
            prop_assert!(now.shift.distance(bounds.range.center) <= bounds.range.reach + 1e-9);
            prop_assert!(now.velocity.length() <= bounds.speed + 1e-9);
            let ahead = now.to_corner.unwrap_or(1.0).min(0.01);
            let later = path.at(time + ahead);
            let strayed = later.shift.distance(now.shift + now.velocity * ahead);
            prop_assert!(strayed <= 0.5 * bounds.acceleration * ahead * ahead + 1e-9);
            if let Some(to_corner) = now.to_corner {
                prop_assert_ne!(path.at(time + to_corner).velocity, now.velocity);
            }
        }
    }
}
