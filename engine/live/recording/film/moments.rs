//! Reads a film's moments, holding one line of the file at a time.

use std::io::Read;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;

use super::MOST_BYTES;
use super::wire::Moment;
use crate::fault::Fault;
use crate::live::recording::lines::{Cursor, without_place};
use crate::live::recording::wire::Line;

/// The moments of one run, without those that a rewind took back.
#[derive(Clone)]
pub(super) struct Moments {
    pub lines: Cursor,
    /// The present line, and how many of its bytes have been read.
    json: Rc<Vec<u8>>,
    read: usize,
    /// The tick of the next moment, where that is known, or else of the last.
    last: u64,
}

impl Moments {
    pub fn new(lines: Cursor) -> Self {
        Self { lines, json: Rc::default(), read: 0, last: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.json.len()
    }

    /// The next, unless it comes after `horizon`.
    pub fn next_by(&mut self, horizon: u64) -> Result<Option<Moment>, Fault> {
        #[derive(serde::Deserialize)]
        struct Tick {
            tick: u64,
        }
        while self.last <= horizon {
            let rest = &self.json[self.read..];
            let Some(json) = rest.split_inclusive(|&byte| byte == b'\n').next() else {
                match self.lines.next()? {
                    Some(Line::Film(text)) => self.inflate(&text)?,
                    Some(_) => {}
                    None => break,
                }
                continue;
            };
            let damaged = |error| self.lines.damaged(&without_place(&error));
            let Tick { tick } = serde_json::from_slice(json).map_err(damaged)?;
            if !self.lines.counts(tick) {
                self.read = self.json.len();
                self.lines.skip_to_rewind();
            } else if tick < self.last {
                return Err(self.lines.damaged("its film goes back in time"));
            } else if tick > horizon {
                self.last = tick;
            } else {
                let moment = serde_json::from_slice(json).map_err(damaged)?;
                (self.last, self.read) = (tick, self.read + json.len());
                return Ok(moment);
            }
        }
        Ok(None)
    }

    fn inflate(&mut self, text: &str) -> Result<(), Fault> {
        let broken = || self.lines.damaged("this part of its film cannot be unpacked");
        let (packed, mut json) = (BASE64_STANDARD.decode(text).map_err(|_| broken())?, Vec::new());
        let mut inflated = ZlibDecoder::new(&packed[..]).take(MOST_BYTES as u64);
        inflated.read_to_end(&mut json).map_err(|_| broken())?;
        if inflated.into_inner().read(&mut [0]).map_err(|_| broken())? > 0 {
            return Err(self.lines.damaged("this part of its film is over the limit of 64 MB"));
        }
        (self.json, self.read) = (Rc::new(json), 0);
        Ok(())
    }
}
