//! The files of an install.

use std::path::{Path, PathBuf};

use crate::catalogue::faults::common as faults;
use crate::catalogue::quirks::common as quirks;
use crate::config::{Config, ConfigError};
use crate::settings::INSTALLED_CONFIG;
use crate::{Fault, Quirk, SimulatedRelease};

/// The one file behind every library name. Copies would each have state of their own.
const LIBRARY: &str = "libdoca_common.so.2";

const DIAG_HEADER: &str = "include/doca_telemetry_diag.h";

const EXPORTER_SAMPLE: &str = "samples/doca_telemetry_exporter/simulated_export/main.c";
const READER_SAMPLE: &str = "samples/doca_telemetry/simulated_phy/main.c";

macro_rules! example {
    ($name:literal) => {
        include_str!(concat!("../../../examples/check/", $name))
    };
}

/// Our own examples stand in for DOCA's samples. Each needs the function, and has its helpers beside it.
const SAMPLES: [(&str, &str, &str, (&str, &str)); 2] = [
    (
        EXPORTER_SAMPLE,
        "doca_telemetry_exporter_schema_init",
        example!("right.c"),
        ("exporter.h", example!("exporter.h")),
    ),
    (
        READER_SAMPLE,
        "doca_telemetry_phy_create",
        example!("right_reader.c"),
        ("reader.h", example!("reader.h")),
    ),
];

