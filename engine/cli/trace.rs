//! `kugi sim --trace`: each ball's motion, and the plotted values, as a table.

use std::fs::File;
use std::io::Seek;
use std::path::Path;

use super::spreadsheet::{self, Spreadsheet};
use super::{Failure, Outcome};
use crate::machine::Machine;
use crate::world::Graph;

const COLUMNS: [&str; 7] = ["time", "id", "x", "y", "vx", "vy", "spin"];

pub(super) struct Trace {
    sheet: Spreadsheet,
    /// The rows wait here, since a name that is first plotted late adds a column to all of them.
    spool: csv::Writer<File>,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let sheet = Spreadsheet::create(path)?;
        let spool = tempfile::tempfile().map_err(|why| sheet.failure(why))?;
        Ok(Self { sheet, spool: csv::WriterBuilder::new().flexible(true).from_writer(spool) })
    }

    /// A row for each ball. With none, the plotted values get a row of their own.
    pub fn sample(&mut self, machine: &Machine) -> Outcome {
        let (world, time) = (machine.world(), machine.time());
        let plotted: Vec<_> = world.effects.graphs.iter().map(Graph::latest).collect();
        let balls = world.balls_by_id();
        let mut written = balls.iter().try_for_each(|&(slot, ball)| {
            let state = world.physics.ball(slot);
            let motion = [state.position.to_array(), state.velocity.to_array()];
            self.spool.serialize((time, ball.identity.id, motion, state.spin, &plotted))
        });
        if balls.is_empty() && !plotted.is_empty() {
            written = self.spool.serialize((time, [""; COLUMNS.len() - 1], &plotted));
        }
        written.map_err(|why| self.sheet.failure(why))
    }

    pub fn finish(self, machine: &Machine) -> Outcome {
        let Self { mut sheet, spool } = self;
        let mut header = COLUMNS.map(String::from).to_vec();
        for graph in &machine.world().effects.graphs {
            let mut name = spreadsheet::text(&graph.name).into_owned();
            while header.contains(&name) {
                name += " (plot)";
            }
            header.push(name);
        }
        sheet.row(&header)?;
        let mut spool = spool.into_inner().map_err(|why| sheet.failure(why))?;
        spool.rewind().map_err(|why| sheet.failure(why))?;
        let mut rows =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(spool);
        for row in rows.records() {
            let row = row.map_err(|why| sheet.failure(why))?;
            let cells = (0..header.len()).map(|column| row.get(column).unwrap_or(""));
            sheet.row(cells.collect::<Vec<_>>())?;
        }
        sheet.finish()
    }
}
