//! What the cards are doing, and what others do to their counters.

conditions! {
    FOREIGN_RETX_WRITER = "foreign-retx-writer": "Another program reconfigures the retransmission histogram just after each start.",
    FOREIGN_PHY_CLEARER = "foreign-phy-clearer": "Another program clears the PHY counters four times a second.",
    PCC_IMAGE_CHANGES = "pcc-image-changes": "Another program keeps replacing the PCC image.",
    NO_PCC_IMAGE = "no-pcc-image": "The cards claim PCC and run no image, so that a context is refused with DRIVER. The code is a guess.",
    QUIET_CARD = "quiet-card": "The DPA is idle, the PCC slots are empty, nothing counts an error, and only the first port has a cable.",
    CABLE_PULLED = "cable-pulled": "The first card's first port has lost its cable.",
    NOISY_LINK = "noisy-link": "The first card's first port has an effective bit error rate of 2e-9.",
    HOT_MODULE = "hot-module": "The module in the first card's first port is at 72 °C, just below its alarm.",
    DIM_LIGHT = "dim-light": "The module in the first card's first port receives -13 dBm, below its alarm.",
    BUSY_NEIGHBOUR = "busy-neighbour": "Another user fills the first card's second port with about 100 Gbit/s each way.",
    NO_STIMULI = "no-stimuli": "The lab has load, and no way to provoke anything else.",
    ONLY_MSTLINK = "only-mstlink": "mlxlink is not installed, and mstlink is.",
    MLXLINK_COMPLAINS = "mlxlink-complains": "mlxlink cannot read one register, so it prints its report and exits with 1.",
    CARD_VANISHES = "card-vanishes": "The first card falls off the bus once it has been opened 12 times.",
}
