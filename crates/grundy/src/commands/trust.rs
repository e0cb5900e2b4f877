//! The `--trust-rule` flag, which every command that may use a rule takes.

#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Trust {
    /// Use a rule that is only checked, unless a hard try refutes it. Its answers may be wrong
    #[arg(long)]
    pub trust_rule: bool,
}
