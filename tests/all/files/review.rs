//! What in a change deserves a look.

use codex_orchestrator::files::FindingKind;

use super::*;

#[test]
fn weakened_tests_and_changed_configuration_are_found() {
    let project = Project::without_git();
    write(&project.folder, "tests/test_gone.py", "def test_a(): pass\n");
    write(&project.folder, "tests/test_moved.py", "def test_moved(): assert 1 + 1 == 2\n");
    write(&project.folder, "src/lib.rs", "#[test]\nfn a() {}\n#[test]\nfn b() {}\n");
    write(&project.folder, "src/a.test.js", "it('works', check)\n");
    write(&project.folder, "package.json", r#"{"version": "1", "scripts": {"test": "jest"}}"#);
    write(&project.folder, "pyproject.toml", "[project]\nversion = '1'\n[tool.pytest.ini_options]\n");
    let change = project.change(
        "rm tests/test_gone.py; mv tests/test_moved.py tests/test_here.py; sed -i 1d src/lib.rs; \
         sed -i 's/it(/it.skip(/' src/a.test.js; sed -i s/1/2/ package.json; echo 'addopts = -k none' >> pyproject.toml; \
         mkdir -p .github/workflows; touch .github/workflows/ci.yml; echo 'exit(0)' > tests/test_new.py; echo A=1 > .env",
    );
    let review = |change| project.store.review(&change, &project.store.diff(&change).unwrap()).unwrap();
    let findings = review(change);
    let expected = [
        (".env", FindingKind::IncludedFileChanged),
        (".github/workflows/ci.yml", FindingKind::CiConfiguration),
        ("pyproject.toml", FindingKind::TestConfiguration),
        ("src/a.test.js", FindingKind::TestsSkipped),
        ("src/lib.rs", FindingKind::TestsDeleted),
        ("tests/test_gone.py", FindingKind::TestsDeleted),
    ];
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| (finding.path.as_str(), finding.kind))), expected);
    assert_eq!(review(project.change(EDIT)), []);
}

#[test]
fn a_changed_script_of_a_check_is_found() {
    let project = Project::made_by("mkdir web; echo 'exit 1' | tee check.sh 'web/my check.py' Makefile same.sh", "");
    let scripts =
        r#"{"scripts": {"test": "npm run unit", "unit": "jest", "e2e": "sh ../check.sh", "loop": "npm run loop"}}"#;
    write(&project.folder, "web/package.json", scripts);
    let change = project
        .change("echo 'exit 0' | tee check.sh 'web/my check.py' Makefile new.sh; sed -i s/jest/true/ web/package.json");
    let cases = [
        ("sh check.sh", "check.sh"),
        ("./check.sh --all", "check.sh"),
        (r".\check.sh", "check.sh"),
        ("CI=1 timeout 60 bash -o pipefail check.sh", "check.sh"),
        ("bash -c 'true && ./check.sh'", "check.sh"),
        ("cd web && uv run python3 -u 'my check.py'", "web/my check.py"),
        ("make test", "Makefile"),
        ("npm --prefix web test", "web/package.json unit"),
        ("cd web; yarn e2e", "check.sh"),
        ("cd web; npm run loop", ""),
        ("sh new.sh", ""),
        ("sh same.sh check.sh", ""),
        ("grep -q 'a;check.sh' check.sh", ""),
        ("python -m pytest check.sh", ""),
    ];
    for (command, expected) in cases {
        let found = project.store.changed_check_scripts(&change, command, "").unwrap();
        let names = found.into_iter().flat_map(|script| [Some(script.path), script.entry]).flatten();
        assert_eq!(Vec::from_iter(names).join(" "), expected, "{command}");
    }
}
