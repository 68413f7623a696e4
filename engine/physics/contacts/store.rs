//! The lasting record of what touches what.
//!
//! Each ball that is stepped or asleep has a *node*. A *contact* joins two nodes, and keeps its id,
//! its seat in the solver and its force from step to step. A *support* is the same for a ball and a
//! collider. The balls that contacts join are an *island*, and all of it sleeps or none.

use std::ops::{Index, IndexMut};

use glam::DVec2;
use smallvec::SmallVec;

use super::graph::{Graph, Lane, SHARED, Seat};
use super::pushes::Pushes;
use super::sleep::Rest;
use crate::memory::{self, fetch};
use crate::physics::bodies::{Balls, Mode, Scene};
use crate::physics::budget::{Budget, cost};
use crate::physics::thresholds::{Level, Scale};

/// What lasts of a contact or a support.
#[derive(Clone, Copy, Default)]
pub(crate) struct Touch {
    /// It has been reported, or needs no report, and the two have not parted since.
    pub touching: bool,
    /// It carried a real load in the last step.
    pub loaded: bool,
    /// Overlap that came from placing. The springs do not feel it, and `overlap.rs` eases it out.
    pub excess: f64,
    /// The overlap that the springs last felt. While a contact is seated, its lane has this.
    pub depth: f64,
    /// The last normal and tangential force, to warm-start from. A lane has this too.
    pub force: DVec2,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Support {
    pub collider: u32,
    pub touch: Touch,
    /// The last force of rolling resistance.
    pub torque: f64,
    /// It has a row in the solver in this step.
    pub rests: bool,
    /// A mover that pinched the ball is passing through it.
    pub passing: bool,
    /// The step in which it was last found to be near.
    pub seen_in: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    pub balls: [u32; 2],
    pub touch: Touch,
    /// `None` while the pair is asleep, or moves too fast for the solver.
    pub seat: Option<Seat>,
    /// The step in which it was last judged.
    pub seen_in: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub other: u32,
    pub contact: u32,
}

/// What every step reads comes first, in as few cache lines as will hold it.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Node {
    pub edges: SmallVec<[Edge; 6]>,
    pub level: Level,
    /// Some of its contacts have no seat, so the solver's review does not see them.
    pub has_unseated: bool,
    /// It may have overlap to ease, and is in `Contacts::tangled`.
    pub tangled: bool,
    /// It, or a collider that it overlaps, has been placed since it was last eased.
    pub placed: bool,
    /// A joint holds it in this step.
    pub linked: bool,
    pub block: u16,
    /// The solver's velocity less the true one. On a curve, it has turned half a substep further.
    pub lead: DVec2,
    /// The velocity that gravity and contacts have added since it was last judged for sleep.
    pub gain: DVec2,
    pub supports: Vec<Support>,
    pub push: Pushes,

    pub scale: Scale,
    /// How much its radius has grown by small writes since it was last eased.
    pub grown: f64,
    /// The greatest load on it since its island was last judged, and a slowly fading one before that.
    pub load: f64,
    pub past_load: f64,
    /// The tick after the last in which it came to stay against something.
    pub landed_before: u64,
    pub rest: Rest,
    /// The colours of its seated contacts.
    colors: u32,
    /// How many of its contacts are loaded.
    pressed_by: u32,
    /// The last flood that reached it.
    flood: u64,
}

impl Node {
    /// Whether it has any contact, support or joint.
    #[inline]
    pub fn is_held(&self) -> bool {
        !(self.edges.is_empty() && self.supports.is_empty()) || self.linked
    }

    /// The block of a contact between two nodes.
    fn block_with(&self, other: &Self) -> u16 {
        if self.block == other.block { self.block } else { SHARED }
    }
}

/// The node of a ball that has none. In the solver it is a body that nothing can move.
pub(super) const NO_NODE: u32 = 0;

pub(super) struct Store {
    /// By ball.
    node_ids: Vec<u32>,
    nodes: Vec<Node>,
    free_nodes: Vec<u32>,
    contacts: Vec<Contact>,
    free_contacts: Vec<u32>,
    /// By level.
    graphs: [Graph; Level::COUNT],
    floods: u64,
}

