//! Makes the frame of the present moment.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use crate::frame::{
    self, Burst, Color, Finish, Flash, Frame, Material, Pose, Shape, Shards, Style,
};
use crate::memory::fetch_item;
use crate::physics::{Host, Outline};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Paint;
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

/// A thing of wood that was given no colour has that of beech.
#[inline]
fn color_in(paint: &Paint, material: Material) -> Color {
    if material == Material::Wood && paint.spelling.is_none() {
        [214, 166, 108, 255]
    } else {
        paint.color
    }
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
                let ball = self.ball(slot).filter(|it| it.visible && !it.parked)?;
                Some(frame::Trail {
                    id: ball.identity.id,
                    points: trail.points.iter().copied().collect(),
                    radius: self.physics.ball_pose(slot).2 as f32,
                    color: ball.paint.color,
                    layer: frame::layer_of(&ball.style),
                })
            },
        );
        let flashes = effects.glints.iter().filter_map(|(&slot, glint)| {
            let left = (1.0 - (now - glint.time) / Flash::SECONDS).clamp(0.0, 1.0) as f32;
            Some(frame::Flash {
                part: self.picture_of(slot)?,
                point: glint.point,
                strength: glint.strength * left * left,
            })
        });
        let aged = |&(began, burst): &(f64, Burst)| Burst {
            age: (now - began) as f32 / burst.seconds,
            ..burst
        };
        let shards = |(began, part): &(f64, frame::Part)| Shards {
            part: part.clone(),
            age: ((now - began) / Shards::SECONDS) as f32,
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
                material: self.board.material,
                bleed: self.board.bleed,
            },
            camera: effects.camera,
            scenery,
            lively: lively().filter_map(|slot| self.picture_of(slot)).collect(),
            balls,
            trails: trails.collect(),
            labels: lively().filter_map(|slot| self.label_of(slot)).collect(),
            flashes: flashes.collect(),
            bursts: effects.bursts.iter().map(aged).collect(),
            shards: effects.shattered.iter().map(shards).collect(),
            music: self.music(),
        }
    }

    fn picture_balls(&mut self) -> Vec<frame::Ball> {
        let (effects, physics) = (&mut self.effects, &self.physics);
        let usual = self.board.material;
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
                color: color_in(
                    &ball.paint,
                    ball.style.as_ref().and_then(|it| it.material).unwrap_or(usual),
                ),
                style: ball.style.clone(),
            });
            Some(pose)
        }));
        balls
    }

    /// Sorts out the parts that can move, or whose look depends on the view, and pictures the rest once.
    fn gather_scenery(&mut self) -> Arc<Vec<frame::Part>> {
        let moves = |&(slot, part): &(usize, &Part)| {
            self.physics.is_mobile(slot)
                || part.native == Native::Label
                || part.native.is_joint()
                || part
                    .style
                    .as_ref()
                    .is_some_and(|style| style.image.is_some() || style.layer != 0)
                || self.anchor_of(slot).is_some()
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

    pub(super) fn picture_of(&self, slot: usize) -> Option<frame::Part> {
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
            (Form::Picture { .. }, _) => Shape::Picture { size: self.picture_size(part) },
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
        let own = part.style.as_ref().and_then(|style| style.material);
        let finish = match (part.native, own) {
            (_, Some(material)) => Finish::Solid(material),
            (Native::Sensor, _) => Finish::Sensor,
            (Native::Pocket, _) => Finish::Pocket,
            (Native::Picture, _) => Finish::Paint,
            _ if part.glow => Finish::Lit,
            (native, _) if native == Native::Emitter || native.is_joint() => {
                Finish::Solid(Material::Metal)
            }
            _ if part.solid => Finish::Solid(self.board.material),
            _ => Finish::Paint,
        };
        let material = if let Finish::Solid(material) = finish { material } else { Material::Flat };
        let (anchor, [previous, pose]) = self.anchored(slot, [previous, pose]);
        Some(frame::Part {
            id: part.identity.id,
            pose,
            previous,
            shape,
            finish,
            color: color_in(&part.paint, material),
            surface_speed: state.surface_speed as f32,
            style: part.style.clone(),
            anchor: anchor.map(|[_, now]| now),
        })
    }

    pub(super) fn material_of(&self, style: &Option<Arc<Style>>) -> Material {
        style.as_ref().and_then(|style| style.material).unwrap_or(self.board.material)
    }

    /// A side that was left out follows from the image, which is decoded for that.
    pub(super) fn picture_size(&self, part: &Part) -> Vec2 {
        let (Form::Picture { sides }, Some(style)) = (&part.form, &part.style) else {
            return Vec2::ZERO;
        };
        let aspect = || {
            let cropped = style.crop.map(|[.., width, height]| DVec2::new(width, height));
            let pixels = cropped.or_else(|| Some(style.image.as_ref()?.pixels()?.as_dvec2()));
            pixels.map_or(1.0, |pixels| pixels.x / pixels.y)
        };
        let width = sides[0].or_else(|| Some(sides[1]? * aspect()));
        let width = width.unwrap_or(10.0 * self.board.ball_radius);
        DVec2::new(width, sides[1].unwrap_or_else(|| width / aspect())).as_vec2()
    }

    /// If a part is fixed to the view, the one whose place is given in that: itself, or one that it rides on.
    pub(super) fn anchor_of(&self, slot: usize) -> Option<usize> {
        self.part(slot).filter(|part| part.is_scenery())?;
        let parent = |&slot: &usize| match self.physics.solid_traits(slot).host {
            Some(Host::Solid(parent)) => Some(parent),
            _ => None,
        };
        // What rides on a label does not follow it there.
        let fixes = |&it: &usize| {
            self.part(it)
                .is_some_and(|part| part.screen && (it == slot || part.native != Native::Label))
        };
        std::iter::successors(Some(slot), parent).filter(fixes).last()
    }

    /// A part's places in the view, if it is fixed to that, and its poses relative to those.
    fn anchored(&self, slot: usize, mut poses: [Pose; 2]) -> (Option<[Vec2; 2]>, [Pose; 2]) {
        let Some(root) = self.anchor_of(slot) else { return (None, poses) };
        let now = self.pose_of(root);
        let places =
            [before(now, self.effects.part_poses.get(&root).copied()).position, now.position];
        poses.iter_mut().zip(places).for_each(|(pose, place)| pose.position -= place);
        (Some(places), poses)
    }

    fn label_of(&self, slot: usize) -> Option<frame::Label> {
        let Form::Label { ref text, size, align } = self.part(slot)?.form else { return None };
        let (part, pose, previous) = self.shown_part(slot)?;
        let (anchor, [previous, pose]) = self.anchored(slot, [previous, pose]);
        Some(frame::Label {
            id: part.identity.id,
            text: text.clone(),
            pose,
            previous,
            size: size as f32,
            align,
            color: part.paint.color,
            style: part.style.clone(),
            anchor,
        })
    }
}
