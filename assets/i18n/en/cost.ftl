cost-bounded = { $turns ->
        [one] At most one turn
       *[other] At most { $turns } turns
    }
cost-pauses = { $turns ->
        [one] Pauses after one turn
       *[other] Pauses after { $turns } turns
    }
cost-renewed = Pauses after at most { $total } turns
cost-repeating = Up to { $turns ->
        [one] one turn
       *[other] { $turns } turns
    } each time, { $daily } a day
cost-bounded-text = A run takes at most { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }.
cost-pauses-text = The workflow allows more, but a run pauses after { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }.
cost-renewed-text = The workflow does not limit the turns. A run pauses after { $turns }, counted anew each time a Schedule is due: after { $total } at the latest.
cost-repeating-text = A Schedule repeats until the run is stopped. Each time it takes at most { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }, and a day at most { $daily }. Only a limit on turns caps the whole run.
