//! How joints look, and where they can be taken hold of.

use glam::DVec2;

use crate::frame::Shape;
use crate::physics::{Host, unrotate};
use crate::world::schema::kinds::Native;
use crate::world::{Part, World};

/// How far, in ball radii, a slider's rail is drawn where it has no stop.
const OPEN_RAIL: f64 = 8.0;

impl World {
    /// Where a joint's picture is, and the direction of its x axis.
    pub(super) fn joint_frame(&self, slot: usize, native: Native) -> (DVec2, f64) {
        let reading = self.physics.joint(slot);
        let angle = libm::atan2(reading.axis.y, reading.axis.x).to_degrees();
        (reading.anchors[1], if native == Native::Hinge { reading.turn } else { angle })
    }

    /// How far a joint reaches along its x axis.
    fn joint_extent(&self, slot: usize, part: &Part) -> [f64; 2] {
        let (reading, open) = (self.physics.joint(slot), OPEN_RAIL * self.board.ball_radius);
        match (part.native, part.joint()) {
            (Native::Slider, Some(joint)) => {
                let [min, max] = joint.stops;
                [
                    min.unwrap_or((reading.value - open / 4.0).min(-open)),
                    max.unwrap_or((reading.value + open / 4.0).max(open)),
                ]
            }
            (Native::Link, _) => [0.0, reading.anchors[0].distance(reading.anchors[1])],
            _ => [0.0; 2],
        }
    }

    pub(super) fn joint_shape(&self, slot: usize, part: &Part) -> Option<Shape> {
        let (joint, reading, [from, to]) =
            (part.joint()?, self.physics.joint(slot), self.joint_extent(slot, part));
        let is_parked = |host| matches!(host, Some(Host::Ball(it)) if self.ball(it).is_some_and(|it| it.parked));
        if joint.anchors.iter().any(|anchor| is_parked(anchor.host)) {
            return None;
        }
        let (thickness, sprung) = (joint.thickness as f32, joint.spring.is_some());
        Some(match part.native {
            Native::Hinge => Shape::Pin { radius: thickness / 2.0, sprung },
            Native::Slider => Shape::Rail {
                from: from as f32,
                to: to as f32,
                at: reading.value as f32,
                thickness,
                sprung,
            },
            _ => {
                let unit = self.board.ball_radius.max(2.0 * joint.thickness);
                let coils = if sprung && !joint.rope {
                    (joint.length() / unit).clamp(5.0, 24.0) as u32
                } else {
                    0
                };
                // About the depth of a parabola that has the rope's length.
                let slack = if joint.rope { (joint.length() - to).max(0.0) } else { 0.0 };
                let depth = (0.375 * to * slack + 0.25 * slack * slack).sqrt();
                let down = unrotate(reading.axis, self.board.gravity().normalize_or(DVec2::NEG_Y));
                let bow = DVec2::new(
                    0.5 * down.x * slack / joint.length(),
                    down.y.signum() * down.y.abs().max(0.5),
                );
                let sag = if slack > 0.0 { (bow * depth).as_vec2() } else { Default::default() };
                Shape::Link { length: to as f32, thickness, coils, sag }
            }
        })
    }

    /// How far a point is from a joint's picture.
    pub(super) fn joint_distance(&self, slot: usize, part: &Part, point: DVec2) -> f64 {
        let (reading, [from, to]) = (self.physics.joint(slot), self.joint_extent(slot, part));
        let local = unrotate(reading.axis, point - reading.anchors[1]);
        let thickness = part.joint().map_or(0.0, |joint| joint.thickness);
        local.distance(DVec2::new(local.x.max(from).min(to), 0.0)) - thickness / 2.0
    }

    /// Whether the line that made a hinge made another on its body. Moving those would take a
    /// `kugi.adjust` for every link.
    fn is_in_chain(&self, part: &Part) -> bool {
        let body = part.joint().and_then(|joint| joint.anchors[0].host);
        let joints = body.map_or(&[][..], |body| self.physics.joints_of(body));
        let origins =
            joints.iter().filter_map(|&it| Some(&self.part(it as usize)?.identity.origin));
        origins.filter(|&origin| *origin == part.identity.origin).count() > 1
    }

    /// Whether a hinge or slider holds its body to something that is not free. Dragging it moves them.
    pub(in crate::world) fn is_mount(&self, part: &Part) -> bool {
        part.native != Native::Link
            && !self.is_in_chain(part)
            && part.joint().is_some_and(|joint| match joint.anchors[1].host {
                Some(Host::Solid(solid)) => self.physics.body_of(solid).is_none(),
                host => host.is_none(),
            })
    }
}
