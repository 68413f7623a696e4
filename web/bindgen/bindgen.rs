//! Usage: bindgen MODULE FOLDER. Writes the module's JavaScript glue and types.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<_> = std::env::args_os().collect();
    let [_, module, folder] = &args[..] else { return Err("usage: bindgen MODULE FOLDER".into()) };
    Ok(wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)?)
}
