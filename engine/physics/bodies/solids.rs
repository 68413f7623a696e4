//! Every solid and collider, and the lists of those that move.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::filing::Filing;
use super::rigid::Rigid;
use super::slots::Slots;
use super::solid::{Collider, Purpose, Solid};
use crate::memory::fetch_whole;
use crate::physics::geometry::mass::doubled_area;
use crate::physics::geometry::shape::Shape;
use crate::physics::{Freedom, Host, Outline, Role, SolidState};

/// A list of solids, in no order, that a solid can leave in constant time.
#[derive(Clone, Copy)]
enum List {
    Mobile,
    Foreseen,
    Cars,
    Riders(Host),
}

/// Every solid and collider, by slot.
#[derive(Default)]
pub(crate) struct Solids {
    solids: Vec<Solid>,
    solid_slots: Slots,
    colliders: Vec<Collider>,
    collider_slots: Slots,
    /// The mobile solids that are filed in every step, and those whose motion is foreseen.
    mobile: Vec<u32>,
    foreseen: Vec<u32>,
    /// No proxy of a foreseen solid expires before this.
    first_expiry: f64,
    cars: Vec<u32>,
    /// The bodies that have been written since the physics last ran.
    pub(super) unsettled: Vec<u32>,
    /// How many are bodies, and how many are those, hinges or cars.
    bodies: usize,
    yielding: usize,
    /// The solids that ride on each ball that has any.
    riders: FxHashMap<u32, Vec<u32>>,
}

impl Index<usize> for Solids {
    type Output = Solid;

    #[inline]
    fn index(&self, solid: usize) -> &Solid {
        &self.solids[solid]
    }
}

impl Solids {
    pub fn all(&self) -> &[Solid] {
        &self.solids
    }

    #[inline]
    pub fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    #[inline]
    pub fn collider(&self, collider: usize) -> &Collider {
        &self.colliders[collider]
    }

    /// The solid that a collider is part of.
    #[inline]
    pub fn owner(&self, collider: usize) -> usize {
        self.colliders[collider].solid as usize
    }

    #[inline]
    pub fn mobile(&self) -> &[u32] {
        &self.mobile
    }

    #[inline]
    pub fn foreseen(&self) -> &[u32] {
        &self.foreseen
    }

    #[inline]
    pub fn first_expiry(&self) -> f64 {
        self.first_expiry
    }

    #[inline]
    pub fn cars(&self) -> &[u32] {
        &self.cars
    }

    #[inline]
    pub fn has_bodies(&self) -> bool {
        self.bodies > 0
    }

    #[inline]
    pub fn has_yielding(&self) -> bool {
        self.yielding > 0
    }

