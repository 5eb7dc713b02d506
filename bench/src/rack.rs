//! `rack_overhead`: `doca-hil rack run` on 16 simulated machines, and on one.

use std::process::Command;

use anyhow::Result;

use crate::Bench;
use crate::process::timed;
use crate::ratio::{Ratio, in_turns};

const MACHINES: usize = 16;
/// Each waits for `WAIT_SECONDS`, one after another. A real machine's run takes minutes.
const CASES: usize = 12;
const WAIT_SECONDS: usize = 5;
const MOST_ROUNDS: u16 = 3;

pub fn measure(bench: &Bench) -> Result<Ratio> {
    let pairs = in_turns(
        bench.rounds.min(MOST_ROUNDS),
        || seconds(bench, MACHINES),
        || seconds(bench, 1),
    )?;
    let ratio = Ratio::new(["16 machines", "one"], "s", &pairs);
    let each = (ratio.ours.median() - ratio.peer.median()) / (MACHINES - 1) as f64;
    Ok(ratio.noting(format_args!("each further machine adds {each:.2} s")))
}

/// All the machines are this one, so their share of the work counts too.
fn seconds(bench: &Bench, machines: usize) -> Result<f64> {
    let scratch = bench.scratch()?;
    let dir = scratch.path();
    let check = |n| {
        format!(
            "[[check]]\nname = 'wait_{n}'\nclause = 'It waits.'\nalone = true\ncommand = ['sleep', '{WAIT_SECONDS}']\n"
        )
    };
    std::fs::write(
        dir.join("rig.toml"),
        String::from_iter((0..CASES).map(check)),
    )?;
    let variables = format!(
        "ansible_connection=local\nansible_python_interpreter=/usr/bin/python3\ndoca_hil_folder={}",
        dir.display()
    );
    std::fs::write(
        dir.join("inventory"),
        format!("machine[1:{machines}]\n[all:vars]\n{variables}\n"),
    )?;
    let mut command = Command::new(std::env::current_exe()?.with_file_name("doca-hil"));
    command.current_dir(dir).args(
        "rack run -i inventory --out out --rig rig.toml --sim site:: reader::phy::read::"
            .split(' '),
    );
    Ok(timed(&mut command)?.1)
}
