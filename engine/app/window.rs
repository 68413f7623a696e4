//! The event loop: it hands out the window's events, and decides when to draw.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::keys::Keyboard;
use super::leaving::Destination;
use super::mouse::Mouse;
use super::previews::Previews;
use super::screen::{Screen, open_window};
use super::state::{Action, Mode, UiState};
use super::{marks, panels, screenshot};
use crate::live::{Live, Request};
use crate::render::View;

/// After a failure of the graphics they are opened again this often, so many times. A driver takes a few seconds to reset.
const RETRY: Duration = Duration::from_millis(500);
const MOST_RETRIES: u32 = 16;
/// Graphics that have worked for this long are taken to have recovered.
const RECOVERED: Duration = Duration::from_secs(5);

pub(super) struct App<'a> {
    ui_state: UiState<'a>,
    keyboard: Keyboard,
    mouse: Mouse,
    window: Option<Arc<Window>>,
    /// `None` after a failure of the graphics, until they are opened again.
    screen: Option<Screen>,
    /// When they last failed, and how many times in a row.
    setback: Option<(Instant, u32)>,
    /// The view of the last picture, which is what the pointer points at.
    view: Option<View>,
    occluded: bool,
    last_drawn: Instant,
    /// When the picture is next out of date.
    due: Option<Instant>,
    failure: Option<String>,
}

impl<'a> App<'a> {
    pub fn new(live: &'a Live, mode: Mode) -> Self {
        Self {
            ui_state: UiState::new(live, mode),
            keyboard: Keyboard::default(),
            mouse: Mouse::default(),
            window: None,
            screen: None,
            setback: None,
            view: None,
            occluded: false,
            last_drawn: Instant::now(),
            due: None,
            failure: None,
        }
    }

    pub fn outcome(self) -> Result<(), String> {
        self.failure.map_or(Ok(()), Err)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), String> {
        // The first picture compiles the shaders, and the start of the run is not to be missed.
        self.ui_state.send(Request::TogglePause);
        let window = self.window.insert(open_window(event_loop, &self.ui_state.title())?);
        self.screen = Some(Screen::open(Arc::clone(window))?);
        self.draw()?;
        self.ui_state.send(Request::TogglePause);
        Ok(())
    }

    fn draw(&mut self) -> Result<(), String> {
        let drawn = panic::catch_unwind(AssertUnwindSafe(|| self.try_draw())).or_else(|panic| {
            // Only a failed device excuses a panic.
            self.screen.as_ref().map_or(Ok(()), |screen| screen.gpu.check())?;
            panic::resume_unwind(panic)
        });
        drawn.flatten().or_else(|why| self.lose_screen(why))
    }

    /// Fails once the graphics have had their chances.
    fn lose_screen(&mut self, why: String) -> Result<(), String> {
        let recent =
            self.setback.filter(|(at, _)| self.screen.is_none() || at.elapsed() < RECOVERED);
        let count = recent.map_or(1, |(_, count)| count + 1);
        (self.screen, self.setback) = (None, Some((Instant::now(), count)));
        // Their pictures were on the old device.
        self.ui_state.previews = Previews::default();
        if count > MOST_RETRIES { Err(why) } else { Ok(()) }
    }

    /// Opens lost graphics again, if it is time to try.
    fn recover(&mut self) -> Result<(), String> {
        let is_due =
            self.screen.is_none() && self.setback.is_some_and(|(at, _)| at.elapsed() >= RETRY);
        let Some(window) = self.window.clone().filter(|_| is_due) else { return Ok(()) };
        match Screen::open(window) {
            Ok(screen) => (self.screen, self.due) = (Some(screen), Some(Instant::now())),
            Err(why) => {
                self.lose_screen(format!("the graphics failed, and cannot be opened again: {why}"))?
            }
        }
        Ok(())
    }

