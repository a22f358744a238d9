# The tool server with which other chats queue tasks.

mcp-about = Serve tools with which a Codex or Claude Code chat can queue tasks and read runs
mcp-title = Tasks from any chat
mcp-help = Run one of these lines in a terminal. Your chats there can then queue tasks on your workflows and ask about their progress. They cannot start the queue, approve or accept anything.
mcp-copy = Copy the line for { $name }
mcp-failed = The tool server has failed: { $cause }
mcp-no-tool = There is no tool “{ $name }”.
mcp-bad-arguments = The arguments do not fit this tool: { $cause }
mcp-no-project = { $path } is not the folder of a project in Codex Orchestrator. Only the user can add one, in the window or with “import”.
mcp-not-for-agents = Codex Orchestrator’s own agents cannot use these tools.
