//! Seeded teams of the shapes that managers plan: stages of one agent or several, loops back, and Error routes.

use codex_orchestrator::workflow::Workflow;
use fastrand::Rng;

use crate::lab::flow;

const NAMES: [&str; 14] = [
    "Softwarearchitektur",
    "Frontend",
    "Backend",
    "Qualitätssicherung",
    "Dokumentation",
    "Datenbank",
    "Sicherheitsprüfung",
    "UX",
    "Anforderungsanalyse",
    "Tester",
    "Übersetzung",
    "Release-Management",
    "Recherche",
    "Barrierefreiheit",
];
const STATUSES: [&str; 6] = ["Planung", "Oberfläche", "Weiterleitung", "Schnittstelle", "Prüfen", "Bereit"];

/// A manager and `size - 1` specialists. Every fourth team is a star around its manager.
pub fn team(seed: u64, size: usize) -> Workflow {
    let mut rng = Rng::with_seed(seed);
    let mut names = NAMES.to_vec();
    rng.shuffle(&mut names);
    names.truncate(size - 1);
    let mut paths = vec!["start CEO".to_owned()];
    paths.extend(names.iter().map(|name| format!("{name} [Fehler] CEO")));
    if seed.is_multiple_of(4) {
        paths.extend(names.iter().map(|name| format!("CEO [{name}] {name} CEO")));
        paths.push("CEO [Fertig] stop".into());
        return flow(&paths.join(";")).workflow();
    }
    let mut previous = vec!["CEO"];
    while !names.is_empty() {
        let is_single = previous.len() > 1 || names.len() < 3 || rng.bool();
        let breadth = if is_single { 1 } else { rng.usize(2..names.len().min(5)) };
        let stage: Vec<&str> = names.drain(..breadth).collect();
        let first = rng.usize(..STATUSES.len());
        for (number, to) in stage.iter().enumerate() {
            let status = STATUSES[(first + number) % STATUSES.len()];
            paths.extend(previous.iter().map(|from| format!("{from} [{status}] {to}")));
        }
        if is_single && previous[0] != "CEO" && !names.is_empty() && rng.usize(..4) == 0 {
            paths.push(format!("{} [Nachbessern] {}", stage[0], previous[0]));
        }
        previous = stage;
    }
    paths.push(format!("{0} [Fertig] stop; {0} [Überarbeiten] rounds=3 CEO", previous[0]));
    flow(&paths.join(";")).workflow()
}
