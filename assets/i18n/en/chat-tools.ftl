slash-commands = Commands and skills
slash-plan = Turn plan mode on or off
slash-review = Review the uncommitted changes
slash-diff = Show the changed files
slash-model = Choose the model and effort
slash-compact = Compact this chat’s history
slash-new = Start a new chat
slash-unknown = { $command } is not a command. Nothing was sent.
slash-not-offered = { $command } is not available for { $name }. Nothing was sent.
slash-takes-no-text = { $command } takes no text after it. Nothing was sent.
slash-send-as-text = Send as a message
slash-chat-empty = This chat is still empty.
slash-chat-of-ended-run = This chat belongs to a run that has ended.
slash-compacting = This chat is already being compacted.
slash-review-mode = Review
slash-review-message = Review the uncommitted changes: staged, unstaged and untracked files.
slash-diff-title = Changed files
slash-diff-reading = Comparing the files
slash-diff-uncommitted = { $count ->
        [0] Nothing has changed since the last commit.
        [one] 1 file has changed since the last commit.
       *[other] { $count } files have changed since the last commit.
    }
slash-diff-of-messages = { $count ->
        [0] This project is not in Git, and your messages in this chat have changed no file.
        [one] This project is not in Git. Your messages in this chat have changed 1 file.
       *[other] This project is not in Git. Your messages in this chat have changed { $count } files.
    }
slash-diff-more = Not listed: { $count } more

skills-use = Use a skill
skills-listing = Listing the skills
skills-none = Codex has no skills for this project.

plan-mode = Plan mode
plan-mode-help = Reads and asks, but changes nothing
plan-mode-leave = Leave plan mode
plan-proposed = Proposed plan
plan-copy = Copy this plan
plan-ready = The plan is ready. You can also write what should be different.
plan-carry-out = Carry out
plan-carry-out-message = Carry out the plan.

edit-message = Edit this message
edit-message-text = New text
edit-message-send = Send again
edit-message-help = { $later ->
        [0] The agent continues in a copy of this chat, without its answer to this message. The old chat stays under Earlier chats.
        [one] The agent continues in a copy of this chat, without its answer to this message and the turn after it. The old chat stays under Earlier chats.
       *[other] The agent continues in a copy of this chat, without its answer to this message and the { $later } turns after it. The old chat stays under Earlier chats.
    }
edit-message-looking = Looking for changed files
edit-message-files = { $count ->
        [one] Also undo what your messages have changed in this file since
       *[other] Also undo what your messages have changed in these { $count } files since
    }
edit-message-files-stay = The files cannot be restored
edit-message-other-chat = The agent now works in another chat.

search-chats = Search the text of all chats
search-chats-words = Words to find in all chats
search-chats-help = Finds messages and answers, also in the chats of ended runs.
search-chats-running = Searching
search-chats-nothing = No chat contains these words.

file-link-help = Click to read the file, or Ctrl+click to open it in your editor
file-link-at-line = { $name }, line { $line }
file-link-reading = Reading the file
file-link-missing = There is no file { $path }.
file-link-remote = { $path } is a network path outside the project, so it is not opened.

tool-servers = Tool servers
tool-servers-reading = Asking the servers
tool-servers-none = Codex has no tool servers. Add one with “codex mcp add”.
tool-servers-ready = { $count ->
        [one] 1 tool
       *[other] { $count } tools
    }
tool-servers-starting = Starting
tool-servers-no-login = Not signed in
tool-servers-log-in = Sign in with “codex mcp login { $name }”.
tool-servers-failed = Failed
tool-servers-off = Off

quota-all = All limits and credits
quota-spending-cap = Your spending cap: { $percent }% used
credits-unlimited = Unlimited credits
credits-available = Credits available
credits-balance = { $count ->
        [0] No credits
        [one] 1 credit
       *[other] { $count } credits
    }
