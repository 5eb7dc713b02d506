//! Templates describe the data, and come before it.

use std::collections::BTreeSet;

use doca_hil_harness::delivery::netflow::{Content, Datagram, FlowRun, Layout, flowsets, survey};
use doca_hil_harness::prelude::*;

/// No data is sent before its template.
#[case(
    clause = "NETFLOW-TEMPLATE-001",
    standing = Required,
    source = Source::Rfc(3954, "7"),
    catches = ["netflow-later-template-never-sent"],
)]
fn a_template_precedes_its_data(dut: &Dut) -> Outcome {
    flowsets(&survey(dut)?).try_for_each(|flowset| {
        expect_that(!matches!(flowset.content, Content::NoTemplate(_)), || {
            Stop::broken(format!("flowset {} came before its template", flowset.id))
        })
    })
}

/// Template ids are 256 or more, and no flowset has a reserved id.
#[case(
    clause = "NETFLOW-TEMPLATE-002",
    standing = Required,
    source = Source::Rfc(3954, "5.2"),
    catches = ["netflow-later-template-id-reserved"],
)]
fn template_ids_are_not_reserved(dut: &Dut) -> Outcome {
    let datagrams = survey(dut)?;
    let announced = datagrams
        .iter()
        .flat_map(Datagram::templates)
        .map(|template| template.id);
    let used = flowsets(&datagrams)
        .map(|flowset| flowset.id)
        .filter(|&id| id > 1);
    announced.chain(used).try_for_each(|id| {
        expect_that(id >= 256, || {
            Stop::broken("a reserved id is in use").values("at least 256", id)
        })
    })
}

/// Each template on the wire has the ids, widths and order of one that the caller built.
#[case(
    clause = "NETFLOW-TEMPLATE-003",
    standing = Required,
    source = Source::Function("doca_telemetry_exporter_netflow_template_add_field"),
    catches = ["netflow-later-template-reversed"],
)]
fn templates_are_sent_as_built(dut: &Dut) -> Outcome {
    let (datagrams, built) = (survey(dut)?, Layout::assortment());
    let announced = datagrams.iter().flat_map(Datagram::templates);
    announced
        .filter(|template| template.scope_fields.is_none())
        .try_for_each(|template| {
            expect_that(
                built
                    .iter()
                    .any(|layout| layout.fields() == template.fields),
                || {
                    let fields: Vec<_> = template
                        .fields
                        .iter()
                        .map(|field| (field.id, field.length))
                        .collect();
                    Stop::broken(format!("template {} was never built", template.id))
                        .values("one of the caller's", format!("{fields:?}"))
                },
            )
        })
}

/// When sends alternate between layouts, each flow decodes by its own.
#[case(
    clause = "NETFLOW-TEMPLATE-004",
    standing = Required,
    source = Source::Rfc(3954, "7"),
    catches = ["netflow-second-layout-unannounced"],
)]
fn layouts_can_change_in_mid_stream(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    run.start()?;
    let more = (0..14).map(|number| Layout::around([(2000 + number, 4)]));
    let layouts: Vec<Layout> = Layout::assortment().into_iter().chain(more).collect();
    for _ in 0..3 {
        layouts.iter().try_for_each(|layout| run.send(layout, 3))?;
        run.flush()?;
    }
    run.destroy()?;
    run.expect_delivery()
}

/// No source says how the library numbers its templates and packets, or where templates travel.
#[case(clause = "NETFLOW-TEMPLATE-005", standing = Unspecified, source = Source::Silent)]
fn template_numbering_and_placement(dut: &Dut) -> Outcome {
    let datagrams = survey(dut)?;
    let ids: BTreeSet<u16> = datagrams
        .iter()
        .flat_map(Datagram::templates)
        .map(|template| template.id)
        .collect();
    dut.observe(
        "each layout has an id of its own",
        ids.len() == Layout::assortment().len(),
    );
    let has_both = |datagram: &Datagram| {
        datagram.templates().next().is_some() && datagram.flows().next().is_some()
    };
    dut.observe(
        "templates share datagrams with data",
        datagrams.iter().any(has_both),
    );
    Ok(())
}

/// After NetFlow is destroyed and started again, it announces its templates afresh.
#[case(
    clause = "NETFLOW-TEMPLATE-006",
    standing = Required,
    source = Source::Rfc(3954, "7"),
    catches = ["netflow-new-session-skips-template"],
)]
fn a_new_session_announces_its_templates(dut: &Dut) -> Outcome {
    let mut run = FlowRun::direct(dut)?;
    for session in 0..2 {
        if session > 0 {
            run.collector.restart()?;
            run.init(FlowRun::SOURCE_ID)?;
        }
        run.start()?;
        run.send(&Layout::sample(), 5)?;
        run.destroy()?;
        run.expect_delivery()?;
    }
    Ok(())
}
