//! The delivery scenarios that were released as part of the harness, and are now in `suites/`.
#![allow(deprecated)]

use std::time::{Duration, SystemTime};

use doca_hil_receivers::prometheus::MetricType;
use doca_hil_receivers::{Attempt, REFUSAL, Reply};

use crate::steps::delivery::signals::{
    AWKWARD_TEXTS, Batch, Delivery, Plan, Publisher, Route, Surface, expect_ipc_status,
};
use crate::steps::exporter::{IpcStatus, PrivateSchema, events};
use crate::steps::ledger::Ledger;
use crate::{Call, DocaError, Dut, Outcome, Stop, expect_that, legal};

#[deprecated = "write the steps out, as `suites/src/exporter/scenarios/` does"]
impl Delivery<'_> {
    pub fn one_of_each(self) -> Outcome {
        let mut run = self;
        expect_one_of_each_to_arrive(&mut run)?;
        run.expect_delivery()
    }

    pub fn many_of_each(self) -> Outcome {
        let mut run = self;
        publish_many_of_each(&mut run)?;
        run.expect_delivery()
    }

    pub fn many_logs(self) -> Outcome {
        let mut run = self;
        run.publish_while_read(Publisher::write_logs)?;
        run.expect_delivery()
    }

    pub fn edge_values(self) -> Outcome {
        let mut run = self;
        publish_edge_values(&mut run)?;
        run.expect_delivery()
    }

    pub fn expect_true_log_times(self) -> Outcome {
        let mut run = self;
        let earliest = SystemTime::now();
        run.write_logs(3)?;
        run.expect_arrival()?;
        run.expect_log_times_since(earliest)?;
        run.expect_clean_destroy()
    }

    pub fn observe_log_mapping(self) -> Outcome {
        let mut run = self;
        run.write_logs(1)?;
        run.expect_arrival()?;
        run.observe_places_of_log_parts();
        run.expect_clean_destroy()
    }

    pub fn expect_gauges_are_no_counters(self) -> Outcome {
        let mut run = self;
        run.publish_each(&[Surface::Gauge, Surface::UnsignedGauge], 1)?;
        run.expect_arrival()?;
        for gauge in run.arrivals() {
            expect_that(gauge.declared_type != Some(MetricType::Counter), || {
                let surface = gauge.surface;
                Stop::broken(format!(
                    "the {surface} is declared a counter, which may never fall"
                ))
            })?;
        }
        run.expect_clean_destroy()
    }

    pub fn expect_reconnection(self) -> Outcome {
        let mut run = self;
        run.expect_one_more_to_arrive()?;
        run.allow_repeats();
        run.stop_receiver()?;
        run.start_receiver()?;
        run.expect_delivery_to_resume("the restart")?;
        run.expect_clean_destroy()
    }

    pub fn expect_failure_to_show(self) -> Outcome {
        let mut run = self;
        let dut = run.dut();
        run.expect_connected()?;
        run.stop_receiver()?;
        let mut series = run.series(Surface::Gauge)?;
        expect_ipc_status(dut, IpcStatus::FAILED, || {
            run.add(&mut series, 1)?;
            // No source says what a flush returns now.
            drop(run.flush_calls());
            legal(run.source().ipc_status())
        })
    }

    pub fn awkward_labels(self) -> Outcome {
        expect_awkward_labels_to_arrive(self)
    }

    pub fn expect_true_times(self) -> Outcome {
        let mut run = self;
        const BACKDATING: Duration = Duration::from_secs(60);
        let earliest = SystemTime::now() - BACKDATING;
        run.backdate(BACKDATING);
        for surface in run.available(&Surface::ALL)? {
            add_one_value(&mut run, surface)?;
        }
        run.expect_arrival()?;
        run.expect_times_since(earliest)?;
        run.expect_clean_destroy()
    }

    pub fn expect_well_formed(&mut self) -> Outcome {
        self.publish_each(&Surface::ALL, 3)?;
        self.expect_arrival()?;
        self.expect_well_formed_messages()
    }

    pub fn observe_mapping(self) -> Outcome {
        let mut run = self;
        run.publish_each(&Surface::ALL, 1)?;
        run.expect_arrival()?;
        run.observe_names_and_types();
        run.observe_other_series();
        run.expect_clean_destroy()
    }

    pub fn observe_names(self, names: &[&str]) -> Outcome {
        let mut run = self;
        let dut = run.dut();
        dut.leave_contract();
        for name in names {
            let mut series = run.special_series(Surface::Counter, name, None)?;
            run.allow_loss(&series);
            let value = series.next_value();
            run.offer_if_taken(&mut series, value, &format!("the call for {name:?}"))?;
        }
        run.expect_one_more_to_arrive()?;
        for name in names {
            let arrival = run.arrivals().find(|it| it.published_name == *name);
            dut.observe(
                format!("{name:?}"),
                arrival.map_or("not exported".into(), |it| it.name),
            );
        }
        if run.route().is_scraped() {
            let form = run
                .expect_well_formed_messages()
                .map_or("malformed", |()| "well formed");
            dut.observe("the scrape", form);
        }
        run.expect_clean_destroy()
    }
}