impl Default for Store {
    fn default() -> Self {
        let (node_ids, free_nodes, contacts, free_contacts, graphs) = Default::default();
        let nodes = vec![Node::default()];
        Self { node_ids, nodes, free_nodes, contacts, free_contacts, graphs, floods: 0 }
    }
}

/// The node of a ball. One in flight reads as having no contacts.
impl Index<usize> for Store {
    type Output = Node;

    #[inline]
    fn index(&self, ball: usize) -> &Node {
        &self.nodes[self.node_ids[ball] as usize]
    }
}

impl IndexMut<usize> for Store {
    #[inline]
    fn index_mut(&mut self, ball: usize) -> &mut Node {
        debug_assert_ne!(self.node_ids[ball], NO_NODE);
        &mut self.nodes[self.node_ids[ball] as usize]
    }
}

impl Store {
    pub fn add_ball(&mut self, ball: usize) {
        if ball == self.node_ids.len() {
            self.node_ids.push(NO_NODE);
        }
    }

    #[inline]
    pub fn node_id(&self, ball: usize) -> usize {
        self.node_ids[ball] as usize
    }

    /// Prefetches what every step reads of a ball's node.
    #[inline]
    pub fn fetch(&self, ball: usize) {
        let node = self.nodes.as_ptr().wrapping_add(self.node_id(ball)).cast::<[u8; 64]>();
        (0..2).for_each(|line| fetch(node.wrapping_add(line)));
    }

    #[inline]
    pub fn fetch_edges(&self, ball: usize) {
        memory::fetch_item(&self.nodes, self.node_id(ball));
    }

    pub fn add_node(&mut self, ball: usize) -> &mut Node {
        self.node_ids[ball] = self.free_nodes.pop().unwrap_or_else(|| {
            memory::push(&mut self.nodes, Node::default());
            self.nodes.len() as u32 - 1
        });
        &mut self[ball]
    }

    /// The ball must have no contacts left.
    pub fn remove_node(&mut self, ball: usize) {
        let Node { edges, mut supports, .. } = std::mem::take(&mut self[ball]);
        supports.clear();
        (self[ball].edges, self[ball].supports) = (edges, supports);
        self.free_nodes.push(std::mem::replace(&mut self.node_ids[ball], NO_NODE));
    }

    #[inline]
    pub fn support(&self, ball: usize, collider: usize) -> Option<&Support> {
        self[ball].supports.iter().find(|support| support.collider as usize == collider)
    }

    /// The index of a support among the ball's, which is added if it is not there.
    #[inline]
    pub fn ensure_support(&mut self, budget: &Budget, ball: usize, collider: usize) -> usize {
        let supports = &mut self[ball].supports;
        budget.charge(supports.len() * cost::GLANCE);
        supports.iter().position(|it| it.collider as usize == collider).unwrap_or_else(|| {
            supports.push(Support { collider: collider as u32, ..Support::default() });
            supports.len() - 1
        })
    }

    pub fn contact_count(&self) -> usize {
        self.contacts.len() - self.free_contacts.len()
    }

    #[inline]
    pub fn contact(&self, id: u32) -> &Contact {
        &self.contacts[id as usize]
    }

    /// Unseat a contact before changing its `touch`, or use the methods below.
    #[inline]
    pub fn contact_mut(&mut self, id: u32) -> &mut Contact {
        &mut self.contacts[id as usize]
    }

    #[inline]
    pub fn find(&self, a: usize, b: usize) -> Option<u32> {
        let (mut edges, mut other) = (&self[a].edges, b);
        // A giant can have thousands.
        if edges.len() > 16 && self[b].edges.len() < edges.len() {
            (edges, other) = (&self[b].edges, a);
        }
        edges.iter().find(|edge| edge.other as usize == other).map(|edge| edge.contact)
    }

