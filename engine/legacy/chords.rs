//! Turns the solver's answer into each ball's path for the step, and keeps its forces for the next.

use glam::DVec2;

use super::contacts::{Contacts, FLUSH, PUSH_OUT, SWERVE, Source};
use super::impact::Touch;
use super::links::Flag;
use super::thresholds::{SLACK, TOLERANCE};
use super::{Impact, Mode, Physics};

impl Physics {
    /// A ball that contacts have bent goes along a chord. Any other keeps its exact parabola.
    #[inline]
    pub(super) fn take_path(&mut self, ball: usize, solved: bool) {
        let (dt, body) = (self.scale.dt, self.contacts.bodies[ball]);
        let (half_substep, engaged) =
            (0.5 * self.scale.substep, self.contacts.engaged[body as usize]);
        let (path, state) = (&mut self.paths[ball], &mut self.balls[ball]);
        (state.supported, state.packed, path.acceleration) = (false, false, self.gravity);
        (state.drifting, state.swerved) = (false, false);
        self.versions[ball] = self.versions[ball].wrapping_add(1);
        if solved && engaged {
            let (velocity, rim, shift) = self.contacts.solver.motion(body);
            // Each substep moved at its final velocity; at steady acceleration this is the excess.
            let chord = (shift - (velocity - path.velocity) * half_substep) * self.scale.rate;
            let (gain, fall) = (velocity - path.velocity, self.gravity * dt);
            state.swerved = (chord - path.velocity).length_squared()
                > (SWERVE * path.radius * self.scale.rate).powi(2);
            let bend = (gain - fall).abs() + (chord - path.velocity - 0.5 * fall).abs();
            if bend.max_element() > TOLERANCE * path.radius * self.scale.rate {
                (path.velocity, path.acceleration, state.owed) =
                    (chord, DVec2::ZERO, velocity - chord);
                state.supported = true;
            }
            if rim != state.spin.to_radians() * path.radius {
                state.spin = (rim / path.radius).to_degrees();
            }
        } else if !engaged && state.drag == 0.0 {
            self.modes[ball] = Mode::Flying;
        }
    }

    /// Keeps each contact's force for the next step, and notes the touches that have begun.
    pub(super) fn take_forces(&mut self) {
        let sources = std::mem::take(&mut self.contacts.sources);
        for source in &sources {
            let (ball, index) = (source.ball as usize, source.index as usize);
            let (impulse, gap, mass) = self.contacts.solver.outcome(source.seat);
            // Rounding error must not count as load, or a cradle on a floor would be a pile.
            let loaded = impulse.x * f64::from(self.scale.substeps)
                > 0.01 * self.scale.rest_speed(source.radius) * mass;
            let closed = gap < FLUSH * source.radius
                && source.approach > self.scale.noise_speed(source.radius);
            let link = if source.with_piece {
                self.surroundings[ball].pieces[index]
            } else {
                self.links[ball][index]
            };
            let other = link.other();
            if !link.is(Flag::Touching) && (loaded || closed) {
                self.note_touch(source, other);
            }
            let force =
                (impulse * (self.scale.rate * f64::from(self.scale.substeps))).as_vec2().to_array();
            let mut link = link.with(Flag::Loaded, loaded);
            link.raise(Flag::Touching, loaded | closed);
            if source.with_piece {
                self.surroundings[ball].pieces.set_with_force(index, link, force);
            } else {
                self.links[ball].set_with_force(index, link, force);
                if gap < source.gap.min(0.0) - SLACK * source.radius {
                    // The solver has failed to hold them apart.
                    let [a, b] = if self.modes[ball] == Mode::Stepped {
                        [ball, other]
                    } else {
                        [other, ball]
                    };
                    self.contacts.doubtful.push([a as u32, b as u32]);
                }
                if loaded {
                    (self.balls[ball].packed, self.balls[other].packed) = (true, true);
                }
            }
        }
        self.contacts.sources = sources;
    }

    fn note_touch(&mut self, source: &Source, other: usize) {
        let (ball, speed) = (source.ball as usize, source.approach.max(0.0));
        if source.with_piece {
            let (solid, brush) = (self.pieces[other].solid as usize, self.brush(ball, other));
            if !self.has_touched(ball, solid) {
                let impact = Impact { point: brush.point, normal: brush.nearest.normal, speed };
                self.touches.push_back(Touch::Solid { ball, solid, impact });
            }
        } else {
            let (own, theirs) = (&self.paths[ball], &self.paths[other]);
            let (normal, _) = self.between(other, ball, theirs.position - own.position);
            let impact = Impact { point: own.position + normal * own.radius, normal, speed };
            self.touches.push_back(Touch::Balls { a: ball, b: other, impact });
        }
    }

    /// Bends paths so that overlaps open, and leaves no velocity from it.
    pub(super) fn untangle(&mut self) {
        let Contacts { solver, tangles, bodies, heaped, .. } = &mut self.contacts;
        solver.untangle(tangles, &self.scale);
        for ball in self.stepped.iter().map(|&ball| ball as usize) {
            let fastest = PUSH_OUT * self.paths[ball].radius;
            let push = heaped.get(bodies[ball] as usize).map_or(DVec2::ZERO, |&(_, push)| push);
            let drift =
                (solver.motion(bodies[ball]).2 + push).clamp_length_max(fastest) * self.scale.rate;
            self.paths[ball].velocity += drift;
            self.balls[ball].owed -= drift;
            self.balls[ball].drifting = drift != DVec2::ZERO;
            self.balls[ball].swerved |= drift != DVec2::ZERO;
        }
    }
}
