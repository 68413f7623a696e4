//! Finds the page of the browser's player, which web/build makes.

use std::path::{Path, PathBuf};

const PLAYER: &str = "kugi-player.html";
/// The two places in the player that are filled, in their order. See web/source/common/page.ts.
const TITLE: &str = "@KUGI_TITLE@";
const LEVEL: &str = "@KUGI_LEVEL@";

/// The player's page, cut at its two places. Another version's would play by other rules.
pub(super) fn find() -> Result<[String; 3], String> {
    let stamp =
        format!(r#"content="Kugi {}, rules {}""#, env!("CARGO_PKG_VERSION"), crate::rules::VERSION);
    let places = places();
    let mut problem = "which is not there".to_owned();
    for place in &places {
        let Ok(page) = std::fs::read_to_string(place) else { continue };
        let cut = page
            .split_once(TITLE)
            .and_then(|(before, rest)| Some((before, rest.split_once(LEVEL)?)));
        match cut {
            Some((before, (between, after))) if before.contains(&stamp) => {
                return Ok([before, between, after].map(String::from));
            }
            _ => problem = format!("and {} is not that of this version", place.display()),
        }
    }
    let places: Vec<_> = places.iter().map(|it| format!("\n  {}", it.display())).collect();
    Err(format!(
        "`kugi pack` needs the browser's player, {problem}.\n\
         To make it, run web/build in the source of Kugi {}, on Debian or Ubuntu.\n\
         On another system, copy {PLAYER} from the web/site that this makes, or from any playground of that version.\n\
         It is looked for at:{}",
        env!("CARGO_PKG_VERSION"),
        places.concat()
    ))
}

fn places() -> Vec<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = variable("KUGI_PLAYER") {
        return vec![chosen];
    }
    let beside = std::env::current_exe().ok().map(|program| program.with_file_name(PLAYER));
    let data = variable("XDG_DATA_HOME")
        .or_else(|| Some(std::env::home_dir()?.join(".local").join("share")));
    beside.into_iter().chain(data.map(|data| data.join(Path::new("kugi").join(PLAYER)))).collect()
}
