//! What the gate asks for before it writes Start to a belt.

/// Proof that someone beside the machine asked for the belt to start.
#[derive(Debug)]
pub struct GoPressed(());

impl GoPressed {
    #[cfg(test)]
    pub const IN_A_TEST: Self = Self(());

    /// `clippy.toml` forbids this call, and only `Controller::handle_go` is excused.
    pub(crate) fn at_the_machine() -> Self {
        Self(())
    }
}
