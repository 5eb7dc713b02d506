//! States of the lab that are nobody's bug.

use crate::catalogue::{Condition, Switch};

macro_rules! conditions {
    ($($id:ident = $name:literal: $description:literal,)*) => {
        $(pub static $id: Condition =
            Condition { name: $name, description: $description, switch: Switch::new() };)*
        pub static CONDITIONS: &[&Condition] = &[$(&$id),*];
    };
}

conditions! {
    NO_PRIVILEGE = "no-privilege": "The user may not open the fwctl nodes.",
    NO_FWCTL = "no-fwctl": "The fwctl modules are not loaded.",
    NO_DEVICES = "no-devices": "DOCA is installed, and the machine has no card.",
    FOREIGN_DIAG_OWNER = "foreign-diag-owner": "Another program owns diag on every card.",
    FOREIGN_DIAG_TAKEOVER = "foreign-diag-takeover": "At the third query after each start, another program takes diag by force and halves the period. It lets go when our process ends.",
    FOREIGN_DPA_PROFILER = "foreign-dpa-profiler": "Another program has started the counters of every DPA process.",
    FOREIGN_RETX_WRITER = "foreign-retx-writer": "Another program reconfigures the retransmission histogram just after each start.",
    FOREIGN_PHY_CLEARER = "foreign-phy-clearer": "Another program clears the PHY counters four times a second.",
    PCC_IMAGE_CHANGES = "pcc-image-changes": "Another program keeps replacing the PCC image.",
    QUIET_CARD = "quiet-card": "The DPA is idle, the PCC slots are empty, nothing counts an error, and only the first port has a cable.",
    CARD_VANISHES = "card-vanishes": "The first card falls off the bus once it has been opened 12 times.",
}
