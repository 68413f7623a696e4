//! The values that a level plots. They have no effect on the run.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::world::World;

const MOST_GRAPHS: usize = 32;
/// Half a minute, at one for each tick.
const MOST_POINTS: usize = 3600;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Graph {
    pub name: Arc<str>,
    /// Times and values, oldest first. A world that is not shown keeps only the last.
    pub points: VecDeque<[f64; 2]>,
}

impl Graph {
    /// `None` if the last value was not a finite number.
    pub fn latest(&self) -> Option<f64> {
        self.points.back().map(|&[_, value]| value).filter(|value| value.is_finite())
    }
}

impl World {
    /// A later value in the same tick replaces an earlier one.
    pub fn plot(&mut self, name: Arc<str>, value: f64) -> Result<(), String> {
        let (time, graphs) = (self.physics.now(), &mut self.effects.graphs);
        let index = graphs.iter().position(|graph| graph.name == name).unwrap_or(graphs.len());
        if index == MOST_GRAPHS {
            return Err(format!("plot: over the limit of {MOST_GRAPHS} names"));
        } else if index == graphs.len() {
            let old = self.effects.old_graphs.extract_if(.., |graph| graph.name == name).next();
            graphs.push(old.unwrap_or(Graph { name, points: VecDeque::new() }));
        }
        let tick = |time: f64| (time * crate::physics::TICKS_PER_SECOND + 1e-6).floor();
        let points = &mut graphs[index].points;
        points.pop_back_if(|&mut [last, _]| !self.effects.shown || tick(last) == tick(time));
        if points.len() == MOST_POINTS {
            points.pop_front();
        }
        points.push_back([time, value]);
        Ok(())
    }
}
