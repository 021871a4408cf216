//! The two promises, held against each folder of `tests/releases`: what a release stored still opens, and what was
//! written against it still works.

mod schemas;
mod wire;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Client, Running, eventually, run, when};

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("releases")).unwrap();
    let folders = Vec::from_iter(entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()));
    assert!(!folders.is_empty());
    folders
}

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn copy(folder: &Path, into: &Path) -> PathBuf {
    assert!(Command::new("cp").arg("-R").args([folder, into]).status().unwrap().success());
    into.join(folder.file_name().unwrap())
}

fn serve(folder: &Path, token: &Value) -> (Running, Client) {
    fs::write(folder.join("environment"), "SPOTTER_INTERVALS_URL=off").unwrap();
    let relay = Running::start("spotter-relay", folder, &["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"]);
    let address = relay.next_line().replace("http://", "");
    (relay, Client { address, token: token.as_str().unwrap().into(), fingerprint: None })
}

/// The places where `now` has lost or changed something of `then`. It may have more keys.
fn losses(then: &Value, now: Option<&Value>, at: &str) -> Vec<String> {
    match (then, now) {
        (Value::Object(then), Some(now @ Value::Object(_))) => {
            then.iter().flat_map(|(key, then)| losses(then, now.get(key), &format!("{at}.{key}"))).collect()
        }
        (Value::Array(then), Some(Value::Array(now))) if then.len() == now.len() => {
            then.iter().zip(now).flat_map(|(then, now)| losses(then, Some(now), at)).collect()
        }
        _ if Some(then) == now => vec![],
        _ => vec![format!("{at}: {then} is now {now:?}")],
    }
}

fn answers_as_before(client: &Client, release: &Value) {
    for call in release["calls"].as_array().unwrap() {
        let tool = call["tool"].as_str().unwrap();
        eventually(|| {
            let answer = client.call(tool, call["arguments"].clone()).unwrap();
            when(losses(&call["answer"], Some(&answer), tool), Vec::is_empty)
        });
    }
}

/// By kind and key, without the figures that a later version works out anew.
fn records(export: &Path) -> Value {
    let (mut zip, mut records) = (zip::ZipArchive::new(fs::File::open(export).unwrap()).unwrap(), json!({}));
    for index in 0..zip.len() {
        let entry = zip.by_index(index).unwrap();
        let name = entry.name().unwrap().to_string();
        if name.ends_with(".jsonl") && !name.starts_with("details/activity") {
            for line in std::io::read_to_string(entry).unwrap().lines() {
                let mut line: Value = serde_json::from_str(line).unwrap();
                line["document"].as_object_mut().map(|fields| fields.remove("digest"));
                records[format!("{} {}", line["kind"], line["key"])] = line["document"].take();
            }
        }
    }
    records
}

fn keeps_every_record(data: &Path, release: &Path) {
    let export = data.join("now.zip");
    run("spotter-relay", data, &["export", "--athlete", "ada", export.to_str().unwrap()]).unwrap();
    let then = records(&release.join("export.zip"));
    assert!(then.as_object().unwrap().len() > 20);
    assert_eq!(losses(&then, Some(&records(&export)), ""), [""; 0]);
}

#[test]
fn a_released_relays_folder_and_backup_keep_every_record_and_give_the_answers_that_they_gave() {
    for folder in releases() {
        let (scratch, release) = (tempfile::tempdir().unwrap(), read_json(&folder.join("release.json")));
        let restored = scratch.path().join("restored");
        run("spotter-relay", &restored, &["restore", folder.join("backup.zip").to_str().unwrap()]).unwrap();
        for data in [copy(&folder.join("relay"), scratch.path()), restored] {
            answers_as_before(&serve(&data, &release["token"]).1, &release);
            keeps_every_record(&data, &folder);
        }
    }
}

