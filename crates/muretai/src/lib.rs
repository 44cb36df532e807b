//! muretai identities, signatures and envelopes.
