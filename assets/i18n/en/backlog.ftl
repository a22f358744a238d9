inbox-task = Task: { $task }

estimate-run = { $runs ->
        [one] The last run took: { $amounts }
       *[other] The last { $runs } runs each took: { $amounts }
    }
estimate-tokens = { $range } tokens
estimate-minutes = { $range } min
estimate-quota-hours = { $range }% of the { $hours }-hour quota
estimate-quota-days = { $range }% of the { $days }-day quota

notify-command = Run a command
notify-command-help = When you are needed or work ends, it gets a line of JSON on standard input, and can pass it on to your phone.
notify-test = Send a test event
notify-test-message = This is a test.
notify-test-passed = The command took the test event.
notify-failed = Your notification command failed: { $cause }
notify-too-slow = Your notification command was ended after { $seconds } seconds.

closing-keep-working = Keep working
closing-hides = The work can go on without the window. Start the program again to bring it back. The program ends by itself when nothing is left to do.
closing-minimises = The work can go on while the window is minimised.
closing-more = and { $count } more
