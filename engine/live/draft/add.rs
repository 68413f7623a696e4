//! Writes the statements that add things to a level: new ones, copies and mirror images.

use std::sync::Arc;

use super::edit::overlaid;
use super::write::{Manner, Writer, set_in, spelt};
use crate::edit::{Block, Statement, table};
use crate::machine::Fields;
use crate::world::Axis;
use crate::world::schema::value::Value;

impl Writer<'_> {
    fn middle(&self) -> Axis {
        Axis::X(self.plan.machine.world().board.size.x / 2.0)
    }

    /// The file's last `kugi.mirror` about the board's middle.
    fn mirror_statement(&self) -> Option<Statement> {
        let (plan, document) = (self.plan, &self.document);
        let twins = (0..plan.declared.len())
            .rev()
            .filter(|&it| plan.twin(it).is_some_and(|it| it.1 == self.middle()));
        let mut statements =
            twins.filter_map(|it| document.top_statement(plan.declared[it].statement));
        statements.find(|&it| {
            document.source(it).starts_with("kugi.mirror") && document.body_of(it).is_some()
        })
    }

    fn new_mirror(&self) -> Block {
        let middle = Value::Number(self.plan.machine.world().board.size.x / 2.0);
        Block::New(format!("kugi.mirror({{ x = {} }}, function()", spelt(&middle)))
    }

    /// The variable that holds a module, which is required at the top if need be.
    pub(super) fn module(&mut self, module: &str) -> String {
        let document = &self.document;
        let requires = |it: &&Statement| {
            let source = document.source(**it).trim_end_matches([')', '"', '\'']);
            source.contains("require")
                && source.strip_suffix(module).is_some_and(|it| it.ends_with(['"', '\'']))
        };
        let known =
            document.top_statements().iter().find(requires).and_then(|&it| document.variable(it));
        known.map(String::from).or_else(|| self.modules.get(module).cloned()).unwrap_or_else(|| {
            let name = self.document.new_name(module.rsplit('.').next().unwrap_or(module));
            self.document.add(
                Block::Head,
                format!("local {name} = require {}", spelt(&Value::text(module))),
            );
            self.modules.insert(module.into(), name.clone());
            name
        })
    }

    /// How the level can name the constructor of a kind, and whether that works only at its end.
    fn constructor(&mut self, kind: &str, manner: Manner) -> Result<(String, bool), String> {
        let Some(line) =
            self.plan.kinds.iter().find(|it| *it.name == *kind).and_then(|it| it.defined_at)
        else {
            return Ok((format!("kugi.{kind}"), false));
        };
        let unknown = || {
            format!(
                "the level keeps the constructor of '{kind}' out of reach; give it a local at the top"
            )
        };
        let statement = self.document.top_statement(line).ok_or_else(unknown)?;
        let name = match self.document.variable(statement) {
            Some(name) if manner == Manner::InPlace => name.to_owned(),
            // A module may return a table of several.
            Some(name) => format!("{name}.{kind}"),
            None if ["kugi.define", "require"]
                .iter()
                .any(|it| self.document.source(statement).starts_with(it)) =>
            {
                let name = self.document.new_name(kind);
                self.document.declare(statement, &name);
                name
            }
            None => return Err(unknown()),
        };
        Ok((name, self.mirror_statement().is_some_and(|it| it < statement)))
    }

    /// An expression for a thing, and the statement that it can be used after. With none, it is at the file's foot.
    fn reference(&mut self, index: usize, manner: Manner) -> (String, Option<Statement>) {
        let (plan, original) = (self.plan, self.plan.original(index));
        let statement =
            self.own_call(original, manner).and_then(|it| self.document.statement_of(it));
        let known = statement.and_then(|it| self.document.variable(it)).map(String::from);
        let name = known.or_else(|| self.variables.get(&original).cloned()).unwrap_or_else(|| {
            let name = self.document.new_name(
                &plan.declared[original].source.name.clone().unwrap_or(plan.kind(original)),
            );
            match statement {
                Some(statement) => self.document.declare(statement, &name),
                None => {
                    let fields = self
                        .selector(original)
                        .into_iter()
                        .map(|(name, it)| format!("{name} = {}", it.unwrap_or_default()));
                    self.document
                        .add(Block::Foot, format!("local {name} = kugi.adjust {}", table(fields)));
                }
            }
            self.variables.insert(original, name.clone());
            name
        });
        (if original == index { name } else { format!("{name}.twin") }, statement)
    }

    pub(super) fn add(
        &mut self,
        kind: &str,
        fields: &Fields,
        hosts: &[(&str, usize)],
        is_mirrored: bool,
        manner: Manner,
    ) -> Result<(), String> {
        let (constructor, is_late) = self.constructor(kind, manner)?;
        let (mut entries, mut statements) = (Vec::new(), Vec::new());
        for &(name, index) in hosts {
            let (variable, statement) = self.reference(index, manner);
            entries.push((name, variable));
            statements.push(statement);
        }
        entries.extend(fields.iter().map(|(name, value)| (&**name, spelt(value))));
        entries.sort_by_key(|(name, _)| {
            ["name", "part", "around", "from", "to"]
                .iter()
                .position(|it| it == name)
                .filter(|_| !hosts.is_empty())
                .unwrap_or(usize::MAX)
        });
        let text = format!(
            "{constructor} {}",
            table(entries.into_iter().map(|(name, it)| format!("{name} = {it}")))
        );
        let last = statements
            .iter()
            .copied()
            .collect::<Option<Vec<_>>>()
            .map(|all| all.into_iter().max_by_key(|&it| (!self.document.is_top(it), it)));
        let known = self.mirror_statement().filter(|_| !is_late);
        match last {
            None => self.document.add(Block::Foot, text),
            Some(Some(last)) => self.document.add_after(last, &text),
            Some(None) if is_mirrored => {
                self.document.add(known.map_or_else(|| self.new_mirror(), Block::Within), text)
            }
            Some(None) => self.document.add(Block::File, text),
        }
        Ok(())
    }

    /// Adds a thing from the values of its fields.
    fn add_like(
        &mut self,
        index: usize,
        mut fields: Fields,
        is_mirrored: bool,
        manner: Manner,
    ) -> Result<(), String> {
        let plan = self.plan;
        fields.retain(|(name, _)| &**name != "name");
        let things: Vec<(Arc<str>, _)> =
            fields.extract_if(.., |it| matches!(it.1, Value::Thing(_))).collect();
        let host =
            |value: &Value| if let Value::Thing(it) = value { plan.index_of(*it) } else { None };
        let hosts: Vec<_> =
            things.iter().filter_map(|(name, it)| Some((&**name, host(it)?))).collect();
        let mut fields = plan.folded(index, &fields);
        // The order of a kind's fields puts its shape last.
        let is_shape = |name: &str| {
            ["x", "y", "angle", "points", "radius", "width", "height", "length"].contains(&name)
        };
        fields.sort_by_key(|(name, _)| !is_shape(name));
        self.add(&plan.kind(index), &fields, &hosts, is_mirrored, manner)
    }

    pub(super) fn copy(
        &mut self,
        index: usize,
        changes: &Fields,
        manner: Manner,
    ) -> Result<(), String> {
        let (plan, call) = (self.plan, self.own_call(index, manner));
        if let Some((call, statement)) =
            call.and_then(|it| Some((it, self.document.statement_of(it)?)))
        {
            let mut written = None;
            let mut changes = self.folded(index, call, changes).unwrap_or_else(|| changes.clone());
            changes.push(("name".into(), Value::Nil));
            let text = self.document.copy_of(call, |copy, table| {
                written = set_in(copy, table, &changes, plan.properties(index))
            });
            if written.is_some() {
                self.document.add_after(statement, &text);
                return Ok(());
            }
        }
        let is_mirrored = plan.twin(index).is_some_and(|it| it.1 == self.middle());
        self.add_like(index, overlaid(plan.given(index), changes), is_mirrored, manner)
    }

    /// Moves a thing's own statement into a `kugi.mirror`, so that the two stay alike. Else it writes the image out.
    pub(super) fn mirror(&mut self, index: usize, manner: Manner) -> Result<(), String> {
        let (plan, document) = (self.plan, &self.document);
        let call = self.own_call(index, manner).filter(|_| plan.declared[index].slot().is_some());
        let statement = call
            .and_then(|it| document.statement_of(it))
            .filter(|&it| document.is_top(it) && document.variable(it).is_none());
        let Some((call, statement)) = call.zip(statement) else {
            let usual = plan.properties(index);
            let mut image = plan.image(index, &Vec::new(), self.middle())?;
            image.retain(|(name, value)| {
                let default =
                    usual.iter().find(|it| it.name == *name).map(|it| it.default.as_ref());
                ["x", "y"].contains(&&**name)
                    || default.is_some_and(|it| it.is_none_or(|it| !it.means(value)))
            });
            return self.add_like(index, image, false, manner);
        };
        let known = self.mirror_statement().filter(|&it| document.could_be_within(call, it));
        let (block, text) =
            (known.map_or_else(|| self.new_mirror(), Block::Within), document.lines_of(statement));
        self.document.delete(statement);
        self.document.add(block, text.into());
        Ok(())
    }
}
