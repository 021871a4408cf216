//! The library of lifts and prehab moves, and one key for a lift however it is spelled.

mod anatomy;
mod spelling;

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::words;

pub use self::anatomy::{Muscle, Site};
use crate::Equipment;

/// Equal for every name of one lift. It follows the library, so it is never stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LiftKey(String);

/// A name that the library does not know has a key of its own.
pub fn key(name: &str) -> LiftKey {
    let spelled = spelling::plain(name);
    LiftKey(LIBRARY.by_name.get(&spelled).map_or(spelled, |index| LIBRARY.keys[*index].0.clone()))
}

pub fn find(name: &str) -> Option<&'static Exercise> {
    LIBRARY.by_name.get(&spelling::plain(name)).map(|index| &LIBRARY.exercises[*index])
}

pub fn library() -> &'static [Exercise] {
    &LIBRARY.exercises
}

/// Among the athlete's `own` and the library. The exercise that the text names comes first, then those that help the
/// site, then those with the text in their name.
pub fn search<'a>(query: &Query, own: impl IntoIterator<Item = &'a Exercise>) -> Vec<&'a Exercise> {
    let text = query.text.unwrap_or_default();
    let (words, named) = (spelling::words(text), key(text));
    let sites = query.site.map_or_else(|| Site::named_in(text), |site| [site].into());
    let has_all = |own: Vec<String>| words.iter().all(|word| own.iter().any(|own| own.starts_with(word)));
    let is_about_site = |it: &Exercise| query.site.is_none() && !it.helps.is_disjoint(&sites);
    let all = own.into_iter().chain(library()).filter(|it| query.admits(it));
    let mut found: Vec<_> = all.filter(|it| it.key() == named || has_all(it.words()) || is_about_site(it)).collect();
    found.sort_by_cached_key(|it| {
        (it.key() != named, it.helps.is_disjoint(&sites), !has_all(spelling::words(&it.name)))
    });
    found
}

/// What is given must all hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Query<'a> {
    /// Words of a name, pattern, muscle or piece of equipment, or a site to help.
    pub text: Option<&'a str>,
    pub pattern: Option<Pattern>,
    pub muscle: Option<Muscle>,
    /// What is at hand. Empty for body weight.
    pub equipment: Option<&'a BTreeSet<Equipment>>,
    /// Loaded or helped.
    pub site: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exercise {
    pub name: String,
    #[serde(default)]
    pub other_names: Vec<String>,
    pub pattern: Pattern,
    /// The first is the one that it is for.
    pub muscles: Vec<Muscle>,
    /// All are needed, but of dumbbells and kettlebell either will do.
    #[serde(default)]
    pub equipment: BTreeSet<Equipment>,
    pub level: Level,
    /// A usual set has either reps or holdSec.
    pub reps: Option<u32>,
    pub hold_sec: Option<u32>,
    #[serde(default)]
    pub each_side: bool,
    #[serde(default)]
    pub has_impact: bool,
    pub loads: BTreeSet<Site>,
    #[serde(default)]
    pub helps: BTreeSet<Site>,
    pub cues: Vec<String>,
}

words! {
    /// In the order in which a session takes them.
    pub enum Pattern {
        Jump = "jump",
        Squat = "squat",
        Hinge = "hinge",
        Lunge = "lunge",
        Bridge = "bridge",
        Push = "push",
        PullDown = "pull_down",
        Row = "row",
        OverheadPress = "overhead_press",
        LegCurl = "leg_curl",
        KneeExtension = "knee_extension",
        Calf = "calf",
        Hip = "hip",
        Foot = "foot",
        Shoulder = "shoulder",
        Arm = "arm",
        Carry = "carry",
        Core = "core",
        SideCore = "side_core",
        Mobility = "mobility",
    }
}

words! {
    pub enum Level {
        Beginner = "beginner",
        Intermediate = "intermediate",
        Advanced = "advanced",
    }
}

impl Exercise {
    pub fn key(&self) -> LiftKey {
        key(&self.name)
    }

    pub fn can_be_done_with(&self, at_hand: &BTreeSet<Equipment>) -> bool {
        let hand_weights = [Equipment::Dumbbells, Equipment::Kettlebell];
        let has_either = hand_weights.iter().all(|it| self.equipment.contains(it))
            && hand_weights.iter().any(|it| at_hand.contains(it));
        self.equipment.difference(at_hand).all(|lacking| has_either && hand_weights.contains(lacking))
    }

    fn words(&self) -> Vec<String> {
        let names = [&self.name].into_iter().chain(&self.other_names).map(String::as_str);
        let muscles = self.muscles.iter().map(|muscle| muscle.as_str());
        let kit = self.equipment.iter().map(|it| it.as_str()).chain(self.equipment.is_empty().then_some("body weight"));
        let kinds = [self.pattern.as_str(), self.level.as_str()];
        names.chain(muscles).chain(kit).chain(kinds).flat_map(spelling::words).collect()
    }
}

impl Query<'_> {
    fn admits(&self, exercise: &Exercise) -> bool {
        self.pattern.is_none_or(|pattern| pattern == exercise.pattern)
            && self.muscle.is_none_or(|muscle| exercise.muscles.contains(&muscle))
            && self.equipment.is_none_or(|at_hand| exercise.can_be_done_with(at_hand))
            && self.site.is_none_or(|site| exercise.loads.contains(&site) || exercise.helps.contains(&site))
    }
}

struct Library {
    exercises: Vec<Exercise>,
    keys: Vec<LiftKey>,
    /// Every name, plainly spelled, with its index in both lists.
    by_name: HashMap<String, usize>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        exercise: Vec<Exercise>,
    }
    let file: File = toml::from_str(include_str!("exercises/library.toml")).expect("the bundled library is valid");
    let mut by_name = HashMap::new();
    for (index, exercise) in file.exercise.iter().enumerate() {
        by_name
            .extend([&exercise.name].into_iter().chain(&exercise.other_names).map(|it| (spelling::plain(it), index)));
    }
    let keys = file.exercise.iter().map(|exercise| LiftKey(spelling::plain(&exercise.name))).collect();
    Library { exercises: file.exercise, keys, by_name }
});

#[cfg(test)]
mod tests;
