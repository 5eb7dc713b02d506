//! A lab's jobs, as each CI system wants them.

use serde_json::{Value, json};

use super::table::Row;

/// Jobs with one lock never overlap. Without a card, it is the job's own.
fn lock(row: &Row, shard: u8) -> String {
    match &row.card {
        Some(card) => format!("doca-hil-card-{card}"),
        None => format!("doca-hil-rig-{}-{shard}", row.rig),
    }
}

/// A step's output. GitHub keeps one waiting job for each lock and cancels the rest, so the jobs
/// of a card form a lane, which lets only one of them ask for the lock at a time.
pub fn github(rows: &[Row]) -> String {
    let name = |row: &Row| {
        row.card
            .as_ref()
            .map_or(format!("rig {}", row.rig), |card| format!("card {card}"))
    };
    let is_first = |(at, row): &(usize, &Row)| rows[..*at].iter().all(|it| name(it) != name(row));
    let lanes = rows.iter().enumerate().filter(is_first).map(|(_, first)| {
        let members = || rows.iter().filter(|it| name(it) == name(first));
        let jobs = members().flat_map(|row| {
            (1..=row.shards)
                .map(|shard| json!({ "rig": row.rig, "shard": shard, "lock": lock(row, shard) }))
        });
        json!({
            "name": name(first),
            "width": if first.card.is_some() { 1 } else { first.shards },
            "rigs": Vec::from_iter(members().map(|it| &it.rig)),
            "jobs": Vec::from_iter(jobs),
        })
    });
    format!("lanes={}\n", Value::from_iter(lanes))
}

/// What a child pipeline needs beside `ci/nightly/gitlab/night.yml`.
pub fn gitlab(rows: &[Row]) -> String {
    let mut text = String::new();
    for row @ Row { rig, shards, .. } in rows {
        text += &format!(
            "\nplan {rig}:\n  extends: .plan\n  tags: [doca-hil-rig-{rig}]\n  variables: {{ RIG: \"{rig}\" }}\n"
        );
        for shard in 1..=*shards {
            let lock = lock(row, shard);
            text += &format!(
                "\nrun {rig} {shard}/{shards}:\n  extends: .run\n  tags: [doca-hil-rig-{rig}]\n  \
                 needs: [build, {{ job: plan {rig}, artifacts: false }}]\n  resource_group: {lock}\n  \
                 variables: {{ RIG: \"{rig}\", SHARD: \"{shard}\" }}\n"
            );
        }
    }
    text
}
