//! Finding Codex, saying what is wrong with it, starting it again, and leaving nothing behind.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use codex_orchestrator::backend::codex::Config;
use codex_orchestrator::backend::{Backend, Event, Trouble};
use codex_orchestrator::base::Lang;
use codex_orchestrator::i18n::text_in;
use codex_orchestrator::model::chat::Link;
use codex_orchestrator::runtime::{Options, Service};

use super::{Rig, config};
use crate::lab::processes::write_script;
use crate::lab::{Stage, codex, wait_for};

fn script(path: &Path, text: &str) -> PathBuf {
    write_script(path, text);
    path.into()
}

pub fn last_link(rig: &Rig) -> Link {
    let link = |event| if let Event::Link(link) = event { Some(link) } else { None };
    rig.events().into_iter().rev().find_map(link).unwrap()
}

#[test]
fn a_codex_that_is_missing_old_or_something_else_is_named() {
    let stage = Stage::quiet();
    let old = script(&stage.dir.join("old"), "#!/bin/sh\necho codex-cli 0.99.3");
    let other = script(&stage.dir.join("other"), "#!/bin/sh\necho Python 3.11.2");
    for (program, says) in [(stage.dir.join("absent"), "no program at"), (old, "0.99.3"), (other, "does not answer")] {
        let rig = Rig::with(&stage, Config { program: Some(program.clone()), ..config(&stage) });
        let error = rig.error(rig.it.ready());
        let words = text_in(Lang::En, &error.msg);
        assert!(words.contains(says) && words.contains(program.to_str().unwrap()), "{words}");
        assert_eq!(error.kind, Trouble::Refused);
        let link = if says == "0.99.3" { Link::TooOld(error.msg) } else { Link::Missing(error.msg) };
        assert_eq!(last_link(&rig), link);
    }
}

#[test]
fn the_native_program_is_found_behind_each_of_npm_s_shims_without_node() {
    let mut stage = Stage::quiet();
    let npm = stage.dir.join("Program Files/npm");
    let shims = [
        ("codex.cmd", r#"endLocal & "%_prog%"  "%dp0%\node_modules\@openai\codex\bin\codex.js" %*"#),
        ("codex.ps1", r#"& "node$exe"  "$basedir/node_modules/@openai/codex/bin/codex.js" $args"#),
        ("codex", r#"exec node  "$basedir/node_modules/@openai/codex/bin/codex.js" "$@""#),
    ];
    let [cmd, ps1, _] = shims.map(|(name, text)| script(&npm.join(name), text));
    symlink(codex::packages(&codex::version()), npm.join("node_modules")).unwrap();
    // An old one comes first on PATH.
    script(&stage.dir.join("old/codex"), "#!/bin/sh\necho codex-cli 0.99.3");
    stage.set("PATH", std::env::join_paths([stage.dir.join("old"), npm.clone()]).unwrap());
    let quoted = PathBuf::from(format!(" \"{}\" ", cmd.display()));
    for program in
        [None, Some(quoted), Some(ps1), Some(npm), Some(codex::packages(&codex::version()).join(".bin/codex"))]
    {
        let rig = Rig::with(&stage, Config { program, ..config(&stage) });
        assert_eq!(rig.ok(rig.it.ready()).version, codex::version());
    }
}

#[test]
fn codex_is_found_in_the_desktop_app_and_on_the_path_of_an_interactive_login_shell() {
    for folder in [
        "Applications/ChatGPT.app/Contents/Resources/codex-cli/bin",
        "Applications/ChatGPT.app/Contents/Resources",
        ".nvm/versions/node/v22/bin",
    ] {
        let mut stage = Stage::quiet();
        stage.set("PATH", stage.dir.clone());
        stage.set("SHELL", "/bin/bash");
        let profile = "printf Welcome; case $- in *i*) PATH=~/.nvm/versions/node/v22/bin;; *) PATH=~;; esac";
        script(&stage.dir.join(".bash_profile"), profile);
        fs::create_dir_all(stage.dir.join(folder)).unwrap();
        symlink(codex::program(), stage.dir.join(folder).join("codex")).unwrap();
        let rig = Rig::with(&stage, Config { program: None, ..config(&stage) });
        assert_eq!(rig.ok(rig.it.ready()).version, codex::version(), "{folder}");
    }
}

#[test]
fn a_codex_that_is_signed_out_or_cannot_start_says_why_and_is_ready_once_that_is_mended() {
    let stage = Stage::quiet();
    stage.configure("model_providers.scripted.requires_openai_auth = true");
    let rig = Rig::on(&stage);
    assert_eq!(rig.error(rig.it.ready()).msg.key, "codex-signed-out");
    assert!(matches!(last_link(&rig), Link::Up(info) if !info.signed_in));
    stage.configure("");
    assert!(rig.ok(rig.it.ready()).signed_in);

    let dying = "#!/bin/sh\n[ $1 = --version ] && echo codex-cli 9.0.0 && exit\necho 'Error: disk on fire' >&2; exit 7";
    let program = script(&stage.dir.join("dying"), dying);
    let words = text_in(Lang::En, &rig.error(rig.it.reconnect(Some(program.clone()))).msg);
    assert!(words.contains("disk on fire") && words.contains('7'), "{words}");
    assert!(matches!(last_link(&rig), Link::Restarting(_)));
    symlink(codex::program(), stage.dir.join("mended")).unwrap();
    fs::rename(stage.dir.join("mended"), program).unwrap();
    wait_for("a start that nobody asked for", || matches!(last_link(&rig), Link::Up(_)));
}

#[test]
fn a_crashed_codex_comes_back_by_itself_and_one_that_is_shut_down_stays_away() {
    let stage = Stage::quiet();
    let rig = Rig::on(&stage);
    rig.ok(rig.it.release(&"unknown".into()));
    assert!(rig.events().is_empty());
    assert!(rig.ok(rig.it.models()).iter().any(|model| model.is_default && !model.efforts.is_empty()));
    rig.kill_codex(&stage);
    rig.next(|event| matches!(event, Event::Link(Link::Restarting(_))).then_some(()));
    rig.next(|event| matches!(event, Event::Link(Link::Up(_))).then_some(()));
    assert_eq!(stage.our_codex().len(), 1);
    rig.ok(rig.it.shut_down());
    assert_eq!(rig.error(rig.it.chats()).kind, Trouble::Refused);
    assert!(stage.our_codex().is_empty());
}

#[test]
fn a_window_follows_the_setting_that_names_codex() {
    let mut stage = Stage::quiet();
    stage.set("PATH", stage.dir.clone());
    stage.set("SHELL", stage.dir.join("no-shell"));
    let options = Options { codex_program: None, window: Some(std::sync::Arc::new(|| {})), ..stage.options() };
    let service = Service::start(options).unwrap();
    let handle = &service.handle;
    wait_for("the search to fail", || matches!(handle.view().link, Link::Missing(_)));
    handle.update_settings(|settings| settings.codex_program = Some(codex::program())).wait().unwrap();
    wait_for("Codex and its models", || matches!(handle.view().link, Link::Up(_)) && !handle.view().models.is_empty());
    drop(service);
    assert!(stage.our_codex().is_empty());
}
