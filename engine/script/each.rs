//! `kugi.each`: a function for every part of a kind, now and later.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{AnyUserData, Function, Lua, Value as LuaValue};

use super::callbacks::Culprit;
use super::convert::{short_text, shown};
use super::handle::Handle;
use super::{Bindings, sandbox};
use crate::fault::{Origin, did_you_mean};
use crate::world::Thing;

const MOST_VISITORS: usize = 1000;

struct Visitor {
    kind: String,
    visit: Function,
    origin: Origin,
    /// It is not called for the parts that it makes itself, or it would never end.
    is_running: Cell<bool>,
}

#[derive(Default)]
pub(super) struct Visitors(RefCell<Vec<Rc<Visitor>>>);

impl Bindings {
    pub(super) fn each(&self, lua: &Lua, kind: &LuaValue, visit: &LuaValue) -> mlua::Result<()> {
        let fail = |why: String| Err(sandbox::raise(lua, format!("each: {why}")));
        let Some(kind) = short_text(kind).or_else(|| self.kinds.name_of(kind.as_function()?))
        else {
            return fail(format!("the kind must be a name, as in \"bumper\", not {}", shown(kind)));
        };
        let Some(visit) = visit.as_function().cloned() else {
            return fail(format!("it takes a function after the kind, not {}", shown(visit)));
        };
        // A mod may well ask for a kind that only some levels have.
        let kinds = self.kinds.list();
        let hint = did_you_mean(&kind, kinds.iter().map(|known| &*known.name));
        if kind == "ball" || kind == "board" {
            return fail("it is for parts; for every ball, listen to \"spawn\"".into());
        } else if !hint.is_empty() && kinds.iter().all(|known| *known.name != kind) {
            let warning = format!("each: there is no kind '{kind}' yet{hint}");
            self.world.borrow_mut().warn(sandbox::origin(lua).fault(warning));
        }
        if self.visitors.0.borrow().len() >= MOST_VISITORS {
            return fail("over the limit of 1,000 functions".into());
        }
        let origin = sandbox::origin(lua);
        let visitor = Rc::new(Visitor { kind, visit, origin, is_running: Cell::new(false) });
        self.visitors.0.borrow_mut().push(Rc::clone(&visitor));
        let ids: Vec<_> = self.world.borrow().parts().map(|(_, part)| part.identity.id).collect();
        sandbox::charge(lua, 10 * (ids.len() + 20 * kinds.len()) as u64)?;
        for id in ids {
            let slot = self.world.borrow().part_by_id(id);
            if let Some(slot) = slot {
                self.visit(lua, &visitor, &self.handle(lua, Thing::Part(slot))?)?;
            }
        }
        Ok(())
    }

    /// Follows the construction of a part.
    pub(super) fn show_to_visitors(&self, lua: &Lua, part: &AnyUserData) -> mlua::Result<()> {
        let visitors = self.visitors.0.borrow().clone();
        sandbox::charge(lua, 2 * visitors.len() as u64)?;
        visitors.iter().try_for_each(|visitor| self.visit(lua, visitor, part))
    }

    fn visit(&self, lua: &Lua, visitor: &Visitor, part: &AnyUserData) -> mlua::Result<()> {
        let is_wanted = |it: &Handle| it.remains.is_none() && it.kind.is_built_on(&visitor.kind);
        if !is_wanted(&*part.borrow::<Handle>()?) || visitor.is_running.replace(true) {
            return Ok(());
        }
        // While running, a fault of a mod's must not switch off the callback that made the part.
        let visited = if self.world.borrow().loading {
            sandbox::call(lua, &visitor.visit, part)
        } else {
            self.guarded::<()>(lua, &visitor.visit, part, Culprit::Line(&visitor.origin));
            Ok(())
        };
        visitor.is_running.set(false);
        visited
    }
}
