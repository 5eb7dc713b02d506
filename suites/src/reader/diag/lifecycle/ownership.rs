//! One owner at a time. The other contender is always a process of this case.

use doca_hil_harness::helper;
use doca_hil_harness::prelude::*;
use doca_hil_harness::reader::diag::{
    Claim, Config, DIAG, Diag, Mode, Owner, SIBLING, State, sample,
};

const CREATE: Source = Source::Function("doca_telemetry_diag_create");

helper!(DIAG_CONTENDER = expect_to_be_refused);
helper!(DIAG_ENQUIRER = try_to_own);
helper!(DIAG_OWNER = own_and_hold);

/// A contender that is given this may be admitted, and then answers with it.
const MAY_HAVE_ITS_OWN: &str = "may have a sampler of its own";

fn expect_to_be_refused(dut: &Dut, argument: &str) -> Outcome<String> {
    let attempt = Diag::create(dut.device()?).map(drop);
    if attempt.succeeded() && argument == MAY_HAVE_ITS_OWN {
        return Ok(argument.into());
    }
    expect(attempt)
        .called("beside an owner in another process")
        .fails_with(DocaError::IN_USE)
        .map(|()| String::new())
}

fn try_to_own(dut: &Dut, _: &str) -> Outcome<String> {
    Ok(Diag::create(dut.device()?).status.to_string())
}

/// Stays alive with a context that is `running`, `destroyed` or else idle.
fn own_and_hold(dut: &Dut, state: &str) -> Outcome<String> {
    let diag = match state {
        "running" => Config::usual(dut)?.context(dut, State::Running)?,
        _ => Owner::create(dut)?,
    };
    if state == "destroyed" {
        legal(diag.destroy())?;
    }
    dut.hold().map(|()| String::new())
}

/// While one function owns the sampler, an unforced create through another gives `IN_USE` and disturbs nothing.
///
/// Where each port has a sampler of its own, a second process on the owner's port must be refused instead.
#[case(
    clause = "DIAG-LIFECYCLE-050",
    standing = Required,
    source = CREATE,
    needs = [DIAG, SIBLING],
    catches = ["diag-second-owner-admitted", "diag-owned-wrong-code"],
)]
fn a_second_owner_is_refused(dut: &Dut) -> Outcome {
    let config = Config::usual(dut)?;
    sample(dut, &config, |sampler| {
        sampler.expect_samples(2)?;
        for sibling in dut.sibling_ports().into_iter().map(Some) {
            let answer = dut.start_helper_at(sibling, &DIAG_CONTENDER, MAY_HAVE_ITS_OWN)?;
            if answer.finish()? == MAY_HAVE_ITS_OWN {
                dut.start_helper(&DIAG_CONTENDER, "")?.finish()?;
            }
        }
        match config.mode {
            Mode::OnDemand => sampler.expect_samples(4),
            _ => sampler
                .expect_samples(sampler.stream.len() + 8)
                .and_then(|()| sampler.stream.expect_sequence()),
        }
    })
}

/// Destroying a context frees the sampler for another process.
#[case(
    clause = "DIAG-LIFECYCLE-051",
    standing = Required,
    source = Source::Function("doca_telemetry_diag_destroy"),
    needs = [DIAG],
    catches = ["diag-ownership-kept-after-destroy"],
)]
fn ownership_ends_with_the_context(dut: &Dut) -> Outcome {
    let _claim = Claim::new(dut)?;
    let former_owner = dut.start_helper(&DIAG_OWNER, "destroyed")?.holding()?;
    let created = Diag::create(dut.device()?).map(drop);
    former_owner.finish()?;
    if !dut.lab().is_reserved() {
        // If it is still taken now, a stranger may have been the owner all along.
        Owner::create(dut)?;
    }
    expect(created)
        .called("after the owner destroyed its context")
        .returns_one_of(&[DocaError::SUCCESS])
        .map(drop)
}

/// A forced create takes the sampler from another process.
#[case(
    clause = "DIAG-LIFECYCLE-052",
    standing = Required,
    source = CREATE,
    needs = [DIAG, Need::Reserved],
    catches = ["diag-force-ignored"],
)]
fn force_takes_ownership(dut: &Dut) -> Outcome {
    let _claim = Claim::new(dut)?;
    // Two contexts that both sample are undefined behaviour, so neither is configured.
    let owner = dut.start_helper(&DIAG_OWNER, "idle")?.holding()?;
    let forced = Diag::create_by_force(dut.device()?).map(drop);
    owner.finish()?;
    expect(forced)
        .called("with force, beside an owner,")
        .returns_one_of(&[DocaError::SUCCESS])
        .map(drop)
}

/// Whether the owning process may create a second context.
#[case(clause = "DIAG-LIFECYCLE-053", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn second_context_in_one_process(dut: &Dut) -> Outcome {
    let _owner = Owner::create(dut)?;
    dut.leave_contract();
    dut.observe_call("a second create", Diag::create(dut.device()?))
        .map(drop)
}

/// Whether ownership through one port covers the card's other ports.
#[case(clause = "DIAG-LIFECYCLE-054", standing = Unspecified, source = Source::Silent, needs = [DIAG, SIBLING])]
fn ownership_across_ports(dut: &Dut) -> Outcome {
    let _owner = Owner::create(dut)?;
    let attempt = |port| {
        dut.start_helper_at(Some(port), &DIAG_ENQUIRER, "")?
            .finish()
    };
    let codes = dut
        .sibling_ports()
        .into_iter()
        .map(attempt)
        .collect::<Outcome<Vec<_>>>()?;
    dut.observe("create on another port", codes.join(", "));
    Ok(())
}

/// Whether the sampler is free again once its owner has been killed.
#[case(clause = "DIAG-LIFECYCLE-055", standing = Unspecified, source = Source::Silent, needs = [DIAG, Need::Reserved])]
fn ownership_after_a_kill(dut: &Dut) -> Outcome {
    let _claim = Claim::new(dut)?;
    drop(dut.start_helper(&DIAG_OWNER, "running")?.holding()?);
    if dut.observe_call("create after the kill", Diag::create(dut.device()?))? != DocaError::SUCCESS
    {
        dut.observe_call(
            "forced create after the kill",
            Diag::create_by_force(dut.device()?),
        )?;
    }
    sample(dut, &Config::usual(dut)?, |sampler| {
        sampler.expect_samples(2)
    })
}

/// Whether a second process may create a context through the owner's own function.
#[case(clause = "DIAG-LIFECYCLE-056", standing = Unspecified, source = Source::Silent, needs = [DIAG])]
fn second_process_on_one_function(dut: &Dut) -> Outcome {
    let _owner = Owner::create(dut)?;
    let code = dut.start_helper(&DIAG_ENQUIRER, "")?.finish()?;
    dut.observe("create in another process", code);
    Ok(())
}
