//! Which phase each week is in, and which weeks are for recovery.

use crate::plan::{Phase, Week};

/// Three weeks of loading and one of recovery.
const BLOCK_WEEKS: usize = 4;

/// A template's phases, fitted to `count` weeks. Spare time goes to the base.
pub fn towards_race(count: usize, [base, build, peak, taper]: [usize; 4], is_early_in_week: bool) -> Vec<Phase> {
    // A race early in its week leaves that week with no days to taper in.
    let taper = (taper.min((count / 5).max(1)) + usize::from(is_early_in_week)).min(count);
    let (left, usual) = (count - taper, base + build + peak);
    let share = |weeks: usize| (left * weeks + usual / 2) / usual;
    let peak = share(peak).min(peak);
    let build = share(build).min(2 * build).min(left - peak);
    spell_out(&[(Phase::Base, left - build - peak), (Phase::Build, build), (Phase::Peak, peak), (Phase::Taper, taper)])
}

pub fn without_race(count: usize) -> Vec<Phase> {
    spell_out(&[(Phase::Base, count - count / 2), (Phase::Build, count / 2)])
}

pub fn spell_out(phases: &[(Phase, usize)]) -> Vec<Phase> {
    phases.iter().flat_map(|(phase, weeks)| std::iter::repeat_n(*phase, *weeks)).collect()
}

/// Each stretch before a taper is cut into blocks of three or four weeks. The taper is the last block's recovery.
pub fn with_recovery(phases: &[Phase]) -> Vec<Week> {
    let mut weeks: Vec<Week> = phases.iter().copied().map(Week::new).collect();
    for stretch in weeks.split_mut(|week| week.phase == Phase::Taper) {
        let span = stretch.len() + 1;
        let blocks = span.div_ceil(BLOCK_WEEKS);
        (1..blocks).for_each(|block| stretch[(block * span).div_ceil(blocks) - 1].is_recovery = true);
    }
    weeks
}

/// The phase under way becomes `to`, as does any later week that would be a step back from it.
pub fn changed(left: &[Week], to: Phase) -> Vec<Phase> {
    let under_way = left.chunk_by(|one, next| one.phase == next.phase).next().map_or(0, <[Week]>::len);
    left.iter().enumerate().map(|(index, week)| if index < under_way { to } else { week.phase.max(to) }).collect()
}
