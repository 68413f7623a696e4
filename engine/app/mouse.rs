//! The mouse on the board: pointing, clicking, dragging, zooming and panning.

use std::time::{Duration, Instant};

use egui::CursorIcon;
use glam::{DVec2, Vec2};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use super::state::UiState;
use crate::live::{Editing, Pointer, Request};
use crate::render::{REACH, View};
use crate::world::Command;

const ZOOM_PER_NOTCH: f32 = 1.2;
const POINTS_PER_NOTCH: f32 = 40.0;
/// Things pass under a pointer that keeps still, so it is asked again this often what it points at.
const HOVER_INTERVAL: Duration = Duration::from_millis(100);
/// A pointer that has kept still for this long is taken to be parked, and outlines nothing.
const PARKED: Duration = Duration::from_secs(3);

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct Mouse {
    pub control: bool,
    pub shift: bool,
    /// `None` outside the window.
    pixel: Option<Vec2>,
    moved: Option<Instant>,
    on_board: bool,
    gesture: Option<Gesture>,
    /// What the machine was last told.
    pointer: Option<DVec2>,
    hover: Option<(DVec2, Instant)>,
    /// What the editor was last told.
    editor_pointer: Option<Pointer>,
    /// The last press in the editor, unless it completed a double click.
    last_press: Option<(Vec2, Instant)>,
}

#[derive(Clone, Copy)]
enum Gesture {
    Pan,
    Drag { told: DVec2 },
    Edit,
}

impl Mouse {
    /// The pointer's place, if it is on the board's part of the window.
    pub fn place(&self, view: &View) -> Option<DVec2> {
        self.pixel.filter(|_| self.on_board).map(|pixel| view.to_board(pixel).as_dvec2())
    }

    /// Whether a press now would take hold of what is under the pointer.
    fn would_grab(&self, ui_state: &UiState) -> bool {
        let snapshot = ui_state.snapshot();
        let is_free = self.on_board && self.gesture.is_none() && !snapshot.replaying;
        is_free && !ui_state.is_playing() && (self.control || !snapshot.hears_clicks)
    }

    /// Whether to show what a press would take hold of.
    pub fn is_hovering(&self, ui_state: &UiState) -> bool {
        self.would_grab(ui_state) && self.moved.is_some_and(|moved| moved.elapsed() < PARKED)
    }

    pub fn cursor(&self, ui_state: &UiState) -> Option<CursorIcon> {
        let snapshot = ui_state.snapshot();
        match self.gesture {
            Some(Gesture::Pan) => Some(CursorIcon::Move),
            _ if let Some(editor) = &snapshot.editor => {
                (self.on_board && editor.tool.is_some()).then_some(CursorIcon::Crosshair)
            }
            Some(_) => snapshot.selection.as_ref()?.held.then_some(CursorIcon::Grabbing),
            None if self.is_hovering(ui_state) => snapshot.hover.map(|_| CursorIcon::Grab),
            None => (self.on_board && snapshot.hears_clicks && !self.control)
                .then_some(CursorIcon::Crosshair),
        }
    }

