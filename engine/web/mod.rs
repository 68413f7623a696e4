//! The engine as a browser's worker sees it. `web/source/engine/worker.ts` is the other side.

mod allocator;
mod game;
mod level;
mod screen;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(raw_module = "../source/engine/log.ts")]
extern "C" {
    fn log(text: &str);
    fn warn(text: &str);
}

/// Without the hook, a panic is only a trap with no message.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| warn(&panic.to_string())));
}
