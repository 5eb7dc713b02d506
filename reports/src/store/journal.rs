//! The journal: one JSON object a line, each ending in its own checksum, appended by many processes.
//!
//! A line that its writer never finished is *torn*. Nobody relied on it, so it costs only itself.
//! Any other bad line is *corrupt*: it may have held a failure, so the run cannot be called complete.
//! Each line also names the checksum of the one before it, which shows a line that is gone whole.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Attempt, CaseKey, Evidence, Finding, Layer, RecordError, Run, Verdict, files};

const LIMIT_MIB: u64 = 1024;
/// A longer line counts as corrupt.
const LONGEST_LINE: u64 = 64 << 20;
const MAX_WARNINGS: usize = 20;
/// The next writer closes a torn line with this, which tells it from one that was cut later.
const TORN: &[u8] = b" #torn";
const CHECKSUM_LEN: usize = r#","crc":"00000000"}"#.len();
const AFTER: &str = r#","after":""#;
const NO_SUM: &str = "00000000";
const CUT_SHORT: &str = "the case failed, and the rest of that record was lost";
const MAY_BE_LOST: &str =
    "another attempt at this case may have been lost with a damaged line of the journal";

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Event {
    Start(CaseKey),
    End(Box<Attempt>),
}

/// Makes it durable, and with it every line before it.
pub fn append_start(path: &Path, key: &CaseKey) -> Result<(), RecordError> {
    let file = append(path, [Event::Start(key.clone())]);
    file.and_then(|file| file.sync_data())
        .map_err(RecordError::unwritable(path))
}

pub fn append_attempts(path: &Path, attempts: &[Attempt]) -> Result<(), RecordError> {
    let events = attempts
        .iter()
        .map(|attempt| Event::End(Box::new(with_finite_numbers(attempt))));
    append(path, events)
        .map(drop)
        .map_err(RecordError::unwritable(path))
}

pub fn sync(path: &Path) -> Result<(), RecordError> {
    File::open(path)
        .and_then(|file| file.sync_data())
        .map_err(RecordError::unwritable(path))
}

/// JSON has no NaN, and a record with one would not read back.
fn with_finite_numbers(attempt: &Attempt) -> Attempt {
    let mut attempt = attempt.clone();
    let Evidence {
        measurements,
        plots,
        ..
    } = &mut attempt.evidence;
    measurements.retain(|m| m.value.is_finite() && m.noise.is_finite());
    for series in plots.iter_mut().flat_map(|plot| &mut plot.series) {
        series
            .points
            .retain(|(x, y)| x.is_finite() && y.is_finite());
    }
    attempt
}

