//! What commands can reach, by the project's choice and by a run's options.

use std::io::{Read, Write};
use std::net::TcpListener;

use codex_orchestrator::model::access::{Access, Network};
use serde_json::json;

use super::{last_output, probe, set_access, stage};
use crate::lab::flow;
use crate::lab::lived_in::put;

/// Starts a server on an address of the loopback, and gives the command that prints its page.
fn serve(host: &str, page: &'static str) -> String {
    let listener = TcpListener::bind((host, 0)).unwrap();
    let command = format!("curl -sf -m 20 http://{}/\n", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            if stream.read(&mut [0; 4096]).is_ok() {
                write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{page}", page.len()).ok();
            }
        }
    });
    command
}

#[test]
fn a_command_has_a_loopback_of_its_own() {
    let mut stage = stage();
    stage.live_in();
    let own = "require('child_process').execSync('true');
        const server = require('http').createServer((_, reply) => reply.end('own')).listen(0, '127.0.0.1', async () => {
            console.log(await (await fetch(`http://127.0.0.1:${server.address().port}`)).text());
            process.exit();
        });";
    put(stage.dir.join("own.js"), own);
    let script = format!("node --no-warnings ~/own.js\n{}", serve("127.0.0.1", "outside"));
    assert_eq!(probe(&stage, &script, &[]), ["own"; 2]);
    assert!(stage.turns()[0].everything().contains("a server and its test in one command"));
}

#[test]
fn each_choice_of_network_opens_its_hosts_and_no_others() {
    let stage = stage();
    let listed = serve("127.0.0.2", "[listed]");
    let unlisted = serve("127.0.0.3", "[unlisted]");
    set_access(&stage, Access { hosts: Some(vec!["127.0.0.2".into()]), ..Access::default() });
    for (script, options, is_open) in [
        (&unlisted, &["--allow-network"][..], true),
        (&listed, &["--allow-packages"], true),
        (&unlisted, &["--allow-packages"], false),
        (&listed, &[], false),
    ] {
        let outputs = probe(&stage, script, options);
        assert_eq!(outputs.each_ref().map(|output| output.contains("listed]")), [is_open; 2], "{outputs:?}");
    }
}

#[test]
fn what_a_run_was_allowed_holds_when_it_is_resumed() {
    let stage = stage();
    put(stage.dir.join("probe.sh"), &serve("127.0.0.2", "open"));
    let file = stage.file(&flow("start A ask B stop").node("ask", json!({"question": "Go on?"})));
    stage.start_here(&["run", &file, "--allow-network", "--input", "Go."]).finish().exits(3);
    stage.start_here(&["run", &file, "--allow-git"]).finish().exits(2);
    stage.resume(&["--answer", "Yes."]).exits(0);
    assert_eq!(stage.order(), "A B");
    assert_eq!(last_output(&stage), "open");
}

#[test]
fn the_switch_of_version_0_1_is_read_and_lists_are_checked() {
    let read = |network| serde_json::from_value::<Access>(json!({"network": network})).unwrap().network;
    assert_eq!(
        [json!(false), json!("packages"), json!(true)].map(read),
        [Network::None, Network::Packages, Network::All]
    );

    let mut access = Access::default();
    for wrong in ["*", "https://pypi.org", "pypi.org:443", "a..b", "*.*"] {
        assert_eq!(access.set_hosts(wrong).unwrap_err().key, "sandbox-not-a-host", "{wrong}");
    }
    assert!(access.set_variables("NPM_TOKEN=x").is_err());
    access.set_hosts(&Access::default().package_hosts().join("\n")).unwrap();
    assert_eq!(access, Access::default());
    access.set_hosts("PyPI.org,\n*.example.org").unwrap();
    assert_eq!(access.package_hosts(), ["pypi.org", "*.example.org"]);
}