#[test]
fn a_released_account_export_is_imported_whole() {
    for folder in releases() {
        let (scratch, release) = (tempfile::tempdir().unwrap(), read_json(&folder.join("release.json")));
        let admin = |arguments: &[&str]| run("spotter-relay", scratch.path(), arguments).unwrap();
        admin(&["athlete", "add", "ada", "--time-zone", "Europe/Berlin"]);
        admin(&["import", "--athlete", "ada", folder.join("export.zip").to_str().unwrap()]);
        let token = admin(&["token", "create", "--athlete", "ada", "--name", "new", "--scopes", "read,streams"]);
        let calls = release["calls"].as_array().unwrap().iter().filter(|call| call["exported"] == true);
        answers_as_before(&serve(scratch.path(), &json!(token)).1, &json!({"calls": Vec::from_iter(calls)}));
        keeps_every_record(scratch.path(), &folder);
    }
}

#[test]
fn a_released_agent_keeps_its_enrolment_and_settings_and_delivers_what_it_held() {
    for folder in releases() {
        let (scratch, release) = (tempfile::tempdir().unwrap(), read_json(&folder.join("release.json")));
        let [relay, agent] = ["relay", "agent"].map(|name| copy(&folder.join(name), scratch.path()));
        let (_relay, client) = serve(&relay, &release["token"]);
        let mut enrolment = read_json(&agent.join("enrolment.json"));
        enrolment["url"] = format!("https://{}", client.address).into();
        fs::write(agent.join("enrolment.json"), enrolment.to_string()).unwrap();
        let _agent = Running::start("spotter-agent", &agent, &["run", "--simulate", "--time-scale", "10"]);

        for (id, then) in release["undelivered"].as_object().unwrap() {
            let activity = eventually(|| client.call("get_activity", json!({"activityId": id})));
            assert_eq!(losses(then, Some(&activity), id), [""; 0]);
        }
        client.wait_for(|status| status["state"] == "idle");
        let refusal = client.call("start_workout", json!({"workout_id": "too-fast"})).unwrap_err();
        assert!(refusal.contains("limit of 12"), "{refusal}");
    }
}

#[test]
fn every_released_command_and_flag_is_still_taken() {
    let scratch = tempfile::tempdir().unwrap();
    for folder in releases() {
        for (command, flags) in read_json(&folder.join("commands.json")).as_object().unwrap() {
            let words = Vec::from_iter(command.split(' ').chain(["--help"]));
            let help = run(words[0], scratch.path(), &words[1..]).unwrap();
            let known = Vec::from_iter(help.split([' ', ',', '\n', ']']));
            for flag in flags.as_array().unwrap() {
                assert!(known.contains(&flag.as_str().unwrap()), "{command} has lost {flag}");
            }
        }
    }
}

#[test]
fn every_released_tool_takes_what_it_took_and_gives_what_it_gave() {
    for folder in releases() {
        let (scratch, release) = (tempfile::tempdir().unwrap(), read_json(&folder.join("release.json")));
        let tools = serve(&copy(&folder.join("relay"), scratch.path()), &release["token"]).1.tools();
        for (name, then) in read_json(&folder.join("tools.json")).as_object().unwrap() {
            let now = tools.iter().find(|tool| tool["name"] == *name).unwrap_or_else(|| panic!("{name} is gone"));
            assert_eq!(schemas::breaks(then, now), [""; 0], "in {name}");
        }
    }
}

#[test]
fn every_released_call_and_field_of_the_link_keeps_its_number_and_type() {
    let now = wire::parts(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../proto/link/proto"));
    for folder in releases() {
        let then = wire::parts(&folder.join("proto"));
        assert!(then.len() > 100);
        assert_eq!(Vec::from_iter(then.difference(&now)), [""; 0]);
    }
}

#[test]
fn an_answer_may_gain_a_key_but_lose_or_change_nothing() {
    let count = |now| losses(&json!({"a": [{"b": 1, "c": null}]}), Some(&now), "").len();
    assert_eq!(count(json!({"a": [{"b": 1, "c": null, "d": 2}]})), 0);
    let broken = [json!({"a": [{"b": 2, "c": null}]}), json!({"a": [{"b": 1}]}), json!({"a": []}), json!({})];
    assert_eq!(broken.map(count), [1; 4]);
}
