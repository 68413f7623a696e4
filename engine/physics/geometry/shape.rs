//! The few shapes that all solids are made of, and the nearest point on each.

use glam::DVec2;

/// A disc that holds a shape, or all that something can reach.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bound {
    pub center: DVec2,
    pub reach: f64,
}

impl Bound {
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.reach + other.reach;
        self.center.distance_squared(other.center) <= reach * reach
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Disc {
        center: DVec2,
        radius: f64,
    },
    /// A segment, thickened by `radius`.
    Capsule {
        start: DVec2,
        direction: DVec2,
        length: f64,
        radius: f64,
    },
    Arc(Arc),
    Rect {
        center: DVec2,
        axis: DVec2,
        half: DVec2,
    },
}

/// Part of a circle, thickened by `radius`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub center: DVec2,
    /// The circle's radius.
    pub bend: f64,
    pub radius: f64,
    /// The direction of the arc's midpoint.
    pub middle: DVec2,
    /// The rotation from the midpoint to either end; (-1, 0) for a whole circle.
    pub half_turn: DVec2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feature {
    Face,
    /// An end or corner, which the next solid along may hide.
    Tip,
    /// The inside of an arc.
    Hollow,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    /// From the surface; negative within it.
    pub distance: f64,
    /// Outwards.
    pub normal: DVec2,
    pub feature: Feature,
}

impl Nearest {
    /// Of a point `offset` from the centre of a disc.
    pub fn round(offset: DVec2, radius: f64, feature: Feature) -> Self {
        let length = offset.length();
        let normal = if length > 0.0 { offset / length } else { DVec2::Y };
        Self { distance: length - radius, normal, feature }
    }
}

/// Undoes `rotation.rotate`.
pub(crate) fn unrotate(rotation: DVec2, vector: DVec2) -> DVec2 {
    DVec2::new(rotation.dot(vector), rotation.perp_dot(vector))
}

impl Arc {
    /// Directions from the centre to the first and last end.
    pub fn ends(&self) -> [DVec2; 2] {
        [unrotate(self.half_turn, self.middle), self.half_turn.rotate(self.middle)]
    }

    pub fn spans(&self, offset: DVec2) -> bool {
        // Positive while the angle from the middle is under the half turn, by sin(half - angle).
        let local = unrotate(self.middle, offset);
        let inside = self.half_turn.y * local.x - self.half_turn.x * local.y.abs();
        inside >= -1e-12 * self.bend
    }

    /// Of the whole circle.
    pub fn nearest_on_ring(&self, offset: DVec2) -> Nearest {
        let Nearest { distance, normal, .. } = Nearest::round(offset, self.bend, Feature::Face);
        if distance >= 0.0 {
            Nearest { distance: distance - self.radius, normal, feature: Feature::Face }
        } else {
            Nearest { distance: -distance - self.radius, normal: -normal, feature: Feature::Hollow }
        }
    }

    fn nearest(&self, point: DVec2) -> Nearest {
        let offset = point - self.center;
        if self.spans(offset) {
            return self.nearest_on_ring(offset);
        }
        let end = self.ends()[usize::from(self.middle.perp_dot(offset) > 0.0)];
        Nearest::round(offset - end * self.bend, self.radius, Feature::Tip)
    }
}

impl Shape {
    pub fn capsule(start: DVec2, end: DVec2, radius: f64) -> Self {
        let length = start.distance(end);
        if length > 0.0 {
            Self::Capsule { start, direction: (end - start) / length, length, radius }
        } else {
            Self::Disc { center: start, radius }
        }
    }

    #[inline(always)]
    pub fn nearest(&self, point: DVec2) -> Nearest {
        match *self {
            Self::Disc { center, radius } => Nearest::round(point - center, radius, Feature::Face),
            Self::Capsule { start, direction, length, radius } => {
                let offset = point - start;
                let along = offset.dot(direction);
                if along < 0.0 || along > length {
                    let tip = direction * along.clamp(0.0, length);
                    return Nearest::round(offset - tip, radius, Feature::Tip);
                }
                let across = direction.perp_dot(offset);
                let normal = if across < 0.0 { -direction.perp() } else { direction.perp() };
                Nearest { distance: across.abs() - radius, normal, feature: Feature::Face }
            }
            Self::Arc(ref arc) => arc.nearest(point),
            Self::Rect { center, axis, half } => {
                let local = unrotate(axis, point - center);
                let beyond = local.abs() - half;
                let mut nearest = if beyond.min_element() > 0.0 {
                    Nearest::round(beyond, 0.0, Feature::Tip)
                } else {
                    let normal = if beyond.x > beyond.y { DVec2::X } else { DVec2::Y };
                    Nearest { distance: beyond.max_element(), normal, feature: Feature::Face }
                };
                nearest.normal = axis.rotate(nearest.normal * local.signum());
                nearest
            }
        }
    }

    #[inline(always)]
    pub fn bound(&self) -> Bound {
        match *self {
            Self::Disc { center, radius } => Bound { center, reach: radius },
            Self::Capsule { start, direction, length, radius } => {
                Bound { center: start + direction * (0.5 * length), reach: 0.5 * length + radius }
            }
            Self::Arc(Arc { center, bend, radius, middle, half_turn }) if half_turn.x > 0.0 => {
                let chord_middle = center + middle * (bend * half_turn.x);
                Bound { center: chord_middle, reach: bend * half_turn.y + radius }
            }
            Self::Arc(Arc { center, bend, radius, .. }) => Bound { center, reach: bend + radius },
            Self::Rect { center, half, .. } => Bound { center, reach: half.length() },
        }
    }

    /// The shape turned about the origin by `rotation`, then moved by `offset`.
    pub fn placed(mut self, offset: DVec2, rotation: DVec2) -> Self {
        let (point, direction) = match &mut self {
            Self::Disc { center, .. } => (center, None),
            Self::Capsule { start, direction, .. } => (start, Some(direction)),
            Self::Arc(arc) => (&mut arc.center, Some(&mut arc.middle)),
            Self::Rect { center, axis, .. } => (center, Some(axis)),
        };
        *point = offset + rotation.rotate(*point);
        if let Some(direction) = direction {
            *direction = rotation.rotate(*direction);
        }
        self
    }
}
