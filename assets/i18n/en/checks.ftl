check-not-started = The shell ended with exit code { $code } before it reached the command. The cause may be the sandbox, or one of the shell’s start-up files. { $output }
check-cancelled = The Check was ended before it had a result.
check-still-ending = A Check of the last run could not be ended, and is still running in this folder. Start again when it has finished, or end its processes yourself.
check-running-count = { $count ->
    [one] 1 Check running
   *[other] { $count } Checks running
}
check-ending = The Check is being ended…
check-ended = Ended
check-passed = Passed
check-failed = Failed
check-show-output = Show output
check-no-output = No output yet.
codex-reply-unreadable = Codex gave a reply that this version cannot read: { $cause }

running-title = Running commands
running-none = Nothing is running any more.
background-count = { $count ->
    [one] 1 background command
   *[other] { $count } background commands
}
background-since = since { $time }
background-end = End
background-help = A background command runs until you end it or close this window. Meanwhile no other Codex client can write to its chat. You can reach a server only if its project allows all network access.
background-ends-with-run = { $name } has left a command running. Without the window, it is ended when the run ends or pauses: { $command }

link-sandbox-basic = Set up without an administrator
link-sandbox-choice = The full sandbox needs an administrator’s permission. The one without protects less, and Node’s tools, such as npm, fail in it.

check-again = Run the Check again
check-you-ran-again = You ran the Check again.
cli-flag-check-again = Run the failed Check again, and continue with its new result