    fn try_draw(&mut self) -> Result<(), String> {
        let Some(screen) = self.screen.as_mut() else { return Ok(()) };
        (self.last_drawn, self.due) = (Instant::now(), None);
        if screen.is_hidden() {
            return Ok(());
        }
        // This waits for the display, so all that is shown is sampled after it.
        let Some(target) = screen.acquire()? else {
            self.due = Some(Instant::now() + Duration::from_millis(50));
            return Ok(());
        };
        let began = Instant::now();
        let (ui_state, mouse) = (&mut self.ui_state, &self.mouse);
        ui_state.update();
        ui_state.previews.paint_next(screen);
        let (panels, viewport) = screen.lay_out(|ui| {
            if let Some(cursor) = mouse.cursor(ui_state) {
                ui.ctx().set_cursor_icon(cursor);
            }
            panels::show(ui, ui_state)
        });

        let snapshot = ui_state.snapshot();
        let (frame, blend) = snapshot.reel.at(began);
        let view = ui_state.user_camera.view(frame, viewport, blend);
        let overlay = marks::overlay(ui_state, &self.mouse, frame, &view, blend);
        let rest = if snapshot.paused { panels.rest } else { Duration::ZERO };
        screen.set_title(&ui_state.title());
        screen.set_fullscreen(ui_state.is_fullscreen);
        screen.draw_board(frame, &view, blend, &overlay, &target.texture);
        screen.draw_panels(panels, &target.texture);
        ui_state.note_drawing(began.elapsed());
        screen.present(target)?;

        if std::mem::take(&mut ui_state.wants_screenshot) {
            let name = snapshot.level.sources.name();
            let saved = screenshot::save(&screen.gpu, name, frame, view, blend, &overlay);
            ui_state.tell(saved.map(|file| format!("saved {file}")));
        }
        self.view = Some(view);
        self.mouse.follow(ui_state, &view);
        self.due = Instant::now().checked_add(rest);
        Ok(())
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<(), String> {
        let Some(screen) = self.screen.as_mut() else {
            // A release may come while there are no graphics.
            self.keyboard.release_all(&self.ui_state);
            return Ok(());
        };
        let panels_take_keys = screen.panels_take_keys();
        let is_keystroke =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        if panels_take_keys && self.keyboard.is_save(event) {
            screen.confirm_field();
            // A number field hands its value over a frame after it loses the focus.
            (0..2).try_for_each(|_| self.draw())?;
            self.ui_state.act(Action::Save);
            return Ok(());
        }
        if panels_take_keys || !is_keystroke {
            screen.tell_panels(event);
        }
        let ui_state = &mut self.ui_state;
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => ui_state.act(Action::Leave(Destination::Quit)),
            WindowEvent::Destroyed => ui_state.abandon(),
            WindowEvent::DroppedFile(path) => ui_state.act(Action::Drop(path.clone())),
            WindowEvent::Occluded(occluded) => self.occluded = *occluded,
            WindowEvent::ModifiersChanged(modifiers) => self.keyboard.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                if !event.state.is_pressed() {
                    self.keyboard.release(event.physical_key, ui_state);
                } else if !is_synthetic && !panels_take_keys {
                    let at = self.view.and_then(|view| self.mouse.place(&view));
                    self.keyboard.press(event, at, ui_state);
                }
            }
            WindowEvent::Focused(false) => {
                self.keyboard.release_all(ui_state);
                self.mouse.let_go(ui_state);
            }
            _ => {}
        }
        (self.mouse.control, self.mouse.shift) =
            (self.keyboard.control(), self.keyboard.modifiers.shift_key());
        if let Some(view) = &mut self.view {
            // In the editor, the click that leaves a field must not change what the field is of.
            let is_typing = panels_take_keys && ui_state.is_editing();
            self.mouse.handle(event, ui_state, view, |pixel| is_typing || screen.is_covered(pixel));
        }
        self.due = Some(Instant::now());
        if ui_state.gives_up { Err("closed while the level was busy".into()) } else { Ok(()) }
    }

    fn check(&mut self, event_loop: &ActiveEventLoop, result: Result<(), String>) {
        if let Err(why) = result {
            self.failure.get_or_insert(why);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            let opened = self.open(event_loop);
            self.check(event_loop, opened);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.handle(&event);
        self.check(event_loop, handled);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        if self.ui_state.update() {
            self.due = Some(now);
        }
        if self.ui_state.snapshot().ended {
            return event_loop.exit();
        }
        let recovered = self.recover();
        self.check(event_loop, recovered);
        let Some(screen) = &self.screen else {
            return event_loop.set_control_flow(ControlFlow::WaitUntil(now + RETRY));
        };
        let due = self.due.filter(|_| !self.occluded && !screen.is_hidden());
        // Vsync sets the pace where there is one, and this where there is none.
        let flow = match due.map(|due| due.max(self.last_drawn + screen.least_interval())) {
            Some(due) if due > now => ControlFlow::WaitUntil(due),
            Some(_) => {
                screen.request_redraw();
                ControlFlow::Wait
            }
            None => ControlFlow::Wait,
        };
        event_loop.set_control_flow(flow);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // On macOS, quitting from the Dock ends the process straight after this.
        self.ui_state.abandon();
        // The surface must go before the connection to the display does.
        (self.screen, self.window) = (None, None);
    }
}
