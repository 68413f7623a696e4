//! The tools for designing odds: sweeps, tuning, tables and `seek --where`.

use serde_json::json;

use crate::odds::{run, share};
use crate::support::{Folder, assert_near};

/// The pocket takes `width` / 4 of the balls, and pays 2 for each.
const SLOT: &str = "
local width = kugi.param { name = 'width', default = 1.0, min = 0.2, max = 3 }
kugi.param { name = 'free', default = 1 }
kugi.board { width = 8, height = 3 }
kugi.emitter { x = 4, y = 2, vy = -30, rate = 5, spread = 4 }
kugi.pocket { name = 'slot', x = 4, y = 1, width = width, score = 2 }";

fn rows(folder: &Folder, name: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_path(folder.path().join(name));
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_sweep_gives_the_odds_of_each_value() {
    let steps = run("odds", SLOT, "--sweep width=0.2:1.1:4 --balls 2000 --json").json();
    let values: Vec<_> = steps.as_array().unwrap().iter().map(|it| it["value"].clone()).collect();
    assert_eq!(json!(values), json!([0.2, 0.5, 0.8, 1.1]));
    assert_eq!(steps[2]["odds"], run("odds", SLOT, "--set width=0.8 --balls 2000 --json").json());
    assert_near(share(&steps[3]["odds"], "slot"), 1.1 / 4.0, 0.03);
    let table = run("odds", SLOT, "--sweep width=1:3:2 --balls 100").ok().out;
    let header: Vec<_> = table.lines().nth(2).unwrap().split_whitespace().collect();
    assert_eq!(header, ["width", "score", "per", "ball", "slot", "(lost)"]);
}

#[test]
fn a_parameter_that_counts_takes_whole_values_and_says_so() {
    let level = SLOT.replace("default = 1.0, min = 0.2", "default = 1, min = 1");
    let swept = run("odds", &level, "--sweep width=1:3:6 --balls 50 --json");
    let tuned = run("tune", &level, "--vary width --target score=0.75 --balls 1000");
    assert!([&swept, &tuned].iter().all(|it| it.err.contains("a.lua:2: warning: only whole")));
    let values: Vec<_> =
        swept.json().as_array().unwrap().iter().map(|it| it["value"].clone()).collect();
    assert_eq!((json!(values), tuned.status), (json!([1.0, 2.0, 3.0]), Some(1)));
}

#[test]
fn a_fault_at_one_value_keeps_the_others() {
    let level = format!("{SLOT}\nassert(width < 2, 'too wide')");
    let ran = run("odds", &level, "--sweep width=3:1:2 --balls 50 --json");
    assert!(
        ran.status == Some(1) && ran.err.contains("a.lua:7: too wide (with width=3)"),
        "{ran:?}"
    );
    assert!(ran.out.starts_with(r#"[{"value":1.0,"#), "{ran:?}");
}

#[test]
fn tune_finds_a_score_or_a_share_and_checks_it_on_fresh_balls() {
    for (target, width) in
        [("score=0.96", 1.92), ("pocket:slot=0.1", 0.4), ("pocket:slot=60%", 2.4)]
    {
        let options = format!("--vary width --target {target} --balls 4000 --json");
        let tuned = run("tune", SLOT, &options).json();
        assert_near(tuned["value"].as_f64().unwrap(), width, 0.05);
        let usual =
            run("odds", SLOT, &format!("--set width={} --balls 4000 --json", tuned["value"]));
        assert!(tuned["odds"]["balls"] == 4000 && tuned["odds"] != usual.json(), "{tuned}");
        assert_eq!(tuned, run("tune", SLOT, &format!("{options} --threads 3")).json());
    }
}

#[test]
fn what_cannot_be_done_is_explained() {
    for (command, options, status, message) in [
        ("tune", "--vary width --target score=1.9 --balls 500", 1, "at width=0.2 to 1."),
        ("tune", "--vary widht --target score=1", 2, "only width, free; did you mean 'width'?"),
        ("tune", "--vary free --target score=1", 1, "a.lua:3: parameter 'free' needs a 'min'"),
        ("tune", "--vary width --target pocket:slit=0.1 --balls 50", 2, "only slot"),
        ("tune", "--vary width --target pocket:slot=5", 2, "from 0 to 1"),
        ("tune", "--vary width --target 0.96", 2, "score=0.96"),
        ("odds", "--sweep gap=1:2:3", 2, "only width, free"),
        ("odds", "--sweep width=1:4:3", 2, "at most 3"),
        ("odds", "--sweep width=1:2", 2, "LOW:HIGH:COUNT"),
        ("odds", "--sweep width=1:2:0", 2, "from 1 to 1,000"),
        ("odds", "--csv nowhere/a.csv", 1, "its folder does not exist"),
        ("odds", "--csv a.lua", 2, "cannot end in .lua"),
        ("sim", "--every 1", 2, "--trace"),
        ("seek", "", 2, "--where"),
        ("seek", "--where scor>5", 1, "--where: there is no 'scor', only time, score"),
        ("seek", "--where pockets.slit>5", 1, "no pocket is named 'slit', only slot"),
        ("seek", "--where score>", 1, "--where: unexpected symbol"),
        ("seek", "--where score<0 --tries 3 --timeout 1", 1, "none of 3 seeds"),
    ] {
        let ran = run(command, SLOT, options);
        let is_told = ran.status == Some(status) && ran.err.contains(message);
        assert!(is_told && ran.out.is_empty(), "{options}: {ran:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_gives_what_a_sweep_or_a_search_knows_so_far() {
    use std::process::{Command, Stdio};

    // The first value is quick, and at any other a ball takes all day.
    let folder = Folder::new();
    let slow = "if width > 0.2 and kugi.mode == 'odds' then
          kugi.on('tick', function() for _ = 1, 1e5 do end end)
        end";
    folder.write("a.lua", format!("{SLOT}\n{slow}"));
    for (options, status) in
        [("odds --sweep width=0.2:3:3", 0), ("tune --vary width --target score=1", 1)]
    {
        let mut command = folder.command(&options.split(' ').collect::<Vec<_>>());
        command.args(["a.lua", "--json", "--balls", "100"]);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // Hundredths of a second of work, which a busy computer does not bring on any sooner.
        let worked = || -> u64 {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
            assert_ne!(stat.split(' ').nth(2), Some("Z"), "it has ended");
            stat.split(' ').nth(13).unwrap().parse().unwrap()
        };
        while worked() < 300 {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
        let ran = crate::support::Ran::from(child.wait_with_output().unwrap());
        assert!(ran.err.contains("interrupted"), "{ran:?}");
        assert!(ran.status == Some(status) && ran.out.contains(r#"{"value":0.2,"#), "{ran:?}");
    }
}

#[test]
fn the_table_leads_with_the_score_and_sorts_by_numbers() {
    let level = "kugi.emitter { x = 8, y = 2, vy = -30, spread = 15 }
        for i, pay in ipairs { 110, 5, 0.3, 41, 10 } do
          kugi.pocket { name = pay .. 'x', x = 3.2 * i - 1.6, y = 1, width = 3.2, score = pay }
        end";
    let table = run("odds", level, "--balls 100").ok().out;
    let firsts: Vec<_> = table.lines().filter_map(|line| line.split_whitespace().next()).collect();
    assert_eq!(firsts, ["a.lua:", "score", "pocket", "0.3x", "5x", "10x", "41x", "110x"]);
    assert!(run("sim", level, "--seconds 0").ok().out.contains("0.3x 0, 5x 0, 10x 0"));
}

#[test]
fn each_ball_has_a_row_and_names_stay_text() {
    let folder = Folder::new();
    let names = ["=1+1", "+2", "-3", "@x", "a,\"b\"\nç"];
    let pocket = |(x, name)| {
        format!("kugi.pocket {{ name = [[{name}]], x = {x}, y = 1, width = 1, score = {x} }}")
    };
    let pockets: String = (1..).zip(names).map(pocket).collect();
    folder.write("a.lua", format!("{pockets} kugi.emitter {{ x = 3.5, y = 6.5, spread = 6 }}"));
    let odds = folder.kugi(&["odds", "a.lua", "--balls", "300", "--csv", "b.csv", "--json"]).json();
    let rows = rows(&folder, "b.csv");
    assert_eq!(
        (rows.len(), rows[0].join(","), &*rows[300][0]),
        (301, "ball,end,score,seconds".into(), "300")
    );
    for (score, name) in (1..).zip(names) {
        let cell = if score < 5 { format!("'{name}") } else { name.into() };
        let theirs: Vec<_> = rows.iter().filter(|row| row[1] == cell).collect();
        assert_eq!(odds["pockets"][name]["count"], theirs.len());
        assert_eq!(theirs[0][2].parse(), Ok(f64::from(score)));
        assert_near(theirs[0][3].parse().unwrap(), 1.0, 0.05);
    }
}

#[test]
fn a_trace_has_each_ball_and_each_plotted_value() {
    let folder = Folder::new();
    folder.write(
        "a.lua",
        "kugi.after(0.25, function() kugi.ball { x = 8, y = 20, vx = 2 } end)
        kugi.plot('=mean', 0 / 0)
        kugi.on('tick', function() kugi.plot('=mean', kugi.time()) end)
        kugi.after(0.9, function() kugi.plot('x', 5) end)",
    );
    let sim = |more: &[&str]| {
        folder.kugi(&[&["sim", "a.lua", "--seconds", "1", "--json"], more].concat())
    };
    assert_eq!(sim(&["--trace", "t.csv"]).json(), sim(&[]).json());
    assert_eq!(rows(&folder, "t.csv").len(), 62);
    let report = sim(&["--trace", "t.csv", "--every", "0.5"]).json();
    let rows = rows(&folder, "t.csv");
    assert_eq!(rows[0].join(","), "time,id,x,y,vx,vy,spin,'=mean,x (plot)");
    assert_eq!((rows.len(), rows[1].join(","), &*rows[2][8]), (4, "0.0,,,,,,,,".into(), ""));
    let last: Vec<f64> = rows[3].iter().map(|cell| cell.parse().unwrap()).collect();
    let ball =
        ["id", "x", "y", "vx", "vy", "spin"].map(|key| report["balls"][0][key].as_f64().unwrap());
    assert_eq!(last, [&[1.0][..], &ball, &[119.0 / 120.0, 5.0]].concat());
}

#[test]
fn a_trace_keeps_the_run_up_to_a_fault() {
    let folder = Folder::new();
    folder.write(
        "a.lua",
        "kugi.ball { x = 8, y = 20 }\nkugi.after(0.5, function() kugi.plot('a', 'b') end)",
    );
    let ran = folder.kugi(&["sim", "a.lua", "--trace", "t.csv"]);
    assert!(
        ran.status == Some(1) && ran.err.contains("a.lua:2: plot: the value must be a number"),
        "{ran:?}"
    );
    assert_eq!(rows(&folder, "t.csv").len(), 32);
}

#[test]
fn seek_where_finds_the_lowest_seed_that_sim_bears_out() {
    let level = format!("{SLOT} kugi.after(2, function() kugi.state.roll = math.random(3) end)");
    let condition =
        "pockets.slot >= 6 and state.roll == 2 and score == 2 * pockets.slot and time == 3";
    let folder = Folder::new();
    folder.write("a.lua", level);
    let found = folder.kugi(&["seek", "a.lua", "--timeout", "3", "--where", condition]).ok();
    let holds = |seed: &u32| {
        let report = folder
            .kugi(&["sim", "a.lua", "--json", "--seconds", "3", "--seed", &seed.to_string()])
            .json();
        report["pockets"]["slot"].as_u64() >= Some(6) && report["state"]["roll"] == 2
    };
    assert_eq!(found.out.trim().parse().ok(), (1..).find(holds));
    let stopping = "kugi.after(math.random(10), kugi.stop)";
    assert!(run("seek", stopping, "--where math.floor(time)==7").ok().err.contains("after 7.00 s"));
}

#[cfg(feature = "gui")]
#[test]
#[ignore = "needs a graphics adapter"]
fn a_sweeps_chart_rises_with_the_score() {
    let folder = Folder::new();
    folder.write("a.lua", SLOT);
    folder
        .kugi(&["odds", "a.lua", "--balls", "500", "--sweep", "width=1:3:3", "--plot", "c.png"])
        .ok();
    let chart = image::open(folder.path().join("c.png")).unwrap().to_rgb8();
    let is_gold = |x, y| matches!(chart.get_pixel(x, y).0, [200..=255, 150..=255, 0..110]);
    let [left, right] = [300, 900].map(|x| (0..520).find(|&y| is_gold(x, y)).unwrap());
    assert!(left > right + 100, "{left} {right}");
}