#[deprecated = "write the steps out, as `suites/src/exporter/scenarios/` does"]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outage {
    Absent,
    Paused,
    Stopped,
}

impl Outage {
    fn begin(self, dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
        if self == Self::Absent {
            return before_the_receiver_starts(dut, plan);
        }
        let mut run = after_one_has_arrived(dut, plan)?;
        match self {
            Self::Paused => run.pause_receiver()?,
            Self::Absent | Self::Stopped => run.stop_receiver()?,
        }
        Ok(run)
    }

    pub fn lasts(self, dut: &Dut, plan: Plan) -> Outcome {
        expect_flush_and_destroy_to_return(dut, self.begin(dut, plan)?)
    }

    pub fn ends(self, dut: &Dut, plan: Plan) -> Outcome {
        let mut run = self.begin(dut, plan)?;
        let batch = expect_flush_to_return(dut, &mut run, "meanwhile")?;
        match self {
            Self::Paused => run.resume_receiver()?,
            Self::Absent | Self::Stopped => run.start_receiver()?,
        }
        observe_recovery(dut, run, batch)
    }
}

#[deprecated = "write the steps out, as `suites/src/exporter/scenarios/` does"]
pub fn follow_events(dut: &Dut, route: Route) -> Outcome {
    let register = |schema: &PrivateSchema| schema.register(route.event_of_every_type());
    let (mut run, typed) = route.beside_events().open_with(dut, register)?;
    let mut ledger = Ledger::new(dut.marker(), "events");
    for (step, count) in [("one event", 1), ("many events", events(dut))] {
        let earlier = ledger.sent();
        let mut report = |publisher: &mut Publisher, count| {
            typed.publish(publisher.source(), &mut ledger, count)?;
            legal(publisher.source().flush())
        };
        if earlier > 0 && route.is_scraped() {
            run.publish_while_read(report)?;
        } else {
            // A receiver of pushes reads on threads of its own.
            report(&mut run, count)?;
        }
        // When this plain record has arrived, the events should have too.
        run.publish_plain(1)?;
        run.flush()?;

        ledger.allow_loss(0..earlier);
        let series = run.expect_only_published_values(&typed.layout, &ledger, step)?;
        dut.observe(step, series);
    }
    run.expect_clean_destroy()
}

fn reply_once(dut: &Dut, run: &mut Delivery, name: &str, reply: Reply) -> Outcome<Vec<Attempt>> {
    run.answer_next_request(reply)?;
    let batch = expect_flush_to_return(dut, run, "at a refusal")?;
    let mut requests = run.expect_a_request(reply)?;
    run.expect_delivery_to_resume(name)?;
    requests.extend(run.take_requests()?);
    dut.observe(format!("batch at {name}"), run.what_became_of(batch));
    Ok(requests)
}

#[deprecated = "write the steps out, as `suites/src/exporter/scenarios/` does"]
pub fn expect_no_resend(dut: &Dut, plan: Plan, replies: &[(&str, Reply)]) -> Outcome {
    let mut run = plan.open(dut)?;
    run.expect_one_more_to_arrive()?;
    let mut requests = Vec::new();
    for &(name, reply) in replies {
        requests.extend(reply_once(dut, &mut run, name, reply)?);
    }
    run.expect_clean_destroy()?;
    // A retry that waits may come as late as the destroy.
    requests.extend(run.take_requests()?);

    for &(name, reply) in replies {
        let answered = requests.iter().find(|request| request.reply == reply);
        let is_copy = |request: &&Attempt| answered.is_some_and(|it| it.digest == request.digest);
        let copies = requests.iter().filter(is_copy).count();
        expect_that(copies == 1, || {
            Stop::broken(format!("a request was sent again after {name}"))
                .values("1 attempt", copies)
        })?;
    }
    let logged = match dut.library_log()?.contains(REFUSAL) {
        true => "is logged",
        false => "is not logged",
    };
    dut.observe("the receiver's reason", logged);
    Ok(())
}

#[deprecated = "write the steps out, as `suites/src/exporter/scenarios/` does"]
pub fn observe_replies(dut: &Dut, plan: Plan, replies: &[(&str, Reply)]) -> Outcome {
    let mut run = plan.open(dut)?;
    run.expect_one_more_to_arrive()?;
    for &(name, reply) in replies {
        let requests = reply_once(dut, &mut run, name, reply)?;
        if let Reply::Refuse {
            retry_after: Some(asked),
            ..
        } = reply
            && let [first, later @ ..] = &requests[..]
        {
            let retry = match later.iter().find(|request| request.digest == first.digest) {
                None => "none",
                Some(retry) if retry.at - first.at >= asked => "waits as asked",
                Some(_) => "comes sooner than asked",
            };
            dut.observe(format!("retry after {name}"), retry);
        }
    }
    run.expect_clean_destroy()
}