    /// Adds a contact with no seat.
    pub fn add_contact(&mut self, a: usize, b: usize) -> u32 {
        let id = self.free_contacts.pop().unwrap_or_else(|| {
            self.contacts.push(Contact::default());
            self.contacts.len() as u32 - 1
        });
        *self.contact_mut(id) = Contact { balls: [a as u32, b as u32], ..Contact::default() };
        for (ball, other) in [(a, b), (b, a)] {
            self[ball].edges.push(Edge { other: other as u32, contact: id });
            self[ball].has_unseated = true;
        }
        id
    }

    pub fn remove_contact(&mut self, scene: &mut Scene, id: u32) {
        self.vacate(id);
        self.set_loaded(&mut scene.balls, id, false);
        for ball in self.contact(id).balls {
            let edges = &mut self[ball as usize].edges;
            scene.budget.charge(edges.len() * cost::GLANCE);
            if let Some(index) = edges.iter().rposition(|edge| edge.contact == id) {
                edges.swap_remove(index);
            }
        }
        self.free_contacts.push(id);
    }

    pub fn set_touching(&mut self, id: u32) {
        self.contact_mut(id).touch.touching = true;
        self.copy_flags(id);
    }

    pub fn set_loaded(&mut self, balls: &mut Balls, id: u32, loaded: bool) {
        if std::mem::replace(&mut self.contact_mut(id).touch.loaded, loaded) == loaded {
            return;
        }
        self.copy_flags(id);
        for ball in self.contact(id).balls.map(|ball| ball as usize) {
            let count = &mut self[ball].pressed_by;
            *count = if loaded { *count + 1 } else { *count - 1 };
            balls.set_packed(ball, *count > 0);
        }
    }

    fn copy_flags(&mut self, id: u32) {
        if let Contact { seat: Some(seat), touch, .. } = *self.contact(id) {
            self.graphs[seat.level.index()].set_flags(seat, &touch);
        }
    }

    /// How many loaded contacts and supports hold a ball.
    pub fn holds(&self, ball: usize) -> usize {
        let node = &self[ball];
        node.pressed_by as usize + node.supports.iter().filter(|it| it.touch.loaded).count()
    }

    pub fn graph(&self, level: Level) -> &Graph {
        &self.graphs[level.index()]
    }

    pub fn graph_mut(&mut self, level: Level) -> &mut Graph {
        &mut self.graphs[level.index()]
    }

    /// Gives a contact to the solver, in the first colour that neither of its balls has.
    pub fn seat(&mut self, id: u32, lane: &Lane) {
        let Contact { balls, touch, .. } = *self.contact(id);
        let [a, b] = balls.map(|ball| ball as usize);
        let (level, color) = (self[a].level, (self[a].colors | self[b].colors).trailing_ones());
        for (ball, other) in [(a, b), (b, a)] {
            // A ball that joins a pile need not wait for the next cut.
            if self[ball].block == SHARED && self[ball].edges.len() == 1 {
                self[ball].block = self[other].block;
            }
            self[ball].colors |= 1u32.unbounded_shl(color);
        }
        let place = (level, self[a].block_with(&self[b]), color as u8);
        let nodes = [self.node_ids[a], self.node_ids[b]];
        let seat = self.graph_mut(level).insert(place, (id, nodes), lane, &touch);
        self.contact_mut(id).seat = Some(seat);
    }

    /// Takes a contact from the solver, keeping its force. It is judged again in its next step.
    pub fn unseat(&mut self, id: u32) {
        self.vacate(id);
        for ball in self.contact(id).balls {
            self[ball as usize].has_unseated = true;
        }
    }

    pub fn unseat_all(&mut self, ball: usize) {
        for index in 0..self[ball].edges.len() {
            self.unseat(self[ball].edges[index].contact);
        }
    }

    /// Moves a ball's seated contacts to the level and the block that their balls have now.
    pub fn reseat_all(&mut self, ball: usize) {
        for index in 0..self[ball].edges.len() {
            let Edge { other, contact: id } = self[ball].edges[index];
            let place = (self[ball].level, self[ball].block_with(&self[other as usize]));
            if self.contact(id).seat.is_some_and(|seat| (seat.level, seat.block) != place)
                && let Some(lane) = self.vacate(id)
            {
                self.seat(id, &lane);
            }
        }
    }

