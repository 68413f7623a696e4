//! Makes the frame of the present moment.

use std::sync::Arc;

use glam::DVec2;

use super::effects::FLASH_SECONDS;
use crate::frame::{self, Burst, Finish, Frame, Pose, Shape};
use crate::memory::fetch_item;
use crate::physics::Outline;
use crate::world::schema::kinds::Native;
use crate::world::things::form::Form;
use crate::world::{Part, World};

/// How many balls before its turn a ball's memory is asked for.
const AHEAD: usize = 32;

/// Whole turns are dropped, as f32 could not hold the angle of a long run.
fn pose(position: DVec2, degrees: f64) -> Pose {
    let turns = degrees * (1.0 / 360.0);
    Pose {
        position: position.as_vec2(),
        angle: (turns - (turns as i64) as f64) as f32 * std::f32::consts::TAU,
    }
}

/// The earlier pose, with its angle on the same turn as the present one.
fn before(now: Pose, earlier: Option<Pose>) -> Pose {
    use std::f32::consts::{PI, TAU};
    let Some(mut earlier) = earlier else { return now };
    if (earlier.angle - now.angle).abs() > PI {
        earlier.angle -= ((earlier.angle - now.angle) / TAU).round() * TAU;
    }
    earlier
}

impl World {
    /// Notes every pose, so that a frame made after the next tick can be drawn in between.
    pub fn mark_poses(&mut self) {
        let (effects, physics) = (&mut self.effects, &self.physics);
        if effects.pictured_tick.take() == Some(physics.tick()) {
            std::mem::swap(&mut effects.ball_poses, &mut effects.pictured_poses);
        } else {
            effects.ball_poses.clear();
            effects.ball_poses.extend((0..self.balls.len()).map(|slot| {
                physics.fetch_pose(slot + AHEAD);
                let (position, angle, _) = physics.ball_pose(slot);
                Some(pose(position, angle))
            }));
        }
        let slots = self.lively.iter().filter_map(|id| self.parts_by_id.get(id));
        self.effects.part_poses = slots.map(|&slot| (slot, self.pose_of(slot))).collect();
        self.effects.marked_tick = Some(self.physics.tick());
    }

    pub fn frame(&mut self) -> Frame {
        if self.effects.camera.is_some() != self.effects.camera_request.is_some() {
            self.aim_camera();
        }
        if self.effects.marked_tick.is_none_or(|tick| tick + 1 != self.physics.tick()) {
            self.effects.ball_poses.clear();
            self.effects.part_poses.clear();
        }
        let scenery = self.effects.scenery.clone().unwrap_or_else(|| self.gather_scenery());
        let balls = self.picture_balls();
        let (effects, now) = (&self.effects, self.physics.now());
        let lively = || self.lively.iter().filter_map(|id| self.parts_by_id.get(id).copied());
        let trails = effects.trails.iter().filter(|(_, trail)| trail.points.len() > 1).filter_map(
            |(&slot, trail)| {
                let (color, radius) = (
                    self.ball(slot).filter(|it| it.visible && !it.parked)?.paint.color,
                    self.physics.ball_pose(slot).2 as f32,
                );
                Some(frame::Trail { points: trail.points.iter().copied().collect(), radius, color })
            },
        );
        let flashes = effects.glints.iter().filter_map(|(&slot, glint)| {
            let left = (1.0 - (now - glint.time) / FLASH_SECONDS).clamp(0.0, 1.0) as f32;
            Some(frame::Flash {
                part: self.picture_of(slot)?,
                point: glint.point,
                strength: glint.strength * left * left,
            })
        });
        let aged = |&(began, burst): &(f64, Burst)| Burst {
            age: ((now - began) / Burst::SECONDS) as f32,
            ..burst
        };
        Frame {
            tick: self.physics.tick(),
            time: now,
            score: self.score,
            board: frame::Board {
                title: self
                    .board
                    .title
                    .clone()
                    .unwrap_or_else(|| self.board.identity.origin.file.clone()),
                size: self.board.size.as_vec2(),
                ball_radius: self.board.ball_radius as f32,
                gravity: self.board.gravity().as_vec2(),
                background: self.board.background.color,
                edges: self.board.edges,
            },
            camera: effects.camera,
            scenery,
            lively: lively().filter_map(|slot| self.picture_of(slot)).collect(),
            balls,
            trails: trails.collect(),
            labels: lively().filter_map(|slot| self.label_of(slot)).collect(),
            flashes: flashes.collect(),
            bursts: effects.bursts.iter().map(aged).collect(),
        }
    }

