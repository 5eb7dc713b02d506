//! Decides which runs describe the same machine.
//!
//! Runs with one plan are shards when they share the work out, and separate machines when each does all of it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use sha2::{Digest, Sha256};

use crate::group::group_by;
use crate::{CaseKey, Environment, Plan, Record, RecordError, Run, RunDir, Verdict};

/// The runs of each machine. A plan in `awaited` that no run answers becomes a run without results.
pub fn by_machine(
    records: Vec<Record>,
    awaited: Vec<Plan>,
) -> Result<Vec<Vec<Record>>, RecordError> {
    check_mergeable(&records, &awaited)?;
    let mut by_plan: BTreeMap<Fingerprint, (Vec<Record>, Vec<Plan>)> = BTreeMap::new();
    for record in records {
        let print = record
            .put_off
            .unwrap_or_else(|| fingerprint(&record.run.plan));
        let same_plan = by_plan.entry(print).or_default();
        same_plan.0.push(record);
    }
    for plan in awaited {
        by_plan.entry(fingerprint(&plan)).or_default().1.push(plan);
    }
    let mut machines: BTreeMap<_, Vec<Vec<Record>>> = BTreeMap::new();
    for (runs, awaited) in by_plan.into_values() {
        let pools = pool_shards(runs)?;
        // No other run may fill in for a silent one, so its id keeps it apart.
        let silent = unanswered(awaited, &pools)
            .map(|run| (Some(run.plan.run_id.clone()), vec![Record::new(run, None)]));
        for (apart, pool) in pools.into_iter().map(|pool| (None, pool)).chain(silent) {
            let environment = &pool[0].run.plan.environment;
            let same_place = machines
                .entry((hosts(&pool), environment.side, apart))
                .or_default();
            match same_place.iter_mut().find(|known| {
                known
                    .iter()
                    .all(|it| same_target(&it.run.plan.environment, environment))
            }) {
                Some(known) => known.extend(pool),
                None => same_place.push(pool),
            }
        }
    }
    let mut machines: Vec<Vec<Record>> = machines.into_values().flatten().collect();
    for runs in &mut machines {
        runs.sort_by_key(|record| record.run.plan.started);
    }
    Ok(machines)
}

/// Keeps of a finished run only what [`by_machine`] asks. An unfinished one may be a shard, and stays whole.
pub fn put_off(record: Record) -> Record {
    if !cover_their_plan(runs_of([&record])) {
        return record;
    }
    let Run { dir, mut plan, .. } = record.run;
    let put_off = Some(fingerprint(&plan));
    (plan.cases, plan.untested) = Default::default();
    Record {
        put_off,
        ..Record::new(Run::new(dir, plan, Vec::new()), None)
    }
}

/// Reads a record again if it was put off.
pub fn take_up(record: Record) -> Result<Record, RecordError> {
    match record.put_off {
        Some(_) => Record::of(RunDir::open(&record.run.dir)?.load()?),
        None => Ok(record),
    }
}

fn runs_of<'a>(
    records: impl IntoIterator<Item = &'a Record, IntoIter: Clone>,
) -> impl Iterator<Item = &'a Run> + Clone {
    records.into_iter().map(|record| &record.run)
}

fn check_mergeable(records: &[Record], awaited: &[Plan]) -> Result<(), RecordError> {
    let refuse = |why| Err(RecordError::Refused(why));
    let named = runs_of(records).map(|run| (&run.plan, run.dir.display().to_string()));
    let named: Vec<_> = named
        .chain(
            awaited
                .iter()
                .map(|plan| (plan, format!("the plan {}", plan.run_id))),
        )
        .collect();
    let first = |simulated| named.iter().find(|(plan, _)| plan.simulated == simulated);
    match (first(true), first(false)) {
        (None, None) => return refuse("there is no run to report; name a run directory".into()),
        (Some((_, simulated)), Some((_, real))) => {
            return refuse(format!(
                "{simulated} is simulated and {real} is real; report them separately"
            ));
        }
        _ => {}
    }
    let mut seen = HashMap::new();
    for run in runs_of(records) {
        if let Some(earlier) = seen.insert(&run.plan.run_id, &run.dir) {
            let (earlier, again) = (earlier.display(), run.dir.display());
            return refuse(format!(
                "{earlier} and {again} are the same run, which cannot count twice; name it once"
            ));
        }
    }
    Ok(())
}

type Fingerprint = [u8; 32];

