use doca_hil_harness::ffi::{FUNCTIONS, Layouts, Subject};
use doca_hil_harness::install::{DECLARATIONS, missing_headers, release_declarations};
use doca_hil_harness::prelude::*;

const API_REFERENCE: Source = Source::Url("https://docs.nvidia.com/doca/api/");

/// The release's headers give each function that we call the types that we call it with.
#[case(
    clause = "INSTALL-008",
    standing = Required,
    source = API_REFERENCE,
    needs = [DECLARATIONS],
    catches = ["install-changed-prototype"],
)]
fn prototypes_match_the_headers(dut: &Dut) -> Outcome {
    let (doca, theirs) = (dut.doca()?, release_declarations(dut)?);
    let present = FUNCTIONS
        .iter()
        .map(|function| function.name)
        .filter(|name| doca.has(name));
    let (compared, undeclared): (Vec<_>, Vec<_>) = present.partition(|name| theirs.declares(name));
    dut.observe("prototypes compared", compared.len());
    if !undeclared.is_empty() {
        dut.observe("exported without a declaration", undeclared.join(" "));
    }
    if compared.is_empty() {
        return Err(Stop::inconclusive(
            "the headers declare no function that we call",
        ));
    }
    no_difference_in(&theirs, &[Subject::Function, Subject::Record])?;
    all_were_compared(dut, &theirs)
}

/// The release's headers give each enumerator that we know the value that we know it by.
#[case(
    clause = "INSTALL-009",
    standing = Required,
    source = API_REFERENCE,
    needs = [DECLARATIONS],
    catches = ["install-changed-enumerator"],
)]
fn enums_match_the_headers(dut: &Dut) -> Outcome {
    let theirs = release_declarations(dut)?;
    if theirs.enum_value("DOCA_SUCCESS").is_err() {
        return Err(Stop::inconclusive(
            "the headers do not even declare DOCA_SUCCESS",
        ));
    }
    no_difference_in(&theirs, &[Subject::Enum])?;
    all_were_compared(dut, &theirs)
}

/// The telemetry libraries export each function that we call and that their headers declare.
#[case(
    clause = "INSTALL-011",
    standing = Required,
    source = API_REFERENCE,
    needs = [DECLARATIONS],
    catches = ["install-functions-missing"],
)]
fn declared_functions_are_exported(dut: &Dut) -> Outcome {
    let (doca, theirs) = (dut.doca()?, release_declarations(dut)?);
    // Another case tells of a library that does not load at all.
    let loaded = FUNCTIONS
        .iter()
        .filter(|it| doca.load_problem(it.library).is_none());
    let declared = loaded
        .map(|it| it.name)
        .filter(|name| theirs.declares(name));
    let telemetry = declared.filter(|name| name.starts_with("doca_telemetry_"));
    let missing = Vec::from_iter(telemetry.filter(|name| !doca.has(name)));
    expect_that(missing.is_empty(), || {
        Stop::broken(format!(
            "the libraries lack {}, which their headers declare",
            missing.join(", ")
        ))
        .at(Layer::Install)
        .extent(missing.len() as f64, "functions")
        .next_step("reinstall DOCA, and see whether `nm -D` then finds them")
    })?;
    all_were_compared(dut, &theirs)
}

/// Finding no difference says nothing of a header that is not there.
fn all_were_compared(dut: &Dut, theirs: &Layouts) -> Outcome {
    match missing_headers(dut.doca()?, theirs).join(", ") {
        none if none.is_empty() => Ok(()),
        missing => Err(Stop::inconclusive(format!(
            "nothing was compared for {missing}: not found in {}",
            theirs.origin
        ))
        .next_step("install the development packages of both telemetry libraries")),
    }
}

/// A difference shows that we are out of date, and not that the release is wrong.
fn no_difference_in(theirs: &Layouts, subjects: &[Subject]) -> Outcome {
    let differences = theirs.differences_from_ours().into_iter();
    let found: Vec<String> = differences
        .filter(|difference| subjects.contains(&difference.subject))
        .map(|difference| difference.to_string())
        .collect();
    expect_that(found.is_empty(), || {
        Stop::blocked(
            Layer::Install,
            format!(
                "{} and our declarations differ in {}",
                theirs.origin,
                found.join("; ")
            ),
            "use a doca-hil that knows this release; until then, the cases that use these are blocked",
        )
    })
}

/// The library's names for its result codes show, with no headers at hand, whether it numbers them as we do.
#[case(
    clause = "INSTALL-010",
    standing = Unspecified,
    source = Source::Silent,
    needs = [Need::Symbol("doca_error_get_name")],
)]
fn result_code_names(dut: &Dut) -> Outcome {
    let known = (0..)
        .map(DocaError)
        .map_while(|code| Some((code, code.name()?)));
    let mut alike = 0;
    for (code, ours) in known {
        match legal(dut.doca()?.error_name(code))? {
            theirs if theirs == ours => alike += 1,
            theirs => dut.observe(ours, theirs),
        }
    }
    dut.observe("codes named alike", alike);
    Ok(())
}
