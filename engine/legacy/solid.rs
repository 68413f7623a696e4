//! Solids, which is everything but balls: adding, reading, changing and removing them.

use glam::DVec2;

use super::car::CarProgress;
use super::motion::Track;
use super::shape::Shape;
use super::{Freedom, Host, Outline, Physics, Role, SolidState};

#[derive(Default)]
pub(super) struct Solid {
    pub hits: u64,
    pub watched: bool,

    /// Its pieces are kept in its own frame, and it is looked at every step.
    pub mobile: bool,
    /// The hinge or car that takes its impulses.
    pub yields_to: Option<u32>,
    /// The ball or car that it rides on, however indirectly, and so never meets.
    pub carrier: Option<Host>,
    /// As it was at `since`.
    pub state: SolidState,
    pub since: f64,
    pub pieces: Vec<u32>,
    pub children: Vec<u32>,
    /// Where it stands in each [`Roll`] that it is on.
    places: [u32; 3],
    /// Of a solid that is or has been mobile.
    pub track: Option<Box<Track>>,
    pub car: Option<Box<CarProgress>>,
}

/// A list of solids, in no order, that one can leave in constant time.
#[derive(Clone, Copy)]
enum Roll {
    Mobile,
    Cars,
    Riders(Host),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Unused,
    Barrier,
    OneWay,
    Sensor,
    /// A disc round a polygon.
    Interior,
}

impl Purpose {
    pub fn blocks(self) -> bool {
        matches!(self, Self::Barrier | Self::OneWay)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// In the solid's frame if `mobile`, else in the world's.
    pub shape: Shape,
    pub solid: u32,
    /// Changes with its motion, to void the plans made against it.
    pub version: u32,
    pub purpose: Purpose,
    pub mobile: bool,
}

impl Physics {
    pub fn add_solid(&mut self, state: SolidState) -> usize {
        let solid = self.solid_slots.take().unwrap_or_else(|| {
            self.solids.push(Solid::default());
            self.solids.len() - 1
        });
        let host = state.host;
        self.solids[solid] = Solid { state, since: self.now, ..Solid::default() };
        self.change_host(solid, None, host);
        self.rebuild(solid);
        solid
    }

    pub fn solid(&self, solid: usize) -> SolidState {
        let (position, angle) = self.local_pose(solid);
        SolidState { position, angle, ..self.solids[solid].state.clone() }
    }

    /// All of a solid's state but its position and angle, which may be out of date.
    pub fn solid_traits(&self, solid: usize) -> &SolidState {
        &self.solids[solid].state
    }

    /// Changes a solid at once. A new pose places it without striking anything.
    pub fn set_solid(&mut self, solid: usize, state: SolidState) {
        let old = self.solid(solid);
        if state == old {
            return;
        }
        if state.host != old.host {
            self.change_host(solid, old.host, state.host);
        }
        (self.solids[solid].state, self.solids[solid].since) = (state, self.now);
        self.rebuild(solid);
    }

    /// Whatever rides on the solid must have been removed or given another host.
    pub fn remove_solid(&mut self, solid: usize) {
        self.set_solid(solid, SolidState { role: Role::Off, ..SolidState::default() });
        self.stop_driving(solid);

        self.solid_slots.release(solid);
    }

    /// Hits on a barrier, or entries into a sensor.
    pub fn hits(&self, solid: usize) -> u64 {
        self.solids[solid].hits
    }

    pub fn set_hits(&mut self, solid: usize, hits: u64) {
        self.solids[solid].hits = hits;
    }

    /// Hits on a watched solid are reported.
    pub fn set_watched(&mut self, solid: usize, watched: bool) {
        self.solids[solid].watched = watched;
    }

    /// Whether it can move without being placed.
    pub fn is_mobile(&self, solid: usize) -> bool {
        self.solids[solid].mobile
    }

    /// The solids that ride directly on `host`.
    pub fn riders(&self, host: Host) -> &[u32] {
        match host {
            Host::Ball(ball) => self.riders.get(&(ball as u32)).map_or(&[], Vec::as_slice),
            Host::Solid(solid) => &self.solids[solid].children,
        }
    }

    fn change_host(&mut self, solid: usize, old: Option<Host>, new: Option<Host>) {
        for (host, joins) in [(old, false), (new, true)] {
            let Some(host) = host else { continue };
            self.enrol(Roll::Riders(host), solid, joins);
            if let Host::Ball(ball) = host {
                self.balls[ball].has_riders = !self.riders(host).is_empty();
                if !self.balls[ball].has_riders {
                    self.riders.remove(&(ball as u32));
                }
            }
        }
    }