/// All of a plan that does not depend on which runner made it.
fn fingerprint(plan: &Plan) -> Fingerprint {
    let environment = &plan.environment;
    let cards: Vec<_> = environment
        .cards
        .iter()
        .map(|c| (&c.address, &c.part, &c.serial, &c.firmware))
        .collect();
    let cases: BTreeSet<_> = plan.cases.iter().map(|case| &case.key).collect();
    let target = (
        plan.is_of_a_rack().then_some(&environment.host),
        environment.side,
        &environment.doca_version,
        libraries(environment),
        &environment.rig_sha256,
        cards,
    );
    Sha256::digest(format!(
        "{:?}",
        (plan.profile, &plan.filters, plan.strict, target, cases)
    ))
    .into()
}

/// Two builds may state one version. Where a file lies does not matter.
fn libraries(environment: &Environment) -> BTreeSet<&Option<String>> {
    environment.libraries.iter().map(|it| &it.sha256).collect()
}

fn hosts(records: &[Record]) -> BTreeSet<String> {
    runs_of(records)
        .map(|run| run.plan.environment.host.clone())
        .collect()
}

/// An upgrade between two runs makes them runs of two different things.
fn same_target(one: &Environment, other: &Environment) -> bool {
    one.doca_version == other.doca_version
        && libraries(one) == libraries(other)
        // The shards of one plan may run on unlike machines.
        && (one.host != other.host || one.kernel == other.kernel)
        && one.cards.iter().all(|a| {
            let mut in_same_slot = other.cards.iter().filter(|b| a.address == b.address);
            in_same_slot
                .all(|b| (&a.part, &a.serial, &a.firmware, &a.driver) == (&b.part, &b.serial, &b.firmware, &b.driver))
        })
}

fn pool_shards(records: Vec<Record>) -> Result<Vec<Vec<Record>>, RecordError> {
    // One host's runs of one plan are of two targets if its kernel or a driver changed between them.
    let by_host = group_by(records, |record| {
        let Environment {
            host,
            kernel,
            cards,
            ..
        } = &record.run.plan.environment;
        (
            host.clone(),
            kernel.clone(),
            Vec::from_iter(cards.iter().map(|it| it.driver.clone())),
        )
    });
    let (mut pools, partial): (Vec<_>, Vec<_>) = by_host.into_iter().partition(|records| {
        records.iter().any(|it| it.put_off.is_some()) || cover_their_plan(runs_of(records))
    });
    match started_twice(&partial) {
        None if partial.is_empty() => {}
        None => pools.push(partial.into_iter().flatten().collect()),
        Some((key, one, other)) if cover_their_plan(runs_of(partial.iter().flatten())) => {
            let (one, other) = (one.dir.display(), other.dir.display());
            return Err(RecordError::Refused(format!(
                "{one} and {other} both ran {key} for one plan, and a shard cannot count twice; leave one out"
            )));
        }
        Some(_) => pools.extend(partial),
    }
    Ok(pools)
}

fn cover_their_plan<'a>(mut runs: impl Iterator<Item = &'a Run> + Clone) -> bool {
    let attempts = runs.clone().flat_map(|run| &run.attempts);
    let finished: HashSet<_> = attempts
        .filter(|a| a.verdict != Verdict::NotRun)
        .map(|a| &a.key)
        .collect();
    runs.next().is_some_and(|run| {
        run.plan
            .cases
            .iter()
            .all(|case| finished.contains(&case.key))
    })
}

/// A case that two hosts both started. Verdicts given while listing have no start, and every shard holds them.
fn started_twice(hosts: &[Vec<Record>]) -> Option<(&CaseKey, &Run, &Run)> {
    let mut first: HashMap<&CaseKey, &Run> = HashMap::new();
    for run in runs_of(hosts.iter().flatten()) {
        for key in &run.starts {
            let earlier = *first.entry(key).or_insert(run);
            if earlier.plan.environment.host != run.plan.environment.host {
                return Some((key, earlier, run));
            }
        }
    }
    None
}

/// Each pool answers the plans of its own hosts, or else one plan that was made elsewhere.
fn unanswered(awaited: Vec<Plan>, pools: &[Vec<Record>]) -> impl Iterator<Item = Run> + use<> {
    let mut by_host = BTreeMap::new();
    for plan in awaited {
        by_host.entry(plan.environment.host.clone()).or_insert(plan);
    }
    let mut spare = 0;
    for hosts in pools.iter().map(|pool| hosts(pool)) {
        let answered = hosts.iter().filter_map(|host| by_host.remove(host));
        spare += usize::from(answered.count() == 0);
    }
    by_host.into_values().skip(spare).map(|plan| {
        let mut run = Run::new("", plan, Vec::new());
        let Environment { host, side, .. } = &run.plan.environment;
        let warning = format!("no run answers the plan that was made on {host} ({side} side)");
        run.warnings
            .extend((!run.plan.is_unreached()).then_some(warning));
        run
    })
}
