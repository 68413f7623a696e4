//! Sorts a frame's things by their layers.

use std::collections::BTreeMap;

use crate::frame::{Ball, Flash, Frame, Label, Part, Shards, Trail, layer_of};

/// What one layer holds, each kind in the order of the frame.
#[derive(Default)]
pub(super) struct Layer<'a> {
    /// On the board, and fixed to the view.
    pub parts: [Vec<&'a Part>; 2],
    pub shards: [Vec<&'a Shards>; 2],
    pub labels: [Vec<&'a Label>; 2],
    pub flashes: Vec<&'a Flash>,
    pub trails: Vec<&'a Trail>,
    pub balls: Vec<&'a Ball>,
}

/// Layer 0 is always there. It also has the scenery, the sparks and, unless `with_balls`, every ball.
pub(super) fn layers(frame: &Frame, with_balls: bool) -> BTreeMap<i16, Layer<'_>> {
    let mut layers = BTreeMap::from([(0, Layer::default())]);
    for part in &frame.lively {
        let layer = layers.entry(layer_of(&part.style)).or_default();
        layer.parts[usize::from(part.anchor.is_some())].push(part);
    }
    for shards in &frame.shards {
        let layer = layers.entry(layer_of(&shards.part.style)).or_default();
        layer.shards[usize::from(shards.part.anchor.is_some())].push(shards);
    }
    for label in &frame.labels {
        let layer = layers.entry(layer_of(&label.style)).or_default();
        layer.labels[usize::from(label.anchor.is_some())].push(label);
    }
    for flash in &frame.flashes {
        layers.entry(layer_of(&flash.part.style)).or_default().flashes.push(flash);
    }
    for trail in &frame.trails {
        layers.entry(trail.layer).or_default().trails.push(trail);
    }
    for ball in frame.balls.iter().take_while(|_| with_balls) {
        layers.entry(layer_of(&ball.style)).or_default().balls.push(ball);
    }
    layers
}
