//! Measures what frames cost.

use std::rc::Rc;
use std::time::{Duration, Instant};

use glam::Vec2;

use crate::machine::{Machine, Setup};
use crate::render::{Gpu, Offscreen, Overlay, Renderer, View, Viewport};
use crate::sources::Sources;

const GAS: &str = "
kugi.board { width = 400, height = 250, gravity = 0, edges = 'box', ball_radius = 0.25, restitution = 1, friction = 0 }
for i = 0, 99999 do
  local angle = 2 * math.pi * math.random()
  kugi.ball { x = 0.5 + i % 400, y = 0.5 + i // 400, vx = 5 * math.cos(angle), vy = 5 * math.sin(angle) }
end";

fn shown(sources: Sources) -> Machine {
    let built = Machine::build(sources, Setup { shown: true, ..Setup::default() }, Rc::new(|_| {}));
    built.map_err(|rejected| rejected.fault).unwrap()
}

/// Of 100,000 balls, before the graphics adapter takes over.
#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn cost_of_a_frame() {
    let mut machine = shown(Sources::inline("gas.lua", GAS));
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

/// Of 10,000 balls with 200 images against plain ones, from the machine to finished pixels.
#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn cost_of_images() {
    let (folder, gpu) = (tempfile::tempdir().unwrap(), Gpu::headless().unwrap());
    for index in 0..200 {
        let pixel = |x: u32, y: u32| image::Rgb([x as u8, y as u8, index]);
        image::RgbImage::from_fn(256, 256, pixel)
            .save(folder.path().join(format!("{index}.png")))
            .unwrap();
    }
    let mut scenes = ["nil", "i % 200 .. '.png'"].map(|image| {
        let level = format!(
            "kugi.board {{ width = 125, height = 80, gravity = 0, ball_radius = 0.45 }}
            for i = 0, 9999 do kugi.ball {{ x = 0.5 + i % 125, y = 0.5 + i // 125, image = {image} }} end"
        );
        std::fs::write(folder.path().join("a.lua"), level).unwrap();
        let canvas = Offscreen::new(&gpu, 1920, 1080).unwrap();
        (shown(Sources::open(&folder.path().join("a.lua"))), canvas, Duration::MAX)
    });
    for _ in 0..30 {
        for (machine, canvas, least) in &mut scenes {
            let (start, frame) = (Instant::now(), machine.world_mut().frame());
            canvas
                .draw(&frame, &View::of(&frame, canvas.viewport(), 1.0), 1.0, &Overlay::default())
                .unwrap();
            *least = start.elapsed().min(*least);
        }
    }
    let ([plain, imaged], adapter) = (scenes.map(|scene| scene.2), gpu.adapter.get_info().name);
    println!(
        "on {adapter}: {plain:?} plain, {imaged:?} with images: {:.2}",
        imaged.div_duration_f64(plain)
    );
}
