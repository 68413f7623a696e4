//! Prints the speed and accuracy of each engine on each scene.

use kugi_peers::box2d::Box2d;
use kugi_peers::rapier::Rapier;
use kugi_peers::scene::{self, Scene};
use kugi_peers::{Outcome, costs, kugi_level, mechanisms, run_peer};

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
    println!("scene       engine     CPU ms/s or drops/s   energy drift   worst overlap   escapes");
    let scenes = [
        scene::pegs(),
        scene::gas(100),
        scene::pile(),
        scene::drum(),
        scene::single(),
        mechanisms::scene(),
    ];
    for scene in scenes {
        if wanted(scene.name) {
            compare(&scene, rounds);
        }
    }
}

/// Runs the engines by turns. Each keeps its quickest run, and a peer the quicker of its two
/// settings unless that lets more escape.
fn compare(scene: &Scene, rounds: usize) {
    let mut best: [Option<Outcome>; 3] = Default::default();
    for _ in 0..rounds {
        let mut runs = vec![(0, kugi_level::run(scene))];
        for continuous in [true, false] {
            runs.extend([
                (1, run_peer::<Box2d>(scene, continuous)),
                (2, run_peer::<Rapier>(scene, continuous)),
            ]);
        }
        for (engine, run) in runs {
            let merit = |run: &Outcome| (run.escapes(scene), run.cpu_seconds);
            if best[engine].as_ref().is_none_or(|best| merit(&run) < merit(best)) {
                best[engine] = Some(run);
            }
        }
    }
    let best = best.map(|run| run.expect("at least one round"));
    for (engine, run) in ENGINES.into_iter().zip(&best) {
        let drops = scene.drops.len() as f64;
        let speed = if drops > 0.0 {
            (drops + 1.0) / run.cpu_seconds
        } else {
            1000.0 * run.cpu_seconds / scene.seconds
        };
        let drift =
            scene.energy_drift(&run.balls).map_or("-".into(), |drift| format!("{drift:+.1e}"));
        let (overlap, escapes) = (100.0 * scene.worst_overlap(&run.balls), run.escapes(scene));
        println!(
            "{:<12}{engine:<8}{speed:>22.1}{drift:>15}{overlap:>15.1}%{escapes:>10}",
            scene.name
        );
    }
    if let Some(mechanisms) = &scene.mechanisms {
        for (engine, run) in ENGINES.into_iter().zip(&best) {
            let gap = 100.0 * mechanisms.worst_separation(&run.blocks);
            let rate = run.falls as f64 / scene.seconds;
            println!(
                "{:<12}{engine:<8}worst hinge gap {gap:.2}% of a link, {rate:.0} balls through a second",
                scene.name
            );
        }
    }
    let ratio = best[1].cpu_seconds.min(best[2].cpu_seconds) / best[0].cpu_seconds;
    println!("{:<12}Kugi is {ratio:.2} times as fast as the faster peer\n", scene.name);
}

fn print_costs(rounds: usize) {
    // First, while the process's peak is still this alone.
    if let Some(bytes) = costs::bytes_per_ball() {
        println!("memory at a million balls: {bytes:.0} bytes a ball");
    }
    let [small, large] = costs::scaling(rounds).map(|seconds| 1000.0 * seconds);
    println!(
        "a tick of gas: {small:.3} ms at 10,000 balls, {large:.2} ms at 100,000: {:.1} times",
        large / small
    );
    for body in
        ["self.score = ball.vy", "ball.spin = ball.x", "self.data.n = (self.data.n or 0) + 1"]
    {
        println!("on_hit with `{body}`: adds {:.2} µs", 1e6 * costs::callback(body, rounds));
    }
    println!();
}
