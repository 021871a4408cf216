//! The package's settings file, which systemd reads for the service and a command reads for itself.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

const PACKAGED_FOLDER: &str = "/var/lib/spotter-relay";
const FILE: &str = "/etc/spotter/relay.env";
const LARGEST: u64 = 256 * 1024;

/// The variables that go with a data folder, or a line for each mistake.
pub fn of(folder: &Path) -> Result<BTreeMap<String, String>, Vec<String>> {
    let mut text = String::new();
    if folder == Path::new(PACKAGED_FOLDER) {
        match std::fs::File::open(FILE).and_then(|file| file.take(LARGEST).read_to_string(&mut text)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(vec![format!("{FILE}: {error}")]),
            _ => {}
        }
    }
    parse(&text)
}

/// It takes only what systemd is sure to read the same way. No line is quoted back, as it may hold a secret.
fn parse(text: &str) -> Result<BTreeMap<String, String>, Vec<String>> {
    let (mut variables, mut problems) = (BTreeMap::new(), vec![]);
    let lines = text.lines().map(str::trim).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.is_empty() && !line.starts_with(['#', ';'])) {
        match assignment(line) {
            Some((name, value)) => drop(variables.insert(name.into(), value.into())),
            None => problems.push(format!("{FILE}, line {number}: write NAME=value, with no backslash or inner quote")),
        }
    }
    if problems.is_empty() { Ok(variables) } else { Err(problems) }
}

fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
    let value = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value);
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_name && !value.contains(['\\', '"', '\''])).then_some((name, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_systemd_reads_it_or_refused_by_line() {
        let read = parse("# PORT=1\r\n\r\n PORT = 2 \r\nPORT=3\nA=\"x y\"\nB='$z=#'\nC=\n").unwrap();
        assert_eq!(Vec::from_iter(read.values()), ["x y", "$z=#", "", "3"]);
        let problems = parse("export A=hush\nB=\"hush\n\u{feff}C=hush\nD=hu\\sh\nhush").unwrap_err();
        assert!(problems.len() == 5 && problems[4].contains("line 5") && !problems.concat().contains("hush"));
    }

    #[test]
    fn every_example_in_the_packaged_file_is_a_good_setting() {
        let packaged = include_str!("../../../systemd/relay.env");
        assert_eq!(parse(packaged), Ok(BTreeMap::new()));
        let examples = packaged.lines().filter_map(|line| line.strip_prefix('#')).filter(|line| !line.starts_with(' '));
        let examples = parse(&examples.collect::<Vec<_>>().join("\n")).unwrap();
        assert!(examples.len() > 3);
        crate::Settings::read(&|name| examples.get(name).map(Into::into)).unwrap();
    }
}
