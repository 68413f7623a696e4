//! Building a machine: afresh, as the successor of another, or only to look at.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Kept, Machine, Printer, Rejected, Setup};
use crate::fault::{Fault, Origin};
use crate::script::{Restorer, Script};
use crate::sources::Sources;
use crate::world::{Carry, World};

impl Machine {
    /// Loads a level afresh. Failures of its callbacks wait in [`Self::take_faults`].
    pub(crate) fn build(sources: Sources, setup: Setup, print: Printer) -> Result<Self, Rejected> {
        let machine =
            Self::declare(sources, setup, print, &Kept::default(), None)?.0.inspected()?;
        machine.script.start(false);
        Ok(machine)
    }

    /// The board as the level's own file declares it, with no mod. It is never started.
    pub(crate) fn plan(sources: Sources, setup: Setup, kept: &Kept) -> Result<Self, Rejected> {
        let mods = sources.clone();
        let declared =
            Self::declare(sources.keeping_mods(|_| false), setup, Rc::new(|_| {}), kept, None);
        // Whoever watches the files for a better version must not lose the mods.
        let machine =
            declared.and_then(|(machine, _)| machine.inspected()).map_err(|rejected| Rejected {
                sources: Box::new(rejected.sources.with_mods_of(&mods)),
                ..rejected
            })?;
        machine.script.refit();
        Ok(machine)
    }

    /// Builds the machine that takes over from this one, which is left untouched.
    pub(crate) fn reloaded(&self, sources: Sources, setup: Setup) -> Result<Self, Rejected> {
        let (kept, mut carry) = (self.script.keep(), self.world().carry());
        let is_from_file = sources.is_unread();
        let (machine, restorer) =
            Self::declare(sources, setup, Rc::clone(&self.print), &kept, Some(&mut carry))?;
        // A file that is empty, or ends after its board, is most likely only half saved.
        let is_bare = machine.world().declared_count() == 0
            && (self.world().declared_count() > 0 || !machine.world().board.declared);
        if is_bare && is_from_file {
            return Err(machine.rejection(machine.top().fault("the level declares nothing")));
        }
        machine.script.meet_predecessors(&kept);
        machine.world_mut().physics.allow_work();
        machine.world_mut().finish_carry(carry);
        machine.script.restore_ball_data(restorer);
        let read = &mut |name: &str, role| machine.sources.borrow_mut().asset(name, role);
        machine.world_mut().renew_files(read);
        // Other code may have no more use for the files that callbacks named.
        if machine.sources().has_scripts_of(&self.sources()) {
            machine.world_mut().expect_files(self.world().files.named_late().to_vec(), read);
        }
        let machine = machine.inspected()?;
        machine.script.start(true);
        machine.world_mut().carry_sleep(&self.world());
        if let Some(why) = &kept.trouble {
            machine.world_mut().warn(machine.top().fault(format!("{why}, so it starts empty")));
        }
        Ok(machine)
    }

    /// Runs the files of the level and its mods.
    fn declare<'a>(
        mut sources: Sources,
        setup: Setup,
        print: Printer,
        kept: &'a Kept,
        carry: Option<&mut Carry>,
    ) -> Result<(Self, Restorer<'a>), Rejected> {
        let (top, mods) = (Origin::new(sources.name(), 1), sources.mods().count());
        sources.follow(setup.rules);
        let sources = Rc::new(RefCell::new(sources));
        let reject = |fault| Rejected { fault, sources: Box::new(sources.borrow().clone()) };
        let mut world = World::new(setup.rules, top, setup.options.seed, setup.trial.unwrap_or(0));
        world.effects.shown = setup.shown;
        world.files.are_checked = setup.shown || setup.is_checked;
        if let Some(carry) = carry {
            world.begin_carry(carry);
        }
        let world = Rc::new(RefCell::new(world));
        let mode = if setup.trial.is_some() { "odds" } else { "play" };
        let script = Script::new(&world, &sources, &setup.options.params, mode, Rc::clone(&print))
            .map_err(reject)?;
        if setup.is_checked {
            script.watch_copies();
        }
        let restorer = script.load(kept, mods).map_err(reject)?;
        world.borrow_mut().finish_loading(&setup.unsaved);
        world.borrow_mut().physics.set_threads(setup.threads);
        let (broken, faults, probe) = Default::default();
        Ok((Self { script, world, sources, setup, print, broken, faults, probe }, restorer))
    }

    /// Refuses a board that has a broken file, or is over a limit.
    fn inspected(self) -> Result<Self, Rejected> {
        let broken = self.world_mut().check_files().into_iter().next();
        let fault = broken.or_else(|| self.world().overload());
        if let Some(fault) = fault {
            return Err(self.rejection(fault));
        }
        self.world_mut().physics.allow_work();
        Ok(self)
    }

    fn rejection(&self, fault: Fault) -> Rejected {
        Rejected { fault, sources: Box::new(self.sources().clone()) }
    }
}