    #[inline]
    pub fn has_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    pub fn take_unsettled(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.unsettled)
    }

    pub(super) fn get_mut(&mut self, solid: usize) -> &mut Solid {
        &mut self.solids[solid]
    }

    /// Takes a part of a sleeping body off the mobile list, or puts it back.
    pub fn set_dormant(&mut self, solid: usize, dormant: bool) {
        if std::mem::replace(&mut self.solids[solid].dormant, dormant) != dormant {
            self.set_listed(List::Mobile, solid, !dormant);
        }
    }

    /// The solids that ride directly on `host`.
    #[inline]
    pub fn riders(&self, host: Host) -> &[u32] {
        match host {
            Host::Ball(_) if self.riders.is_empty() => &[],
            Host::Ball(ball) => self.riders.get(&(ball as u32)).map_or(&[], Vec::as_slice),
            Host::Solid(solid) => &self.solids[solid].children,
        }
    }

    /// Whether a ball can hit a solid: not if the solid rides on it.
    pub fn meets(&self, ball: usize, solid: usize) -> bool {
        self.solids[solid].carrier != Some(Host::Ball(ball))
    }

    /// Whether a collider can stop a ball.
    #[inline]
    pub fn blocks(&self, ball: usize, collider: usize) -> bool {
        let Collider { purpose, mobile, solid, .. } = self.colliders[collider];
        purpose.blocks() && (!mobile || self.meets(ball, solid as usize))
    }

    /// Adds a solid that has no colliders yet.
    pub fn add(&mut self, state: SolidState, now: f64) -> usize {
        let solid = self.solid_slots.take().unwrap_or_else(|| {
            self.solids.push(Solid::default());
            self.solids.len() - 1
        });
        self.solids[solid] = Solid::default();
        self.write(solid, state, now);
        solid
    }

    /// Leaves its colliders and its mobility out of date.
    pub fn write(&mut self, solid: usize, mut state: SolidState, now: f64) {
        self.unsettle(solid, now);
        if let Some(offset) = self.solids[solid].path().map(|(path, _)| path.at(now)) {
            state.position -= offset.shift;
            state.angle -= offset.turn;
        }
        self.solids[solid].clockwise =
            matches!(&state.outline, Outline::Polygon { points } if doubled_area(points) < 0.0);
        let (old, new) = (self.solids[solid].state.host, state.host);
        for (host, joins) in [(old, false), (new, true)].into_iter().filter(|_| old != new) {
            let Some(host) = host else { continue };
            self.set_listed(List::Riders(host), solid, joins);
            if let (Host::Ball(ball), []) = (host, self.riders(host)) {
                self.riders.remove(&(ball as u32));
            }
        }
        (self.solids[solid].state, self.solids[solid].since) = (state, now);
    }

    /// Frees the slot of a solid that has been switched off.
    pub fn release(&mut self, solid: usize) {
        self.solid_slots.release(solid);
    }

    pub(super) fn recycle_slots(&mut self) {
        self.solid_slots.recycle();
        self.collider_slots.recycle();
    }

    pub fn set_hits(&mut self, solid: usize, hits: u64) {
        self.solids[solid].hits = hits;
    }

    #[inline]
    pub fn count_hit(&mut self, solid: usize) {
        self.solids[solid].hits += 1;
    }

    pub fn set_watched(&mut self, solid: usize, watched: bool) {
        self.solids[solid].watched = watched;
    }

    fn set_listed(&mut self, list: List, solid: usize, joins: bool) {
        let indices = self.solids[solid].indices;
        let (which, list) = match list {
            List::Mobile => (0, &mut self.mobile),
            List::Foreseen => (3, &mut self.foreseen),
            List::Cars => (1, &mut self.cars),
            List::Riders(Host::Solid(parent)) => (2, &mut self.solids[parent].children),
            List::Riders(Host::Ball(ball)) => (2, self.riders.entry(ball as u32).or_default()),
        };
        let index = if joins { list.len() } else { indices[which] as usize };
        if joins {
            list.push(solid as u32);
        } else {
            list.swap_remove(index);
        }
        if let Some(&now_there) = list.get(index) {
            self.solids[now_there as usize].indices[which] = index as u32;
        }
    }

    /// Works out from its state and its host whether a solid moves, and what takes its impulses.
    pub fn derive_mobility(&mut self, solid: usize) {
        self.set_dormant(solid, false);
        let Solid { state, track, .. } = &self.solids[solid];
        let is_car = matches!(state.freedom, Freedom::Car(_)) && state.role != Role::Off;
        let has_mass = matches!(state.freedom, Freedom::Body(_));
        let gives_way = state.freedom != Freedom::Fixed
            && state.role != Role::Off
            && !(has_mass && state.host.is_some());
        let is_body = gives_way && has_mass;
        let (mut welded, mut in_body) = (gives_way, is_body);
        let mut yields_to = gives_way.then_some(solid as u32);
        let mut carrier = (is_car || is_body).then_some(Host::Solid(solid));
        let mut mobile = gives_way
            || state.spin != 0.0
            || state.orbit.is_some()
            || track.as_ref().is_some_and(|track| track.drive.is_some() || track.path.is_some());
        let mut foreseen = !(is_car || is_body || self.solids[solid].is_driven());
        match state.host {
            Some(Host::Ball(_)) => (carrier, mobile, foreseen) = (state.host, true, false),
            Some(Host::Solid(parent)) => {
                let parent = &self.solids[parent];
                let on_hinge = |&body: &u32| !self.solids[body as usize].is_car;
                let rigid = state.orbit.is_none();
                yields_to = yields_to.or(parent.yields_to.filter(on_hinge).filter(|_| rigid));
                if !mobile && yields_to.is_some() {
                    (welded, in_body) = (parent.welded, parent.in_body);
                }
                (carrier, mobile) = (parent.carrier, mobile || parent.mobile);
                foreseen &= parent.foreseen || !parent.mobile;
            }
            None => {}
        }
        self.set_mobility(solid, mobile, mobile && foreseen);
        if self.solids[solid].is_car != is_car {
            self.set_listed(List::Cars, solid, is_car);
        }
        let body = &mut self.solids[solid];
        self.yielding += usize::from(gives_way);
        self.yielding -= usize::from(body.yields_to == Some(solid as u32));
        (body.is_car, body.yields_to, body.carrier) = (is_car, yields_to, carrier);
        (body.welded, body.in_body) = (welded, in_body);
        if is_body != body.rigid.is_some() {
            body.rigid = is_body.then(Rigid::unsettled);
            self.bodies = if is_body { self.bodies + 1 } else { self.bodies - 1 };
            self.unsettled.extend(is_body.then_some(solid as u32));
        }
        if mobile {
            body.track.get_or_insert_default();
        }
    }

    fn set_mobility(&mut self, solid: usize, mobile: bool, foreseen: bool) {
        let own = &mut self.solids[solid];
        let before = (std::mem::replace(&mut own.mobile, mobile), own.foreseen);
        own.foreseen = foreseen;
        for ((mobile, foreseen), joins) in [(before, false), ((mobile, foreseen), true)] {
            if mobile && before != (self.solids[solid].mobile, self.solids[solid].foreseen) {
                self.set_listed(if foreseen { List::Foreseen } else { List::Mobile }, solid, joins);
            }
        }
    }

    /// Gives a solid new colliders. The first `kept` of them take the slots of the old ones.
    pub fn replace_colliders(&mut self, solid: usize, kept: usize, wanted: Vec<(Shape, Purpose)>) {
        let Solid { colliders: slots, mobile, .. } = &mut self.solids[solid];
        for slot in slots.drain(kept..).map(|slot| slot as usize) {
            self.colliders[slot].purpose = Purpose::Unused;
            self.collider_slots.release(slot);
        }
        for (index, (shape, purpose)) in wanted.into_iter().enumerate() {
            if index >= kept {
                slots.push(self.collider_slots.take().unwrap_or(self.colliders.len()) as u32);
            }
            let (slot, solid, index) = (slots[index] as usize, solid as u32, index as u32);
            let new = Collider { shape, solid, index, version: 0, purpose, mobile: *mobile };
            match self.colliders.get_mut(slot) {
                Some(old) => *old = Collider { version: old.version, ..new },
                None => self.colliders.push(new),
            }
        }
    }

    #[inline]
    pub fn raise_version(&mut self, collider: usize) {
        self.colliders[collider].version = self.colliders[collider].version.wrapping_add(1);
    }

    /// Prefetches a solid.
    #[inline]
    pub fn fetch(&self, solid: usize) {
        fetch_whole(&self.solids[solid]);
    }

    #[inline]
    pub fn fetch_collider(&self, collider: usize) {
        fetch_whole(&self.colliders[collider]);
    }

    pub(super) fn set_filing(&mut self, solid: usize, filing: Filing) {
        let own = &mut self.solids[solid];
        own.track.iter_mut().for_each(|track| track.filing = filing);
        if own.foreseen {
            self.first_expiry = self.first_expiry.min(filing.expires);
        }
    }

    /// Has a foreseen solid whose motion has changed be filed again, with all that rides on it.
    pub(super) fn expire(&mut self, solid: usize) {
        let Solid { foreseen: true, track: Some(track), .. } = &mut self.solids[solid] else {
            return;
        };
        track.time.set(f64::NAN);
        (track.filing.expires, self.first_expiry) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
        for index in 0..self.solids[solid].children.len() {
            self.expire(self.solids[solid].children[index] as usize);
        }
    }

    /// Lists the foreseen solids whose proxies expire before `end`. They must then be filed again.
    pub fn take_expiring(&mut self, end: f64, expiring: &mut Vec<u32>) {
        self.first_expiry = f64::INFINITY;
        for &solid in &self.foreseen {
            let track = self.solids[solid as usize].track.as_ref();
            match track.map_or(f64::INFINITY, |track| track.filing.expires) {
                expires if expires < end => expiring.push(solid),
                expires => self.first_expiry = self.first_expiry.min(expires),
            }
        }
    }

    pub fn validate(&self) {
        for (slot, solid) in self.solids.iter().enumerate() {
            let riders = solid.state.host.map(|host| self.riders(host));
            let lists = [
                (solid.mobile && !solid.dormant && !solid.foreseen).then_some(&*self.mobile),
                solid.is_car.then_some(&self.cars),
            ];
            for (list, index) in lists
                .into_iter()
                .chain([riders, solid.foreseen.then_some(&self.foreseen)])
                .zip(solid.indices)
            {
                assert!(list.is_none_or(|list| list[index as usize] as usize == slot));
            }
            for collider in solid.colliders.iter().map(|&it| self.collider(it as usize)) {
                assert!(collider.solid as usize == slot && collider.mobile == solid.mobile);
            }
        }
        let in_use = self.colliders.iter().filter(|it| it.purpose != Purpose::Unused).count();
        assert_eq!(in_use, self.solids.iter().map(|it| it.colliders.len()).sum::<usize>());
        assert_eq!(
            self.mobile.len() + self.foreseen.len(),
            self.solids.iter().filter(|it| it.mobile && !it.dormant).count()
        );
        assert_eq!(self.cars.len(), self.solids.iter().filter(|it| it.is_car).count());
    }
}
