# Der Werkzeugserver, über den andere Chats Aufgaben einreihen.

mcp-about = Werkzeuge anbieten, mit denen ein Chat in Codex oder Claude Code Aufgaben einreiht und Läufe liest
mcp-title = Aufgaben aus jedem Chat
mcp-help = Führe eine dieser Zeilen in einem Terminal aus. Deine Chats dort können dann Aufgaben für deine Workflows einreihen und nach ihrem Stand fragen. Die Warteschlange starten, etwas freigeben oder übernehmen können sie nicht.
mcp-copy = Zeile für { $name } kopieren
mcp-failed = Der Werkzeugserver ist fehlgeschlagen: { $cause }
mcp-no-tool = Es gibt kein Werkzeug „{ $name }“.
mcp-bad-arguments = Die Argumente passen nicht zu diesem Werkzeug: { $cause }
mcp-no-project = { $path } ist nicht der Ordner eines Projekts in Codex Orchestrator. Anlegen kann eines nur der Benutzer, im Fenster oder mit „import“.
mcp-not-for-agents = Die eigenen Agenten von Codex Orchestrator können diese Werkzeuge nicht verwenden.