    /// `is_covered` tells whether a panel lies over a pixel.
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        ui_state: &mut UiState,
        view: &mut View,
        is_covered: impl Fn(Vec2) -> bool,
    ) {
        let before = self.pixel;
        match *event {
            WindowEvent::CursorMoved { position, .. } => {
                self.pixel = Some(Vec2::new(position.x as f32, position.y as f32));
                self.moved = Some(Instant::now());
            }
            WindowEvent::CursorLeft { .. } if self.gesture.is_none() => self.pixel = None,
            _ => {}
        }
        self.on_board = self.pixel.is_some_and(|pixel| {
            let inside = pixel - view.viewport.origin;
            let is_inside = inside.min(view.viewport.size - inside).min_element() >= 0.0;
            is_inside && ui_state.dialog.is_none() && !is_covered(pixel)
        });
        let Some(pixel) = self.pixel else { return };
        let snapshot = ui_state.snapshot();
        let board = &snapshot.reel.newest().board;
        match *event {
            WindowEvent::CursorMoved { .. } => {
                if let (Some(Gesture::Pan), Some(before)) = (self.gesture, before) {
                    ui_state.user_camera.pan(view, board, before, pixel);
                }
            }
            WindowEvent::MouseInput { state, button, .. } => match (state.is_pressed(), button) {
                (true, _) if !self.on_board || self.gesture.is_some() => {}
                (true, MouseButton::Left) => self.press(ui_state, view, pixel),
                (true, _) if ui_state.is_playing() => {}
                (true, MouseButton::Right | MouseButton::Middle) => {
                    self.gesture = Some(Gesture::Pan);
                }
                (false, _)
                    if matches!(self.gesture, Some(Gesture::Pan))
                        != (button == MouseButton::Left) =>
                {
                    self.follow(ui_state, view);
                    self.let_go(ui_state);
                }
                _ => {}
            },
            _ if ui_state.is_playing() => {}
            WindowEvent::MouseWheel { delta, .. } if self.on_board => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => {
                        pixels.y as f32 / (POINTS_PER_NOTCH * view.viewport.density)
                    }
                };
                ui_state.user_camera.zoom(view, board, ZOOM_PER_NOTCH.powf(notches), pixel);
            }
            WindowEvent::PinchGesture { delta, .. } if self.on_board && delta.is_finite() => {
                ui_state.user_camera.zoom(view, board, delta.exp() as f32, pixel);
            }
            _ => {}
        }
    }

    /// Tells the machine where the pointer has got to. Once a picture is enough.
    pub fn follow(&mut self, ui_state: &UiState, view: &View) {
        if ui_state.is_editing() {
            return self.follow_in_editor(ui_state, view);
        }
        self.editor_pointer = None;
        if let (Some(Gesture::Drag { told }), Some(pixel)) = (&mut self.gesture, self.pixel) {
            let at = view.to_board(pixel).as_dvec2();
            if std::mem::replace(told, at) != at {
                ui_state.send(Request::Drag(at));
            }
        }
        let (place, paused) = (self.place(view), ui_state.snapshot().paused);
        if std::mem::replace(&mut self.pointer, place) != place {
            ui_state.send(Request::Command(Command::Pointer(place)));
        }
        let is_fresh = |at: &DVec2| {
            self.hover.is_some_and(|(asked, when)| {
                asked == *at && (paused || when.elapsed() < HOVER_INTERVAL)
            })
        };
        if let Some(at) = place.filter(|at| self.is_hovering(ui_state) && !is_fresh(at)) {
            ui_state.send(Request::Hover { at, reach: view.reach() });
            self.hover = Some((at, Instant::now()));
        }
    }

    fn pointer_at(&self, view: &View, pixel: Vec2) -> Pointer {
        let at = view.to_board(pixel).as_dvec2();
        Pointer {
            at,
            reach: view.reach(),
            adds: self.shift,
            is_free: self.control,
            is_double: false,
        }
    }

    fn follow_in_editor(&mut self, ui_state: &UiState, view: &View) {
        let is_dragging = matches!(self.gesture, Some(Gesture::Edit));
        let pixel = self.pixel.filter(|_| is_dragging || self.on_board);
        // Away from the board it still tells its reach, which places the handles.
        let pointer = self.pointer_at(view, pixel.unwrap_or(Vec2::splat(-1e6)));
        if self.editor_pointer.replace(pointer) != Some(pointer) {
            ui_state.send(Request::Edit(if is_dragging {
                Editing::Drag(pointer)
            } else {
                Editing::Hover(pointer)
            }));
        }
    }

    pub fn let_go(&mut self, ui_state: &UiState) {
        match self.gesture.take() {
            Some(Gesture::Drag { .. }) => ui_state.send(Request::Release),
            Some(Gesture::Edit) => ui_state.send(Request::Edit(Editing::Release)),
            _ => {}
        }
        self.hover = None;
    }

    fn press(&mut self, ui_state: &UiState, view: &View, pixel: Vec2) {
        if ui_state.is_editing() {
            let is_near = |(at, when): (Vec2, Instant)| {
                at.distance(pixel) < REACH / 2.0 && when.elapsed() < DOUBLE_CLICK
            };
            let is_double = self.last_press.is_some_and(is_near);
            (self.gesture, self.last_press) =
                (Some(Gesture::Edit), (!is_double).then(|| (pixel, Instant::now())));
            return ui_state.send(Request::Edit(Editing::Press(Pointer {
                is_double,
                ..self.pointer_at(view, pixel)
            })));
        }
        let (at, reach) = (view.to_board(pixel).as_dvec2(), view.reach());
        if self.would_grab(ui_state) {
            self.gesture = Some(Gesture::Drag { told: at });
            return ui_state.send(Request::Press { at, reach });
        }
        if ui_state.inspecting && !ui_state.is_playing() {
            ui_state.send(Request::Select { at, reach });
        }
        ui_state.send(Request::Click(view.press(ui_state.snapshot().reel.newest(), pixel)));
    }
}
