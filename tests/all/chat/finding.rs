//! Searching all chats, following a link to a file, and the state of tool servers.

use std::fs;

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::runtime::chats::FileLink;
use egui::{Key, Modifiers};
use serde_json::json;

use super::ChatWindow;
use crate::lab::Stage;

#[test]
fn a_search_finds_text_in_archived_chats_and_other_providers_and_opens_at_it() {
    let stage = Stage::new(|request| format!("About {}.", request.last_user()));
    let address = stage.model.address;
    stage.configure(&format!("model_providers.local = {{ name = 'local', base_url = 'http://{address}/v1' }}"));
    let mut other = stage.other_client();
    let archived = other.chat("Old work", &stage.project);
    other.turn(&archived, "the Größe of carts");
    other.call("thread/archive", json!({"threadId": archived}));
    let local = other.call("thread/start", json!({"modelProvider": "local"}))["thread"]["id"].as_str().unwrap().into();
    other.turn(&local, "a private matter");
    drop(other);

    let mut tab = ChatWindow::open(&stage);
    let hits = tab.window.handle.search_chats(BackendId::Codex, "PRIVATE".into()).wait().unwrap();
    assert_eq!(hits.iter().map(|hit| &hit.chat.id).collect::<Vec<_>>(), [&local]);

    tab.window.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::F);
    tab.window.fill("Words to find in all chats", "größe");
    tab.window.click("Old work");
    tab.window.wait_for("About the Größe of carts.");
    tab.window.wait_for("1 of 2");
}

#[test]
fn a_link_opens_its_file_at_the_line_and_no_network_path() {
    let stage = Stage::new(|_| "See [the total](my%20cart.py:240), `gone.py:3` and [a share](//server/share/a.txt).");
    let mut tab = ChatWindow::open(&stage);
    let lines: String = (1..=400).map(|number| format!("step_{number}()\n")).collect();
    fs::write(stage.project.join("workspace/my cart.py"), lines).unwrap();
    tab.say("Where?");
    tab.ended(1);
    tab.window.click("the total");
    tab.window.wait_for("step_240()");
    assert!(tab.window.shows("my cart.py, line 240") && !tab.window.shows("step_1()"));
    for (link, refusal) in [("gone.py:3", "There is no file gone.py"), ("a share", "is a network path")] {
        tab.window.click("Close");
        tab.window.click(link);
        tab.window.wait_for(refusal);
    }
}

#[test]
fn links_name_a_file_and_a_line_in_several_ways() {
    for (target, path, line) in [
        ("src/a.rs", "src/a.rs", None),
        ("/a b/c.rs:12:5", "/a b/c.rs", Some(12)),
        ("a.rs:12-14", "a.rs", Some(12)),
        ("a.rs#L7-L9", "a.rs", Some(7)),
        ("file:///C:/Mein%20Projekt%20%C3%A4/a.rs:3", "C:/Mein Projekt ä/a.rs", Some(3)),
        (r"C:\shop\100%.rs:3", r"C:\shop\100%.rs", Some(3)),
    ] {
        assert_eq!(FileLink::parse(target), Some(FileLink { path: path.into(), line }));
    }
    for target in ["https://example.org/a.rs:3", "ms-msdt:x", "mailto:a@example.org", "#heading", ""] {
        assert_eq!(FileLink::parse(target), None, "{target}");
    }
}

#[test]
fn the_header_says_how_each_tool_server_stands() {
    let stage = Stage::quiet();
    let server = json!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/backend/asking_tool.js"));
    stage.configure(&format!(
        "mcp_servers.shop = {{ command = {}, args = [{server}] }}
        mcp_servers.almanac.command = 'no-such-program'
        mcp_servers.spare = {{ command = 'no-such-program', enabled = false }}",
        json!(which::which("node").unwrap())
    ));
    let mut tab = ChatWindow::open(&stage);
    tab.window.click("Tool servers");
    for text in ["2 tools", "ask, order", "almanac", "No such file", "spare", "Off"] {
        tab.window.wait_for(text);
    }
}
