//! The event loop: it hands out the window's events, and decides when to draw.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::WindowId;

use super::desk::{Action, Desk};
use super::keys::Keyboard;
use super::leaving::Destination;
use super::mouse::Mouse;
use super::screen::Screen;
use super::{marks, panels, screenshot};
use crate::live::{Live, Request};
use crate::render::View;

pub(super) struct App<'a> {
    desk: Desk<'a>,
    keyboard: Keyboard,
    mouse: Mouse,
    screen: Option<Screen>,
    /// The view of the last picture, which is what the pointer points at.
    view: Option<View>,
    occluded: bool,
    last_drawn: Instant,
    /// When the picture is next out of date.
    due: Option<Instant>,
    failure: Option<String>,
}

impl<'a> App<'a> {
    pub fn new(live: &'a Live) -> Self {
        Self {
            desk: Desk::new(live),
            keyboard: Keyboard::default(),
            mouse: Mouse::default(),
            screen: None,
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
        self.desk.send(Request::TogglePause);
        self.screen = Some(Screen::open(event_loop, &self.desk.title())?);
        self.draw()?;
        self.desk.send(Request::TogglePause);
        Ok(())
    }

    fn draw(&mut self) -> Result<(), String> {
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
        let (desk, mouse) = (&mut self.desk, &self.mouse);
        desk.update();
        desk.previews.paint_next(screen);
        let (panels, viewport) = screen.lay_out(|ui| {
            if let Some(cursor) = mouse.cursor(desk) {
                ui.ctx().set_cursor_icon(cursor);
            }
            panels::show(ui, desk)
        });

        let snapshot = desk.snapshot();
        let (frame, blend) = snapshot.reel.at(began);
        let view = desk.lens.view(frame, viewport, blend);
        let overlay = marks::overlay(desk, &self.mouse, frame, blend);
        let rest = if snapshot.paused { panels.rest } else { Duration::ZERO };
        screen.set_title(&desk.title());
        screen.draw_board(frame, &view, blend, &overlay, &target.texture);
        screen.draw_panels(panels, &target.texture);
        desk.note_drawing(began.elapsed());
        screen.present(target)?;

        if std::mem::take(&mut desk.wants_screenshot) {
            let name = snapshot.level.sources.name();
            let saved = screenshot::save(&screen.gpu, name, frame, view, blend, &overlay);
            desk.tell(saved.map(|file| format!("saved {file}")));
        }
        self.view = Some(view);
        self.mouse.follow(desk, &view);
        self.due = Instant::now().checked_add(rest);
        Ok(())
    }

    fn handle(&mut self, event: &WindowEvent) -> Result<(), String> {
        let Some(screen) = self.screen.as_mut() else { return Ok(()) };
        let panels_take_keys = screen.panels_take_keys();
        let is_keystroke =
            matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        if panels_take_keys || !is_keystroke {
            screen.tell_panels(event);
        }
        let desk = &mut self.desk;
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::CloseRequested => desk.act(Action::Leave(Destination::Quit)),
            WindowEvent::Destroyed => desk.send(Request::Quit),
            WindowEvent::DroppedFile(path) => desk.act(Action::Drop(path.clone())),
            WindowEvent::Occluded(occluded) => self.occluded = *occluded,
            WindowEvent::ModifiersChanged(modifiers) => self.keyboard.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                if !event.state.is_pressed() {
                    self.keyboard.release(event.physical_key, desk);
                } else if !is_synthetic && !panels_take_keys {
                    let at = self.view.and_then(|view| self.mouse.place(&view));
                    self.keyboard.press(event, at, desk);
                }
            }
            WindowEvent::Focused(false) => {
                self.keyboard.release_all(desk);
                self.mouse.let_go(desk);
            }
            _ => {}
        }
        self.mouse.control = self.keyboard.control();
        if let Some(view) = &mut self.view {
            self.mouse.handle(event, desk, view, |pixel| screen.is_covered(pixel));
        }
        self.due = Some(Instant::now());
        if desk.gives_up { Err("closed while the level was busy".into()) } else { Ok(()) }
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
        if self.screen.is_none() {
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
        if self.desk.update() {
            self.due = Some(now);
        }
        if self.desk.snapshot().ended {
            return event_loop.exit();
        }
        let Some(screen) = &self.screen else { return };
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
        // The surface must go before the connection to the display does.
        self.screen = None;
    }
}
