//! Turns the solver's answer into each ball's path for the step, and keeps its forces for the next.

use glam::DVec2;

use super::narrow::{FLUSH, NarrowPhase, PUSH_OUT, Source};
use super::{Contacts, Touch};
use crate::physics::Impact;
use crate::physics::bodies::Mode;
use crate::physics::broadphase::links::Flag;
use crate::physics::thresholds::{SLACK, SWERVE, TOLERANCE};

impl NarrowPhase<'_> {
    /// A ball that contacts have bent goes along a chord. Any other keeps its exact parabola.
    #[inline]
    pub(super) fn take_path(&mut self, ball: usize, solved: bool) {
        let (dt, body) = (self.scene.clock.scale().dt, self.contacts.bodies[ball]);
        let (half_substep, engaged) =
            (0.5 * self.scene.clock.scale().substep, self.contacts.engaged[body as usize]);
        self.scene.balls.release(ball, self.scene.gravity);
        self.scene.balls.set_packed(ball, false);
        self.contacts.nodes[ball].swerved = false;
        let (path, state) = (*self.scene.balls.path(ball), self.scene.balls[ball].clone());
        if solved && engaged {
            let (velocity, rim, shift) = self.contacts.solver.motion(body);
            // Each substep moved at its final velocity; at steady acceleration this is the excess.
            let chord =
                (shift - (velocity - path.velocity) * half_substep) * self.scene.clock.scale().rate;
            let (gain, fall) = (velocity - path.velocity, self.scene.gravity * dt);
            self.contacts.nodes[ball].swerved = (chord - path.velocity).length_squared()
                > (SWERVE * path.radius * self.scene.clock.scale().rate).powi(2);
            let bend = (gain - fall).abs() + (chord - path.velocity - 0.5 * fall).abs();
            if bend.max_element() > TOLERANCE * path.radius * self.scene.clock.scale().rate {
                self.scene.balls.follow_chord(ball, chord, velocity);
            }
            if rim != state.spin.to_radians() * path.radius {
                self.scene.balls.set_spin(ball, (rim / path.radius).to_degrees());
            }
        } else if !engaged && state.drag == 0.0 {
            self.scene.balls.set_mode(ball, Mode::Flying);
        }
    }

    /// Keeps each contact's force for the next step, and notes the touches that have begun.
    pub(super) fn take_forces(&mut self) {
        let sources = std::mem::take(&mut self.contacts.sources);
        for source in &sources {
            let (ball, index) = (source.ball as usize, source.index as usize);
            let (impulse, gap, mass) = self.contacts.solver.outcome(source.seat);
            // Rounding error must not count as load, or a wedge on a floor would be a pile.
            let loaded = impulse.x * f64::from(self.scene.clock.scale().substeps)
                > 0.01 * self.scene.clock.scale().rest_speed(source.radius) * mass;
            let closed = gap < FLUSH * source.radius
                && source.approach > self.scene.clock.scale().noise_speed(source.radius);
            let link = if source.with_collider {
                self.broadphase.barriers(ball)[index]
            } else {
                self.broadphase.links(ball)[index]
            };
            let other = link.other();
            if !link.is(Flag::Touching) && (loaded || closed) {
                self.note_touch(source, other);
            }
            let force = (impulse
                * (self.scene.clock.scale().rate * f64::from(self.scene.clock.scale().substeps)))
            .as_vec2()
            .to_array();
            let mut link = link.with(Flag::Loaded, loaded);
            link.raise(Flag::Touching, loaded | closed);
            if source.with_collider {
                self.broadphase.barriers_mut(ball).set_with_force(index, link, force);
            } else {
                self.broadphase.links_mut(ball).set_with_force(index, link, force);
                if gap < source.gap.min(0.0) - SLACK * source.radius {
                    // The solver has failed to hold them apart.
                    let [a, b] = if self.scene.balls.mode(ball) == Mode::Stepped {
                        [ball, other]
                    } else {
                        [other, ball]
                    };
                    self.contacts.doubtful.push([a as u32, b as u32]);
                }
                if loaded {
                    self.scene.balls.set_packed(ball, true);
                    self.scene.balls.set_packed(other, true);
                }
            }
        }
        self.contacts.sources = sources;
    }

    fn note_touch(&mut self, source: &Source, other: usize) {
        let (ball, speed) = (source.ball as usize, source.approach.max(0.0));
        if source.with_collider {
            let (solid, point) =
                (self.scene.solids.owner(other), self.scene.contact_point(ball, other));
            if !self.pairs().has_touched(ball, solid) {
                let impact = Impact { point: point.point, normal: point.nearest.normal, speed };
                self.contacts.touches.push_back(Touch::Solid { ball, solid, impact });
            }
        } else {
            let (own, theirs) = (self.scene.balls.path(ball), self.scene.balls.path(other));
            let (normal, _) = self.scene.balls.between(other, ball, theirs.position - own.position);
            let impact = Impact { point: own.position + normal * own.radius, normal, speed };
            self.contacts.touches.push_back(Touch::Balls { a: ball, b: other, impact });
        }
    }

    /// Bends paths so that overlaps open, and leaves no velocity from it.
    pub(super) fn untangle(&mut self) {
        let Contacts { solver, tangles, bodies, heaped, stepped, nodes, .. } = self.contacts;
        solver.untangle(tangles, self.scene.clock.scale());
        for ball in stepped.iter().map(|&ball| ball as usize) {
            let fastest = PUSH_OUT * self.scene.balls.radius(ball);
            let push = heaped.get(bodies[ball] as usize).map_or(DVec2::ZERO, |&(_, push)| push);
            let drift = (solver.motion(bodies[ball]).2 + push).clamp_length_max(fastest)
                * self.scene.clock.scale().rate;
            self.scene.balls.drift(ball, drift);
            nodes[ball].swerved |= drift != DVec2::ZERO;
        }
    }
}
