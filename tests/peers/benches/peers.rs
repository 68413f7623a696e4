//! Prints the speed and accuracy of each engine on each scene.

use kugi_peers::box2d::Box2d;
use kugi_peers::rapier::Rapier;
use kugi_peers::scene::{self, Scene};
use kugi_peers::{Outcome, costs, kugi_level, kugi_odds, mechanisms, movers, run_peer};

const ENGINES: [&str; 3] = ["Kugi", "Box2D", "Rapier"];

fn main() {
    let mut args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let option =
        args.iter().position(|arg| arg == "--rounds").map(|at| args.drain(at..at + 2).nth(1));
    let rounds = option.flatten().map_or(3, |rounds| rounds.parse().expect("a number of rounds"));
    let wanted = |name: &str| args.is_empty() || args.iter().any(|arg| arg == name);

    if wanted("costs") {
        print_costs(rounds);
    }
    let scenes = [
        scene::pegs(),
        scene::gas(100),
        scene::pile(),
        scene::drum(),
        scene::single(),
        mechanisms::scene(),
        movers::board(),
        movers::movers(100),
    ];
    let scenes: Vec<_> = scenes.into_iter().filter(|scene| wanted(scene.name)).collect();
    print_table("CPU ms/s or drops/s", &scenes, rounds);
    if wanted("two-cores") {
        let scenes =
            [scene::pile(), scene::drum()].map(|scene| Scene { on_two_cores: true, ..scene });
        print_table("ms/s on two cores", &scenes, rounds);
    }
}

fn print_table(measure: &str, scenes: &[Scene], rounds: usize) {
    if !scenes.is_empty() {
        println!("scene       engine  {measure:>22}   energy drift   worst overlap   escapes");
    }
    for scene in scenes {
        print_outcomes(scene, &compare(scene, rounds));
    }
}

fn run_kugi(scene: &Scene) -> Outcome {
    if scene.drops.is_some() {
        let kugi = concat!(env!("CARGO_TARGET_TMPDIR"), "/../release/examples/kugi");
        kugi_odds::run(scene, kugi, env!("CARGO_TARGET_TMPDIR"))
    } else {
        kugi_level::run(scene)
    }
}

/// Runs the engines by turns. Each keeps its quickest run, and a peer the quicker of its two
/// settings unless that lets more escape.
fn compare(scene: &Scene, rounds: usize) -> Vec<Outcome> {
    let mut best: [Option<Outcome>; 3] = Default::default();
    for _ in 0..rounds {
        let mut runs = vec![(0, run_kugi(scene))];
        for continuous in [true, false] {
            runs.push((1, run_peer::<Box2d>(scene, continuous)));
            // Rapier is built without threads.
            if !scene.on_two_cores {
                runs.push((2, run_peer::<Rapier>(scene, continuous)));
            }
        }
        for (engine, run) in runs {
            let merit = |run: &Outcome| (run.escapes(scene), run.seconds);
            if best[engine].as_ref().is_none_or(|best| merit(&run) < merit(best)) {
                best[engine] = Some(run);
            }
        }
    }
    best.into_iter().flatten().collect()
}

fn print_outcomes(scene: &Scene, best: &[Outcome]) {
    for (engine, run) in ENGINES.into_iter().zip(best) {
        let cost = run.cost(scene);
        let speed = if scene.drops.is_some() { cost.recip() } else { 1000.0 * cost };
        let drift =
            scene.energy_drift(&run.balls).map_or("-".into(), |drift| format!("{drift:+.1e}"));
        let (overlap, escapes) = (100.0 * scene.worst_overlap(&run.balls), run.escapes(scene));
        println!(
            "{:<12}{engine:<8}{speed:>22.2}{drift:>15}{overlap:>15.1}%{escapes:>10}",
            scene.name
        );
    }
    if scene.mechanisms.is_some() || !scene.sways.is_empty() {
        for (engine, run) in ENGINES.into_iter().zip(best) {
            let gap = scene.mechanisms.as_ref().map_or(String::new(), |mechanisms| {
                let gap = 100.0 * mechanisms.worst_separation(&run.blocks);
                format!("worst hinge gap {gap:.2}% of a link, ")
            });
            let rate = run.falls as f64 / scene.seconds;
            println!("{:<12}{engine:<8}{gap}{rate:.2} balls through a second", scene.name);
        }
    }
    let peer = best[1..].iter().map(|run| run.cost(scene)).fold(f64::INFINITY, f64::min);
    let ratio = peer / best[0].cost(scene);
    println!("{:<12}Kugi is {ratio:.2} times as fast as the faster peer\n", scene.name);
}

fn print_growth(what: &str, tick_seconds: [f64; 2]) {
    let [small, large] = tick_seconds.map(|seconds| 1000.0 * seconds);
    println!("{what}: {:.1} times the time ({small:.4} and {large:.4} ms a tick)", large / small);
}

fn print_costs(rounds: usize) {
    // First, while the process's peak is still this alone.
    if let Some(bytes) = costs::bytes_per_ball() {
        println!("memory at a million balls: {bytes:.0} bytes a ball");
    }
    print_growth("ten times the balls, in a gas", costs::more_balls(rounds));
    print_growth("ten times the movers", costs::more_movers(rounds));
    print_growth("ten times the bodies", costs::more_bodies(rounds));
    print_growth("a turning wall with ten times the points", costs::more_points(rounds));
    for body in
        ["self.score = ball.vy", "ball.spin = ball.x", "self.data.n = (self.data.n or 0) + 1"]
    {
        println!("on_hit with `{body}`: adds {:.2} µs", 1e6 * costs::callback(body, rounds));
    }
    println!();
}
