canvas-minimap = Map of the whole workflow
canvas-click-to-wire = Click another pin to connect them. Escape cancels.
canvas-error-route = An error goes to { $name }. Select the card to see that route.
canvas-shared-folder = These agents can work at the same time in one folder, so give them different files: { $names }.
canvas-board-absent = { $name } is not in this workflow yet. Drag the agent here from the list.
canvas-board-empty = The answers of { $name } go nowhere yet. Drag from the card’s output to add the next step.
canvas-rule-daily = Daily at { $time }
canvas-rule-every = { $unit ->
        [s] { $count ->
            [one] Every second
           *[other] Every { $count } seconds
        }
        [m] { $count ->
            [one] Every minute
           *[other] Every { $count } minutes
        }
        [h] { $count ->
            [one] Every hour
           *[other] Every { $count } hours
        }
        [d] { $count ->
            [one] Every day
           *[other] Every { $count } days
        }
       *[w] { $count ->
            [one] Every week
           *[other] Every { $count } weeks
        }
    }
