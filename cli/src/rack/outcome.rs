//! What comes of a play: the merged report, the doctors' words, or the rigs.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use doca_hil_reports::{Merged, Plan, printable, read_plans};
use fs_err as fs;

use super::folder::{Machine, Rack, file_name};
use super::messages::{FINDINGS, Findings};
use super::session::Session;
use super::{read_json, turns, write_json};
use crate::merge;
use crate::progress::say;

const PROBLEM: u8 = 1;
const INCOMPLETE: u8 = 3;

/// The summary and the exit code.
pub fn report(rack: &Rack) -> anyhow::Result<(String, u8)> {
    let sources = sources(rack)?;
    if sources.runs.is_empty() && sources.plans.is_empty() {
        let lines = sources
            .missing
            .iter()
            .map(|it| format!("  {}\n", printable(it)));
        return Ok((
            format!(
                "Incomplete: no machine made a plan.\n{}",
                String::from_iter(lines)
            ),
            INCOMPLETE,
        ));
    }
    let report = merge::judge(&sources, &sources.policy.load()?, None)?;
    let report = report.requiring_acceptance(rack.settings.require_acceptance);
    Ok((
        merge::write(&report, &sources, &rack.dir)?,
        report.exit_code(),
    ))
}

/// Its record, or else its plan.
fn source_of(machine: &Machine) -> Option<(PathBuf, Plan)> {
    [machine.record(), machine.plan()]
        .into_iter()
        .find_map(|path| read_plans(&path).ok()?.pop().map(|plan| (path, plan)))
}

fn sources(rack: &Rack) -> anyhow::Result<Merged> {
    let mut sources = Merged::default();
    sources.policy = rack.settings.policy.clone();
    let found = Vec::from_iter(
        rack.machines()
            .map(|machine| (source_of(&machine), machine)),
    );
    // A real plan if there is one, and of those the fullest.
    let model = found
        .iter()
        .filter_map(|it| Some(&it.0.as_ref()?.1))
        .max_by_key(|it| (!it.simulated, it.cases.len()));
    for (source, machine) in &found {
        let name = &machine.name;
        let is_of_another_kind = source
            .as_ref()
            .zip(model)
            .is_some_and(|((_, own), model)| own.simulated != model.simulated);
        if is_of_another_kind {
            sources.missing.push(format!(
                "{name} has a simulated DOCA among real ones, so its results are left out"
            ));
        } else if !machine.is_finished() {
            sources.missing.push(format!(
                "{name} did not finish: {}",
                machine.trouble().unwrap_or("it was not run".into())
            ));
        }
        match (source.as_ref().filter(|_| !is_of_another_kind), model) {
            (Some((path, _)), _) if *path == machine.record() => sources.runs.push(path.clone()),
            (Some((path, _)), _) => sources.plans.push(path.clone()),
            (None, Some(model)) => {
                let path = machine.dir.join("assumed.json");
                fs::create_dir_all(&machine.dir)?;
                write_json(&path, &model.for_unreached(name))?;
                sources.plans.push(path);
            }
            (None, None) => {}
        }
    }
    Ok(sources)
}

fn findings(rack: &Rack, session: &Session) -> BTreeMap<String, Findings> {
    let of = |name: &String| {
        Some((
            name.clone(),
            read_json(&session.file_of(name, FINDINGS)).ok()?,
        ))
    };
    rack.settings.machines.iter().filter_map(of).collect()
}

/// The machines that share a card with this one.
fn other_sides<'a>(
    name: &str,
    all: &'a BTreeMap<String, Findings>,
) -> Vec<(&'a String, &'a Findings)> {
    let is_paired = |other: &Findings| {
        all.get(name).is_some_and(|own| {
            own.wiring.side != other.wiring.side && turns::share_a_card(&own.wiring, &other.wiring)
        })
    };
    all.iter().filter(|(_, other)| is_paired(other)).collect()
}

pub fn doctor(rack: &Rack, session: &Session) -> u8 {
    let (all, mut unwell) = (findings(rack, session), Vec::new());
    for machine in rack.machines() {
        let (name, own) = (&machine.name, all.get(&machine.name));
        let others =
            Vec::from_iter(other_sides(name, &all).into_iter().map(|it| it.0.as_str())).join(", ");
        let pairing = if others.is_empty() {
            others
        } else {
            format!(", which shares a card with {others}")
        };
        say(&format!("\n{}", printable(&format!("{name}{pairing}"))));
        own.iter()
            .flat_map(|it| it.doctor.lines())
            .for_each(|line| say(&format!("  {}", printable(line))));
        let trouble = machine
            .trouble()
            .or(own.is_none().then(|| "it was not examined".into()));
        trouble
            .iter()
            .for_each(|it| say(&format!("  PROBLEM {}", printable(it))));
        unwell.extend(
            (trouble.is_some() || own.is_some_and(|it| !it.is_healthy)).then_some(machine.name),
        );
    }
    say(&match unwell.is_empty() {
        true => "\nNothing found that would block a run on any machine.".into(),
        false => format!(
            "\nMachines with a problem: {}",
            printable(&unwell.join(", "))
        ),
    });
    if unwell.is_empty() { 0 } else { PROBLEM }
}

/// Writes a rig for each machine that has none.
pub fn rigs(rack: &Rack, session: &Session, dir: &Path) -> anyhow::Result<u8> {
    fs::create_dir_all(dir)?;
    let (all, mut code) = (findings(rack, session), 0);
    for machine in rack.machines() {
        let name = &machine.name;
        let tell = |text: &str| say(&printable(&format!("{name}: {text}")));
        let Some((own, (text, warnings))) =
            all.get(name).and_then(|it| Some((it, it.rig.as_ref()?)))
        else {
            tell(&format!(
                "no rig, since {}",
                machine.trouble().unwrap_or("it was not examined".into())
            ));
            code = INCOMPLETE;
            continue;
        };
        warnings.lines().for_each(tell);
        let text = match other_sides(name, &all).is_empty() {
            true => text.clone(),
            false => text.replacen(
                &format!("\nsides = [\"{}\"]", own.wiring.side),
                "\nsides = [\"host\", \"arm\"]",
                1,
            ),
        };
        if own.wiring.serials.contains(&None) {
            tell(
                "warning: a serial could not be read, so that card's sides cannot be paired; set ansible_become",
            );
        }
        let path = dir.join(format!("{}.toml", file_name(name)));
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => tell(&format!("wrote {}", path.display())),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                tell(&format!("kept {}", path.display()))
            }
            Err(error) => anyhow::bail!(
                "cannot write {}: {error}; name a writable folder with --rigs",
                path.display()
            ),
        }
    }
    if code != 0 {
        say(
            "If a machine without a rig is the other side of one with a rig, that rig expects only one side; add the other to its `sides`.",
        );
    }
    Ok(code)
}
