//! The rows that are printed, and the statistics in them.

use std::fmt::{self, Display};
use std::time::Duration;

pub fn heading() -> anyhow::Result<()> {
    let processors = std::fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    println!(
        "{} cores of {}\n",
        std::thread::available_parallelism()?,
        model.map_or("an unnamed processor", |it| it.1)
    );
    println!("| What | Target | Measured | |\n|---|---|---|---|");
    Ok(())
}

pub fn row(what: impl Display, target: &str, measured: impl Display, is_met: bool) {
    println!("| {what} | {target} | {measured} | {} |", if is_met { "met" } else { "**missed**" });
}

/// For a figure that has no target.
pub fn aside(what: impl Display, measured: impl Display) {
    println!("| {what} | | {measured} | |");
}

/// Each cost is for one unit of work: of the smaller run, and of the larger. A quarter more is within the noise.
pub fn growth(what: &str, costs: &[(&str, f64, f64)]) {
    let ratios = costs.iter().map(|(name, smaller, larger)| format!("{name} {:.2} times", larger / smaller));
    let is_met = costs.iter().all(|(_, smaller, larger)| *larger <= 1.25 * smaller);
    row(format!("… for each {what}, larger against smaller"), "no more", Vec::from_iter(ratios).join(", "), is_met);
}

/// In milliseconds, in order. Never empty.
pub struct Times(Vec<f64>);

impl Times {
    pub fn of(count: usize, mut time_one: impl FnMut() -> anyhow::Result<Duration>) -> anyhow::Result<Self> {
        let times = (0..count.max(1)).map(|_| Ok(time_one()?.as_secs_f64() * 1000.0));
        let mut times = times.collect::<anyhow::Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(Self(times))
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

impl Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p99 {:.1} ms; median {:.1}, worst {:.1}", self.percentile(99), self.median(), self.percentile(100))
    }
}