#[derive(Clone)]
pub enum Content {
    Text(String),
    Script(String),
    Link(String),
    CopyOf(PathBuf),
    Program(&'static [u8]),
}

/// A path in the install. Without content, what an earlier install put there is removed.
pub type Entry = (String, Option<Content>);

/// Each of these replaces some text in one file.
static EDITS: [(&Fault, &str, &str, &str); 8] = [
    (
        &faults::SAMPLE_DOES_NOT_BUILD,
        EXPORTER_SAMPLE,
        "exporter.h",
        "absent.h",
    ),
    (
        &faults::EXPORTER_SAMPLE_FAILS,
        EXPORTER_SAMPLE,
        "write_files(schema);",
        "",
    ),
    (
        &faults::READER_SAMPLE_FAILS,
        READER_SAMPLE,
        "MUST(doca_telemetry_phy_stop(phy));",
        "",
    ),
    (
        &faults::CHANGED_PROTOTYPE,
        DIAG_HEADER,
        "uint32_t *bytes_out",
        "uint64_t *bytes_out",
    ),
    (
        &faults::CHANGED_ENUMERATOR,
        DIAG_HEADER,
        "SYNC_START = 1",
        "SYNC_START = 2",
    ),
    (
        &faults::UNLINKABLE_COMMON_MODULE,
        "lib/pkgconfig/doca-common.pc",
        " -ldoca_",
        " -lno_doca_",
    ),
    (
        &faults::UNLINKABLE_TELEMETRY_MODULE,
        "lib/pkgconfig/doca-telemetry.pc",
        " -ldoca_",
        " -lno_doca_",
    ),
    (
        &faults::UNLINKABLE_EXPORTER_MODULE,
        "lib/pkgconfig/doca-telemetry-exporter.pc",
        " -ldoca_",
        " -lno_doca_",
    ),
];

/// Each of these leaves one library empty.
static DAMAGES: [(&Fault, &str); 2] = [
    (
        &faults::DAMAGED_READER_LIBRARY,
        "lib/libdoca_telemetry.so.2",
    ),
    (
        &faults::DAMAGED_EXPORTER_LIBRARY,
        "lib/libdoca_telemetry_exporter.so.2",
    ),
];

impl Fault {
    /// Whether it concerns library files, which the linked simulator does not have.
    pub fn needs_library_files(&self) -> bool {
        let edited = EDITS.iter().map(|&(fault, file, ..)| (fault, file));
        edited
            .chain(DAMAGES)
            .any(|(fault, file)| fault.name == self.name && !file.starts_with("include/"))
    }
}

fn spoil((name, content): &mut Entry, config: &Config) {
    let applies = |fault: &Fault, file: &str| {
        file == name && config.faults.iter().any(|chosen| chosen == fault.name)
    };
    for (fault, file, old, new) in EDITS {
        if applies(fault, file)
            && let Some(Content::Text(text)) = content
        {
            *text = text.replace(old, new);
        }
    }
    if content.is_some() && DAMAGES.iter().any(|(fault, file)| applies(fault, file)) {
        *content = Some(Content::Text(String::new()));
    }
}

pub fn entries(
    prefix: &Path,
    config: &Config,
    library: Option<&Content>,
) -> Result<Vec<Entry>, ConfigError> {
    let release = config.chosen_release()?;
    let has = |quirk: &Quirk| config.quirks.iter().any(|name| name == quirk.name);
    let version_unless = |stale: &Fault| {
        if config.faults.iter().any(|name| name == stale.name) {
            release.older_version()
        } else {
            release.version
        }
    };
    let mut entries = Vec::new();

    for (name, text) in doca_hil_ffi::headers_for(release.version) {
        // A domain's header is named as its functions are.
        let create = name
            .replace("hil_", "doca_telemetry_")
            .replace(".h", "_create");
        let shipped = !release.lacks(&create);
        entries.push((
            format!("include/{name}"),
            shipped.then(|| Content::Text(declared_in(release, text))),
        ));
    }

    let core = include_str!("../../include/hil_sim_core.h");
    entries.push((
        "include/hil_sim_core.h".to_owned(),
        Some(Content::Text(core.to_owned())),
    ));
    for name in ["buf", "buf_inventory", "ctx", "mmap", "pe"] {
        let text = "#include <hil_sim_core.h>\n".to_owned();
        entries.push((format!("include/doca_{name}.h"), Some(Content::Text(text))));
    }

    for (name, version) in [
        ("common", version_unless(&faults::STALE_COMMON_MODULE)),
        ("telemetry", version_unless(&faults::STALE_TELEMETRY_MODULE)),
        (
            "telemetry_exporter",
            version_unless(&faults::STALE_EXPORTER_MODULE),
        ),
        ("argp", release.version),
    ] {
        let soname = format!("libdoca_{name}.so.2");
        let file = library.map(|library| match soname.as_str() {
            LIBRARY => library.clone(),
            _ => Content::Link(LIBRARY.to_owned()),
        });
        entries.push((format!("lib/{soname}"), file));
        entries.push((
            format!("lib/libdoca_{name}.so"),
            library.map(|_| Content::Link(soname)),
        ));
        let path = format!("lib/pkgconfig/doca-{}.pc", name.replace('_', "-"));
        entries.push((path, Some(Content::Text(module(prefix, name, version)))));
    }

    // CollectX's read API is in the one library, and its plug-ins need only be there.
    let link = library.map(|_| Content::Link(LIBRARY.to_owned()));
    entries.push(("lib/libclx_api.so.1".to_owned(), link));
    let has_plugins = !config
        .conditions
        .iter()
        .any(|name| name == "no-collectx-plugins");
    for plugin in ["netflow", "open_telemetry", "remote_write"] {
        entries.push((
            format!("lib/exporters/lib{plugin}_exporter.so"),
            has_plugins.then(|| Content::Text(String::new())),
        ));
    }

    for (path, function, main, (header, helpers)) in SAMPLES {
        let is_shipped = library.is_some() && !release.lacks(function);
        for (name, text) in [
            ("main.c", main),
            (header, helpers),
            ("must.h", example!("must.h")),
        ] {
            entries.push((
                path.replace("main.c", name),
                is_shipped.then(|| Content::Text(text.into())),
            ));
        }
    }

    let installed = serde_json::json!({ "release": release.name, "cards": config.cards });
    entries.push((
        format!("lib/{INSTALLED_CONFIG}"),
        Some(Content::Text(format!("{installed}\n"))),
    ));

    let version = match version_unless(&faults::STALE_VERSION_FILE) {
        long if has(&quirks::SHORT_VERSION_FILE) => &long[..long.len() - 3],
        long => long,
    };
    let file = (!has(&quirks::NO_VERSION_FILE)).then(|| Content::Text(format!("{version}\n")));
    entries.push(("applications/VERSION".to_owned(), file));

    let caps = doca_caps(
        version_unless(&faults::STALE_CAPS),
        has(&quirks::ONE_LINE_CAPS),
        config,
    )?;
    entries.push((
        "tools/doca_caps".to_owned(),
        (!has(&quirks::NO_CAPS)).then_some(Content::Script(caps)),
    ));
    entries.iter_mut().for_each(|entry| spoil(entry, config));
    Ok(entries)
}

/// A release's headers declare only the functions that it has.
fn declared_in(release: &SimulatedRelease, mut header: String) -> String {
    let names = doca_hil_ffi::FUNCTIONS.iter().map(|function| function.name);
    for name in names.filter(|name| release.lacks(name)) {
        if let Some(at) = header.find(&format!(" {name}("))
            && let Some(length) = header[at..].find(';')
        {
            let start = header[..at].rfind('\n').unwrap_or(0);
            header.replace_range(start..=at + length, "");
        }
    }
    header
}

/// The run path lets a program find the library with no `LD_LIBRARY_PATH`.
fn module(prefix: &Path, name: &str, version: &str) -> String {
    let mut escaped = String::new();
    for character in prefix.to_string_lossy().chars() {
        if matches!(character, ' ' | '\t' | '\\' | '\'' | '"' | '#') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    let requires = if name == "common" {
        ""
    } else {
        "Requires: doca-common\n"
    };
    format!(
        "prefix={escaped}\n\
         includedir=${{prefix}}/include\n\
         libdir=${{prefix}}/lib\n\
         \n\
         Name: doca_{name}\n\
         Description: Simulated by doca-hil\n\
         Version: {version}\n\
         {requires}\
         Cflags: -I${{includedir}}\n\
         Libs: -L${{libdir}} -Wl,-rpath,${{libdir}} -ldoca_{name}\n"
    )
}

fn doca_caps(version: &str, one_line: bool, config: &Config) -> Result<String, ConfigError> {
    let versions = if one_line {
        format!("    echo 'DOCA Version: {version}'\n")
    } else {
        format!(
            "    echo 'DOCA SDK     Version (Compilation): {version}'\n    \
             echo 'DOCA Runtime Version (Runtime):     {version}'\n"
        )
    };
    let cards = crate::card::build(&config.chosen_cards()?);
    let ports = cards.iter().flat_map(|card| &card.ports);
    let devices: String = ports
        .map(|port| format!("    echo 'PCI: {}'\n", port.address))
        .collect();
    Ok(format!(
        "#!/bin/sh\n\
         # Simulated by doca-hil.\n\
         case \"${{1-}}\" in\n\
         -v | --version)\n{versions}    ;;\n\
         --list-devs)\n{devices}    ;;\n\
         *)\n    echo 'usage: doca_caps --version | --list-devs' >&2\n    exit 2\n    ;;\n\
         esac\n"
    ))
}
