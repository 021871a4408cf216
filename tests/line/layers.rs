//! No crate's top-level modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Imports = BTreeMap<String, BTreeSet<String>>;

#[test]
fn no_crate_has_a_circle_of_imports() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files = ["proto", "agent", "relay", "demo"].into_iter().flat_map(|folder| sources(&root.join(folder)));
    let libraries = Vec::from_iter(files.filter(|file| file.ends_with("src/lib.rs")));
    assert!(libraries.len() >= 15, "{libraries:?}");
    for library in libraries {
        let imports = imports(library.parent().unwrap());
        assert_eq!(circle(&imports), None, "in {}", library.display());
    }
}

#[test]
fn a_circle_is_found_through_groups_and_paths() {
    let code = [("a", "use crate::{X, b::{Y, d}};"), ("b", "crate::c::f(); // crate::d"), ("c", "use crate::a;")];
    let imports = Imports::from_iter(code.map(|(module, code)| (module.into(), named_by(code))));
    assert_eq!(imports["a"], BTreeSet::from(["X".into(), "b".into()]));
    assert_eq!(circle(&imports), Some(vec!["a", "b", "c", "a"]));
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let entries = entries.filter(|path| path.file_stem().is_some_and(|name| name != "tests" && name != "testing"));
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).collect()
}

fn imports(src: &Path) -> Imports {
    let library = fs::read_to_string(src.join("lib.rs")).unwrap();
    let exports = library.split("\npub use ").skip(1).map(|rest| words(rest.split(';').next().unwrap()));
    let exports = Vec::from_iter(exports.map(|words| Vec::from_iter(words.filter(|word| *word != "self"))));
    let home = |name: String| exports.iter().find(|words| words[1..].contains(&&*name)).map_or(name, |it| it[0].into());
    let mut imports = Imports::new();
    for file in sources(src) {
        let module = words(file.strip_prefix(src).unwrap().to_str().unwrap()).next().unwrap().to_owned();
        let code = fs::read_to_string(&file).unwrap();
        let named = named_by(code.split("#[cfg(test)]\nmod tests {").next().unwrap());
        imports.entry(module.clone()).or_default().extend(named.into_iter().map(home).filter(|it| *it != module));
    }
    imports
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first segment of each path from the crate's root.
fn named_by(code: &str) -> BTreeSet<String> {
    let code = Vec::from_iter(code.lines().filter_map(|line| line.split("//").next())).join(" ");
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        let (mut depth, mut starts) = (0, vec![0]);
        for (at, c) in path.char_indices().filter(|_| path.starts_with('{')) {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (c, depth) {
                (_, 0) => break,
                (',', 1) if !path[at + 1..].trim_start().starts_with('}') => starts.push(at),
                _ => {}
            }
        }
        names.extend(starts.into_iter().filter_map(|at| Some(words(&path[at..]).next()?.to_owned())));
    }
    names
}

/// One circle, from a module back to itself.
fn circle(imports: &Imports) -> Option<Vec<&str>> {
    let mut left = BTreeSet::from_iter(imports.keys().map(String::as_str));
    let next = |module: &str, left: &BTreeSet<&str>| imports[module].iter().find(|it| left.contains(it.as_str()));
    while let Some(lowest) = left.iter().copied().find(|module| next(module, &left).is_none()) {
        left.remove(lowest);
    }
    let mut path = vec![*left.first()?];
    loop {
        let module = next(path.last()?, &left)?.as_str();
        let seen = path.iter().position(|earlier| *earlier == module);
        path.push(module);
        if let Some(start) = seen {
            return Some(path.split_off(start));
        }
    }
}
