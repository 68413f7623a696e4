//! Measures what a frame of 100,000 balls costs before the graphics adapter takes over.

use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::Vec2;

use crate::machine::{Machine, Setup};
use crate::render::{Gpu, Overlay, Renderer, View, Viewport};
use crate::sources::Sources;

const GAS: &str = "
kugi.board { width = 400, height = 250, gravity = 0, edges = 'box', ball_radius = 0.25, restitution = 1, friction = 0 }
for i = 0, 99999 do
  local angle = 2 * math.pi * math.random()
  kugi.ball { x = 0.5 + i % 400, y = 0.5 + i // 400, vx = 5 * math.cos(angle), vy = 5 * math.sin(angle) }
end";

#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn cost_of_a_frame() {
    let setup = Setup { shown: true, ..Setup::default() };
    let built = Machine::build(Sources::inline("gas.lua", GAS), setup, Rc::new(|_| {}));
    let mut machine = built.map_err(|rejected| rejected.fault).unwrap();
    machine.run(0.5).unwrap();
    let gpu = Gpu::headless().unwrap();
    let mut renderer = Renderer::new(&gpu, wgpu::TextureFormat::Rgba8Unorm);
    let (mut ticking, mut framing) = (Duration::ZERO, Duration::ZERO);
    for _ in 0..100 {
        let start = Instant::now();
        machine.world_mut().mark_poses();
        let marked = Instant::now();
        machine.tick().unwrap();
        let ticked = Instant::now();
        let frame = machine.world_mut().frame();
        let view = View::of(&frame, Viewport::whole(1280, 960), 1.0);
        renderer.prepare(&frame, &view, 1.0, &Overlay::default(), Vec2::new(1280.0, 960.0));
        gpu.queue.submit([]);
        assert_eq!(frame.balls.len(), 100_000);
        ticking += ticked - marked;
        framing += marked - start + ticked.elapsed();
    }
    let share = framing.div_duration_f64(ticking);
    println!("a frame takes {:?} and a tick {:?}: {share:.2}", framing / 100, ticking / 100);
}
