# Claude Code, and Codex's providers.

claude-not-found = Claude Code was not found. Install it with “npm install -g @anthropic-ai/claude-code”, or name its program in CLAUDE_BIN.
claude-not-there = There is no program at { $path }. Correct the path to Claude Code in CLAUDE_BIN.
claude-not-claude = { $path } is not Claude Code.
claude-too-old = Claude Code { $found } at { $path } is too old. Version { $needed } or later is needed: run “claude update”.
claude-unstartable = Claude Code at { $path } could not be started: { $cause }
claude-signed-out = Claude Code is not signed in. Run “claude auth login” in a terminal, then try again.
claude-silent = Claude Code does not answer.
claude-ended-early = Claude Code ended before it had taken the message ({ $status }). { $cause }
claude-chat-held = A turn of this chat is running in another process.
claude-chat-gone = This chat with Claude Code is archived or no longer exists.
claude-transcript-gone = Claude Code no longer has the history of this chat.
claude-sees-data = Claude Code cannot work in { $folder }, since it could read this program’s data folder there.

backend-cannot = { $backend } cannot do that.
backend-other-chat = The agent’s chat is not one of { $backend }. Give the agent a new chat.
backend-adopts-nothing = { $name } works with { $backend }, and cannot take over a chat from Codex.
problem-backend-reads-only = { $name } works with { $backend }, which can only read here. Set “read_only” for this agent.
problem-backend-no-provider = { $name } works with { $backend }, so it can have no provider of Codex.
provider-unknown = Codex has no provider named “{ $name }”. It has: { $known }
provider-other-chat = The agent’s provider is { $wanted }, but its chat is with { $actual }. A chat cannot change its provider, so give the agent a new one.
provider-counts-nothing = The provider of { $name } reports no tokens, so the run’s token budget cannot count these turns.

setup-provider = Provider
setup-provider-help = A chat stays with its provider, so another one means a new chat.
setup-provider-reads-only = { $backend } only reads: it runs no commands and changes no files.
setup-model-of-provider = The provider’s name for the model.
setup-model-of-backend = From the next turn on.
template-claude = Codex builds, Claude reviews
template-claude-summary = Like “Build and review”, but your Claude Code judges the work: another vendor’s model, which only reads.

model-no-commands = You can read and search files, and nothing else: you cannot run commands or change files. Judge by reading, and say what you could not verify that way. If the project has an AGENTS.md or a CLAUDE.md, its conventions hold for the work that you judge.
claude-other-model = Claude Code could not use { $from }, and has switched to { $to }.
