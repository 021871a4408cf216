//! The kind `aerobic`.

use std::ops::{Range, RangeInclusive};

use schemars::JsonSchema;
use serde::Serialize;
use spotter_coach::{Limit, Methodology};
use spotter_model::activity::ActivityType;
use spotter_model::{Kph, Watts, words};
use spotter_science::Training;
use spotter_science::analysis::{aerobic_output, decoupling_pct, output_and_heart_rate, steady_seconds};
use spotter_science::critical::{Balance, Critical};
use spotter_science::series::Channel;

use super::Subject;
use crate::tools::analysis::judged::{Finding, Judged};
use crate::tools::views::{pace, round};

pub type Answer = Judged<Verdict, Figures>;

/// Efficiency within this of the usual is the same.
const SAME_PCT: f64 = 3.0;
/// Output that differs by more between the halves explains a decoupling better than heart rate does.
const UNEVEN_SHARE: f64 = 0.05;
/// Bests that give a W′ outside this, or a critical power under this share of FTP, were not all out.
const BELIEVABLE_RESERVE_J: RangeInclusive<f64> = 5000.0..=50_000.0;
const LEAST_SHARE_OF_FTP: f64 = 0.9;

words! {
    /// By decoupling.
    pub enum Verdict {
        Good = "good",
        Moderate = "moderate",
        High = "high",
        Unclear = "unclear",
        NotApplicable = "not_applicable",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// The fall in output for each beat from one half to the other, after the first ten minutes. Steady efforts only.
    decoupling_pct: Option<f64>,
    halves: Vec<Half>,
    /// The same from start to end, steady or not. It is not judged.
    whole_decoupling_pct: Option<f64>,
    /// Weighted watts, or flat metres a minute, for each bpm.
    efficiency: Option<f64>,
    /// For an easy or long session, the median of those of the six weeks before.
    usual_efficiency: Option<f64>,
    avg_heart_rate: Option<f64>,
    avg_power_watts: Option<Watts>,
    weighted_power_watts: Option<Watts>,
    /// On the flat.
    weighted_pace_sec_per_km: Option<f64>,
    /// Weighted output over its mean. Up to 1.10 is steady.
    variability: Option<f64>,
    /// Weighted output over the threshold of that day.
    intensity: Option<f64>,
    /// Rides only.
    w_prime: Option<Judged<Depth, Reserve>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Half {
    /// In timer seconds.
    start_sec: usize,
    duration_sec: usize,
    avg_heart_rate: f64,
    avg_power_watts: Option<f64>,
    flat_pace_sec_per_km: Option<f64>,
}

words! {
    enum Depth {
        Shallow = "shallow",
        Deep = "deep",
        Emptied = "emptied",
        Overdrawn = "overdrawn",
        NotApplicable = "not_applicable",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Reserve {
    /// These two from the bests of the 90 days up to the ride.
    critical_power_watts: f64,
    w_prime_joules: f64,
    lowest_balance_joules: f64,
    lowest_balance_pct: f64,
    /// In timer seconds.
    lowest_at_sec: usize,
    above_critical_sec: usize,
    above_critical_joules: f64,
}

pub(super) fn of(subject: &Subject, training: &Training) -> Answer {
    Judged::or(Verdict::NotApplicable, find(subject, training))
}

fn find(subject: &Subject, training: &Training) -> Finding<Verdict, Figures> {
    let (series, digest, is_ride) = (subject.recorded()?, subject.digest, subject.sport == ActivityType::Cycle);
    let output = aerobic_output(subject.sport, series, digest)?;
    let steady = steady_seconds(output, series, digest);
    let halves = steady.iter().flat_map(|all| {
        let middle = all.start.midpoint(all.end);
        [all.start..middle, middle..all.end]
    });
    let halves: Vec<(Range<usize>, (f64, f64))> =
        halves.filter_map(|half| Some((half.clone(), output_and_heart_rate(output, series, half)?))).collect();
    let decoupling = steady.and_then(|seconds| {
        decoupling_pct(output, series, seconds).ok_or("heart rate or output is missing or erratic for too much of it")
    });
    let (verdict, mut reason) = match (decoupling, &halves[..]) {
        (Ok(pct), [(_, first), (_, second)]) => judge(pct, *first, *second, subject.limits),
        (why, _) => (Verdict::Unclear, format!("Decoupling cannot be judged: {}.", why.err().unwrap_or_default())),
    };
    let usual = training.usual_efficiency(subject.id);
    reason.extend(digest.efficiency.zip(usual).map(|(own, usual)| against_usual(100.0 * (own / usual - 1.0))));
    let (weighted, threshold) = match is_ride {
        true => (digest.weighted_power.map(f64::from), subject.settings.ftp.map(|ftp| ftp.value.0)),
        false => {
            let threshold = subject.settings.threshold_speed.filter(|_| subject.sport == ActivityType::Run);
            (digest.weighted_speed.map(Kph::mps), threshold.map(|speed| speed.value.mps()))
        }
    };
    let over = |base: Option<f64>| Some(round::<2>(weighted? / base.filter(|base| *base > 0.0)?));
    let half = |(seconds, (output, bpm)): &(Range<usize>, (f64, f64))| Half {
        start_sec: seconds.start,
        duration_sec: seconds.len(),
        avg_heart_rate: round::<1>(*bpm),
        avg_power_watts: is_ride.then(|| output.round()),
        flat_pace_sec_per_km: pace(Kph::from_mps(*output)).filter(|_| !is_ride),
    };
    // As other programs take it, so that the figures agree.
    let coasting = is_ride.then(|| (0..series.len()).map(|second| output.get(second).or(Some(0.0))).collect());
    let figures = Figures {
        decoupling_pct: decoupling.ok(),
        halves: halves.iter().map(half).collect(),
        whole_decoupling_pct: decoupling_pct(coasting.as_ref().unwrap_or(output), series, 0..series.len()),
        efficiency: digest.efficiency,
        usual_efficiency: usual.map(round::<3>),
        avg_heart_rate: digest.figures.mean_heart_rate.map(f64::from),
        avg_power_watts: digest.figures.mean_power,
        weighted_power_watts: digest.weighted_power,
        weighted_pace_sec_per_km: digest.weighted_speed.and_then(pace),
        variability: over(output.mean(..)),
        intensity: over(threshold),
        w_prime: is_ride.then(|| Judged::or(Depth::NotApplicable, reserve(subject, training, output))),
    };
    Ok(Judged::new(verdict, reason, figures))
}

/// Each half is its output and heart rate.
fn judge(pct: f64, first: (f64, f64), second: (f64, f64), limits: &Methodology) -> (Verdict, String) {
    let (verdict, advice) = match pct {
        _ if pct < limits.get(Limit::DecouplingGoodPct) => {
            (Verdict::Good, "Endurance holds at this effort for this long, so the next can be a little longer")
        }
        _ if pct <= limits.get(Limit::DecouplingHighPct) => {
            (Verdict::Moderate, "Repeat this length, or start a little easier, before going longer")
        }
        _ => (Verdict::High, "Unless heat, thirst or too little food explains it, go easier or shorter next time"),
    };
    let change = second.0 / first.0 - 1.0;
    let uneven = if change.abs() > UNEVEN_SHARE { " Halves so uneven make the figure less sure." } else { "" };
    let (from, to, change) = (first.1, second.1, round::<1>(100.0 * change));
    let found = format!("heart rate went from {from:.0} to {to:.0} while output changed by {change:+.1} %");
    (verdict, format!("Decoupling was {:.1} %: {found}. {advice}.{uneven}", round::<1>(pct)))
}

fn against_usual(pct: f64) -> String {
    match pct {
        _ if pct > SAME_PCT => format!(" Efficiency was {pct:.0} % better than usual."),
        _ if pct < -SAME_PCT => format!(" Efficiency was {:.0} % under the usual.", -pct),
        _ => " Efficiency was as usual.".into(),
    }
}

fn reserve(subject: &Subject, training: &Training, power: &Channel) -> Finding<Depth, Reserve> {
    let fit = training.entry(subject.id).and_then(|ride| training.critical_power(ride.date));
    let is_near_ftp = |power: Watts| subject.settings.ftp.is_none_or(|ftp| power >= ftp.value * LEAST_SHARE_OF_FTP);
    let fit = fit.filter(|fit| BELIEVABLE_RESERVE_J.contains(&fit.reserve_j) && is_near_ftp(fit.power)).ok_or(
        "critical power needs all-out efforts of about 3 and 12 minutes in the 90 days up to the ride, and the bests \
         of those days do not look all out",
    )?;
    let critical = Critical { rate: fit.power.0, reserve: fit.reserve_j };
    let Balance { lowest, lowest_at, seconds_above, spent } = critical.balance(power, &subject.series.at_s);
    let pct = round::<0>(100.0 * lowest / fit.reserve_j);
    let (depth, meaning) = match pct {
        50.0.. => (Depth::Shallow, "There was plenty left for harder or longer efforts"),
        15.0.. => (Depth::Deep, "That is hard work with something left"),
        -15.0.. => (Depth::Emptied, "That is about the limit, so make the next day easy"),
        _ => (Depth::Overdrawn, "Nobody can do that, so critical power or W′ is really higher: test them all out"),
    };
    let figures = Reserve {
        critical_power_watts: fit.power.0.round(),
        w_prime_joules: fit.reserve_j.round(),
        lowest_balance_joules: round::<0>(lowest),
        lowest_balance_pct: pct,
        lowest_at_sec: lowest_at,
        above_critical_sec: seconds_above,
        above_critical_joules: spent.round(),
    };
    let reason = format!(
        "At its lowest, the reserve above {:.0} W stood at {pct} % of {:.1} kJ. {meaning}.",
        fit.power.0,
        fit.reserve_j / 1000.0
    );
    Ok(Judged::new(depth, reason, figures))
}