    fn picture_balls(&mut self) -> Vec<frame::Ball> {
        let (effects, physics) = (&mut self.effects, &self.physics);
        let mut balls = Vec::with_capacity(self.counts.live as usize);
        effects.pictured_tick = Some(physics.tick());
        effects.pictured_poses.clear();
        effects.pictured_poses.extend(self.balls.iter().enumerate().map(|(slot, ball)| {
            physics.fetch_pose(slot + AHEAD);
            fetch_item(&self.balls, slot + AHEAD);
            let ball = ball.as_ref().filter(|ball| ball.visible && !ball.parked)?;
            let (position, angle, radius) = physics.ball_pose(slot);
            let pose = pose(position, angle);
            balls.push(frame::Ball {
                id: ball.identity.id,
                pose,
                previous: before(pose, effects.ball_poses.get(slot).copied().flatten()),
                radius: radius as f32,
                color: ball.paint.color,
            });
            Some(pose)
        }));
        balls
    }

    /// Sorts out the parts that can move, and pictures the rest once.
    fn gather_scenery(&mut self) -> Arc<Vec<frame::Part>> {
        let moves = |&(slot, part): &(usize, &Part)| {
            self.physics.is_mobile(slot) || part.native == Native::Label || part.native.is_joint()
        };
        let movers: Vec<_> = self.parts().filter(moves).map(|(_, part)| part.identity.id).collect();
        self.lively.extend(movers);
        let still = self.parts().filter(|(_, part)| !self.lively.contains(&part.identity.id));
        let scenery =
            Arc::new(still.filter_map(|(slot, _)| self.picture_of(slot)).collect::<Vec<_>>());
        self.effects.scenery.insert(scenery).clone()
    }

    fn pose_of(&self, slot: usize) -> Pose {
        if let Some(part) = self.part(slot).filter(|part| part.native.is_joint()) {
            let (position, angle) = self.joint_frame(slot, part.native);
            return pose(position, angle);
        }
        let placement = self.physics.placement(slot);
        pose(placement.position, placement.angle)
    }

    fn shown_part(&self, slot: usize) -> Option<(&Part, Pose, Pose)> {
        let (part, pose) =
            (self.part(slot).filter(|part| part.visible && part.enabled)?, self.pose_of(slot));
        Some((part, pose, before(pose, self.effects.part_poses.get(&slot).copied())))
    }

    fn picture_of(&self, slot: usize) -> Option<frame::Part> {
        let ((part, pose, previous), state) =
            (self.shown_part(slot)?, self.physics.solid_traits(slot));
        let narrow = |points: &Arc<[DVec2]>| points.iter().map(|point| point.as_vec2()).collect();
        let shape = match (&part.form, &state.outline) {
            (Form::Emitter(emitter), _) => {
                Shape::Emitter { width: (emitter.spread + 2.0 * self.board.ball_radius) as f32 }
            }
            (Form::Car { size, .. }, _) => {
                Shape::Car { length: size.x as f32, width: size.y as f32 }
            }
            (Form::Joint(_), _) => self.joint_shape(slot, part)?,
            (_, Outline::Nothing) => return None,
            (_, &Outline::Disc { radius }) => Shape::Disc { radius: radius as f32 },
            (_, &Outline::Line { ref points, closed, thickness, one_way }) => {
                Shape::Line { points: narrow(points), closed, thickness: thickness as f32, one_way }
            }
            (_, Outline::Polygon { points }) => Shape::Polygon { points: narrow(points) },
            (_, Outline::Rect { size }) => Shape::Rect { size: size.as_vec2() },
            (_, &Outline::Arc { radius, from, sweep, thickness }) => Shape::Arc {
                radius: radius as f32,
                from: (from % 360.0).to_radians() as f32,
                sweep: sweep.to_radians() as f32,
                thickness: thickness as f32,
            },
            (_, &Outline::Star { arms, length, thickness }) => {
                Shape::Spinner { arms, length: length as f32, thickness: thickness as f32 }
            }
        };
        let finish = match part.native {
            Native::Sensor => Finish::Sensor,
            Native::Pocket => Finish::Pocket,
            _ if part.glow => Finish::Lit,
            Native::Emitter => Finish::Metal,
            _ if part.solid => Finish::Metal,
            _ => Finish::Paint,
        };
        let (id, color, surface_speed) =
            (part.identity.id, part.paint.color, state.surface_speed as f32);
        Some(frame::Part { id, pose, previous, shape, finish, color, surface_speed })
    }

    fn label_of(&self, slot: usize) -> Option<frame::Label> {
        let Form::Label { ref text, size, align, screen } = self.part(slot)?.form else {
            return None;
        };
        let (part, pose, previous) = self.shown_part(slot)?;
        // On the screen it is as large as it would be in the view that the level asks for.
        let view_height =
            self.effects.camera.map_or(self.board.size.y as f32, |camera| camera.height);
        let size = size as f32 / if screen { view_height } else { 1.0 };
        let (id, color) = (part.identity.id, part.paint.color);
        Some(frame::Label { id, text: text.clone(), pose, previous, size, align, screen, color })
    }
}
