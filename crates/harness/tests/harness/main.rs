//! The oracle and the ray sets on their own, then every kernel against the oracle.

mod oracle;
mod rays;
