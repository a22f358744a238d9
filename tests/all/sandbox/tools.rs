//! The commands' variables: secrets and caches.

use codex_orchestrator::model::access::Access;

use super::{each_succeeds, probe, set_access, stage};
use crate::lab::lived_in::{SECRET, put};

#[test]
fn secrets_reach_commands_only_if_the_project_lists_them() {
    let mut stage = stage();
    stage.live_in();
    stage.set("DEPLOY_KEY", SECRET);
    stage.set("db_password", SECRET);
    let script = format!("env | grep -E '{SECRET}|_COLOUR' | cut -d= -f1 | sort | xargs");
    assert_eq!(probe(&stage, &script, &[]), ["PROFILE_COLOUR SHOP_COLOUR"; 2]);
    set_access(&stage, Access { variables: vec!["SHOP_API_KEY".into()], ..Access::default() });
    assert_eq!(probe(&stage, &script, &[]), ["PROFILE_COLOUR SHOP_API_KEY SHOP_COLOUR"; 2]);
}

#[test]
fn a_secret_is_known_in_the_plural_and_with_a_number() {
    let mut stage = stage();
    let secrets =
        ["API_KEYS", "BOT_TOKENS", "GH_TOKEN2", "api_key1", "AWS_ACCESSKEYID", "DBPASS", "DB_PW", "DB_PASS_PROD"];
    for name in secrets.into_iter().chain(["KEYBOARD2", "TOKENIZER"]) {
        stage.set(name, SECRET);
    }
    let script = format!("env | grep {SECRET} | cut -d= -f1 | sort | xargs");
    assert_eq!(probe(&stage, &script, &[]), ["KEYBOARD2 TOKENIZER"; 2]);
}

#[test]
fn the_users_own_filters_and_gits_settings_outlast_ours() {
    let mut stage = stage();
    stage.configure("shell_environment_policy.filters = { 'MINE*' = 'exclude' }");
    for name in ["MINE", "SHOP_KEY_2", "GIT_CONFIG_VALUE_0"] {
        stage.set(name, SECRET);
    }
    stage.set("GIT_CONFIG_COUNT", "1");
    stage.set("GIT_CONFIG_KEY_0", "user.name");
    assert_eq!(probe(&stage, "echo $MINE $SHOP_KEY_2; git config user.name", &[]), [SECRET; 2]);
}

#[test]
fn package_managers_write_to_the_projects_caches_and_not_to_the_users() {
    let mut stage = stage();
    stage.set("CARGO_HOME", stage.dir.join(".cargo"));
    put(stage.dir.join(".cargo/config.toml"), "net.retry = 7");
    put(stage.project.join("workspace/package.json"), r#"{"name": "shop", "version": "1.0.0"}"#);
    put(stage.project.join("workspace/dep/package.json"), r#"{"name": "dep", "version": "1.0.0"}"#);
    let script = each_succeeds(&[
        "npm pack ./dep && npm install ./dep-1.0.0.tgz",
        "mkdir -p $GOCACHE $UV_CACHE_DIR $XDG_CACHE_HOME",
        "grep retry $CARGO_HOME/config.toml",
        "touch $CARGO_HOME/new",
    ]);
    assert_eq!(probe(&stage, &script, &[]), ["YYYN"; 2]);
    set_access(&stage, Access { hosts: Some(Vec::new()), ..Access::default() });
    assert_eq!(probe(&stage, &script, &["--allow-packages"]), ["YYYY"; 2]);
    assert!(!stage.dir.join(".cargo/new").exists());
}
