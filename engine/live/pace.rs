//! How many ticks the clock asks for. What cannot be run in time is forgiven, so lag never builds.

use web_time::{Duration, Instant};

use super::SPEEDS;
use crate::physics::TICKS_PER_SECOND;

/// Requests are looked at, and a snapshot made, after at most this much work.
pub(crate) const SLICE: Duration = Duration::from_millis(8);
/// Ctrl+C is noticed within this time.
pub(super) const LONGEST_REST: Duration = Duration::from_millis(50);
/// The longest hold-up that is made up for, in seconds.
const LONGEST_DEBT: f64 = 0.1;
/// The picture trails the clock by this many seconds, so that a tick which is a little late shows no jerk.
const PICTURE_DELAY: f64 = 0.006;
/// At high speeds, ticks run in batches this far apart.
const SHORTEST_REST: Duration = Duration::from_millis(3);
const MEASURED_OVER: Duration = Duration::from_millis(500);

pub(crate) struct Pace {
    pub speed: f64,
    /// The speed reached, if it is short of the one asked.
    pub slowed_to: Option<f64>,
    /// When the clock was last read.
    pub read: Instant,
    /// Ticks that are due, with the fraction of the next.
    owed: f64,
    /// Ticks run and forgiven since an instant.
    tally: (Instant, f64, f64),
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { speed: 1.0, slowed_to: None, read: now, owed: 0.0, tally: (now, 0.0, 0.0) }
    }

    /// Starts afresh, with a tick due at once so that the picture moves on from where it is.
    pub fn reset(&mut self, now: Instant) {
        *self = Self { speed: self.speed, owed: 1.0, ..Self::new(now) };
    }

    pub fn set_speed(&mut self, speed: f64) {
        if speed.is_finite() {
            self.speed = speed.clamp(SPEEDS[0], SPEEDS[SPEEDS.len() - 1]);
        }
    }

    pub fn shift_speed(&mut self, places: i32) {
        let below = SPEEDS.partition_point(|&speed| speed < self.speed);
        // From between two speeds, the first place up is the faster of them.
        let between = places > 0 && SPEEDS.get(below) != Some(&self.speed);
        let place = below.saturating_add_signed(places as isize) - usize::from(between);
        self.speed = SPEEDS[place.min(SPEEDS.len() - 1)];
    }

    fn rate(&self) -> f64 {
        self.speed * TICKS_PER_SECOND
    }

    pub fn read_clock(&mut self, now: Instant) {
        let owed = self.owed + (now - self.read).as_secs_f64() * self.rate();
        (self.owed, self.read) = (owed.min(1.0 + LONGEST_DEBT * self.rate()), now);
        self.tally.2 += owed - self.owed;
        let (since, run, forgiven) = self.tally;
        if now - since >= MEASURED_OVER {
            let reached = run / (now - since).as_secs_f64() / TICKS_PER_SECOND;
            self.slowed_to = (forgiven > 0.05 * run.max(20.0)).then_some(reached);
            self.tally = (now, 0.0, 0.0);
        }
    }

    /// Whether a tick is due. If so, it counts as run.
    pub fn take_tick(&mut self) -> bool {
        let due = self.owed >= 1.0;
        if due {
            self.owed -= 1.0;
            self.tally.1 += 1.0;
        }
        due
    }

    /// How far the last reading of the clock is towards the next tick, from 0 to 1.
    #[allow(dead_code, reason = "only a browser draws between its own ticks")]
    pub fn share_of_next_tick(&self) -> f64 {
        self.owed.min(1.0)
    }

    /// From the last reading of the clock until a tick is due.
    pub fn rest(&self) -> Duration {
        if self.owed >= 1.0 {
            return Duration::ZERO;
        }
        Duration::from_secs_f64((1.0 - self.owed) / self.rate()).max(SHORTEST_REST)
    }

    /// At an instant, the picture is so many ticks behind the last, and gains so many a second.
    pub fn picture(&self, now: Instant) -> (Instant, f64, f64) {
        match self.slowed_to {
            Some(speed) => (now, 1.0, speed * TICKS_PER_SECOND),
            None => (self.read, 1.0 - self.owed + PICTURE_DELAY * self.rate(), self.rate()),
        }
    }
}