const EVENTS_PER_HISTOGRAM: u64 = 15;

fn expect_one_of_each_to_arrive(run: &mut Delivery) -> Outcome {
    for surface in run.available(&Surface::ALL)? {
        add_one_value(run, surface)?;
        run.expect_arrival()
            .map_err(|stop| stop.during(format_args!("one {surface}")))?;
    }
    Ok(())
}

fn add_one_value(run: &mut Delivery, surface: Surface) -> Outcome {
    let mut series = run.series(surface)?;
    run.add(&mut series, 1)?;
    run.flush_histogram(&series)
}

fn publish_many_of_each(run: &mut Delivery) -> Outcome {
    let surfaces = run.available(&Surface::ALL)?;
    run.publish_while_read(|publisher, events| {
        for &surface in &surfaces {
            let series = match surface.is_histogram() {
                true => events.div_ceil(EVENTS_PER_HISTOGRAM),
                false => events,
            };
            publisher.publish(surface, series)?;
        }
        Ok(())
    })
}

fn publish_edge_values(run: &mut Delivery) -> Outcome {
    for surface in run.available(&Surface::ALL)? {
        for values in surface.edges() {
            let mut series = run.series(surface)?;
            for value in values {
                if value.as_f64().is_finite() {
                    legal(run.offer(&mut series, value)?)?;
                } else {
                    // No source says that these are taken or passed on.
                    run.allow_loss(&series);
                    run.offer_if_taken(&mut series, value, &format!("a gauge of {value}"))?;
                }
            }
            run.flush_histogram(&series)?;
        }
    }
    Ok(())
}

fn expect_awkward_labels_to_arrive(mut run: Delivery) -> Outcome {
    run.publish_plain(1)?;
    if !run.shows_text_as_labels()? {
        return run.expect_clean_destroy();
    }
    for surface in run.available(&Surface::ALL)? {
        for text in AWKWARD_TEXTS {
            let mut series = run.special_series(surface, surface.name(), Some(text))?;
            let value = series.next_value();
            run.offer_if_taken(&mut series, value, &format!("the label {text:?}"))?;
            run.flush_histogram(&series)?;
        }
    }
    run.expect_delivery()
}

const IPC_TIMEOUT_MS: u32 = 2000;

fn open(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    let shorten = |schema: &PrivateSchema| legal(schema.set_ipc_socket_timeout(IPC_TIMEOUT_MS));
    Ok(plan.open_with(dut, shorten)?.0)
}

fn before_the_receiver_starts(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    open(dut, plan.without_receiver())
}

fn after_one_has_arrived(dut: &Dut, plan: Plan) -> Outcome<Delivery<'_>> {
    let mut run = open(dut, plan)?;
    run.expect_one_more_to_arrive()?;
    Ok(run)
}

fn expect_flush_to_return(dut: &Dut, run: &mut Delivery, when: &str) -> Outcome<Batch> {
    // A library may retry or wait out a timeout before it returns.
    dut.extend_deadline(dut.delivery_deadline());
    let batch = run.publish_plain(3)?;
    run.allow_loss(batch);
    run.allow_repeats();
    expect_returned(dut, run.flush_calls(), when)?;
    Ok(batch)
}

fn expect_flush_and_destroy_to_return(dut: &Dut, mut run: Delivery) -> Outcome {
    expect_flush_to_return(dut, &mut run, "meanwhile")?;
    expect_returned(dut, run.destroy_calls(), "meanwhile")
}

fn observe_recovery(dut: &Dut, mut run: Delivery, meanwhile: Batch) -> Outcome {
    if run.delivery_resumes()? {
        run.expect_delivery_to_resume("the receiver's return")?;
        dut.observe("delivery", "resumes");
    } else {
        dut.observe("delivery", "does not resume");
    }
    dut.observe("published meanwhile", run.what_became_of(meanwhile));
    expect_returned(dut, run.destroy_calls(), "afterwards")
}

fn expect_returned(dut: &Dut, calls: Vec<Call<()>>, when: &str) -> Outcome {
    for call in calls {
        let function = call.function;
        let name = function.trim_start_matches("doca_telemetry_exporter_");
        let code = dut.observe_call(format!("{name} {when}"), call)?;
        expect_that(code != DocaError::AGAIN, || {
            Stop::broken(format!(
                "{function} asks its caller to wait for the receiver"
            ))
            .in_call(function)
            .values("a code of the API reference", code)
        })?;
    }
    Ok(())
}