    fn enrol(&mut self, roll: Roll, solid: usize, joins: bool) {
        let places = self.solids[solid].places;
        let (which, list) = match roll {
            Roll::Mobile => (0, &mut self.mobile),
            Roll::Cars => (1, &mut self.cars),
            Roll::Riders(Host::Solid(parent)) => (2, &mut self.solids[parent].children),
            Roll::Riders(Host::Ball(ball)) => (2, self.riders.entry(ball as u32).or_default()),
        };
        let place = if joins { list.len() } else { places[which] as usize };
        if joins {
            list.push(solid as u32);
        } else {
            list.swap_remove(place);
        }
        if let Some(&now_there) = list.get(place) {
            self.solids[now_there as usize].places[which] = place as u32;
        }
    }

    /// Brings all that follows from a solid's state up to date, for it and what rides on it.
    pub(super) fn rebuild(&mut self, solid: usize) {
        self.derive_mobility(solid);
        self.effort += 4;
        let Solid { state, mobile, .. } = &self.solids[solid];
        let (mut wanted, mobile) = (wanted_pieces(state), *mobile);
        if !mobile {
            let placement = self.placement(solid);
            for (shape, _) in &mut wanted {
                *shape = shape.placed(placement.position, placement.rotation);
            }
        }
        // Pieces are reused where they can be, so that a ball resting on one goes on resting.
        let mut pieces = std::mem::take(&mut self.solids[solid].pieces);
        let reusable = |&(&piece, &(_, purpose)): &(&u32, &(Shape, Purpose))| {
            self.pieces[piece as usize].purpose == purpose
        };
        let kept = pieces.iter().zip(&wanted).take_while(reusable).count();
        for (index, &piece) in pieces.iter().enumerate() {
            self.lift_piece(piece as usize, index < kept);
        }
        pieces.truncate(kept);
        for (index, (shape, purpose)) in wanted.into_iter().enumerate() {
            let piece = Piece { shape, solid: solid as u32, version: 0, purpose, mobile };
            let slot =
                pieces.get(index).map(|&kept| kept as usize).or_else(|| self.piece_slots.take());
            let slot = slot.unwrap_or(self.pieces.len());
            match self.pieces.get_mut(slot) {
                Some(old) => *old = Piece { version: old.version, ..piece },
                None => self.pieces.push(piece),
            }
            if index >= kept {
                pieces.push(slot as u32);
            }
        }
        self.solids[solid].pieces = pieces;
        self.lay_solid(solid, true);
        for index in 0..self.solids[solid].children.len() {
            self.rebuild(self.solids[solid].children[index] as usize);
        }
    }

    fn derive_mobility(&mut self, solid: usize) {
        let Solid { state, track, .. } = &self.solids[solid];
        let is_car = matches!(state.freedom, Freedom::Car(_)) && state.role != Role::Off;
        let gives_way = state.freedom != Freedom::Fixed && state.role != Role::Off;
        let mut yields_to = gives_way.then_some(solid as u32);
        let mut carrier = is_car.then_some(Host::Solid(solid));
        let mut mobile = gives_way
            || state.spin != 0.0
            || state.orbit.is_some()
            || track.as_ref().is_some_and(|track| track.drive.is_some());
        match state.host {
            Some(Host::Ball(_)) => (carrier, mobile) = (state.host, true),
            Some(Host::Solid(parent)) => {
                let parent = &self.solids[parent];
                let on_hinge = |&body: &u32| self.solids[body as usize].car.is_none();
                let rigid = state.orbit.is_none();
                yields_to = yields_to.or(parent.yields_to.filter(on_hinge).filter(|_| rigid));
                (carrier, mobile) = (parent.carrier, mobile || parent.mobile);
            }
            None => {}
        }
        if self.solids[solid].mobile != mobile {
            self.enrol(Roll::Mobile, solid, mobile);
        }
        if self.solids[solid].car.is_some() != is_car {
            self.enrol(Roll::Cars, solid, is_car);
        }
        let body = &mut self.solids[solid];
        (body.mobile, body.yields_to, body.carrier) = (mobile, yields_to, carrier);
        body.car = is_car.then(|| body.car.take().unwrap_or_default());
        if mobile {
            body.track.get_or_insert_default();
        }
    }

    /// Whether a ball can hit a solid: not if the solid rides on it.
    pub(super) fn meets(&self, ball: usize, solid: usize) -> bool {
        self.solids[solid].carrier != Some(Host::Ball(ball))
    }
}

fn wanted_pieces(state: &SolidState) -> Vec<(Shape, Purpose)> {
    let purpose = match (state.role, &state.outline) {
        (Role::Ghost | Role::Off, _) => return Vec::new(),
        (Role::Sensor, _) => Purpose::Sensor,
        (Role::Barrier, Outline::Line { one_way: true, .. }) => Purpose::OneWay,
        (Role::Barrier, _) => Purpose::Barrier,
    };
    let mut pieces: Vec<_> =
        state.outline.shapes().into_iter().map(|shape| (shape, purpose)).collect();
    if let Outline::Polygon { points } = &state.outline {
        let center = points.iter().sum::<DVec2>() / points.len() as f64;
        let radius = points.iter().map(|point| point.distance(center)).fold(0.0, f64::max);
        pieces.push((Shape::Disc { center, radius }, Purpose::Interior));
    }
    pieces
}
