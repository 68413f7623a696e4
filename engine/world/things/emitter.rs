//! Emitters: when the next ball is due, and where there is room for it.

use glam::DVec2;

use super::form::Form;
use crate::physics::TICKS_PER_SECOND;
use crate::world::{BallDraft, World};

/// Places tried across a wide mouth before it counts as blocked.
const TRIES: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Emitter {
    pub rate: f64,
    pub count: Option<f64>,
    pub spread: f64,
    pub velocity: DVec2,
    /// The time until its next ball, in intervals between balls. Below 0, one is due.
    pub wait: f64,
}

impl Emitter {
    /// What was due in the last tick and did not come out is not made up for.
    fn wind(&mut self) {
        self.wait = self.wait.max(0.0) - self.rate / TICKS_PER_SECOND;
    }
}

impl World {
    pub(in crate::world) fn emitter_mut(&mut self, slot: usize) -> Option<&mut Emitter> {
        let part = self.part_mut(slot)?;
        if let Form::Emitter(emitter) = &mut part.form { Some(emitter) } else { None }
    }

    /// An emitter that is enabled and has balls left.
    fn working_emitter(&self, slot: usize) -> Option<&Emitter> {
        let part = self.part(slot).filter(|part| part.enabled)?;
        let Form::Emitter(emitter) = &part.form else { return None };
        emitter
            .count
            .is_none_or(|count| (self.physics.hits(slot) as f64) < count || self.sampling().endless)
            .then_some(emitter)
    }

    /// Counts one tick off each emitter's wait, and returns those with a ball due within it.
    #[inline]
    pub fn wind_emitters(&mut self) -> Vec<usize> {
        let mut due = Vec::new();
        if self.emitters.is_empty() || self.holds_emitters() {
            return due;
        }
        let emitters = std::mem::take(&mut self.emitters);
        for &slot in emitters.values() {
            if self.working_emitter(slot).is_some()
                && let Some(emitter) = self.emitter_mut(slot)
            {
                emitter.wind();
                due.extend(self.is_due(slot).then_some(slot));
            }
        }
        self.emitters = emitters;
        if due.len() > 1 && self.sampling().solo {
            // Only one can have the board, so it goes to the one that is furthest behind its rate.
            let served = |slot| {
                let rate = self.working_emitter(slot).map_or(1.0, |emitter| emitter.rate);
                self.physics.hits(slot) as f64 / rate
            };
            due.sort_by(|&a, &b| served(a).total_cmp(&served(b)));
        }
        due
    }

    /// How many ticks can pass with no ball coming due.
    #[inline]
    pub fn ticks_to_emission(&self) -> u64 {
        let running = self.emitters.values().filter(|_| !self.holds_emitters());
        let waits =
            running.filter_map(|&slot| self.working_emitter(slot)).filter(|it| it.rate > 0.0);
        // One is left over, for the rounding of the waits.
        let ticks = waits.map(|it| (it.wait / it.rate * TICKS_PER_SECOND - 1.0) as u64).min();
        ticks.unwrap_or(u64::MAX)
    }

    /// Counts off up to that many ticks, with the rounding that one at a time would have.
    #[inline]
    pub fn wind_emitters_by(&mut self, ticks: u64) {
        if ticks == 0 || self.holds_emitters() {
            return;
        }
        let emitters = std::mem::take(&mut self.emitters);
        for &slot in emitters.values() {
            if self.working_emitter(slot).is_some()
                && let Some(emitter) = self.emitter_mut(slot)
            {
                (0..if emitter.rate > 0.0 { ticks } else { 1 }).for_each(|_| emitter.wind());
            }
        }
        self.emitters = emitters;
    }

    /// How many balls the emitters make while the slowest makes one, or in `longest` seconds.
    pub fn emitter_rota(&self, longest: f64) -> f64 {
        let rates =
            self.emitters.values().filter_map(|&slot| Some(self.working_emitter(slot)?.rate));
        let (sum, least) = rates
            .filter(|&rate| rate > 0.0)
            .fold((0.0, f64::MAX), |(sum, least), rate| (sum + rate, rate.min(least)));
        sum * least.recip().min(longest)
    }

    /// With one ball at a time, emitters stand still while there is one.
    #[inline]
    pub fn holds_emitters(&self) -> bool {
        self.sampling().solo && self.balls_on_account() > 0
    }

    /// Whether no emitter is running, and nothing moves that could set off a callback.
    pub fn is_idle(&self) -> bool {
        !self.is_emitting()
            && self.physics.awake_bodies().is_empty()
            && self.parts().all(|(_, part)| !matches!(part.form, Form::Car { .. }))
    }

    #[inline]
    pub fn is_emitting(&self) -> bool {
        self.emitters
            .values()
            .any(|&slot| self.working_emitter(slot).is_some_and(|it| it.rate > 0.0))
    }

    pub fn is_due(&self, slot: usize) -> bool {
        self.working_emitter(slot).is_some_and(|emitter| emitter.wait < -1e-9)
    }

    pub fn note_due_ball_made(&mut self, slot: usize) {
        if let Some(emitter) = self.emitter_mut(slot) {
            emitter.wait += 1.0;
        }
    }

    /// A ball at the middle of an emitter's mouth, if it has any to give.
    pub fn draft_emission(&self, slot: usize) -> Option<BallDraft> {
        let mut draft = self.draft_ball(self.part(slot)?.identity.origin.clone());
        draft.state.velocity = self.working_emitter(slot)?.velocity;
        draft.state.position = self.physics.placement(slot).position;
        Some(draft)
    }

    /// Adds the ball somewhere across the mouth, unless that is blocked.
    pub fn emit(&mut self, slot: usize, mut draft: BallDraft) -> Result<Option<usize>, String> {
        let Some(&Emitter { spread, .. }) = self.working_emitter(slot) else { return Ok(None) };
        if self.holds_emitters() {
            return Ok(None);
        }
        let (middle, across) = (draft.state.position, self.physics.placement(slot).rotation.perp());
        for _ in 0..if spread > 0.0 { TRIES } else { 1 } {
            draft.state.position = middle + across * (spread * self.random.scatter());
            if self.physics.has_room(
                draft.state.position,
                draft.state.radius,
                draft.traits.groups.as_deref(),
            ) {
                let ball = self.add_ball(draft)?;
                self.physics.set_hits(slot, self.physics.hits(slot) + 1);
                return Ok(Some(ball));
            }
        }
        Ok(None)
    }
}
