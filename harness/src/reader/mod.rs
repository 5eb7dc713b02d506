//! Reading counters from a card.
