//! The report of a run, and the hash of its state.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::Machine;
use crate::fault::Fault;
use crate::world::Counts;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::whole;

/// The state of a run. It serialises to what `kugi sim --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// The level's file.
    pub level: String,
    /// The seed of the run.
    pub seed: u64,
    /// Simulated seconds.
    pub time: f64,
    /// The score.
    #[serde(serialize_with = "as_integer_if_whole")]
    pub score: f64,
    /// Covers the state of the world, and not the level's name or text.
    pub hash: String,
    /// What has become of the balls.
    pub counts: Counts,
    /// Balls taken, by the pocket's name.
    pub pockets: BTreeMap<String, u64>,
    /// The plain data in `kugi.state`.
    pub state: serde_json::Value,
    /// The live balls, by rising id.
    pub balls: Vec<BallReport>,
    /// The parts that have names, by rising id.
    pub parts: Vec<PartReport>,
}

/// One ball in a [`Report`]. The fields mean what they do in Lua.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the Lua reference describes them")]
pub struct BallReport {
    pub id: u64,
    pub name: Option<String>,
    pub x: f64,
    pub y: f64,
    pub vx: f64,
    pub vy: f64,
    pub spin: f64,
    pub radius: f64,
    pub mass: f64,
    pub asleep: bool,
}

/// One part or joint in a [`Report`]. Its pose and motion are on the board, not relative to a parent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the Lua reference describes them")]
pub struct PartReport {
    pub name: String,
    pub kind: String,
    pub x: f64,
    pub y: f64,
    pub angle: f64,
    pub vx: f64,
    pub vy: f64,
    pub spin: f64,
    pub hits: u64,
}

fn as_integer_if_whole<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match whole(*number) {
        Some(integer) => serializer.serialize_i64(integer),
        None => serializer.serialize_f64(*number),
    }
}

impl Machine {
    /// The state of the run now. It fails if `kugi.state` is over a limit.
    pub fn report(&self) -> Result<Report, Fault> {
        let state = self.script.state().map_err(|why| self.top().fault(why))?.to_json_object();
        let world = self.world();
        let balls = world.balls_by_id().into_iter().map(|(slot, ball)| {
            let (state, name) =
                (world.physics.ball(slot), ball.identity.name.as_deref().map(String::from));
            let ([x, y], [vx, vy]) = (state.position.into(), state.velocity.into());
            let (id, asleep) = (ball.identity.id, world.physics.is_asleep(slot));
            BallReport {
                id,
                name,
                x,
                y,
                vx,
                vy,
                spin: state.spin,
                radius: state.radius,
                mass: state.mass,
                asleep,
            }
        });
        let parts = world.parts().filter_map(|(slot, part)| {
            let (name, placement) = (part.identity.name.as_deref()?.into(), world.motion_of(slot));
            let ([x, y], [vx, vy]) = (placement.position.into(), placement.velocity.into());
            let (kind, hits) = (part.kind.to_string(), world.physics.hits(slot));
            Some(PartReport {
                name,
                kind,
                x,
                y,
                angle: placement.angle,
                vx,
                vy,
                spin: placement.spin,
                hits,
            })
        });
        Ok(Report {
            format: 1,
            level: self.sources().name().to_owned(),
            seed: self.setup.options.seed,
            time: world.physics.now(),
            score: world.score,
            hash: format!("{:016x}", self.hash()),
            counts: world.counts(),
            pockets: self.pocket_counts(),
            state,
            balls: balls.collect(),
            parts: parts.collect(),
        })
    }

    /// The balls that each name of a pocket has taken, with those that have had none.
    pub(crate) fn pocket_counts(&self) -> BTreeMap<String, u64> {
        let world = self.world();
        let pockets = world.parts().filter(|(_, part)| part.native == Native::Pocket);
        let empty = pockets.map(|(_, pocket)| (pocket.pocket_name().to_string(), 0));
        empty.chain(world.pockets.iter().map(|(name, &count)| (name.to_string(), count))).collect()
    }

    /// Covers the time, the score, the counts and every ball and part that can affect the run.
    pub(crate) fn hash(&self) -> u64 {
        // Each word goes through the finaliser of SplitMix64, which is the same on every platform.
        let mut hash = 0u64;
        let mut add = |numbers: &[f64]| {
            for number in numbers {
                hash = (hash ^ (number + 0.0).to_bits()).wrapping_add(0x9e37_79b9_7f4a_7c15);
                hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
                hash ^= hash >> 31;
            }
        };
        let world = self.world();
        let Counts { spawned, pocketed, lost, removed, impacts, .. } = world.counts();
        add(&[world.physics.now(), world.score]);
        add(&[spawned, pocketed, lost, removed, impacts].map(|count| count as f64));
        for (slot, _) in world.balls_by_id() {
            let ball = world.physics.ball(slot);
            add(&[
                ball.position.x,
                ball.position.y,
                ball.velocity.x,
                ball.velocity.y,
                ball.spin,
                ball.radius,
                ball.mass,
            ]);
        }
        for (slot, _) in
            world.parts().filter(|(_, part)| !matches!(part.native, Native::Label | Native::Sensor))
        {
            let (part, hits) = (world.physics.placement(slot), world.physics.hits(slot) as f64);
            add(&[
                part.position.x,
                part.position.y,
                part.angle,
                part.velocity.x,
                part.velocity.y,
                part.spin,
                hits,
            ]);
        }
        hash
    }
}
