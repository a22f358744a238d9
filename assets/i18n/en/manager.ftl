## Why a plan is refused. The manager reads these too.
plan-cut-off = The plan is cut off.
plan-not-json = The plan is not JSON: { $cause }
plan-users-field = A plan cannot set “{ $field }”. Only the user can.
plan-no-manager = The plan’s author is no longer a manager who may plan a team.
plan-agent-count = A plan has 1 to { $limit } specialists, but this one has { $count }.
plan-too-many-statuses = A plan has at most { $limit } statuses, but this one has { $count }.
plan-name-twice = The plan has two agents named “{ $name }”.
plan-no-prompt = The new agent “{ $name }” has no prompt.
plan-status-meaning = The status “{ $name }” already has another meaning: “{ $meaning }”. Keep that, or choose a new name.
plan-no-stop = The plan has no way to a Stop.
plan-agent-unwired = No wire leads to the agent “{ $name }”.
plan-problem-at = Node “{ $node }”: { $problem }

## What it changes
plan-change-agent = Agent “{ $name }”
plan-change-reader = Agent “{ $name }”, read-only
plan-change-read-only = { $name } can no longer change files
plan-change-status = Status “{ $name }”
plan-change-role = Role of { $name }
plan-change-prompt = Prompt of { $name }
plan-change-statuses = Statuses of { $name }
plan-route = { $from } → [{ $status }] → { $to }
plan-tool = { $name } ({ $setting })
plan-output = { $from }, { $output ->
        [pass] passed
        [fail] failed
        [done] used up
       *[rejected] rejected
    }

## Applying it
plan-step-check = Checking the plan and Codex
plan-step-chats = Creating the chats
plan-step-names = Naming the chats
plan-step-team = Storing statuses, roles and wires
plan-step-prompts = Writing the prompt files
plan-step-verify = Checking the stored team
plan-gone = This plan is no longer there.
plan-stale = The plan or the team has changed meanwhile. Review the changes again.
plan-being-applied = This plan is being applied right now.
plan-incomplete = The chat or the prompt file of { $name } is missing.
plan-log-applied = The team plan was applied. The team is ready.
plan-log-halted = The team’s setup halted: { $why }
plan-log-discarded = The team plan was discarded.
plan-leftovers = { $count ->
        [one] One chat was left over from an unfinished setup, and has been archived: { $names }
       *[other] { $count } chats were left over from an unfinished setup, and have been archived: { $names }
    }

## The card
plan-ask = Plan team
plan-ask-help = { $name } proposes agents, prompts and wires. Nothing changes until you apply the plan.
plan-ask-wish = What should the team do, or do differently?
plan-ask-wish-help = Asking takes one turn.
plan-ask-wish-optional = Leave this empty if the chat and Start’s task already say everything. Asking takes one turn.
plan-ask-send = Ask for a plan
plan-title = Team plan
plan-state-waiting = Awaiting approval
plan-state-applying = In progress
plan-state-halted = Halted
plan-state-refused = Refused
plan-halted-text = The setup was cut short. Complete it, or discard it and have its unused chats archived.
plan-show = Show the plan
plan-hide = Collapse the plan
plan-changes = { $count ->
        [0] No changes
        [one] One change
       *[other] { $count } changes
    }
plan-added = New
plan-changed = Changed
plan-removed = Removed
plan-apply = Apply team
plan-complete = Complete setup
plan-edit = Edit
plan-again = Plan again
plan-discard = Discard
plan-discard-title = Discard this plan?
plan-discard-text = The team stays as it is. Another plan takes another turn.
plan-stop-first = A team can only be applied while automation is off. Press Auto Stop first.
plan-commands-title = Allow these commands?
plan-commands-text = The manager wrote these commands for the plan’s Checks. Each runs without asking, in the agents’ folder and sandbox, whenever a result reaches its Check.
plan-commands-allow = Allow and apply
plan-ready-title = The team is ready
plan-ready-text = Its agents, prompt files, statuses and wires are stored. Nothing has started: Auto Start sets the team to work on the latest instruction in the manager’s chat.
plan-ready-task = Its agents, prompt files, statuses and wires are stored. Nothing has started. Start still holds the task “{ $task }”, which takes precedence over any instruction in the manager’s chat.
plan-ready-workflow = Show workflow
plan-enlarge = Enlarge the graph
plan-waits-refused = The team plan of { $name } cannot be applied.
plan-waits = { $name } has proposed a team plan. Nothing changes until you apply it.
plan-review = Review
plan-editor-title = Edit the team plan
plan-editor-save = Save plan
plan-editor-form = Agents and statuses
plan-editor-text = As text
plan-editor-text-name = The plan as a workflow file
plan-editor-name = Name
plan-editor-role = Role
plan-editor-prompt = Prompt
plan-editor-kept = Stays as it is
plan-editor-remove = Take { $name } out of the plan
plan-editor-meaning = Meaning of “{ $name }”
plan-editor-command = Check command
plan-editor-question = Question to you
plan-editor-task = Scheduled task
plan-editor-limit = Rounds of the Counter “{ $id }”

## The watchdog and the diagnosis
watchdog-show = Show diagnosis
watchdog-notice = The watchdog interrupted { $name } at { $time }.
watchdog-notice-after = The watchdog interrupted { $name } at { $time }, when the turn had run for { $duration }.
watchdog-button = Diagnosis: { $state }
watchdog-state-ready = Ready
watchdog-state-working = Diagnosing
watchdog-state-report = Report
watchdog-state-pending = Report pending
watchdog-state-error = Failed
watchdog-title = Diagnosis
watchdog-about = The watchdog (W) interrupts turns that hang. Its diagnosis looks for faults in the connection, turns, queues and routing. It changes nothing, and sees none of your project’s content. A diagnosis takes one turn, and the manager gets its report in another.
watchdog-start = Diagnose now
watchdog-report-of = Report of { $time }
watchdog-pending = The report goes to the manager as soon as it is free.
watchdog-failed = The diagnosis of { $time } failed
watchdog-faults = { $count ->
        [one] One fault has been collected for the next diagnosis
       *[other] { $count } faults have been collected for the next diagnosis
    }

template-managed = Managed team
template-managed-summary = A manager hands out the work, judges the tested result, and steps in when an agent fails.
