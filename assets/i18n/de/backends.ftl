# Claude Code und die Anbieter von Codex.

claude-not-found = Claude Code wurde nicht gefunden. Installiere es mit „npm install -g @anthropic-ai/claude-code“ oder gib das Programm in CLAUDE_BIN an.
claude-not-there = Unter { $path } liegt kein Programm. Korrigiere den Pfad zu Claude Code in CLAUDE_BIN.
claude-not-claude = { $path } ist nicht Claude Code.
claude-too-old = Claude Code { $found } unter { $path } ist zu alt. Nötig ist mindestens { $needed }: Führe „claude update“ aus.
claude-unstartable = Claude Code unter { $path } ließ sich nicht starten: { $cause }
claude-signed-out = Claude Code ist nicht angemeldet. Führe im Terminal „claude auth login“ aus und versuche es dann erneut.
claude-silent = Claude Code antwortet nicht.
claude-ended-early = Claude Code wurde beendet, bevor es die Nachricht angenommen hatte ({ $status }). { $cause }
claude-chat-held = In diesem Chat läuft gerade ein Turn eines anderen Prozesses.
claude-chat-gone = Dieser Chat mit Claude Code ist archiviert oder existiert nicht mehr.
claude-transcript-gone = Claude Code hat den Verlauf dieses Chats nicht mehr.
claude-sees-data = Claude Code kann nicht in { $folder } arbeiten, weil es dort den Datenordner dieses Programms lesen könnte.

backend-cannot = Das kann { $backend } nicht.
backend-other-chat = Der Chat des Agenten gehört nicht zu { $backend }. Gib dem Agenten einen neuen Chat.
backend-adopts-nothing = { $name } arbeitet mit { $backend } und kann keinen Chat von Codex übernehmen.
problem-backend-reads-only = { $name } arbeitet mit { $backend }, das hier nur lesen kann. Setze für diesen Agenten „read_only“.
problem-backend-no-provider = { $name } arbeitet mit { $backend } und kann deshalb keinen Anbieter von Codex haben.
provider-unknown = Codex kennt keinen Anbieter namens „{ $name }“. Bekannt sind: { $known }
provider-other-chat = Der Anbieter des Agenten ist { $wanted }, sein Chat liegt aber bei { $actual }. Ein Chat kann den Anbieter nicht wechseln. Gib dem Agenten einen neuen.
provider-counts-nothing = Der Anbieter von { $name } meldet keine Tokens. Das Token-Budget des Laufs kann diese Turns deshalb nicht zählen.

setup-provider = Anbieter
setup-provider-help = Ein Chat bleibt bei seinem Anbieter. Mit einem anderen beginnt also ein neuer Chat.
setup-provider-reads-only = { $backend } liest nur: Es führt keine Befehle aus und ändert keine Dateien.
setup-model-of-provider = So, wie es beim Anbieter heißt.
setup-model-of-backend = Gilt ab dem nächsten Turn.
template-claude = Codex baut, Claude prüft
template-claude-summary = Wie „Bauen und prüfen“, aber dein Claude Code beurteilt die Arbeit: das Modell eines anderen Herstellers, das nur liest.

model-no-commands = Du kannst Dateien lesen und durchsuchen, sonst nichts: Du kannst weder Befehle ausführen noch Dateien ändern. Urteile durch Lesen und sage, was du so nicht prüfen konntest. Hat das Projekt eine AGENTS.md oder CLAUDE.md, gelten deren Konventionen für die Arbeit, die du beurteilst.
claude-other-model = Claude Code konnte { $from } nicht verwenden und ist zu { $to } gewechselt.
