//! Edit mode, undo and redo. While the editor is open the run waits, and it takes the edits up afterwards.

use std::rc::Rc;

use super::Session;
use crate::live::draft::Plan;
use crate::live::editor::{Aids, Editing, Editor};

#[derive(Default)]
pub(super) struct EditMode {
    pub editor: Option<Editor>,
    /// The editor's, kept while it is closed.
    aids: Aids,
    was_paused: bool,
    /// The draft has had edits that the running machine has not.
    is_ahead: bool,
    /// A drag or a slider sends many of these, and only the last needs a load.
    latest: Option<Editing>,
}

impl Session {
    pub(super) fn is_editing(&self) -> bool {
        self.edit_mode.editor.is_some()
    }

    pub(in crate::live) fn plan(&mut self) -> Result<Rc<Plan>, String> {
        self.draft.plan(|| self.run.player.load())
    }

    pub(super) fn open_editor(&mut self) {
        if self.is_editing() {
            return;
        }
        self.release();
        self.leave_past();
        match self.plan() {
            Ok(plan) => {
                self.release_keys();
                self.edit_mode.editor = Some(Editor::new(plan, self.edit_mode.aids));
                self.edit_mode.was_paused = self.paused;
                self.set_paused(true);
            }
            Err(why) => self.tell(Err(format!(
                "the level cannot be edited, as it does not load afresh: {why}"
            ))),
        }
    }

    /// A wall or polygon that is being drawn is kept as far as it goes.
    pub(super) fn finish_drawing(&mut self) {
        self.edit(Editing::Finish);
        self.flush_editing();
    }

    pub(super) fn close_editor(&mut self) {
        self.finish_drawing();
        let Some(editor) = self.edit_mode.editor.take() else { return };
        self.edit_mode.aids = editor.aids;
        self.take_up_edits();
        self.set_paused(self.edit_mode.was_paused);
    }

    fn take_up_edits(&mut self) {
        if std::mem::take(&mut self.edit_mode.is_ahead)
            && let Err(rejected) = self.reload(self.present_load())
        {
            self.refuse(rejected.fault);
        }
    }

    pub(super) fn edit(&mut self, request: Editing) {
        match (&self.edit_mode.latest, &request) {
            (Some(Editing::Drag(_)), Editing::Drag(_)) => {}
            (Some(Editing::Set(old, _)), Editing::Set(new, _)) if old == new => {}
            _ => self.flush_editing(),
        }
        self.edit_mode.latest = Some(request);
    }

    /// Carries out the last request to the editor.
    pub(super) fn flush_editing(&mut self) {
        let Some(request) = self.edit_mode.latest.take() else { return };
        self.follow_draft();
        let Some(editor) = &mut self.edit_mode.editor else { return };
        if request == Editing::Cancel && !editor.is_busy() {
            return self.close_editor();
        }
        let (before, is_midway) =
            (self.draft.version(), matches!(request, Editing::Drag(_) | Editing::Hover(_)));
        let outcome = editor.serve(&mut self.draft, request).transpose();
        let is_news = |(Ok(text) | Err(text)): &Result<_, _>| {
            !is_midway || self.notices.back().is_none_or(|it| it.text != *text)
        };
        if let Some(outcome) = outcome.filter(is_news) {
            self.tell(outcome);
        }
        self.edit_mode.is_ahead |= self.draft.version() != before;
        if self.draft.version() != before {
            self.view.note_new_board();
        }
        self.changed = true;
    }

    /// Has the editor show the draft as it now is.
    pub(super) fn follow_draft(&mut self) {
        if let Some(plan) = self.is_editing().then(|| self.plan().ok()).flatten() {
            self.edit_mode.editor.iter_mut().for_each(|editor| editor.follow(Rc::clone(&plan)));
        }
    }

    pub(super) fn undo(&mut self) {
        self.release();
        if self.draft.can_undo() {
            self.leave_past();
        }
        let version = (self.run.number, self.run.player.reloads);
        match self.plan().and_then(|plan| self.draft.undo(&plan, version)) {
            Ok(Some(command)) if !self.edit_mode.is_ahead => self.command(command),
            Ok(_) => self.edit_mode.is_ahead = true,
            Err(why) => return self.tell(Err(why)),
        }
        self.follow_history();
    }

    pub(super) fn redo(&mut self) {
        self.release();
        match self.plan().and_then(|plan| self.draft.redo(&plan)) {
            Ok(()) => self.edit_mode.is_ahead = true,
            Err(why) => return self.tell(Err(why)),
        }
        self.leave_past();
        self.follow_history();
    }

    fn follow_history(&mut self) {
        self.edited = true;
        self.view.note_new_board();
        if !self.is_editing() {
            self.take_up_edits();
        }
    }
}
