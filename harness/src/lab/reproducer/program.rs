//! The text of a whole program.

use std::collections::BTreeSet;

use doca_hil_ffi::Library;

use super::literal;
use crate::lab::rig::PciAddress;

pub(super) struct Program {
    pub library: Library,
    /// DOCA's, without `.h`.
    pub headers: BTreeSet<String>,
    /// The functions that it needs beside the common ones.
    pub support: Vec<&'static str>,
    pub variables: Vec<String>,
    /// It sets `bug`.
    pub body: Vec<String>,
}

impl Program {
    /// None for a reader's program without a port.
    pub fn source(self, finding: &str, port: Option<PciAddress>) -> Option<String> {
        let mut support = vec![include_str!("c/support.c")];
        let mut main = self.variables;
        main.extend([String::new(), "begin();".into()]);
        if self.library == Library::Telemetry {
            support.push(include_str!("c/open_device.c"));
            main.push(format!("open_device(argc > 1 ? argv[1] : \"{}\");", port?));
        }
        support.extend(self.support);
        main.push(String::new());
        main.extend(self.body);
        main.push("_exit(bug);".into());
        let indented = |line: &String| format!("    {line}").trim_end().to_owned() + "\n";
        Some(format!(
            "/*\n * cc reproducer.c -o reproducer -pthread $(pkg-config --cflags --libs doca-common {module}) && ./reproducer\n *\n \
             * Exits 1 while the bug is there, 0 once it is gone, and 2 if it cannot tell, as when an earlier call\n \
             * went otherwise than in the recorded run. A reader's program takes another PCI address as its argument.\n */\n\
             #define _GNU_SOURCE\n#define DOCA_ALLOW_EXPERIMENTAL_API\n#define DOCA_ALLOW_DEPRECATED_API\n{includes}\n\
             static const char finding[] = {finding};\n\n{support}\n\
             int main(int argc, char **argv)\n{{\n{main}}}\n",
            module = self.library.pkg_config_module(),
            includes =
                String::from_iter(self.headers.iter().map(|it| format!("#include <{it}.h>\n"))),
            finding = literal::text(finding),
            support = support.join("\n"),
            main = String::from_iter(main.iter().map(indented)),
        ))
    }
}
