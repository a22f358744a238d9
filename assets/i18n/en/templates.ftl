template-check-found = Found from { $sources } in the agents’ folder. Using the template approves it.
template-check-script = No test command was found in { $folder }, where the agents work. An agent will write { $script }. If you have a command of your own, enter it instead.
template-check-updated = The template’s old check command could pass although the tests failed. It is now: { $command }
