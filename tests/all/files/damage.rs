//! The store's own files, damaged by a seed.

use codex_orchestrator::files::Error;
use fastrand::Rng;

use super::applying::die_while_applying;
use super::*;
use crate::lab::wait_for;
use crate::workflow::fuzz::damage_bytes;
use crate::workflow::seeds;

#[test]
fn a_damaged_stat_cache_changes_no_checkpoint() {
    let project = Project::without_git();
    let whole = project.store.first_checkpoint(RUN).unwrap();
    let caches = project.around.path().join("store/stat-caches");
    let cache = fs::read_dir(caches).unwrap().next().unwrap().unwrap().path();
    wait_for("files that are old enough for the cache", || {
        project.store.first_checkpoint(RUN).unwrap();
        fs::read(&cache).unwrap().len() > 100
    });
    let bytes = fs::read(&cache).unwrap();
    for seed in seeds(100) {
        fs::write(&cache, damage_bytes(&mut Rng::with_seed(seed), &bytes)).unwrap();
        assert_eq!(project.store.first_checkpoint(RUN).unwrap().tree, whole.tree, "seed {seed}");
    }
}

#[test]
fn a_damaged_journal_writes_nothing_wrong_and_blocks_no_accept() {
    let project = Project::without_git();
    let change = project.change(EDIT);
    let journal = project.around.path().join("store/applying.json");
    for seed in seeds(40) {
        die_while_applying(&project, &change, 1);
        let half_applied = contents(&project.folder);
        fs::write(&journal, damage_bytes(&mut Rng::with_seed(seed), &fs::read(&journal).unwrap())).unwrap();
        if let Err(error) = project.store.recover() {
            assert!(matches!(error, Error::DamagedJournal), "seed {seed}: {error:?}");
            assert_eq!(contents(&project.folder), half_applied, "seed {seed}");
        }
        project.accept(&change).unwrap();
        assert_eq!(project.store.checkpoint(RUN, &change.from).unwrap().tree, change.to.tree, "seed {seed}");
        project.accept(&change.reversed()).unwrap();
    }
}
