//! Shows a run as it goes: a live bar on a terminal, and a plain line per case elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use doca_hil_harness::runner::Progress;
use doca_hil_reports::{Attempt, CaseKey, Verdict, printable};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub struct Display {
    bar: Option<ProgressBar>,
    running: Mutex<Vec<CaseKey>>,
    /// No line is printed for a case.
    is_quiet: bool,
}

impl Display {
    pub fn new(cases: usize, is_quiet: bool) -> Self {
        let capable = io::stderr().is_terminal() && io::stdout().is_terminal();
        let bar =
            capable.then(|| ProgressBar::new(cases as u64).with_finish(ProgressFinish::AndClear));
        let bar = bar.filter(|bar| !bar.is_hidden()).inspect(|bar| {
            let style =
                ProgressStyle::with_template("[{elapsed:>3}] {bar:20} {pos}/{len} {wide_msg}");
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            bar.enable_steady_tick(Duration::from_millis(250));
        });
        let running = Mutex::default();
        Self {
            bar,
            running,
            is_quiet,
        }
    }

    fn update(&self, bar: &ProgressBar, change: impl FnOnce(&mut Vec<CaseKey>)) {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut running);
        let names: Vec<String> = running.iter().map(ToString::to_string).collect();
        bar.set_message(names.join(", "));
    }
}

impl Progress for Display {
    fn started(&self, key: &CaseKey) {
        if let Some(bar) = &self.bar {
            self.update(bar, |running| running.push(key.clone()));
        }
    }

    fn finished(&self, attempt: &Attempt) {
        let Some(bar) = &self.bar else {
            if !self.is_quiet {
                say(&line(attempt));
            }
            return;
        };
        self.update(bar, |running| running.retain(|key| *key != attempt.key));
        bar.inc(1);
        if !self.is_quiet
            && needs_attention(attempt.verdict)
            && attempt.untested_because().is_none()
        {
            bar.println(line(attempt));
        }
    }
}

fn needs_attention(verdict: Verdict) -> bool {
    !matches!(
        verdict,
        Verdict::Pass | Verdict::Observed | Verdict::Unsupported
    )
}

pub fn line(attempt: &Attempt) -> String {
    let seconds = attempt.duration_ms as f64 / 1000.0;
    if let Some(reason) = attempt.untested_because() {
        let (key, reason) = (&attempt.key, printable(reason));
        return format!("not tested   {seconds:>6.2}s  {key}: {reason}");
    }
    let line = format!("{:<12} {seconds:>6.2}s  {}", attempt.verdict, attempt.key);
    match attempt
        .message()
        .filter(|_| needs_attention(attempt.verdict))
    {
        Some(message) => format!("{line}: {}", printable(&message)),
        None => line,
    }
}

/// Prints a line. A closed pipe must not end a run that has a card to put back.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{text}");
}

/// Prints a line of error, even if the terminal has hung up.
pub fn complain(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints a command's result. A reader that has seen enough, such as `head`, does not change the exit code.
pub fn show(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
