//! Who may use the cards, and who else is using their samplers.

conditions! {
    NO_PRIVILEGE = "no-privilege": "The user may not open the fwctl nodes.",
    NO_ROOT = "no-root": "The user may open the fwctl nodes but is not root, so diag's apply_config gives DRIVER.",
    NO_FWCTL = "no-fwctl": "The fwctl modules are not loaded.",
    NO_DEVICES = "no-devices": "DOCA is installed, and the machine has no card.",
    FOREIGN_DIAG_OWNER = "foreign-diag-owner": "Another program owns diag on every card.",
    FOREIGN_DIAG_TAKEOVER = "foreign-diag-takeover": "At the third query after each start, another program takes diag by force and halves the period. It lets go when our process ends.",
    FOREIGN_DPA_PROFILER = "foreign-dpa-profiler": "Another program has started the counters of every DPA process.",
}
