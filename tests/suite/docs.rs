//! Every Lua example in the README and the manual runs.
//!
//! A block whose first line names a file, as `-- behaviours/zap.lua` does, is saved under that name
//! for the later blocks of its page.

use std::fs;
use std::path::Path;

use kugi::{Fault, Machine, Report};

use crate::support::{Folder, options};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Example {
    line: usize,
    code: String,
}

impl Example {
    fn file(&self) -> Option<&str> {
        let name = self.code.lines().next()?.trim().strip_prefix("-- ")?;
        (name.ends_with(".lua") && !name.contains(' ')).then_some(name)
    }
}

fn examples(page: &Path) -> Vec<Example> {
    let text = fs::read_to_string(page).unwrap();
    let (mut lines, mut found) = (text.lines().zip(1..), Vec::new());
    while let Some((_, line)) = lines.find(|(text, _)| text.trim() == "```lua") {
        let code = lines.by_ref().map(|(text, _)| text).take_while(|text| text.trim() != "```");
        found.push(Example { line, code: code.flat_map(|text| [text, "\n"]).collect() });
    }
    found
}

fn run(level: &Path, seconds: f64) -> Result<Report, Fault> {
    let mut machine = Machine::load(level, &options(1))?;
    machine.run(seconds)?;
    machine.report()
}

#[test]
fn every_example_runs() {
    let manual = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let pages =
        manual.map(|entry| entry.unwrap().path()).chain([Path::new(ROOT).join("README.md")]);
    let (mut count, mut failures) = (0, Vec::new());
    for page in pages.filter(|page| page.is_file() && page.extension() == Some("md".as_ref())) {
        let folder = Folder::new();
        for example in examples(&page) {
            let name = format!("page/{}", example.file().unwrap_or("example.lua"));
            if let Err(fault) = run(&folder.write(&name, &example.code), 4.0) {
                let line = example.line + fault.line().unwrap_or(0) as usize;
                failures.push(format!("{}:{line}: {}", page.display(), fault.message()));
            }
            count += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(count > 10, "only {count} examples were found");
}

#[test]
fn the_tutorial_adds_up_to_a_machine_that_plays() {
    let (folder, mut level) = (Folder::new(), String::new());
    for example in examples(&Path::new(ROOT).join("docs/tutorial.md")) {
        match example.file() {
            Some(name) => drop(folder.write(&format!("mine/{name}"), &example.code)),
            None => level += &example.code,
        }
        run(&folder.write("mine/first.lua", &level), 1.0).unwrap();
    }
    level += r#"
        kugi.every(1, function()
          for _, part in ipairs(kugi.parts()) do
            if part.kind == "balloon" and part.hits >= part.pops_at then kugi.state.popped = true end
          end
        end)"#;
    let report = run(&folder.write("mine/first.lua", &level), 30.0).unwrap();
    assert!(report.pockets["jackpot"] > 0);
    assert_eq!(report.state["popped"], true);
}
