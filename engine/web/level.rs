//! A level as the page hands it over.

use std::sync::Arc;

use wasm_bindgen::prelude::wasm_bindgen;

use crate::live::Load;
use crate::machine::{Options, Setup};
use crate::sources::{Content, Sources};

#[wasm_bindgen]
pub struct Level {
    name: Arc<str>,
    folders: Vec<String>,
    mods: Vec<(Arc<str>, Vec<String>)>,
    files: Vec<(Arc<str>, Content)>,
    options: Options,
}

#[wasm_bindgen]
impl Level {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, folders: Vec<String>, seed: u64) -> Self {
        let options = Options { seed, ..Options::default() };
        Self { name: name.into(), folders, mods: Vec::new(), files: Vec::new(), options }
    }

    #[wasm_bindgen(js_name = addMod)]
    pub fn add_mod(&mut self, name: &str, folders: Vec<String>) {
        self.mods.push((name.into(), folders));
    }

    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, name: &str, bytes: &[u8]) {
        self.files.push((name.into(), Content::of(bytes)));
    }

    #[wasm_bindgen(js_name = setParam)]
    pub fn set_param(&mut self, name: String, value: f64) {
        self.options.params.insert(name, value);
    }
}

impl From<Level> for Load {
    fn from(Level { name, folders, mods, files, options }: Level) -> Self {
        let level = Sources::restored(name, folders, files.into_iter());
        let sources =
            mods.into_iter().fold(level, |all, (name, folders)| all.with_sealed_mod(name, folders));
        Self { sources, setup: Setup { options, shown: true, ..Setup::default() } }
    }
}