    fn vacate(&mut self, id: u32) -> Option<Lane> {
        let seat = self.contact_mut(id).seat.take()?;
        let touch = &mut self.contacts[id as usize].touch;
        let (lane, moved) = self.graphs[seat.level.index()].remove(seat, touch);
        if let Some(moved) = moved {
            self.contact_mut(moved).seat = Some(seat);
        }
        for ball in self.contact(id).balls {
            self[ball as usize].colors &= !1u32.unbounded_shl(seat.color.into());
        }
        Some(lane)
    }

    /// The overlap that a contact's spring last felt.
    pub fn depth(&self, id: u32) -> f64 {
        let Contact { seat, touch, .. } = self.contact(id);
        seat.map_or(touch.depth, |seat| self.graph(seat.level).depth(seat))
    }

    /// Lets later floods reach every ball again.
    pub fn forget_floods(&mut self) {
        self.floods += 1;
    }

    /// Fills `island` with that of a ball, or with nothing if a flood has reached it already.
    pub fn flood(&mut self, budget: &Budget, ball: usize, island: &mut Vec<u32>) {
        self.flood_through(budget, ball, island, |_| true);
    }

    /// The same, going on only through the nodes that pass a test.
    pub fn flood_through(
        &mut self,
        budget: &Budget,
        ball: usize,
        island: &mut Vec<u32>,
        passes: impl Fn(&Node) -> bool,
    ) {
        let (flood, mut next) = (self.floods, 0);
        island.clear();
        if std::mem::replace(&mut self[ball].flood, flood) != flood {
            island.push(ball as u32);
        }
        while let Some(&member) = island.get(next) {
            let count = self[member as usize].edges.len();
            budget.charge(cost::PROBE + count * cost::VISIT);
            for index in 0..count {
                let other = self[member as usize].edges[index].other;
                let node = &mut self[other as usize];
                if passes(node) && std::mem::replace(&mut node.flood, flood) != flood {
                    island.push(other);
                }
            }
            next += 1;
        }
    }

    pub fn validate(&self, balls: &Balls) {
        let (mut edges, mut seated) = (0, 0);
        for (ball, &id) in self.node_ids.iter().enumerate() {
            let (node, mode) = (&self[ball], balls.mode(ball));
            assert_eq!(id != NO_NODE, matches!(mode, Mode::Stepped | Mode::Asleep), "ball {ball}");
            let (mut colors, mut pressed_by) = (0, 0);
            for edge in &node.edges {
                let (contact, other) = (self.contact(edge.contact), edge.other as usize);
                assert!(
                    contact.balls.contains(&(ball as u32)) && contact.balls.contains(&edge.other)
                );
                assert_eq!(self.find(other, ball), Some(edge.contact));
                assert_eq!(balls.mode(other), mode, "an island is half asleep");
                pressed_by += u32::from(contact.touch.loaded);
                let Some(seat) = contact.seat else {
                    assert!(node.has_unseated, "a contact of ball {ball} would be overlooked");
                    continue;
                };
                assert!(mode == Mode::Stepped && seat.level == node.level);
                assert_eq!(seat.block, node.block_with(&self[other]));
                assert_eq!(self.graph(seat.level).contact_at(seat), edge.contact);
                let color = 1u32.unbounded_shl(seat.color.into());
                assert_eq!(colors & color, 0, "ball {ball} is twice in one colour");
                (colors, seated) = (colors | color, seated + 1);
            }
            assert_eq!((colors, pressed_by), (node.colors, node.pressed_by));
            assert!(mode == Mode::Gone || balls.status(ball).packed == (pressed_by > 0));
            edges += node.edges.len();
        }
        assert_eq!(edges, 2 * self.contact_count());
        assert_eq!(seated, 2 * self.graphs.iter().map(Graph::len).sum::<usize>());
    }
}