fn append(path: &Path, events: impl IntoIterator<Item = Event>) -> io::Result<File> {
    let bodies = events.into_iter().map(|event| serde_json::to_vec(&event));
    let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
    let mut file = OpenOptions::new()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    file.lock()?;
    let length = file.metadata()?.len();
    let mut tail = vec![0; length.min(CHECKSUM_LEN as u64 + 2) as usize];
    file.read_exact_at(&mut tail, length - length.min(CHECKSUM_LEN as u64 + 2))?;
    let mut lines = Vec::new();
    if tail.last().is_some_and(|last| *last != b'\n') {
        lines = [TORN, b"\n"].concat();
    }
    let mut previous = sum_of(tail.trim_ascii_end()).to_owned();
    for mut body in bodies {
        body.pop();
        write!(body, r#"{AFTER}{previous}""#)?;
        let end = checksum(&body);
        previous = sum_of(end.as_bytes()).to_owned();
        lines.extend_from_slice(&body);
        writeln!(lines, "{end}")?;
    }
    let written = file.write_all(&lines);
    // A child that another thread forks holds the descriptor, so closing it might not unlock.
    file.unlock()?;
    written.map(|()| file)
}

/// The last member and the closing brace of the object that `body` opens.
pub fn checksum(body: &[u8]) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(body);
    format!(r#","crc":"{:08x}"}}"#, crc.sum())
}

/// The checksum that a line ends in.
fn sum_of(line: &[u8]) -> &str {
    let digits = line
        .strip_suffix(br#""}"#)
        .and_then(<[u8]>::last_chunk::<8>);
    let digits = digits.filter(|digits| digits.iter().all(u8::is_ascii_hexdigit));
    digits.map_or(NO_SUM, |digits| str::from_utf8(digits).unwrap_or(NO_SUM))
}

/// The checksum of the line that this one was written after. An earlier doca-hil did not note it.
fn written_after(line: &[u8]) -> Option<&[u8]> {
    let body = &line[..line.len().checked_sub(CHECKSUM_LEN + 1)?];
    let (rest, sum) = body.split_last_chunk::<8>()?;
    rest.ends_with(AFTER.as_bytes()).then_some(sum)
}

fn decode(line: &[u8]) -> Option<Event> {
    let (body, stated) = line.split_at(line.len().checked_sub(CHECKSUM_LEN)?);
    if stated != checksum(body).as_bytes() {
        return None;
    }
    // Through the tag, serde would first copy the whole record.
    if line.starts_with(br#"{"event":"end","#) {
        return serde_json::from_slice(line).ok().map(Event::End);
    }
    serde_json::from_slice(line).ok()
}

/// Reads a line into `line`, and passes over what is too much of it. False if its writer never finished it.
fn next_line(journal: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    if journal.take(LONGEST_LINE).read_until(b'\n', line)? as u64 == LONGEST_LINE
        && !line.ends_with(b"\n")
    {
        journal.skip_until(b'\n')?;
        return Ok(true);
    }
    Ok(line.ends_with(b"\n"))
}

pub fn read_into(path: &Path, run: &mut Run) -> Result<(), RecordError> {
    if !path.exists() {
        run.warnings.push(format!(
            "{} is missing, so no result of this run is known",
            path.display()
        ));
        run.damaged = true;
        return Ok(());
    }
    let mut journal = BufReader::with_capacity(64 << 10, files::open(path, LIMIT_MIB)?);
    read_lines(path, &mut journal, run).map_err(RecordError::unreadable(path))?;
    if journal.get_ref().limit() == 0 {
        return Err(files::too_large(path, LIMIT_MIB));
    }
    Ok(())
}

pub fn read_lines(path: &Path, journal: &mut impl BufRead, run: &mut Run) -> io::Result<()> {
    // The cases in flight, each with the number of bad lines that came before its start.
    let mut open: HashMap<CaseKey, usize> = HashMap::new();
    let mut doubted = Vec::new();
    let mut bad_lines = 0;
    let mut last_corrupt = 0;
    let mut raw = Vec::new();
    // Unknown after a bad line.
    let mut previous = Some(NO_SUM.to_owned());
    for number in 1_u64.. {
        let is_ended = next_line(journal, &mut raw)?;
        if raw.is_empty() {
            break;
        }
        let marked = raw.trim_ascii_end().strip_suffix(TORN);
        let torn = marked.is_some() || !is_ended;
        let line = marked.unwrap_or(&raw).trim_ascii_end();
        let event = decode(line);
        if let (Some(_), Some(stated), Some(previous)) = (&event, written_after(line), &previous)
            && stated != previous.as_bytes()
            && !run.damaged
        {
            run.damaged = true;
            let path = path.display();
            let warning = format!("{path}, line {number}: a record before this one is gone");
            run.warnings.push(warning);
        }
        if !line.is_empty() {
            previous = event.is_some().then(|| sum_of(line).to_owned());
        }
        match event {
            Some(Event::Start(key)) => {
                if open
                    .insert(key.clone(), bad_lines)
                    .is_some_and(|before| last_corrupt > before)
                {
                    doubted.push(key.clone());
                }
                run.starts.push(key);
            }
            Some(Event::End(attempt)) => {
                open.remove(&attempt.key);
                run.attempts.push(*attempt);
            }
            None if line.is_empty() => {}
            None => {
                bad_lines += 1;
                if !torn {
                    run.damaged = true;
                    last_corrupt = bad_lines;
                }
                run.attempts.extend(salvage_failure(line));
                if bad_lines <= MAX_WARNINGS {
                    let damage = if torn { "cut short" } else { "corrupt" };
                    let path = path.display();
                    run.warnings.push(format!(
                        "{path}, line {number}: this record is {damage}; the others are kept"
                    ));
                }
            }
        }
    }
    if bad_lines > MAX_WARNINGS {
        run.warnings.push(format!(
            "{}: {bad_lines} lines are damaged in all",
            path.display()
        ));
    }
    doubted.extend(
        open.into_iter()
            .filter(|&(_, before)| bad_lines > before)
            .map(|(key, _)| key),
    );
    withdraw_passes(run, doubted);
    Ok(())
}

/// A pass does not stand when another attempt at the case may lie in a bad line.
fn withdraw_passes(run: &mut Run, mut doubted: Vec<CaseKey>) {
    doubted.sort();
    for attempt in &mut run.attempts {
        if attempt.verdict == Verdict::Pass && doubted.binary_search(&attempt.key).is_ok() {
            attempt.verdict = Verdict::Inconclusive;
            attempt.finding = Some(lost(MAY_BE_LOST));
        }
    }
}

/// The verdict comes early in a record, so most damaged lines still show a failure.
fn salvage_failure(line: &[u8]) -> Option<Attempt> {
    let line = String::from_utf8_lossy(line);
    let (head, _) = line.split_once(r#","finding""#).unwrap_or((&line, ""));
    let head = &head[..=head.rfind('"')?];
    let Event::End(mut attempt) = serde_json::from_str(&format!("{head}}}")).ok()? else {
        return None;
    };
    attempt.finding = Some(lost(CUT_SHORT));
    attempt.verdict.fails(true).then_some(*attempt)
}

fn lost(message: &str) -> Finding {
    Finding {
        message: message.into(),
        layer: Some(Layer::Rig),
        next_step: Some("run the case again".into()),
        ..Finding::default()
    }
}

/// Whether the reader made this attempt up from a damaged record.
pub fn is_stand_in(attempt: &Attempt) -> bool {
    attempt
        .finding
        .as_ref()
        .is_some_and(|f| f.message == CUT_SHORT || f.message == MAY_BE_LOST)
}
